package render

import (
	"image"
	"weak"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// A textureUse says how a texture's bytes are read. One asset has a copy for each use.
type textureUse uint8

const (
	colorUse      textureUse = iota // sRGB, filtered as linear light
	alphaColorUse                   // the same, premultiplied in linear light, so that every filter weights color by alpha
	dataUse                         // linear, as normals and roughness are
	overlayUse                      // sRGB with premultiplied alpha, filtered as it is
	glyphUse                        // the same without mips
	textureUseCount
)

// A texture is the GPU's copy of an asset.Texture.
type texture struct {
	resourceScope
	mipChain
	use textureUse
	// size is that of the source's pixels when it was created.
	size image.Point
	// group binds it for sprites and for the overlay, which also tracks the glyphs and frame of its last upload.
	group         *gpu.BindGroup
	glyphRevision int
	frame         uint64
	// coverageMaps contains the coverage maps of the image's alpha, by threshold.
	coverageMaps map[uint8]*mipChain
	// arrayCopies contains the layers of materials' map arrays that are copies of it.
	arrayCopies []arrayCopy

	// revision is the source's that it contains, and checkedRevision the last that CheckTextures saw.
	revision, checkedRevision uint64
	// assumedOpaque is true if a material that has alpha binds it without a coverage map, because all its texels are opaque.
	assumedOpaque bool
	// isTranscoded is true if it has the levels of a compressed source, whose alpha is straight. It cannot be updated in place.
	isTranscoded bool
	// isUpdated is true from its first update. It then keeps scratch and its chains' steps for the next.
	isUpdated bool
	scratch   image.RGBA
}

// A mipChain is a GPU texture, and the steps that generate each of its levels from the one before.
type mipChain struct {
	image *gpu.Texture
	view  *gpu.TextureView
	steps []mipStep
}

type mipStep struct {
	source *gpu.BindGroup
	target *gpu.TextureView
}

// white replaces a missing texture.
var white = &asset.Texture{Name: "white", Image: &image.NRGBA{Pix: []byte{255, 255, 255, 255}, Stride: 4, Rect: image.Rect(0, 0, 1, 1)}}

// A textureCache contains the GPU's copies of textures.
type textureCache struct {
	pipelines *pipelineCache
	byUse     [textureUseCount]assetCache[asset.Texture, *texture]
	// rendered contains what cameras last drew into textures.
	rendered assetCache[asset.Texture, *renderedImage]
	// emptyArray is the map array of the materials that need none.
	emptyArray *mapArray
	// released contains the textures released since the last CheckTextures, which have no copy to show that they were updated.
	released []weak.Pointer[asset.Texture]
	// These are the counts of all textures' updates at the last CheckTextures and uploadUpdates.
	checkedRevision, uploadedRevision uint64
}

func (c *textureCache) releaseCollected() {
	c.rendered.releaseCollected()
	for use := range c.byUse {
		c.byUse[use].releaseCollected()
	}
}

func (c *textureCache) release() {
	c.rendered.release()
	for use := range c.byUse {
		c.byUse[use].release()
	}
}

// get returns the copy of source for a use, which it uploads if there is none.
func (c *textureCache) get(source *asset.Texture, use textureUse) *texture {
	if source == nil || source.Image == nil || source.Image.Rect.Empty() {
		source = white
	}
	t, ok := c.byUse[use].find(source)
	if ok {
		return t
	}
	format := gpu.RGBA8Unorm
	if source.RGBE {
		format = gpu.RGBA16Float
	} else if use == colorUse || use == alphaColorUse {
		format = gpu.RGBA8UnormSrgb
	}
	t = &texture{resourceScope: resourceScope{context: c.pipelines.context}, use: use}
	source.ReadPixels(func(pixels *image.NRGBA, revision uint64) {
		t.revision, t.checkedRevision = revision, revision
		if t.isTranscoded = revision == 0 && source.Compressed != nil && t.uploadCompressed(source); t.isTranscoded {
			return
		}
		pixels = getFullPixels(source, pixels, revision)
		t.size = pixels.Rect.Size()
		t.mipChain = t.newMipChain(source.Name, format)
		c.uploadImage(t, pixels)
	})
	if rendered, ok := c.rendered.find(source); ok && rendered.revision == t.revision {
		c.copyRendered(t, rendered)
	}
	c.byUse[use].add(source, t)
	return t
}

// getImageGroup returns the group that binds t.
func (c *textureCache) getImageGroup(t *texture) *gpu.BindGroup {
	if t.group == nil {
		t.group = c.pipelines.newImageGroup(&t.resourceScope, t.view, clampedSampler)
	}
	return t.group
}

// newMipChain creates a texture with the size of t, clamped to the device's limit.
func (t *texture) newMipChain(label string, format gpu.Format) mipChain {
	limit := t.context.device.Limits().MaxTextureDimension2D
	width, height := min(t.size.X, limit), min(t.size.Y, limit)
	desc := gpu.TextureDesc{
		Label: label, Width: width, Height: height, Mips: gpu.MipCount(width, height), Format: format,
		Usage: gpu.TextureSampled | gpu.TextureCopyDst | gpu.TextureAttachment,
	}
	if t.use == glyphUse {
		desc.Mips = 1
	}
	created := t.newTexture(desc)
	return mipChain{image: created, view: t.newView(created, 0, 0)}
}

// getCoverageMap returns a one-channel texture whose mips contain the fraction of the texels of source with an alpha of
// at least threshold.
func (c *textureCache) getCoverageMap(source *asset.Texture, threshold uint8) *gpu.TextureView {
	t := c.get(source, alphaColorUse)
	if t.coverageMaps[threshold] == nil {
		if t.coverageMaps == nil {
			t.coverageMaps = map[uint8]*mipChain{}
		}
		t.coverageMaps[threshold] = new(t.newMipChain(source.Name, gpu.R8Unorm))
		source.ReadPixels(func(pixels *image.NRGBA, revision uint64) {
			c.uploadCoverage(t, t.coverageMaps[threshold], getFullPixels(source, pixels, revision), threshold)
		})
	}
	return t.coverageMaps[threshold].view
}

func (c *textureCache) uploadCoverage(t *texture, coverage *mipChain, source *image.NRGBA, threshold uint8) {
	if coverage.image != nil {
		desc := coverage.image.Desc()
		c.uploadTexels(t, coverage, computeCoverage(source, image.Pt(desc.Width, desc.Height), threshold, &t.scratch))
	}
}

// uploadImage uploads an image, and builds its mips.
func (c *textureCache) uploadImage(t *texture, source *image.NRGBA) {
	if t.frame = t.context.frameNumber; t.image == nil {
		return
	}
	desc := t.image.Desc()
	c.uploadTexels(t, &t.mipChain, convertTexels(source, &desc, t.use, &t.scratch))
}

// uploadTexels writes level 0 of a chain of t, and generates the other levels.
func (c *textureCache) uploadTexels(t *texture, chain *mipChain, texels []byte) {
	t.context.check(chain.image.Write(gpu.Region{}, texels))
	t.context.stats.UploadedBytes += len(texels)
	c.generateMips(t, chain)
}

// generateMips fills the levels after 0 of a chain of t.
func (c *textureCache) generateMips(t *texture, chain *mipChain) {
	desc, scope := chain.image.Desc(), &t.resourceScope
	if !t.isUpdated {
		scope = &resourceScope{context: t.context}
		defer func() {
			scope.release()
			chain.steps, t.scratch = nil, image.RGBA{}
		}()
	}
	for level := len(chain.steps) + 1; level < desc.Mips; level++ {
		source := c.pipelines.newImageGroup(scope, scope.newView(chain.image, level-1, 1), clampedSampler)
		chain.steps = append(chain.steps, mipStep{source, scope.newView(chain.image, level, 1)})
	}
	for _, step := range chain.steps {
		c.pipelines.runFullscreenPass("texture mips", pipelineKey{program: textureMipProgram, format: desc.Format}, step.target, step.source)
	}
	for _, copied := range t.arrayCopies {
		copied.draw(c.pipelines)
	}
}
