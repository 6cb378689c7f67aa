package render_test

import (
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems"
)

func TestRelease(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"frees immediately and uploads again": checkReleaseAndRedraw,
		"shared texture":                      checkReleaseOfSharedTexture,
	})
}

func createTexturedRectangle(texture *asset.Texture) *asset.Geometry {
	geometry := newRectangle(-1, -1, 1, 1, white)
	geometry.Material.BaseColorMap.Texture = texture
	return geometry
}

func checkReleaseAndRedraw(f *renderFixture) {
	texture, icon := asset.NewTexture(newFourColorImage()), asset.NewTexture(newFourColorImage())
	model := f.createSkinnedModel(createTexturedRectangle(texture))
	// The static instance and the paused one both rely on GPU data from earlier frames.
	items := append(make([]item, 70), newMesh(model, newTransform(-1, 0, -5), nil))
	items[0] = withAnimationTime(newMesh(model, newTransform(0, 0, -5), nil), 1)
	f.environment().Image, f.environment().NoShadows = asset.NewTexture(newFourColorImage()), false
	render := func() testImage {
		f.Overlay().Image(0, 0, 9, 9, icon)
		return f.renderImage(append(items, diagonalLight)...)
	}
	render()
	expected := render()
	for name, c := range map[string]struct {
		release      func()
		freesBuffers bool
	}{
		"model":       {func() { f.ReleaseModel(model) }, true},
		"its texture": {func() { f.ReleaseTexture(texture) }, true},
		"overlay":     {func() { f.ReleaseTexture(icon) }, false},
		"environment": {func() { f.ReleaseTexture(f.environment().Image) }, false},
		"within a frame": {func() {
			f.Renderer().OnDraw = func(*gpu.RenderPass, *systems.View) { f.ReleaseModel(model) }
			f.expectSimilar("the frame that releases", expected, render(), 0, 0)
			f.Renderer().OnDraw = nil
		}, true},
	} {
		before := f.Device().Stats()
		c.release()
		if after := f.Device().Stats(); after.Live.Textures >= before.Live.Textures || c.freesBuffers && after.BufferBytes >= before.BufferBytes {
			f.Errorf("%s: %+v after the release, expected less than %+v", name, after, before)
		}
		c.release()
		f.expectSimilar(name, expected, render(), 0, 0)
		f.expectSimilar(name, expected, render(), 0, 0)
	}
	f.ReleaseModel(nil)
	f.ReleaseTexture(nil)
	f.environment().Image, f.environment().Ambient = nil, components.Float(1)
}

func checkReleaseOfSharedTexture(f *renderFixture) {
	texture := asset.NewTexture(newFourColorImage())
	first, second := f.createModel(createTexturedRectangle(texture)), f.createModel(createTexturedRectangle(texture))
	f.renderImage(newMesh(first, newTransform(0, 0, -5), nil))
	expected := f.renderImage(newMesh(second, newTransform(0, 0, -5), nil))
	before := f.Device().Stats()
	f.ReleaseModel(first)
	f.expectSimilar("the other model", expected, f.renderImage(newMesh(second, newTransform(0, 0, -5), nil)), 0, 0)
	if after := f.Device().Stats(); after.Created.Textures != before.Created.Textures {
		f.Errorf("%d textures were uploaded again, expected 0", after.Created.Textures-before.Created.Textures)
	}
	liveCount := f.Device().Stats().Live.Textures
	if f.ReleaseModel(second); f.Device().Stats().Live.Textures != liveCount-1 {
		f.Errorf("%d textures are live after the last model's release, expected %d", f.Device().Stats().Live.Textures, liveCount-1)
	}
}
