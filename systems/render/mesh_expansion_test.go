package render_test

import (
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/systems/procgen"
)

// newMeshEmitters returns count emitters in two pools, of which some are mirrored, scaled, centred or in world space. They take materials in turn.
func newMeshEmitters(count int, model *asset.Model, materials ...*components.Material) (emitters []item) {
	for i := range count {
		inputs := procgen.Inputs{
			"seed": i, "burst": 4, "rate": 60, "lifetime": []float32{0.1, 0.4}, "radius": 0.4, "spread": 3, "dt": 0.04, "worldSpace": i%3 == 0,
			"size": []float32{0.2, 0.5}, "color": []mgl32.Vec4{{1, 0.1, 0.1, 0.9}, {0.1, 0.4, 1, 0.2}},
		}
		if i%4 == 3 {
			inputs["capacity"] = 300 // more than a workgroup
		}
		transform := withRotation(newTransform(float32(i%3)-1, 0.5, float32(i/3)-1), 40*float32(i), vec{1, 2, 3}.Normalize())
		if i%6 == 1 {
			withScale(transform, -1.5, 1, 0.7)
		}
		emitters = append(emitters, item{
			ID: uint64(1 + i), Transform: transform, Domain: &components.Domain{Graph: procgen.Op("sim.particles", inputs)},
			Mesh: &components.Mesh{Model: model, Centered: i%2 == 0}, Material: materials[i%len(materials)],
		})
	}
	return emitters
}

// renderEmitters starts the emitters among items, and renders them between two steps once their bounds have been read back.
func (f *renderFixture) renderEmitters(items ...item) (image testImage, drawCount int) {
	f.Helper()
	f.requireNoError(f.runFrame(0))
	layers := f.camera.Layers
	f.camera.Layers = 1 << 31
	for _, seconds := range []float64{0.1, 0.1, 0.03, 0, 0, 0} {
		f.requireNoError(f.runFrame(seconds, items...))
	}
	f.camera.Layers = layers
	image = f.renderImage(items...)
	return image, f.Renderer().Stats().DrawCalls
}

// expectSameAsUnpooled compares the emitters among items with ones that have a pool each, whose points the vertex shader transforms.
func (f *renderFixture) expectSameAsUnpooled(label string, items ...item) {
	f.Helper()
	f.expectSimilarToUnpooled(label, 0.001, items...)
}

// expectSimilarToUnpooled allows maxFraction of the pixels to differ.
func (f *renderFixture) expectSimilarToUnpooled(label string, maxFraction float64, items ...item) {
	f.Helper()
	actual, _ := f.renderEmitters(items...)
	var unpooled, others []item
	for _, it := range items {
		if it.Domain == nil {
			others = append(others, it)
		} else {
			it.Domain = &components.Domain{Graph: procgen.Op("attribute.set", procgen.Inputs{"domain": it.Domain.Graph, "name": "unused", "value": 1})}
		}
		unpooled = append(unpooled, it)
	}
	expected, _ := f.renderEmitters(unpooled...)
	f.expectSimilar(label, actual, expected, 3, maxFraction)
	f.expectDifferent(label+", against no emitters", actual, f.renderImage(others...), 12, 0.03)
}

func TestMeshEmitters(t *testing.T) {
	box := asset.Box(1, 0.5, 0.8)
	withMode := func(mode components.AlphaMode, color vec) *components.Material {
		return &components.Material{AlphaMode: mode, Color: components.Some(color.Vec4(0.8))}
	}
	runRenderTests(t, map[string]func(*renderFixture){
		"every alpha mode": func(f *renderFixture) {
			ground := f.setSunlitView(vec{1, 3, 4})
			for mode := components.AlphaOpaque; mode <= components.AlphaMultiply; mode++ {
				emitters := newMeshEmitters(8, box, withMode(mode, white), withMode(mode, vec{0.3, 1, 0.3}))
				f.expectSameAsUnpooled(mode.String(), append(emitters, ground)...)
			}
		},
		"the draw count does not depend on the emitter count": func(f *renderFixture) {
			ground := f.setSunlitView(vec{1, 3, 4})
			for _, mode := range []components.AlphaMode{components.AlphaOpaque, components.AlphaBlend, components.AlphaAdditive} {
				emitters := newMeshEmitters(40, box, withMode(mode, white), withMode(mode, green))
				for i := range emitters {
					emitters[i].Transform = newTransform(float32(i)/40, 0.5, 0)
				}
				// Besides them there are the ground, the sky and the present pass, and each cascade has a clear.
				if _, drawCount := f.renderEmitters(append(emitters, ground)...); drawCount > 16 {
					f.Errorf("%v: 40 emitters take %d draws, expected at most 16", mode, drawCount)
				}
			}
		},
		"both sides of blended particles are drawn in order among sprites and entities": func(f *renderFixture) {
			ground := f.setSunlitView(vec{1, 3, 4})
			source := f.createModel(newRectangle(-1, -0.5, 1, 1.5, white))
			source.Materials[0].DoubleSided = true
			blended := withMode(components.AlphaBlend, white)
			sprite := item{Transform: newTransform(0, 0.8, 0.3), Sprite: &components.Sprite{Color: components.Some(green.Vec4(0.7))}}
			f.expectSameAsUnpooled("double-sided", append(newMeshEmitters(8, source, blended), ground, sprite, newMesh(source, newTransform(-1, 0.5, -0.3), blended))...)
		},
		"an emitter that starts to mirror keeps its front faces": func(f *renderFixture) {
			ground := f.setSunlitView(vec{1, 3, 4})
			items := append(newMeshEmitters(3, box, nil), ground)
			f.renderEmitters(items...)
			withScale(items[2].Transform, 2, -2, 2)
			actual := f.renderImage(items...)
			expected, _ := f.renderEmitters(items...)
			f.expectSimilar("against one that always has", actual, expected, 0, 0)
		},
		"a cut-out texture, fading and glass": func(f *renderFixture) {
			ground := f.setSunlitView(vec{1, 3, 4})
			square := newRectangle(-1, -1, 1, 1, white)
			square.UVs = []mgl32.Vec2{{0, 1}, {1, 1}, {1, 0}, {0, 0}}
			leaf := f.createModel(square)
			leaf.Materials[0].AlphaMode, leaf.Materials[0].DoubleSided = asset.AlphaMask, true
			leaf.Materials[0].BaseColorMap = newRowTexture(color.NRGBA{255, 255, 255, 255}, color.NRGBA{})
			// Where the texture is minified, a hash of the instance selects the samples that are covered.
			f.expectSimilarToUnpooled("cut out", 0.006, append(newMeshEmitters(8, leaf, nil, &components.Material{Fade: 0.5}), ground)...)
			f.expectSameAsUnpooled("glass", append(newMeshEmitters(4, box, nil, newGlassMaterial(glass{Walls: components.WallsThin})), ground)...)
		},
		"parts, poses and layers": func(f *renderFixture) {
			ground := f.setSunlitView(vec{1, 2, 3})
			emitters := newMeshEmitters(3, f.loadCharacter(character.CoarseFile), nil)
			for i := range emitters {
				emitters[i].Domain.Graph.Inputs["capacity"] = 8
			}
			emitters[0].Animator = &components.Animator{Clip: "2", Time: 0.2, Paused: true}
			emitters[1].Mesh.Parts = []components.Part{{Name: "Shirt", Material: newColorMaterial(blue)}, {Name: "Hair", Hidden: true}}
			emitters[2].Mesh.Layer, f.camera.Layers = 1, 1
			f.expectSameAsUnpooled("characters", append(emitters, ground)...)
		},
		"point lights, outlines and a second camera": func(f *renderFixture) {
			ground := f.setSunlitView(vec{1, 3, 4})
			lamp := item{Transform: newTransform(0, 1.5, 0), Light: &components.Light{Kind: asset.PointLight, Intensity: 20, Range: 6}}
			eye := components.LookAt(vec{-3, 2, -2}, vec{})
			camera := item{Transform: &eye, Camera: &components.Camera{Viewport: components.Some(components.Viewport{Width: 0.5, Height: 0.5})}}
			outlined := &components.Material{Outline: components.Outline{Width: 1}}
			f.expectSameAsUnpooled("lit", append(newMeshEmitters(6, box, nil, nil, outlined), ground, lamp, camera)...)
		},
		"shadows follow the particles of a static emitter": func(f *renderFixture) {
			ground := f.setSunlitView(vec{1, 3, 4})
			// The casters around the particles keep the cascades from changing.
			items := append(newMeshEmitters(2, box, nil), ground, newMesh(asset.Box(40, 1, 40), newTransform(0, -3, 0), nil), newMesh(box, newTransform(0, 9, 0), nil))
			f.renderEmitters(items...)
			before := f.Renderer().Stats().RenderPasses
			if f.renderImage(items...); f.Renderer().Stats().RenderPasses != before-1 || f.Renderer().Stats().UploadedBytes != 0 {
				f.Errorf("a frame of 0 s has the stats %+v, expected %d passes and no upload", f.Renderer().Stats(), before-1)
			}
			f.requireNoError(f.Procgen().Instance(1).Step(1))
			if f.renderImage(items...); f.Renderer().Stats().RenderPasses != before {
				f.Errorf("a frame after a step has %d passes, expected %d with the shadow pass", f.Renderer().Stats().RenderPasses, before)
			}
		},
	})
}
