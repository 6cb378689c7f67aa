package loaders

import (
	"cmp"
	"image"
	"math"
	"sync"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// specularGlossiness is the factors of a material in KHR_materials_pbrSpecularGlossiness.
type specularGlossiness struct {
	diffuse  mgl32.Vec4
	specular mgl32.Vec4 // with glossiness last, as in the texture
}

// estimateMetalness estimates metalness from the maximum channel of each colour. The specular-glossiness model encodes a metal as a
// bright specular colour with a dark diffuse one. Many files leave the specular colour at its default of white, so that alone
// does not imply a metal.
func estimateMetalness(diffuse, specular float32) float32 {
	const dielectric, metal, dark = 0.1, 0.4, 0.25
	return saturate((specular-dielectric)*(1/(metal-dielectric))) * saturate(1-diffuse*(1/dark))
}

func getMaxChannel(color []float32) float32 { return max(color[0], color[1], color[2]) }

func (s *pendingMaterial) setSpecularGlossiness(from *gltfSpecularGlossiness) {
	g := specularGlossiness{
		diffuse:  valueOr(from.DiffuseFactor, mgl32.Vec4{1, 1, 1, 1}),
		specular: valueOr(from.SpecularFactor, mgl32.Vec3{1, 1, 1}).Vec4(valueOr(from.GlossinessFactor, 1)),
	}
	s.BaseColor, s.Metallic, s.Roughness, s.glossy = g.diffuse, 0, saturate(1-g.specular[3]), &g
	// With a texture, the factors alone do not determine metalness.
	if from.DiffuseTexture == nil && from.Texture == nil {
		s.Metallic = estimateMetalness(getMaxChannel(g.diffuse[:]), getMaxChannel(g.specular[:]))
		s.BaseColor = g.diffuse.Mul(1 - s.Metallic).Add(g.specular.Mul(s.Metallic)).Vec3().Vec4(g.diffuse[3])
	}
}

// convertGlossiness converts the decoded specular-glossiness texture in MetallicRoughnessMap to metallic-roughness. The base
// colour receives the metals' colours too, unless the two textures have different UV sets or transforms.
func (r *gltfReader) convertGlossiness(s *pendingMaterial) error {
	diffuse, specular := &s.BaseColorMap, &s.MetallicRoughnessMap
	if s.glossy == nil || specular.Texture == nil {
		return nil
	}
	if err := cmp.Or(r.decompressTexture(diffuse.Texture), r.decompressTexture(specular.Texture)); err != nil {
		return err
	}
	size := specular.Texture.Image.Rect.Size()
	aligned := diffuse.Texture == nil || diffuse.UVSet == specular.UVSet && diffuse.Transform == specular.Transform
	if diffuse.Texture != nil {
		size = image.Pt(max(size.X, diffuse.Texture.Image.Rect.Dx()), max(size.Y, diffuse.Texture.Image.Rect.Dy()))
	}
	if err := r.reserveMemory(int64(size.X)*int64(size.Y), 2*4); err != nil {
		return err
	}
	colors, metallicRoughness := image.NewNRGBA(image.Rectangle{Max: size}), image.NewNRGBA(image.Rectangle{Max: size})
	const bands = 16
	for band := range bands {
		r.decoding.start(func() {
			for y := band * size.Y / bands; y < (band+1)*size.Y/bands; y++ {
				s.glossy.convertRow(colors, metallicRoughness, diffuse.Texture, specular.Texture, y)
			}
		})
	}
	r.decoding.running.Wait()
	if aligned {
		if diffuse.Texture == nil {
			*diffuse = *specular
		}
		diffuse.Texture = &asset.Texture{Name: diffuse.Texture.Name, Image: colors}
		s.BaseColor, s.Metallic = mgl32.Vec4{1, 1, 1, 1}, 1
	}
	specular.Texture, s.Roughness = &asset.Texture{Name: specular.Texture.Name, Image: metallicRoughness}, 1
	return nil
}

// decompressTexture gives a compressed texture an Image of its full size instead. texture may be nil.
func (r *gltfReader) decompressTexture(texture *asset.Texture) error {
	if texture == nil || texture.Compressed == nil {
		return nil
	}
	size := texture.Compressed.Size
	if err := r.reserveMemory(int64(size.X)*int64(size.Y), 4); err != nil {
		return err
	}
	texture.Image, texture.Compressed = texture.DecodeImage(), nil
	return nil
}

func (g *specularGlossiness) convertRow(colors, metallicRoughness *image.NRGBA, diffuse, specular *asset.Texture, y int) {
	size, srgb := colors.Rect.Size(), srgbTables()
	diffuseRow, specularRow := sampleScaledRow(diffuse, y, size), sampleScaledRow(specular, y, size)
	var d, s mgl32.Vec4
	for x := range size.X {
		srgb.decode(&d, diffuseRow(x), &g.diffuse)
		srgb.decode(&s, specularRow(x), &g.specular)
		metal := estimateMetalness(getMaxChannel(d[:]), getMaxChannel(s[:]))
		color, parameters := colors.Pix[y*colors.Stride+4*x:][:4], metallicRoughness.Pix[y*colors.Stride+4*x:][:4]
		for i := range 3 {
			color[i] = srgb.encode(d[i]*(1-metal) + s[i]*metal)
		}
		color[3] = toByte(d[3])
		parameters[0], parameters[1], parameters[2], parameters[3] = 255, toByte(1-s[3]), toByte(metal), 255
	}
}

// sampleScaledRow samples row y of texture, scaled to size by nearest neighbour. A nil texture is white.
func sampleScaledRow(texture *asset.Texture, y int, size image.Point) func(x int) []byte {
	row := []byte{255, 255, 255, 255}
	if texture != nil {
		img := texture.Image
		row = img.Pix[y*img.Rect.Dy()/size.Y*img.Stride:][:4*img.Rect.Dx()]
	}
	return func(x int) []byte { return row[x*(len(row)/4)/size.X*4:] }
}

func toByte(x float32) byte { return byte(saturate(x)*255 + 0.5) }

// decode stores a texel's linear value times a factor.
func (t *srgbTable) decode(dst *mgl32.Vec4, texel []byte, factor *mgl32.Vec4) {
	dst[0], dst[1], dst[2] = t.linear[texel[0]]*factor[0], t.linear[texel[1]]*factor[1], t.linear[texel[2]]*factor[2]
	dst[3] = float32(texel[3]) / 255 * factor[3]
}

func (t *srgbTable) encode(x float32) byte {
	return t.encoded[uint(saturate(x)*float32(len(t.encoded)-1)+0.5)%uint(len(t.encoded))]
}

type srgbTable struct {
	linear  [256]float32
	encoded [8192]byte
}

var srgbTables = sync.OnceValue(func() *srgbTable {
	var t srgbTable
	for code := range t.linear {
		x := float64(code) / 255
		if t.linear[code] = float32(x / 12.92); x > 0.04045 {
			t.linear[code] = float32(math.Pow((x+0.055)/1.055, 2.4))
		}
	}
	code := 0
	for i := range t.encoded {
		for code < 255 && float32(i)/float32(len(t.encoded)-1) > (t.linear[code]+t.linear[code+1])/2 {
			code++
		}
		t.encoded[i] = byte(code)
	}
	return &t
})
