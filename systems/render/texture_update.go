package render

import (
	"image"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/revision"
	"github.com/sinew/sinew/internal/scene"
)

// CheckTextures is for the engine, before culling. It finds the textures that have been updated, and marks the instances
// whose shadows they may change as dirty. It returns those that cannot be updated in place, for the engine to release.
func (r *Renderer) CheckTextures(frame *scene.Frame) (incompatible []*asset.Texture) {
	if r.resources == nil {
		return nil
	}
	c := &r.resources.textures
	for _, released := range c.released {
		if source := released.Value(); source != nil && c.checkedRevision != revision.Textures.Load() {
			markUsersDirty(frame, source)
			r.resources.instances.markShaderUsersDirty(frame, source)
		}
	}
	c.released = c.released[:0]
	c.visitAfterUpdate(&c.checkedRevision, func(source *asset.Texture, t *texture) {
		changed, fits := false, true
		source.ReadPixels(func(pixels *image.NRGBA, revision uint64) {
			if changed, t.checkedRevision = revision != t.checkedRevision, revision; changed {
				fits = !t.isTranscoded && pixels.Rect.Size() == t.size && (!t.assumedOpaque || pixels.Opaque())
			}
		})
		if !fits {
			incompatible = append(incompatible, source)
		}
		if changed && (t.use == colorUse || t.use == alphaColorUse) {
			markUsersDirty(frame, source)
		}
		if changed {
			r.resources.instances.markShaderUsersDirty(frame, source)
		}
	})
	return incompatible
}

// markUsersDirty marks the material of each instance as dirty whose model has texture and whose alpha is used.
func markUsersDirty(frame *scene.Frame, texture *asset.Texture) {
	var model *asset.Model
	isUser := false
	for c := range frame.Chunks {
		for slot := range scene.Slots(c, frame.Chunks[c].Occupied) {
			if drawn := getDrawnModel(&frame.Instances[slot]); drawn != model {
				model, isUser = drawn, false
				for i := 0; model != nil && i < len(model.Materials); i++ {
					isUser = isUser || model.Materials[i].BaseColorMap.Texture == texture
				}
			}
			if instance := &frame.Instances[slot]; isUser && scene.UsesAlpha(instance.Mesh, instance.Material) {
				frame.Chunks[c].Dirty.Material |= scene.Bit(slot)
			}
		}
	}
}

// uploadUpdates uploads each texture that has been updated. One whose size has changed since CheckTextures is resampled,
// until the next frame replaces it.
func (r *resources) uploadUpdates() {
	c := &r.textures
	c.visitAfterUpdate(&c.uploadedRevision, func(source *asset.Texture, t *texture) {
		source.ReadPixels(func(pixels *image.NRGBA, revision uint64) {
			if revision == t.revision || t.isTranscoded {
				return
			}
			t.revision, t.isUpdated = revision, true
			c.uploadImage(t, pixels)
			for threshold, coverage := range t.coverageMaps {
				c.uploadCoverage(t, coverage, pixels, threshold)
			}
			if m := &r.environmentMap; m.image == source {
				m.rendered = false
			}
		})
	})
}

// visitAfterUpdate calls visit with every copy, if any texture has been updated since the count in seenRevision.
func (c *textureCache) visitAfterUpdate(seenRevision *uint64, visit func(*asset.Texture, *texture)) {
	current := revision.Textures.Load()
	if current == *seenRevision {
		return
	}
	*seenRevision = current
	for use := range c.byUse {
		for _, entry := range c.byUse[use].entries {
			if source := entry.asset.Value(); source != nil {
				visit(source, entry.copy)
			}
		}
	}
}
