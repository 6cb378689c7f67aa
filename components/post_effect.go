package components

import (
	"fmt"

	"github.com/sinew/sinew/asset"
)

// A PostEffect is a post shader and the values of its params. The zero value is no shader.
type PostEffect struct {
	// Shader may be replaced, as after a reload. Each value carries over to a param of the same name and type.
	Shader *asset.PostShader

	values CustomShader
}

// Set gives a param of Shader a value, as [CustomShader.Set] does.
func (e *PostEffect) Set[T float32 | float64 | int | int32 | uint32](name string, value ...T) error {
	if e.Shader == nil {
		return fmt.Errorf("cannot set param %q: PostEffect.Shader is nil", name)
	}
	e.values.Shader = (*asset.MaterialShader)(e.Shader)
	return e.values.Set(name, value...)
}

// Encode returns the bits of each component of params, as [CustomShader.Encode] does. It is exported for the renderer.
func (e *PostEffect) Encode(params []asset.ShaderParam) [asset.MaxShaderComponents]uint32 {
	return e.values.Encode(params)
}
