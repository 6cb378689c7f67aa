package asset

import (
	"image"
	"image/color"
	"image/draw"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/transcode"
)

// A Material is a surface as its file describes it, in glTF's terms. Colours are linear.
// Start from [NewMaterial], since a zero factor here means zero. An entity overrides it with components.Material.
type Material struct {
	Name   string
	Extras Extras
	// PBR selects the pbr shader instead of lambert, which ignores Metallic, Roughness and DoubleSided. Loaders set it, and a
	// specular map or any of the layers from Clearcoat on implies it.
	PBR bool

	// BaseColor multiplies the vertex colours and BaseColorMap, which is sRGB.
	BaseColor    mgl32.Vec4
	BaseColorMap TextureBinding
	// Metallic multiplies the blue channel of MetallicRoughnessMap, and Roughness the green.
	Metallic, Roughness  float32
	MetallicRoughnessMap TextureBinding
	NormalMap            TextureBinding
	NormalScale          float32
	OcclusionMap         TextureBinding
	OcclusionStrength    float32
	// Specular, from 0 to 1, scales a dielectric's specular reflection, and SpecularColor its reflectance at normal incidence
	// (F0). They multiply the alpha of SpecularMap, and SpecularColorMap, which is sRGB.
	Specular                      float32
	SpecularColor                 mgl32.Vec3
	SpecularMap, SpecularColorMap TextureBinding
	// Emissive multiplies EmissiveMap, which is sRGB. It may exceed 1.
	Emissive    mgl32.Vec3
	EmissiveMap TextureBinding

	AlphaMode   AlphaMode
	AlphaCutoff float32
	DoubleSided bool
	Unlit       bool

	// Transmission above 0 makes the surface glass, which is thin-walled when Thickness is 0. They multiply the red
	// channel of TransmissionMap and the green of ThicknessMap.
	Transmission, Thickness       float32
	TransmissionMap, ThicknessMap TextureBinding
	IOR                           float32
	// Dispersion is 20 over the Abbe number.
	Dispersion float32
	// Absorption turns white light into AttenuationColor over AttenuationDistance metres. A distance of 0 disables it.
	AttenuationColor    mgl32.Vec3
	AttenuationDistance float32

	// Clearcoat, from 0 to 1, is the strength of a varnish over all other layers. It multiplies the red channel of
	// ClearcoatMap, and ClearcoatRoughness the green of ClearcoatRoughnessMap. NormalMap does not affect the coat.
	Clearcoat, ClearcoatRoughness       float32
	ClearcoatMap, ClearcoatRoughnessMap TextureBinding
	ClearcoatNormalMap                  TextureBinding
	ClearcoatNormalScale                float32

	// SheenColor is the reflectance of the fibres of cloth, which black disables. It multiplies SheenColorMap, which is
	// sRGB, and SheenRoughness multiplies the alpha of SheenRoughnessMap.
	SheenColor                       mgl32.Vec3
	SheenRoughness                   float32
	SheenColorMap, SheenRoughnessMap TextureBinding

	// Iridescence, from 0 to 1, is the strength of thin-film interference. It multiplies the red channel of IridescenceMap.
	Iridescence, IridescenceIOR float32
	// The green channel of IridescenceThicknessMap interpolates between these, in nanometres. Without it the film has the maximum.
	IridescenceThicknessMin, IridescenceThicknessMax float32
	IridescenceMap, IridescenceThicknessMap          TextureBinding

	// Anisotropy, from 0 to 1, stretches reflections along the tangent, rotated anticlockwise by AnisotropyRotation radians.
	// AnisotropyMap has a direction in tangent space in its red and green channels, and multiplies Anisotropy by its blue.
	Anisotropy, AnisotropyRotation float32
	AnisotropyMap                  TextureBinding

	// DiffuseTransmission, from 0 to 1, is the fraction of diffuse light that leaves through the other side, as in a leaf. It
	// multiplies the alpha of DiffuseTransmissionMap, and its colour multiplies DiffuseTransmissionColorMap, which is sRGB.
	DiffuseTransmission                                 float32
	DiffuseTransmissionColor                            mgl32.Vec3
	DiffuseTransmissionMap, DiffuseTransmissionColorMap TextureBinding

	// Retroreflection, from 0 to 1, is the fraction of the base's reflection that returns toward the light, as from a road sign.
	// It multiplies the red of RetroreflectionMap.
	Retroreflection    float32
	RetroreflectionMap TextureBinding
}

// MapCount is the number of a [Material]'s texture bindings.
const MapCount = 20

// GetMaps returns all of the material's texture bindings, used or not. The five of core glTF come first.
func (m *Material) GetMaps() [MapCount]*TextureBinding {
	return [...]*TextureBinding{
		&m.BaseColorMap, &m.MetallicRoughnessMap, &m.NormalMap, &m.OcclusionMap, &m.EmissiveMap,
		&m.SpecularMap, &m.SpecularColorMap, &m.TransmissionMap, &m.ThicknessMap,
		&m.ClearcoatMap, &m.ClearcoatRoughnessMap, &m.ClearcoatNormalMap, &m.SheenColorMap, &m.SheenRoughnessMap,
		&m.IridescenceMap, &m.IridescenceThicknessMap, &m.AnisotropyMap, &m.DiffuseTransmissionMap, &m.DiffuseTransmissionColorMap,
		&m.RetroreflectionMap,
	}
}

// NewMaterial returns a white, opaque dielectric material with roughness 0.8.
func NewMaterial() *Material {
	return &Material{
		BaseColor: mgl32.Vec4{1, 1, 1, 1}, Roughness: 0.8, NormalScale: 1, OcclusionStrength: 1,
		Specular: 1, SpecularColor: mgl32.Vec3{1, 1, 1}, AlphaCutoff: 0.5, IOR: 1.5, AttenuationColor: mgl32.Vec3{1, 1, 1},
		ClearcoatNormalScale: 1, IridescenceIOR: 1.3, IridescenceThicknessMin: 100, IridescenceThicknessMax: 400,
		DiffuseTransmissionColor: mgl32.Vec3{1, 1, 1},
	}
}

// AlphaMode specifies how a material's alpha is interpreted.
type AlphaMode uint8

// The alpha modes.
const (
	AlphaOpaque AlphaMode = iota // alpha is ignored
	AlphaMask                    // fragments with alpha below the cutoff are discarded
	AlphaBlend
)

// A TextureBinding is a texture as a material samples it. The zero value is no texture.
type TextureBinding struct {
	Texture *Texture
	Sampler Sampler
	// UVSet selects Geometry.UVs (0) or Geometry.UVs1 (1).
	UVSet int
	// Transform multiplies (u, v, 1). The zero value is the identity.
	Transform mgl32.Mat3
}

// A Sampler specifies how a texture is sampled. The zero value is repeat wrapping with trilinear filtering.
type Sampler struct {
	WrapU, WrapV                       Wrap
	NearestMag, NearestMin, NearestMip bool
	NoMipmaps                          bool
}

// Wrap is the address mode for texture coordinates outside [0, 1].
type Wrap uint8

// The wrap modes.
const (
	Repeat Wrap = iota
	ClampToEdge
	MirroredRepeat
)

// A Texture is decoded pixels. UV (0, 0) is the image's top left corner.
type Texture struct {
	Name  string
	Image *image.NRGBA
	// RGBE is true if Image contains linear HDR radiance, as in a Radiance file: each channel times 2^(alpha - 136).
	RGBE bool
	// Compressed is for the engine. A KTX2 file with mips has them here, and they are drawn in place of Image, which is then
	// only the largest of them within 256 pixels a side. See [Texture.DecodeImage].
	Compressed *transcode.Image

	update textureUpdate
}

// NewTexture creates a texture of a copy of img. It panics if img is nil.
func NewTexture(img image.Image) *Texture {
	if isNil(img) {
		panic("asset: NewTexture: img is nil; check the error of the call that decoded it")
	}
	pixels := image.NewNRGBA(image.Rectangle{Max: img.Bounds().Size()})
	copyPixels(pixels, img)
	return &Texture{Image: pixels}
}

// DecodeImage returns the original pixels at their full size: Image, or for a compressed texture a new image.
func (t *Texture) DecodeImage() *image.NRGBA {
	if t.Compressed != nil {
		return t.Compressed.DecodeLevel(0)
	}
	return t.Image
}

// copyPixels converts source, which has the size of pixels.
func copyPixels(pixels *image.NRGBA, source image.Image) {
	origin := source.Bounds().Min
	switch source := source.(type) {
	case *image.NRGBA:
		// Package draw copies bytes only between images of type RGBA.
		draw.Draw((*image.RGBA)(pixels), pixels.Rect, (*image.RGBA)(source), origin, draw.Src)
	case *image.RGBA:
		if source.Opaque() {
			draw.Draw((*image.RGBA)(pixels), pixels.Rect, source, origin, draw.Src)
		} else {
			draw.Draw(pixels, pixels.Rect, source, origin, draw.Src)
		}
	default:
		draw.Draw(pixels, pixels.Rect, source, origin, draw.Src)
		restoreStraightColors(pixels, source)
	}
}

// restoreStraightColors copies the texels that are not opaque from source to pixels again. Package draw premultiplies
// them, which erases the color that an opaque material or a data map reads under alpha 0.
func restoreStraightColors(pixels *image.NRGBA, source image.Image) {
	origin := source.Bounds().Min
	for y := range pixels.Rect.Dy() {
		for x := range pixels.Rect.Dx() {
			if pixels.NRGBAAt(x, y).A == 255 {
				continue
			}
			switch texel := source.At(origin.X+x, origin.Y+y).(type) {
			case color.NRGBA:
				pixels.SetNRGBA(x, y, texel)
			case color.NRGBA64:
				pixels.SetNRGBA(x, y, color.NRGBA{uint8(texel.R >> 8), uint8(texel.G >> 8), uint8(texel.B >> 8), uint8(texel.A >> 8)})
			}
		}
	}
}
