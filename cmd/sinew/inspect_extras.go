package main

import (
	"bytes"
	"encoding/json"
	"fmt"
	"strconv"
	"strings"
	"unicode/utf16"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// formatExtrasRows has a row for each object with extras. A node's also has its transform in model space.
func formatExtrasRows(m *asset.Model) (rows []string) {
	add := func(kind, name string, extras asset.Extras, suffix string) {
		if extras != "" {
			rows = append(rows, kind+"\t"+name+"\t"+formatExtras(extras)+suffix)
		}
	}
	add("file", "", m.Extras, "")
	add("asset", "", m.AssetExtras, "")
	add("scene", "", m.SceneExtras, "")
	for i, node := range m.Skeleton.Nodes {
		if node.Extras != "" {
			t := components.TransformFromMatrix(m.Rest.Nodes[i])
			add("node", formatName(node.Name), node.Extras,
				fmt.Sprintf("  at %.4g, rotation %.3g, scale %.4g", t.Position, t.Rotation.V.Vec4(t.Rotation.W), t.Scale.Value))
		}
		add("mesh of", formatName(node.Name), node.MeshExtras, "")
	}
	for _, material := range m.Materials {
		add("material", formatName(material.Name), material.Extras, "")
	}
	for _, clip := range m.Clips {
		add("clip", formatName(clip.Name), clip.Extras, "")
	}
	for _, camera := range m.Cameras {
		add("camera", formatName(camera.Name), camera.Extras, "")
	}
	for _, light := range m.Lights {
		add("light", formatName(light.Name), light.Extras, "")
	}
	return rows
}

// formatExtras returns equivalent JSON on one line. It escapes the characters that are not printable, which could control
// the terminal, and replaces invalid UTF-8.
func formatExtras(extras asset.Extras) string {
	var compact bytes.Buffer
	if json.Compact(&compact, []byte(extras)) != nil {
		return strconv.Quote(string(extras))
	}
	var text strings.Builder
	for _, character := range compact.String() {
		if strconv.IsPrint(character) {
			text.WriteRune(character)
			continue
		}
		for _, unit := range utf16.AppendRune(nil, character) {
			fmt.Fprintf(&text, `\u%04x`, unit)
		}
	}
	return text.String()
}
