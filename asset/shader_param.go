package asset

import (
	"fmt"
	"math"

	"github.com/sinew/sinew/internal/core/textfile"
)

type paramType struct {
	wgsl           string
	componentCount int
	// An integer type's range. Both are 0 for floats.
	minValue, maxValue float64
}

var paramTypes = map[string]paramType{
	"float": {wgsl: "f32", componentCount: 1},
	"int":   {wgsl: "i32", componentCount: 1, minValue: math.MinInt32, maxValue: math.MaxInt32},
	"uint":  {wgsl: "u32", componentCount: 1, maxValue: math.MaxUint32},
	"bool":  {wgsl: "u32", componentCount: 1, maxValue: 1},
	"vec2":  {wgsl: "vec2<f32>", componentCount: 2},
	"vec3":  {wgsl: "vec3<f32>", componentCount: 3},
	"vec4":  {wgsl: "vec4<f32>", componentCount: 4},
	"mat4":  {wgsl: "mat4x4<f32>", componentCount: 16},
	"color": {wgsl: "vec4<f32>", componentCount: 4},
}

// WGSL returns the param's type in WGSL.
func (p *ShaderParam) WGSL() string { return paramTypes[p.Type].wgsl }

// Lanes returns the param's component count.
func (p *ShaderParam) Lanes() int { return paramTypes[p.Type].componentCount }

// EncodeValue writes the bits of a result of ConvertValue to the start of words.
func (p *ShaderParam) EncodeValue(words []uint32, value []float64) {
	isInteger := paramTypes[p.Type].maxValue > 0
	for i, x := range value {
		if words[i] = math.Float32bits(float32(x)); isInteger {
			words[i] = uint32(int64(x))
		}
	}
}

// ConvertValue converts value to the param's type, or returns an error. A color without alpha gets 1 appended.
func (p *ShaderParam) ConvertValue(value []float64) ([]float64, error) {
	t, ok := paramTypes[p.Type]
	if !ok {
		return nil, textfile.NewUnknownNameError("type", p.Type, textfile.GetSortedKeys(paramTypes))
	}
	if p.Type == "color" && len(value) == 3 {
		value = append(value, 1)
	}
	if len(value) != t.componentCount {
		return nil, fmt.Errorf("%q is of type %s, expected %d component(s), got %d", p.Name, p.Type, t.componentCount, len(value))
	}
	for _, x := range value {
		switch {
		case !(math.Abs(x) <= math.MaxFloat32):
			return nil, fmt.Errorf("%q is %v, expected a finite 32-bit number", p.Name, x)
		case p.Type == "bool" && x != 0 && x != 1:
			return nil, fmt.Errorf("%q is of type bool, expected true or false, got %v", p.Name, x)
		case t.maxValue > 0 && (x != math.Trunc(x) || x < t.minValue || x > t.maxValue):
			return nil, fmt.Errorf("%q is of type %s, expected an integer in [%.0f, %.0f], got %v", p.Name, p.Type, t.minValue, t.maxValue, x)
		}
	}
	return value, nil
}
