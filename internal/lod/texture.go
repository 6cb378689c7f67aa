package lod

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// newTextureSampler returns a nearest-texel lookup of a material's base colour map, or else of its emissive map, or
// nil. Values stay sRGB-encoded, in which differences are close to perceptual.
func newTextureSampler(material *asset.Material) func(uv, uv1 mgl32.Vec2) mgl32.Vec4 {
	textureMap := &material.BaseColorMap
	if textureMap.Texture == nil {
		textureMap = &material.EmissiveMap
	}
	if textureMap.Texture == nil || textureMap.Texture.Image == nil || textureMap.Texture.Image.Rect.Empty() {
		return nil
	}
	pixels, isTransformed := textureMap.Texture.Image, textureMap.Transform != mgl32.Mat3{}
	return func(uv, uv1 mgl32.Vec2) mgl32.Vec4 {
		if textureMap.UVSet == 1 {
			uv = uv1
		}
		if isTransformed {
			uv = textureMap.Transform.Mul3x1(uv.Vec3(1)).Vec2()
		}
		x, y := wrapTexel(uv[0], pixels.Rect.Dx(), textureMap.Sampler.WrapU), wrapTexel(uv[1], pixels.Rect.Dy(), textureMap.Sampler.WrapV)
		texel := pixels.Pix[y*pixels.Stride+4*x:][:4]
		color := mgl32.Vec4{float32(texel[0]) / 255, float32(texel[1]) / 255, float32(texel[2]) / 255, 1}
		if material.AlphaMode != asset.AlphaOpaque {
			color[3] = float32(texel[3]) / 255
		}
		return color
	}
}

// wrapTexel returns the index, below size, of the texel at a texture coordinate.
func wrapTexel(coordinate float32, size int, wrap asset.Wrap) int {
	value := float64(coordinate)
	switch wrap {
	case asset.Repeat:
		value -= math.Floor(value)
	case asset.MirroredRepeat:
		value = 1 - math.Abs(value-2*math.Floor(value/2)-1)
	case asset.ClampToEdge:
		value = min(value, 1)
	}
	return min(max(int(value*float64(size)), 0), size-1)
}
