package render

import (
	"image"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems"
)

// A renderedImage is what a camera last drew into its Target. Views sample the texture's copies, never this, so a camera
// that sees its own target shows the previous frame.
type renderedImage struct {
	resourceScope
	size  image.Point
	image *gpu.Texture
	view  *gpu.TextureView
	// revision is the Target's when it was drawn. A later Update replaces the image.
	revision uint64
}

// getRendered returns the image of the Target of view, which it creates unless there is one of that size.
func (c *textureCache) getRendered(view *systems.View) *renderedImage {
	target, size := view.Camera.Target, image.Pt(view.Width, view.Height)
	rendered, ok := c.rendered.find(target)
	if !ok || rendered.size != size {
		rendered = &renderedImage{resourceScope: resourceScope{context: c.pipelines.context}, size: size}
		rendered.image = rendered.newTexture(gpu.TextureDesc{
			Label: target.Name, Width: size.X, Height: size.Y, Format: imageFormat, Usage: gpu.TextureAttachment | gpu.TextureCopySrc,
		})
		rendered.view = rendered.newView(rendered.image, 0, 0)
		c.rendered.add(target, rendered)
	}
	return rendered
}

// updateCopies copies what view has drawn to its Target's copy for each use.
func (c *textureCache) updateCopies(view *systems.View) {
	rendered := c.getRendered(view)
	view.Camera.Target.ReadPixels(func(_ *image.NRGBA, revision uint64) { rendered.revision = revision })
	for use := range c.byUse {
		if t, ok := c.byUse[use].find(view.Camera.Target); ok {
			c.copyRendered(t, rendered)
		}
	}
}

func (c *textureCache) copyRendered(t *texture, rendered *renderedImage) {
	if t.size == rendered.size && t.image != nil && rendered.image != nil {
		t.isUpdated = true
		t.context.encoder.CopyTexture(t.image, gpu.Region{}, rendered.image, gpu.Region{})
		c.generateMips(t, &t.mipChain)
	}
}

// showsTexture reports whether a material that the camera draws samples source.
func (c *cameraResources) showsTexture(textures *textureCache, source *asset.Texture) bool {
	for use := range textures.byUse {
		t, ok := textures.byUse[use].find(source)
		if !ok {
			continue
		}
		isCopy := t.isBoundBy
		samplesCopy := func(b *batch) bool {
			return b != nil && (b.model != nil && slices.ContainsFunc(b.model.materials[b.part.material].entries, isCopy) ||
				b.shader != nil && slices.ContainsFunc(b.shader.textures, isCopy))
		}
		if slices.Contains(c.sprites.textures.list, t) ||
			slices.ContainsFunc(c.cameraDraws.draws, func(d draw) bool { return samplesCopy(d.batch) }) ||
			slices.ContainsFunc(c.transparent.items, func(item transparentItem) bool { return samplesCopy(item.batch) }) ||
			slices.ContainsFunc(c.transmissive.items, func(item transmissiveItem) bool { return samplesCopy(item.batch) }) {
			return true
		}
	}
	return false
}
