package components_test

import (
	"errors"
	"fmt"
	"log"
	"math"
	"strings"
	"testing"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/loaders"
)

func ExampleCustomShader() {
	shader, err := loaders.MaterialShader(examples.Materials, "materials/dissolve.materialShader")
	if err != nil {
		log.Fatal(err)
	}
	material := components.Material{Custom: components.CustomShader{Shader: shader}}
	if err := errors.Join(material.Custom.Set("threshold", 0.5), material.Custom.Set("glow", 0, 2, 6)); err != nil {
		log.Fatal(err)
	}
	fmt.Println(material.Custom.Set("treshold", 1))
	// Output:
	// materials/dissolve.materialShader: unknown param "treshold"; did you mean "threshold"? (there are: threshold, frequency, glow)
}

func TestCustomShaderSet(t *testing.T) {
	shader, err := loaders.MaterialShader(examples.Materials, "materials/dissolve.materialShader")
	if err != nil {
		t.Fatal(err)
	}
	custom := components.CustomShader{Shader: shader}
	before := custom
	for expected, err := range map[string]error{
		`dissolve.materialShader:3: param "threshold" is NaN`: custom.Set("threshold", math.NaN()),
		`"glow" is of type color, expected 4`:                 custom.Set("glow", 1, 2),
		`"threshold": CustomShader.Shader is nil`:             new(components.CustomShader).Set("threshold", 1),
	} {
		if err == nil || !strings.Contains(err.Error(), expected) || custom != before {
			t.Errorf("Set returned %v, expected %q and no change", err, expected)
		}
	}
	if count := testing.AllocsPerRun(10, func() { err = custom.Set("glow", 1, 2, 3) }); count != 0 || err != nil {
		t.Errorf("Set made %v allocations and returned %v, expected 0 and nil", count, err)
	}
}
