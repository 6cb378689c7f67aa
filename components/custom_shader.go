package components

import (
	"fmt"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
)

// A CustomShader is a material shader, and one entity's values for its params. The zero value is no shader.
// A copy has values of its own. Entities that differ only in their values share pipelines and draw calls.
type CustomShader struct {
	// Shader may be replaced, as after a reload. Each value carries over to a param of the same name and type.
	Shader *asset.MaterialShader

	// layout is the shader whose params index words, of which mask has a bit for each that starts a value that is set.
	layout *asset.MaterialShader
	mask   uint64
	words  [asset.MaxShaderComponents]uint32
}

// Set gives a param of Shader a value, with a number for each of its components: 0 or 1 for a bool, and three or four for a
// color. A param that is not set has the header's default. An unknown name or invalid value is an error, and changes nothing.
func (c *CustomShader) Set[T float32 | float64 | int | int32 | uint32](name string, value ...T) error {
	if c.Shader == nil {
		return fmt.Errorf("cannot set param %q: CustomShader.Shader is nil", name)
	}
	param, offset := c.Shader.FindParam(name)
	if param == nil {
		return fmt.Errorf("%s: %w", c.Shader.Name, textfile.NewUnknownNameError("param", name, c.Shader.GetParamNames()))
	}
	numbers := make([]float64, 0, 4)
	for _, x := range value {
		numbers = append(numbers, float64(x))
	}
	numbers, err := param.ConvertValue(numbers)
	if err != nil {
		return fmt.Errorf("%v: param %w", param.Line, err)
	}
	if c.layout != c.Shader {
		*c = c.Merge(&CustomShader{})
	}
	param.EncodeValue(c.words[offset:], numbers)
	c.mask |= 1 << offset
	return nil
}

// Merge returns c, with the values that it does not set taken from base by name, and with base's Shader if it has none.
// This is how a [Part] overrides its entity.
func (c *CustomShader) Merge(base *CustomShader) CustomShader {
	shader := c.Shader
	if shader == nil {
		if shader = base.Shader; shader == nil {
			return CustomShader{}
		}
	}
	merged, offset := CustomShader{Shader: shader, layout: shader}, 0
	for i := range shader.Params {
		param := &shader.Params[i]
		if copy(merged.words[offset:], c.findValue(param)) > 0 || copy(merged.words[offset:], base.findValue(param)) > 0 {
			merged.mask |= 1 << offset
		}
		offset += param.Lanes()
	}
	return merged
}

// findValue returns the bits of the value that is set for a param with this one's name and type, or nil.
func (c *CustomShader) findValue(param *asset.ShaderParam) []uint32 {
	if c.layout != nil {
		if own, offset := c.layout.FindParam(param.Name); own != nil && own.Type == param.Type && c.mask>>offset&1 != 0 {
			return c.words[offset:][:own.Lanes()]
		}
	}
	return nil
}

// Encode returns the bits of each component of params, as a shader reads them: the value that is set, or else the default.
// It is exported for the renderer.
func (c *CustomShader) Encode(params []asset.ShaderParam) (words [asset.MaxShaderComponents]uint32) {
	rest := words[:]
	for i := range params {
		if copy(rest, c.findValue(&params[i])) == 0 {
			params[i].EncodeValue(rest, params[i].Default)
		}
		rest = rest[params[i].Lanes():]
	}
	return words
}
