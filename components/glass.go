package components

import "github.com/go-gl/mathgl/mgl32"

// Glass contains the options of [ShaderGlass]. The zero value is the model's own glass, or else clear, solid window glass.
// Unset, NaN and numbers out of range mean what they do in [Material].
type Glass struct {
	// IOR is the index of refraction, from 1 to 4: water is 1.33 and diamond 2.42. The default is 1.5.
	IOR Optional[float32]
	// Dispersion, up to 20, is 20 over the Abbe number: crown glass is 0.33, flint 0.55, and 3 makes rainbows.
	Dispersion Optional[float32]
	// Roughness, from 0 to 1, blurs the refraction, as in frosted glass.
	Roughness Optional[float32]
	// Anisotropy, from 0 to 1, blurs it along AnisotropyDirection only.
	Anisotropy float32
	// AnisotropyDirection rotates with the entity, and with a rigid part's node. The default is +X.
	AnisotropyDirection mgl32.Vec3
	// Tint is the linear colour of white light after AbsorptionDistance. The default is the model's own, or white.
	Tint Optional[mgl32.Vec3]
	// AbsorptionDistance is in metres. The default is the model's own, or 1.
	AbsorptionDistance Optional[float32]
	Walls              Walls
	// Reflection, from 0 to 1, scales the Fresnel reflection. The default is 1.
	Reflection Optional[float32]
	// ReflectionRoughness, from 0 to 1, blurs the reflection and widens the highlight.
	ReflectionRoughness Optional[float32]
	// Highlight, up to 100, scales the reflection of lights. The default is 1.
	Highlight Optional[float32]
	// Grain, from 0 to 1, is the strength of normal noise, as in hammered glass. It is fixed to the surface under skinning.
	Grain float32
	// GrainScale is the noise frequency: the number of cells along the model's longest side, whatever its size. The default is 20.
	GrainScale Optional[float32]
}

// Walls selects thin-walled or volume transmission.
type Walls uint8

// The kinds of glass.
const (
	WallsAuto  Walls = iota // the mode of the model's own glass, else solid
	WallsSolid              // a volume that extends to the back face, whatever the material's thickness
	WallsThin               // a pane or a bubble: light is not refracted, and Tint applies once
)
