package main

import (
	"bytes"
	"fmt"
	"io"
	"os"
	"slices"
	"strconv"
	"strings"
	"text/tabwriter"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders"
)

type inspectCmd struct {
	Model string `arg:"" help:"A .glb or .gltf file."`
	loadFlags
}

func (c *inspectCmd) Run() error {
	model, err := loaders.GLTFFile(c.Model, c.getLoadOptions()...)
	if err != nil {
		return err
	}
	_, err = os.Stdout.Write(describeModel(model))
	return err
}

// describeModel formats a model's contents, with a section for each kind of object.
func describeModel(m *asset.Model) []byte {
	var text bytes.Buffer
	var vertices, triangles int
	for _, part := range m.Parts {
		primitive := &m.Primitives[part.Primitive]
		vertices, triangles = vertices+primitive.VertexCount, triangles+primitive.IndexCount/3
	}
	fmt.Fprintf(&text, "%s\n%d triangles, %d vertices, %d nodes\nsize %.4g m, centre %.4g\n",
		m.Name, triangles, vertices, len(m.Skeleton.Nodes), m.Bounds.Size(), m.Bounds.Center())

	printSection(&text, "meshes", formatMeshRows(m), func(_ int, row string) string { return row })
	printSection(&text, "joints", m.Skeleton.Joints, func(_, joint int) string {
		node := &m.Skeleton.Nodes[joint]
		if node.Parent < 0 {
			return formatName(node.Name)
		}
		return formatName(node.Name) + "\tchild of " + formatName(m.Skeleton.Nodes[node.Parent].Name)
	})
	printSection(&text, "clips", m.Clips, func(i int, clip *asset.Clip) string {
		return fmt.Sprintf("%d\t%s\t%.3f s", i, formatName(clip.Name), clip.Duration)
	})
	printSection(&text, "materials", m.Materials, func(i int, material *asset.Material) string {
		return fmt.Sprintf("%d\t%s\t%s", i, formatName(material.Name), strings.Join(describeMaterial(material), ", "))
	})
	if len(m.Variants) > 0 {
		printSection(&text, "variants", m.Variants, func(i int, variant asset.Variant) string {
			return fmt.Sprintf("%d\t%s\tmaterials %d", i, formatName(variant.Name), slices.Compact(slices.Sorted(slices.Values(variant.Materials))))
		})
	}
	if len(m.Cameras) > 0 {
		printSection(&text, "cameras", m.Cameras, formatCameraRow)
	}
	if len(m.Lights) > 0 {
		printSection(&text, "lights", m.Lights, formatLightRow)
	}
	if len(m.Properties) > 0 {
		printSection(&text, "animated properties", m.Properties, func(_ int, property asset.Property) string {
			if property.Owner == asset.NodeProperty {
				return "node " + formatName(m.Skeleton.Nodes[property.Index].Name) + "\t" + property.Field
			}
			owners := [...]string{asset.MaterialProperty: "material", asset.LightProperty: "light", asset.CameraProperty: "camera"}
			return fmt.Sprintf("%s %d\t%s", owners[property.Owner], property.Index, property.Field)
		})
	}
	if rows := formatExtrasRows(m); len(rows) > 0 {
		printSection(&text, "extras", rows, func(_ int, row string) string { return row })
	}
	printSection(&text, "extensions", m.Extensions, func(_ int, name string) string { return formatName(name) })
	printSection(&text, "warnings", m.Warnings, func(_ int, warning string) string { return warning })
	return text.Bytes()
}

// printSection prints a row for each item, with its tab-separated cells in columns.
func printSection[T any](w io.Writer, title string, items []T, row func(int, T) string) {
	table := tabwriter.NewWriter(w, 0, 0, 2, ' ', 0)
	fmt.Fprintf(table, "\n%s: %d\n", title, len(items))
	for i, item := range items {
		fmt.Fprintf(table, "  %s\n", row(i, item))
	}
	table.Flush()
}

// formatName quotes a name with control characters, which would break the table or control the terminal.
func formatName(name string) string {
	if name == "" {
		return "(unnamed)"
	}
	if quoted := strconv.Quote(name); quoted[1:len(quoted)-1] != name {
		return quoted
	}
	return name
}

// formatMeshRows has a row for each primitive under each name, so that a node's instances share one.
func formatMeshRows(m *asset.Model) []string {
	var rows []string
	uses := map[string]int{}
	for _, part := range m.Parts {
		primitive, kind := &m.Primitives[part.Primitive], "rigid"
		if part.Skinned {
			kind = "skinned"
		}
		if first, end := m.Skeleton.MorphRange(part.Node); end > first {
			kind += fmt.Sprintf(", morph targets: %d", end-first)
		}
		if m.Rig.Properties.IsHidden(part.Node, nil) {
			kind += ", hidden"
		}
		row := fmt.Sprintf("%s\t%s\t%d vertices\tmaterial %d\t%s",
			formatName(part.Name), formatElementCount(primitive), primitive.VertexCount, primitive.Material, kind)
		if uses[row]++; uses[row] == 1 {
			rows = append(rows, row)
		}
	}
	for i, row := range rows {
		if uses[row] > 1 {
			rows[i] += fmt.Sprintf(", %d times", uses[row])
		}
	}
	return rows
}

func formatElementCount(primitive *asset.Primitive) string {
	switch primitive.Topology {
	case asset.Lines:
		return fmt.Sprintf("%d lines", primitive.VertexCount/2)
	case asset.Points:
		return fmt.Sprintf("%d points", primitive.VertexCount)
	default:
		return fmt.Sprintf("%d triangles", primitive.IndexCount/3)
	}
}

func describeMaterial(m *asset.Material) []string {
	properties := []string{fmt.Sprintf("colour %.3g, metallic %.3g, roughness %.3g", m.BaseColor, m.Metallic, m.Roughness)}
	add := func(applies bool, format string, args ...any) {
		if applies {
			properties = append(properties, fmt.Sprintf(format, args...))
		}
	}
	add(m.Emissive.Len() > 0, "emissive %.3g", m.Emissive)
	add(m.Transmission > 0, "transmission %.3g, thickness %.3g, IOR %.3g", m.Transmission, m.Thickness, m.IOR)
	add(m.Clearcoat > 0, "clearcoat %.3g", m.Clearcoat)
	add(m.SheenColor.Len() > 0, "sheen %.3g", m.SheenColor)
	add(m.Iridescence > 0, "iridescence %.3g", m.Iridescence)
	add(m.Anisotropy > 0, "anisotropy %.3g", m.Anisotropy)
	add(m.Retroreflection > 0, "retroreflection %.3g", m.Retroreflection)
	add(m.DiffuseTransmission > 0, "diffuse transmission %.3g", m.DiffuseTransmission)
	add(m.AlphaMode == asset.AlphaMask, "alpha mask at %.3g", m.AlphaCutoff)
	add(m.AlphaMode == asset.AlphaBlend, "alpha blend")
	add(m.DoubleSided, "double-sided")
	add(m.Unlit, "unlit")
	names := [asset.MapCount]string{
		"colour", "metallic-roughness", "normal", "occlusion", "emissive", "specular", "specular colour", "transmission", "thickness",
		"clearcoat", "clearcoat roughness", "clearcoat normal", "sheen colour", "sheen roughness", "iridescence", "iridescence thickness",
		"anisotropy", "diffuse transmission", "diffuse transmission colour", "retroreflection",
	}
	for i, slot := range m.GetMaps() {
		if slot.Texture != nil {
			size := slot.Texture.Image.Rect.Size()
			if slot.Texture.Compressed != nil {
				size = slot.Texture.Compressed.Size
			}
			add(true, "%s map %dx%d", names[i], size.X, size.Y)
		}
	}
	return properties
}

func formatCameraRow(i int, camera asset.Camera) string {
	if camera.Height > 0 {
		return fmt.Sprintf("%d\t%s\torthographic, %.3g m high", i, formatName(camera.Name), camera.Height)
	}
	return fmt.Sprintf("%d\t%s\tperspective, %.3g rad high", i, formatName(camera.Name), camera.FOV)
}

func formatLightRow(_ int, light asset.Light) string {
	kind := [...]string{asset.DirectionalLight: "directional", asset.PointLight: "point", asset.SpotLight: "spot"}[light.Kind]
	return fmt.Sprintf("%s\t%s, intensity %.4g, colour %.3g", formatName(light.Name), kind, light.Intensity, light.Color)
}
