package main

import (
	"fmt"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/testutil/gputest"
)

// cookScript returns the file that cook writes for a Lua graph.
func cookScript(t *testing.T, script, extension string) string {
	t.Helper()
	gputest.Device(t)
	directory := t.TempDir()
	output := filepath.Join(directory, "mesh"+extension)
	captureStdout(t, "cook", writeFile(t, directory, "mesh.lua", script), "-o", output)
	text, err := os.ReadFile(output)
	if err != nil {
		t.Fatal(err)
	}
	return string(text)
}

func TestCookWritesGridAsPLYMesh(t *testing.T) {
	const script = `g.attribute.set{ domain = g.mesh.grid{ countX = 2, countZ = 2, spacing = 2 }, name = "t", value = 7 }`
	const expected = `ply
format ascii 1.0
element vertex 4
property float x
property float y
property float z
property float nx
property float ny
property float nz
property float s
property float t
property float t_value
element face 2
property list uchar uint vertex_indices
end_header
-1 0 -1 0 1 0 0 1 7
1 0 -1 0 1 0 1 1 7
-1 0 1 0 1 0 0 0 7
1 0 1 0 1 0 1 0 7
3 0 2 1
3 1 2 3
`
	if text := cookScript(t, script, ".ply"); text != expected {
		t.Errorf("the PLY is\n%s\nexpected\n%s", text, expected)
	}
	if text := cookScript(t, script, ".csv"); strings.Count(text, "\n") != 5 || !strings.HasSuffix(text, "\n1,0,1,0,1,0,1,1,7\n") {
		t.Errorf("the CSV is\n%s\nexpected a header and 4 points, the last with uv (1, 1)", text)
	}
}

// The signed volume is right only if the faces are all present and wound outward.
func TestCookedModelEnclosesItsVolume(t *testing.T) {
	_, body, _ := strings.Cut(cookScript(t, "g.mesh.vertices{ model = asset.box(1, 2, 3) }", ".ply"), "end_header\n")
	var positions []mgl32.Vec3
	var volume float32
	for line := range strings.Lines(body) {
		var position mgl32.Vec3
		var a, b, c int
		if _, err := fmt.Sscanf(line, "3 %d %d %d\n", &a, &b, &c); err == nil {
			volume += positions[a].Dot(positions[b].Cross(positions[c])) / 6
		} else if _, err := fmt.Sscan(line, &position[0], &position[1], &position[2]); err == nil {
			positions = append(positions, position)
		}
	}
	if volume != 6 {
		t.Errorf("the faces enclose a volume of %v, expected 6", volume)
	}
}

func TestCookWritesLivePoints(t *testing.T) {
	const script = `g.points.filter{ domain = g.sim.particles{ burst = 3, capacity = 8, lifetime = 2 }, attribute = "pointId", min = 1 }`
	const expected = "P.x,P.y,P.z,v.x,v.y,v.z,age,lifetime,pointId\n0,0,0,0,0,0,0,2,1\n0,0,0,0,0,0,0,2,2\n"
	if text := cookScript(t, script, ".csv"); text != expected {
		t.Errorf("the CSV is\n%s\nexpected\n%s", text, expected)
	}
}
