package loaders_test

import (
	"math"
	"testing"
)

// Blender's exporter writes a sun's strength, or a lamp's watts / 4π, and multiplies that by 683 in "Standard" mode.
// "Raw" mode, like the exporters before 3.4, writes strength and watts as they are.
func TestLightUnits(t *testing.T) {
	const blender = "Khronos glTF Blender I/O v4.2.57"
	type light struct {
		kind                string
		intensity, expected float64
	}
	for name, c := range map[string]struct {
		generator     string
		lights        []light
		expectWarning bool
	}{
		"standard sun":                {blender, []light{{"directional", 1366, 2}}, false},
		"standard dim sun":            {blender, []light{{"directional", 13.66, 0.02}}, false},
		"standard bright sun":         {blender, []light{{"directional", 13660, 20}}, false},
		"standard sun, not round":     {blender, []light{{"directional", 1458.888, 2.136}}, false},
		"standard 1000 W point":       {blender, []light{{"point", 54351.41306588226, 79.57747}}, false},
		"standard 1 W spot":           {blender, []light{{"spot", 54.35141306588226, 0.07957747}}, false},
		"standard, one factor":        {blender, []light{{"directional", 1366, 2}, {"point", 6.83, 0.01}, {"spot", 0, 0}}, false},
		"standard, then optimized":    {"gltfpack 0.22", []light{{"directional", 1366, 2}}, false},
		"unitless sun":                {blender, []light{{"directional", 2, 2}}, false},
		"unitless sun, not round":     {blender, []light{{"directional", 2.136, 2.136}}, false},
		"unitless 1000 W point":       {blender, []light{{"point", 79.57747154594767, 79.57747}}, false},
		"unitless 100 kW point":       {blender, []light{{"point", 7957.747154594767, 7957.747}}, false},
		"raw 1000 W point":            {"Khronos glTF Blender I/O v1.7.33", []light{{"point", 1000, 1000}}, false},
		"raw sun in lux":              {blender, []light{{"directional", 10000, math.Pi}}, true},
		"other, unitless":             {"Godot Engine v4.6", []light{{"spot", 5, 5}, {"directional", 1, 1}}, false},
		"other, 1000 cd at 5 m":       {"", []light{{"point", 1000, 1000}}, false},
		"other, photometric interior": {"", []light{{"directional", 512, 512.0 / 683}, {"point", 1500, 1500.0 / 683}}, true},
		"other, photometric daylight": {"", []light{{"directional", 100000, math.Pi}}, true},
	} {
		t.Run(name, func(t *testing.T) {
			file, _, _ := newTriangleFile()
			file.Doc["asset"] = object{"version": "2.0", "generator": c.generator}
			var lights []object
			for i, l := range c.lights {
				lights = append(lights, object{"type": l.kind, "intensity": l.intensity})
				file.Add("nodes", object{"translation": []int{0, 0, 5}, "extensions": object{"KHR_lights_punctual": object{"light": i}}})
			}
			file.Doc["extensions"] = object{"KHR_lights_punctual": object{"lights": lights}}
			model := mustLoad(t, file)
			for i, l := range c.lights {
				if intensity := float64(model.Lights[i].Intensity); !(math.Abs(intensity-l.expected) <= 1e-6*l.expected) {
					t.Errorf("light %d has intensity %v, expected %v", i, intensity, l.expected)
				}
			}
			if hasWarning := len(model.Warnings) > 0; hasWarning != c.expectWarning {
				t.Errorf("the warnings are %q, expected any: %v", model.Warnings, c.expectWarning)
			}
		})
	}
}
