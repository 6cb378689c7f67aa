package sinew

import "github.com/sinew/sinew/asset"

// ReleaseModel frees the GPU memory of a model now, in place of after its garbage collection: its geometry, its skinned
// vertices, and those of its textures that no other model on the GPU uses, except for render targets.
// A model that is drawn again is uploaded again. Called within a frame, it takes effect when that frame ends.
func (e *Engine) ReleaseModel(model *asset.Model) {
	e.release(func() { e.releaseModels(model) })
}

// ReleaseTexture is [Engine.ReleaseModel] for a texture. The models that use it are released with it.
func (e *Engine) ReleaseTexture(texture *asset.Texture) {
	e.release(func() { e.releaseTextures(texture) })
}

func (e *Engine) releaseTextures(textures ...*asset.Texture) {
	for _, texture := range textures {
		e.releaseModels(e.renderer.FindModelsUsing(texture)...)
		e.renderer.ReleaseTexture(texture)
	}
}

func (e *Engine) releaseModels(models ...*asset.Model) {
	for _, model := range models {
		e.skinning.ReleaseModel(model)
		e.renderer.ReleaseModel(model)
	}
}

func (e *Engine) release(release func()) {
	switch {
	case e.closed || e.renderer == nil:
	case e.running:
		e.deferredReleases = append(e.deferredReleases, release)
	default:
		release()
	}
}
