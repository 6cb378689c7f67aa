package render

import (
	"iter"
	"slices"
	"weak"

	"github.com/sinew/sinew/asset"
)

// ReleaseModel is the renderer's part of the engine's method of that name, which games call.
func (r *Renderer) ReleaseModel(model *asset.Model) {
	if r.resources == nil || !r.resources.models.removeAsset(model) {
		return
	}
	r.resources.instances.invalidateModel(model)
	unused := map[*asset.Texture]bool{}
	for texture := range getTextures(model) {
		unused[texture] = true
	}
	delete(unused, r.resources.environmentMap.image)
	for other := range r.resources.models.assets {
		for texture := range getTextures(other) {
			delete(unused, texture)
		}
	}
	for texture := range unused {
		// A render target's pixels could not be uploaded again, and the overlay or a shader may still show them.
		if _, isRendered := r.resources.textures.rendered.find(texture); !isRendered {
			r.ReleaseTexture(texture)
		}
	}
}

// ReleaseTexture is the renderer's part of the engine's method of that name. No model on the GPU may use texture.
func (r *Renderer) ReleaseTexture(texture *asset.Texture) {
	if r.resources == nil || texture == nil {
		return
	}
	if m := &r.resources.environmentMap; m.image == texture {
		m.release()
		m.image = nil
	}
	for use := range r.resources.textures.byUse {
		r.resources.textures.byUse[use].removeAsset(texture)
	}
	r.resources.textures.rendered.removeAsset(texture)
	r.resources.textures.released = append(r.resources.textures.released, weak.Make(texture))
	// With a window, Image draws the last frame's overlay again.
	overlay := &r.resources.overlay
	overlay.runs = slices.DeleteFunc(overlay.runs, func(run overlayRun) bool { return run.texture != nil && run.texture.objects == nil })
}

// FindModelsUsing returns the models on the GPU that have a material with texture.
func (r *Renderer) FindModelsUsing(texture *asset.Texture) (models []*asset.Model) {
	if r.resources == nil {
		return nil
	}
	for model := range r.resources.models.assets {
		if slices.Contains(slices.Collect(getTextures(model)), texture) {
			models = append(models, model)
		}
	}
	return models
}

func getTextures(model *asset.Model) iter.Seq[*asset.Texture] {
	return func(yield func(*asset.Texture) bool) {
		for _, material := range model.Materials {
			for _, binding := range material.GetMaps() {
				if binding.Texture != nil && !yield(binding.Texture) {
					return
				}
			}
		}
	}
}
