package main

import (
	"embed"
	"errors"
	"image"
	"image/color"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"
	"golang.org/x/image/font/gofont/gosmallcaps"
	"golang.org/x/image/font/opentype"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/examples"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/loaders"
)

//go:embed shaders
var shaderFiles embed.FS

type resources struct {
	figure, altar, sword, block, pillar, barrel, bar, brazier, torch, crystal *asset.Model

	stoneShader, waterShader, sealShader, dissolveShader *asset.MaterialShader

	vignetteShader *asset.PostShader
	sealTexture    *asset.Texture
	font           *asset.Font
}

func loadResources() (*resources, error) {
	var errs errorList
	r := &resources{block: asset.Box(1, 1, 1), sealTexture: asset.NewTexture(paintSeal(0))}
	noise := image.NewGray(image.Rect(0, 0, 64, 64))
	_, _ = rand.NewChaCha8([32]byte{}).Read(noise.Pix) // never fails
	noiseTexture := asset.NewTexture(noise)
	loadShader := func(name, textureName string, texture *asset.Texture) *asset.MaterialShader {
		shader := errs.collect(loaders.MaterialShader(shaderFiles, "shaders/"+name+".materialShader"))
		if shader == nil {
			return nil
		}
		return errs.collect(shader.WithTexture(textureName, texture))
	}
	r.stoneShader, r.waterShader = loadShader("stone", "noise", noiseTexture), loadShader("water", "noise", noiseTexture)
	r.sealShader = loadShader("seal", "pattern", r.sealTexture)
	r.dissolveShader = errs.collect(loaders.MaterialShader(examples.Materials, "materials/dissolve.materialShader"))
	r.vignetteShader = errs.collect(loaders.PostShader(shaderFiles, "shaders/vignette.postShader"))
	r.font = errs.collect(opentype.Parse(gosmallcaps.TTF))
	r.figure = errs.collect(loaders.GLTF(assets.FS, "figure.glb"))

	stone, iron, wood := mgl32.Vec3{0.36, 0.35, 0.34}, mgl32.Vec3{0.06, 0.06, 0.07}, mgl32.Vec3{0.3, 0.14, 0.05}
	white, gold := mgl32.Vec3{1, 1, 1}, mgl32.Vec3{0.9, 0.6, 0.1}
	r.pillar = errs.collect(asset.FromGeometry(revolveProfile(8, stone, 0.5, 0, 0.5, 0.25, 0.33, 0.4, 0.29, 2, 0.45, 2.15, 0.45, 2.35, 0.38, 2.42, 0, 2.42)))
	r.barrel = errs.collect(asset.FromGeometry(revolveProfile(10, wood, 0.32, 0, 0.41, 0.3, 0.41, 0.6, 0.33, 0.9, 0.28, 0.9, 0.28, 0.85, 0, 0.85),
		revolveProfile(10, iron, 0.39, 0.18, 0.41, 0.26), revolveProfile(10, iron, 0.41, 0.64, 0.39, 0.72)))
	r.bar = errs.collect(asset.FromGeometry(revolveProfile(6, iron, 0.05, 0, 0.05, 1.9, 0.08, 1.95, 0, 2.2)))
	r.brazier = errs.collect(asset.FromGeometry(revolveProfile(8, iron, 0.3, 0, 0.08, 0.15, 0.08, 0.55, 0.36, 0.8, 0.3, 0.8, 0, 0.7)))
	r.torch = errs.collect(asset.FromGeometry(revolveProfile(6, iron, 0, -0.5, 0.04, -0.12, 0.12, 0, 0, 0)))
	r.crystal = errs.collect(asset.FromGeometry(revolveProfile(5, white, 0.1, 0, 0.17, 0.8, 0, 1.1)))

	// The sword stands in the altar with its point down. Extracted, it has its node's origin and axes.
	swordNode := asset.NewNode("Sword", -1)
	swordNode.Translation, swordNode.Rotation = mgl32.Vec3{0, 1.1, 0}, mgl32.QuatRotate(math.Pi, mgl32.Vec3{1, 0, 0})
	r.altar = errs.collect(asset.NewModel(&asset.Source{Nodes: []asset.SourceNode{
		{Node: asset.NewNode("Base", -1), Mesh: []*asset.Geometry{revolveProfile(6, stone, 0.45, 0, 0.4, 0.15, 0.28, 0.15, 0.24, 0.3, 0, 0.3)}},
		{Node: swordNode, Mesh: []*asset.Geometry{
			revolveProfile(6, gold, 0, -0.16, 0.04, -0.12, 0.02, -0.08, 0.02, 0.08, 0.12, 0.11, 0, 0.13),
			revolveProfile(4, white, 0.045, 0.12, 0.04, 0.85, 0, 1),
		}},
	}}))
	if r.altar != nil {
		r.sword = errs.collect(r.altar.ExtractPart("Sword"))
	}
	return r, errors.Join(errs...)
}

// An errorList accumulates the errors of independent calls.
type errorList []error

func (l *errorList) collect[T any](value T, err error) T {
	*l = append(*l, err)
	return value
}

// revolveProfile returns a flat-shaded surface of revolution about Y. profile lists pairs of a radius and a height.
func revolveProfile(sideCount int, albedo mgl32.Vec3, profile ...float32) *asset.Geometry {
	geometry := &asset.Geometry{Material: asset.NewMaterial()}
	geometry.Material.BaseColor = albedo.Vec4(1)
	for i := 0; i+2 < len(profile); i += 2 {
		for side := range sideCount {
			for _, corner := range [][2]int{{0, 0}, {1, 0}, {1, 2}, {0, 0}, {1, 2}, {0, 2}} {
				rotation := mgl32.Rotate3DY(2 * math.Pi * float32((side+corner[0])%sideCount) / float32(sideCount))
				geometry.Positions = append(geometry.Positions, rotation.Mul3x1(mgl32.Vec3{0, profile[i+corner[1]+1], profile[i+corner[1]]}))
			}
		}
	}
	return geometry
}

// paintSeal draws rings around two squares, with the fraction progress of the outer band filled.
func paintSeal(progress float64) *image.NRGBA {
	const size = 256
	canvas := image.NewNRGBA(image.Rect(0, 0, size, size))
	for i := range size * size {
		x, y := float64(i%size)*2/size-1, float64(i/size)*2/size-1
		radius, angle := math.Hypot(x, y), math.Atan2(y, x)+math.Pi
		distance := min(math.Abs(radius-0.96), math.Abs(radius-0.76), math.Abs(radius-0.2))
		if radius < 0.76 {
			for _, offset := range []float64{0, math.Pi / 4} {
				distance = min(distance, math.Abs(radius*math.Cos(math.Remainder(angle+offset, math.Pi/2))-0.76/math.Sqrt2))
			}
		}
		pixel := color.NRGBA{R: 20, G: 130, B: 230, A: uint8(255 * mgl32.Clamp(float32(2-distance*size/2), 0, 1))}
		if math.Abs(radius-0.86) < 0.05 && math.Sin(30*angle) > -0.5 && angle <= 2*math.Pi*progress {
			pixel = color.NRGBA{R: 255, G: 190, B: 80, A: 255}
		}
		canvas.SetNRGBA(i%size, i/size, pixel)
	}
	return canvas
}
