package render_test

import (
	"fmt"
	"math"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestFade(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){"blends with the background": checkFadeBlends})
}

// checkFadeBlends puts each object between the camera and a wall. The light casts its shadow to the right.
func checkFadeBlends(f *renderFixture) {
	f.setOrthographic(4)
	f.environment().Ambient, f.environment().NoShadows = components.Float(0.3), false
	box := asset.Box(1, 1, 1)
	withAlpha := func(mode asset.AlphaMode) *asset.Model {
		g := newRectangle(-0.5, -0.5, 0.5, 0.5, white)
		g.Material.AlphaMode = mode
		return f.createModel(g)
	}
	wall, light := newMesh(f.createModel(newRectangle(-9, -9, 9, 9, white)), newTransform(0, 0, -5), nil), newDirectionalLight(vec{0.6, 0, -1}, 1.5)
	for name, object := range map[string]item{
		"mesh": newMesh(box, newTransform(0, 0, -2.5), nil), "shape": newShape(components.Shape{Kind: components.Box}, newTransform(0, 0, -2.5), nil),
		"part":   {Mesh: &components.Mesh{Model: box, Parts: []components.Part{{Material: newColorMaterial(red)}}}, Transform: newTransform(0, 0, -2.5)},
		"masked": newMesh(withAlpha(asset.AlphaMask), newTransform(0, 0, -2.5), nil), "blended": newMesh(withAlpha(asset.AlphaBlend), newTransform(0, 0, -2.5), nil),
	} {
		// measureMeans returns the mean color of the object and of its shadow.
		measureMeans := func(fade float32) (means [2]vec) {
			object.Material = &components.Material{Color: components.Some(red.Vec4(1)), Fade: fade}
			p := f.renderImage(wall, light, object)
			for i, metres := range []float32{0, 1.5} {
				x, y := p.Rect.Dx()/2+int(metres*float32(p.Rect.Dy())/4), p.Rect.Dy()/2
				means[i] = p.crop(x-4, y-4, x+4, y+4).sumPixels().Mul(1.0 / 64)
			}
			return means
		}
		opaque, invisible := measureMeans(0), measureMeans(1)
		if maxDifference(invisible[0], invisible[1]) > 0.01 || maxDifference(opaque[0], invisible[0]) < 0.2 || maxDifference(opaque[1], invisible[1]) < 0.2 {
			f.Fatalf("%s: the object and its shadow are %v at Fade 0, and %v at Fade 1", name, opaque, invisible)
		}
		for fade, weight := range map[float32]float32{0.3: 0.3, 0.8: 0.8, -1: 0, 7: 1, float32(math.NaN()): 0} {
			for i, actual := range measureMeans(fade) {
				if name == "blended" && i == 1 {
					continue // Its shadow is alpha-tested, so it does not fade gradually.
				}
				if expected := opaque[i].Mul(1 - weight).Add(invisible[i].Mul(weight)); maxDifference(actual, expected) > 0.03 {
					f.Errorf("%s: got %v, expected %v", fmt.Sprint(name, " ", []string{"object", "shadow"}[i], " at ", fade), actual, expected)
				}
			}
		}
	}
}
