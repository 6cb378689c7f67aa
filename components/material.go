package components

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"
)

// A Material overrides the material of an entity's [Mesh] or [Shape]. The zero value leaves a model's own materials unchanged.
//
// A number that is unset or NaN keeps the model's value or the default. Any other is clamped to its range.
// Changing a field costs one small buffer write.
type Material struct {
	// Color multiplies the model's own colours. It is linear; the default is white.
	// Its alpha counts only where the surface is masked or blended.
	Color Optional[mgl32.Vec4]
	// Fade, from 0 to 1, is the transparency (1 − opacity) of the entity, its children and their shadows. Glass ignores it
	// below 1.
	Fade float32
	// Outline draws a line around the entity. Its children have their own.
	Outline Outline
	Shader  Shader
	// AlphaMode replaces that of the model's materials. Glass ignores it. The first use of a mode compiles its pipelines.
	AlphaMode AlphaMode
	// NoShadow disables the entity's shadow casting.
	NoShadow bool
	// Metallic and Roughness, from 0 to 1, replace the model's factors for [ShaderPBR]. Either makes that the default shader.
	Metallic, Roughness Optional[float32]
	// Emissive is linear light that the surface emits, in addition to the model's own. It lights nothing else.
	Emissive mgl32.Vec3
	// Specular is the brightness of [ShaderPhong]'s highlight. The default is 0.5.
	Specular Optional[float32]
	// Shininess, from 1 to 10,000, is the highlight's exponent: the higher, the smaller. The default is 48.
	Shininess Optional[float32]
	// Bump, from 0 to 1, is the strength of procedural bump mapping, which is fixed to the surface under skinning.
	Bump float32
	// BumpScale is the number of bumps along the model's longest side, whatever its size. The default is 40.
	BumpScale Optional[float32]
	// Glass contains the options of [ShaderGlass].
	Glass Glass
	// Custom is a material shader, which changes the surface that the other fields describe. Glass ignores it.
	// It must be the last field: extraction skips its values while it has no Shader.
	Custom CustomShader
}

// A Shader is a shading model.
type Shader uint8

// The shaders.
const (
	ShaderAuto    Shader = iota // glass where the model's material transmits light, else pbr for glTF and lambert for the rest
	ShaderLambert               // diffuse only
	ShaderPhong                 // lambert with a specular highlight
	ShaderGlass
	ShaderPBR   // glTF's metallic-roughness model
	ShaderUnlit // the color and the entity's Emissive, whatever the light
)

var shaderNames = []string{"auto", "lambert", "phong", "glass", "pbr", "unlit"}

// String returns the shader's name in lower case, such as "phong".
func (s Shader) String() string {
	if int(s) >= len(shaderNames) {
		return fmt.Sprintf("Shader(%d)", s)
	}
	return shaderNames[s]
}

// MarshalText returns the shader's name.
func (s Shader) MarshalText() ([]byte, error) { return []byte(s.String()), nil }

// UnmarshalText finds a shader by name, so that flags and settings files can contain one.
func (s *Shader) UnmarshalText(text []byte) error {
	return parseEnum(s, "shader", shaderNames, text)
}
