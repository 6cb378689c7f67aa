package procgen

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"strings"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/internal/wgsl"
)

// arguments contains a node's inputs, validated and with defaults applied, as these types:
//
//	domain, value              *node
//	domains                    []*node
//	count, number, positive    float64
//	name, choice               string
//	bool                       bool
//	numbers, limits, list      *numericArray
//	shader, shaders            []*asset.ComputeShader
//	model                      *surface
//	texture                    *asset.Texture
//	a table of names           Inputs, of *numericArray, *node, *asset.Texture or string
type arguments map[string]any

// getArgument returns the zero value for an omitted optional input.
func getArgument[T any](a arguments, name string) T {
	value, _ := a[name].(T)
	return value
}

func (a arguments) getCount(name string) int { return int(getArgument[float64](a, name)) }

func (c *Checker) checkArguments(o *op, inputs Inputs) (arguments, error) {
	var unknownNames []string
	for name := range inputs {
		if !slices.ContainsFunc(o.inputs, func(input InputInfo) bool { return input.Name == name }) {
			unknownNames = append(unknownNames, name)
		}
	}
	if len(unknownNames) > 0 {
		return nil, textfile.NewUnknownNameError("input", slices.Min(unknownNames), collectNames(o.inputs, func(input InputInfo) string { return input.Name }))
	}
	args := make(arguments, len(o.inputs))
	for _, input := range o.inputs {
		value := inputs[input.Name]
		if value == nil {
			value = input.Default
		}
		if value == nil && input.Required {
			return nil, fmt.Errorf("input %q is required: %s", input.Name, strings.ToLower(strings.TrimSuffix(input.Doc, ".")))
		}
		if value == nil {
			continue
		}
		var err error
		if args[input.Name], err = c.checkArgument(input, value); err != nil {
			return nil, fmt.Errorf("input %q: %w", input.Name, err)
		}
	}
	return args, nil
}

func (c *Checker) checkArgument(input InputInfo, value any) (any, error) {
	switch input.Type {
	case "domain":
		return c.planUpstream(value, outputDomain)
	case "domains":
		return c.planDomains(value)
	case "value":
		return c.checkValue(value)
	case "count", "number", "positive":
		return checkNumber(input.Type, value)
	case "name":
		return checkName(value)
	case "choice":
		if text, _ := value.(string); !slices.Contains(input.Choices, text) {
			return nil, fmt.Errorf("%s is not a choice%s", describeValue(value), textfile.FormatSuggestion(text, input.Choices))
		}
		return value, nil
	case "bool":
		if _, ok := value.(bool); !ok {
			return nil, fmt.Errorf("expected true or false, not %s", describeValue(value))
		}
		return value, nil
	case "numbers":
		return checkNumbers(value)
	case "limits":
		return checkLimits(value)
	case "list":
		return newNumericArray(value)
	case "shader", "shaders":
		return checkShaders(value, input.Type == "shaders")
	case "texture":
		return checkTexture(value)
	case "model":
		return checkModel(value)
	}
	return c.checkTable(input.Type, value)
}

func checkNumber(kind string, value any) (float64, error) {
	v := reflect.ValueOf(value)
	if !v.CanFloat() && !v.CanInt() && !v.CanUint() {
		return 0, fmt.Errorf("expected a number, not %s", describeValue(value))
	}
	switch x := v.Convert(reflect.TypeFor[float64]()).Float(); {
	case kind == "count" && (x != math.Trunc(x) || x < 0 || math.IsInf(x, 0)):
		return 0, fmt.Errorf("must be a non-negative integer, not %v", x)
	case kind == "positive" && !(x > 0 && x <= math.MaxFloat64):
		return 0, fmt.Errorf("must be positive and finite, not %v", x)
	case kind == "positive" && (x < 1e-18 || x > 1e18):
		return 0, fmt.Errorf("must be from 1e-18 to 1e18, so that its square is a positive and finite f32, not %v", x)
	default:
		return x, checkFinite([]float64{x})
	}
}

func checkNumbers(value any) (*numericArray, error) {
	d, err := checkLimits(value)
	if err != nil {
		return nil, err
	}
	return d, checkFinite(d.toFloats())
}

// checkLimits is checkNumbers for numbers that may be infinite.
func checkLimits(value any) (*numericArray, error) {
	d, err := newNumericArray(value)
	if err != nil {
		return nil, err
	}
	if d.len() < 1 || d.len() > 4 {
		return nil, fmt.Errorf("expected 1 to 4 numbers, not %d", d.len())
	}
	return d, checkFinite(slices.DeleteFunc(slices.Clone(d.toFloats()), func(x float64) bool { return math.IsInf(x, 0) }))
}

func checkFinite(numbers []float64) error {
	for _, x := range numbers {
		if !(math.Abs(x) <= math.MaxFloat32) {
			return fmt.Errorf("must be a finite 32-bit number, not %v", x)
		}
	}
	return nil
}

func checkName(value any) (string, error) {
	name, _ := value.(string)
	if !wgsl.IsIdentifier(name) {
		return "", fmt.Errorf("expected a name of letters, digits and underscores that starts with no digit, not %s", describeValue(value))
	}
	return name, nil
}

func checkShaders(value any, allowMultiple bool) ([]*asset.ComputeShader, error) {
	if list := reflect.ValueOf(value); list.Kind() == reflect.Slice {
		if list.Len() == 0 || (!allowMultiple && list.Len() > 1) {
			return nil, fmt.Errorf("the list has %d shaders, expected at least 1 for sim.shader and exactly 1 for shader.compute", list.Len())
		}
		shaders := make([]*asset.ComputeShader, list.Len())
		for i := range shaders {
			var err error
			if shaders[i], err = checkShader(list.Index(i).Interface()); err != nil {
				return nil, err
			}
		}
		return shaders, nil
	}
	shader, err := checkShader(value)
	return []*asset.ComputeShader{shader}, err
}

func checkShader(value any) (*asset.ComputeShader, error) {
	switch v := value.(type) {
	case *asset.ComputeShader:
		if v == nil {
			return nil, errors.New("the shader is nil")
		}
		return v, nil
	case string:
		return nil, fmt.Errorf("%q is a name, not a reference: write asset.resolve(%q, \"computeShader\"), or in Go pass what loaders.ComputeShader returns",
			v, strings.TrimSuffix(v, ".computeShader"))
	}
	return nil, fmt.Errorf("expected a shader from asset.resolve(name, \"computeShader\") or loaders.ComputeShader, not %s", describeValue(value))
}

func checkModel(value any) (*surface, error) {
	model, _ := value.(*asset.Model)
	if model == nil {
		return nil, fmt.Errorf("expected a model from asset.resolve(name, \"model\"), or in Go an *asset.Model, not %s", describeValue(value))
	}
	return flattenModel(model)
}

// checkTable validates the entries of uniforms, bind, columns, textures or outputs.
func (c *Checker) checkTable(kind string, value any) (Inputs, error) {
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Slice && v.Len() == 0 { // Lua cannot tell an empty list from an empty table
		return Inputs{}, nil
	}
	if v.Kind() != reflect.Map || v.Type().Key().Kind() != reflect.String {
		return nil, fmt.Errorf("expected a table of names and values, not %s", describeValue(value))
	}
	table := Inputs{}
	for key, entry := range v.Seq2() {
		table[key.String()] = entry.Interface()
	}
	for _, name := range textfile.GetSortedKeys(table) {
		var err error
		switch entry := table[name]; {
		case kind == "uniforms" && containsGraph(entry):
			table[name], err = c.checkValue(entry)
		case kind == "textures":
			table[name], err = checkTexture(entry)
		case kind == "outputs":
			table[name], err = c.checkOutput(entry)
		case kind == "bindings" && hasType[*asset.Graph](entry):
			table[name], err = c.planUpstream(entry, outputColumn)
		case kind == "bindings" && hasType[string](entry):
			table[name], err = checkName(entry)
		default:
			table[name], err = newNumericArray(entry)
		}
		if err != nil {
			return nil, fmt.Errorf("%q: %w", name, err)
		}
	}
	return table, nil
}

func hasType[T any](value any) bool {
	_, ok := value.(T)
	return ok
}

func isGraph(value any) bool { return hasType[*asset.Graph](value) }

func collectNames[T any](items []T, getName func(T) string) (names []string) {
	for _, item := range items {
		names = append(names, getName(item))
	}
	return names
}
