package wgsl

import (
	"fmt"

	"github.com/sinew/sinew/shaders"
)

// shadePixel is the function of a post shader that the renderer calls.
const shadePixel = "shade_pixel"

var postKind = shaderKind{"post shader", []string{shadePixel}, []string{"PixelInput", "sample_color", "sample_depth", "params"}}

// AnalyzePost validates the post shader in the file name. It is linked as a material shader is, and of the flags it sets UsesTime.
func AnalyzePost(name string, source shaders.Code) (*Material, error) {
	m, c, err := postKind.parse(name, source)
	if err != nil {
		return nil, err
	}
	if err := c.checkInlinedSize(shadePixel); err != nil {
		return nil, err
	}
	if i := c.findSequence(0, "discard"); i >= 0 {
		return nil, fmt.Errorf("%v: a post shader cannot discard; return input.color to leave a pixel unchanged", c.tokens[i].line)
	}
	m.UsesTime = c.findSequence(0, ".", "time") >= 0
	return m, m.checkVariableSizes(c)
}
