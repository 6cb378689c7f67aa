package asset

import (
	"fmt"
	"slices"

	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/shaders"
)

// The limits of a material shader's header.
const (
	// MaxShaderComponents bounds the sum of the params' component counts.
	MaxShaderComponents = 24
	MaxShaderTextures   = 4
)

// A MaterialShader is a parsed .materialShader file: WGSL that changes a surface, and a header that declares its params and
// textures. Read one with loaders.MaterialShader, and draw with it through components.CustomShader.
type MaterialShader struct {
	// Name is the file's path. While a shader does not compile, the last one of this name that did is drawn.
	Name     string
	Params   []ShaderParam
	Textures []ShaderTexture
	// MaxDisplacement is the distance in metres by which a vertex may move, and by which bounds are expanded.
	MaxDisplacement float32
	// AnimatesCoverage is true if its displacement or discard may depend on the time, and AnimatesAlpha if its alpha may.
	// Shadows that they affect are then redrawn in every frame.
	AnimatesCoverage, AnimatesAlpha bool
	Code                            shaders.Code
}

// A ShaderTexture is a texture that a shader samples.
type ShaderTexture struct {
	Name string
	// Texture is white if it is nil.
	Texture *Texture
	Sampler Sampler
	// Linear is true if the texels are data, and false if they are sRGB colours.
	Linear bool
	Line   shaders.Line
}

// FindParam returns the param with this name, or nil, and the number of components before it.
func (s *MaterialShader) FindParam(name string) (param *ShaderParam, offset int) {
	for i := range s.Params {
		if s.Params[i].Name == name {
			return &s.Params[i], offset
		}
		offset += s.Params[i].Lanes()
	}
	return nil, 0
}

// GetParamNames returns the names of the params.
func (s *MaterialShader) GetParamNames() (names []string) {
	for i := range s.Params {
		names = append(names, s.Params[i].Name)
	}
	return names
}

// WithTexture returns a copy of the shader that samples texture under this name. The copy shares the original's pipelines,
// but its entities are a separate batch.
func (s *MaterialShader) WithTexture(name string, texture *Texture) (*MaterialShader, error) {
	var names []string
	for i := range s.Textures {
		if names = append(names, s.Textures[i].Name); names[i] == name {
			clone := *s
			clone.Textures = slices.Clone(s.Textures)
			clone.Textures[i].Texture = texture
			return &clone, nil
		}
	}
	return nil, fmt.Errorf("%s: %w", s.Name, textfile.NewUnknownNameError("texture", name, names))
}
