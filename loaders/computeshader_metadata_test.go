package loaders_test

import (
	"slices"
	"strings"
	"testing"
)

const shaderWithMetadata = `name: Lift points
description: |
  Raises the points, and will

  let them fall (slowly).
version: 1
tags: [motion, demo]
bindings:
  - { name: P, access: read_write, element: f32, description: positions }
params:
  - { name: height, type: float, default: 2, min: 0, max: 10, step: 0.1, label: Height }
  - { name: wind, type: vec3, min: [-1, -1, -1], max: .inf }
  fn f() {}
`

func TestHeaderMetadataIsAccepted(t *testing.T) {
	shader, err := readShader(shaderWithMetadata)
	if err != nil {
		t.Fatal(err)
	}
	if shader.Name != "a.computeShader" || len(shader.Bindings) != 1 || len(shader.Params) != 2 || !slices.Equal(shader.Params[0].Default, []float64{2}) {
		t.Errorf("the shader is %+v, expected its file's name, 1 binding, and 2 params of which the first defaults to 2", shader)
	}
}

func TestMisspeltHeaderKeyIsRejected(t *testing.T) {
	for _, c := range []struct{ original, replacement, expected string }{
		{"name: Lift", "namme: Lift", `:1: unknown header key "namme"; did you mean "name"`},
		{"bindings:", "bindngs:", `:8: unknown header key "bindngs"; did you mean "bindings"`},
		{"default:", "defaullt:", `:11: unknown param key "defaullt"; did you mean "default"`},
		{"default:", "value:", `:11: unknown param key "value"`},
		{"max: 10", "maxx: 10", `:11: unknown param key "maxx"; did you mean "max"`},
		{"min: 0", "min: low", `:11: the min "low" is not a number`},
	} {
		if _, err := readShader(strings.Replace(shaderWithMetadata, c.original, c.replacement, 1)); err == nil || !strings.Contains(err.Error(), c.expected) {
			t.Errorf("with %q the error is %v, expected %q in it", c.replacement, err, c.expected)
		}
	}
}
