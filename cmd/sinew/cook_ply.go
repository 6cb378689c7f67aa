package main

import (
	"bufio"
	"fmt"
	"io"
	"slices"
	"strings"

	"github.com/sinew/sinew/systems/procgen"
)

// plyNames are the property names that importers expect.
var plyNames = map[string]string{"P_x": "x", "P_y": "y", "P_z": "z", "N_x": "nx", "N_y": "ny", "N_z": "nz"}

func formatPLYHeader(s *procgen.Snapshot, triangleCount int) (string, error) {
	lines := []string{"ply", "format ascii 1.0", fmt.Sprint("element vertex ", s.Count)}
	var names []string
	for _, c := range s.Columns {
		kind := "float"
		if c.Uints != nil {
			kind = "uint"
		} else if c.Ints != nil {
			kind = "int"
		}
		properties := getComponentNames(c, "_")
		if triangleCount > 0 && isTextureCoordinates(c) {
			properties = []string{"s", "t"}
		}
		for _, name := range properties {
			if standard, ok := plyNames[name]; ok {
				name = standard
			}
			if triangleCount > 0 && !isTextureCoordinates(c) && (name == "s" || name == "t") {
				name += "_value" // Importers would take it for a texture coordinate.
			}
			if slices.Contains(names, name) {
				return "", fmt.Errorf("two columns map to the PLY property %q; rename %q, or write CSV", name, c.Name)
			}
			names, lines = append(names, name), append(lines, "property "+kind+" "+name)
		}
	}
	if triangleCount > 0 {
		lines = append(lines, fmt.Sprint("element face ", triangleCount), "property list uchar uint vertex_indices")
	}
	return strings.Join(lines, "\n") + "\nend_header\n", nil
}

func isTextureCoordinates(c procgen.Column) bool { return c.Name == "uv" && c.Lanes == 2 }

// flipTextureCoordinates moves the origin of uv from the image's top left, as in glTF, to its bottom left, as in PLY.
func flipTextureCoordinates(s *procgen.Snapshot) {
	if uv := s.Column("uv"); uv != nil && isTextureCoordinates(*uv) {
		for i := 1; i < len(uv.Floats); i += 2 {
			uv.Floats[i] = 1 - uv.Floats[i]
		}
	}
}

func writePLYFaces(file io.Writer, triangles []uint32) error {
	writer := bufio.NewWriter(file)
	for corners := range slices.Chunk(triangles, 3) {
		_, _ = fmt.Fprintln(writer, 3, corners[0], corners[1], corners[2]) // Flush returns the first error.
	}
	return writer.Flush()
}
