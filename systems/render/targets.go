package render

import (
	"image"

	"github.com/sinew/sinew/gpu"
)

// What a pipeline must have to draw in [Renderer.OnDraw].
const (
	// ColorFormat contains linear light, with premultiplied alpha.
	ColorFormat = gpu.RGBA16Float
	DepthFormat = gpu.Depth32Float
	// DepthCompare lets the nearer fragment win, as the depth of a [systems.View] is reversed.
	DepthCompare = gpu.CompareGreater
	Samples      = 4
)

// samplesBinding is that of the multisampled color in present.wgsl.
const samplesBinding = 2

// The image contains sRGB, but is blended without decoding, as image/draw would.
const imageFormat = gpu.RGBA8Unorm

// targets contains the textures that have the size of the frame.
type targets struct {
	resourceScope
	width, height int
	// renderedFrame is the number of the frame that resolved contains, or 0.
	renderedFrame uint64

	color, depth, resolved     *gpu.TextureView
	presentGroup, samplesGroup *gpu.BindGroup
	// These are nil until a pass needs them.
	transmission *transmissionTargets
	occlusion    *occlusionTargets
	outline      *outlineTargets
	postColor    boundTarget
	bloom        []boundTarget
	depthGroup   *gpu.BindGroup
	// viewport is what a camera presents to when the compositor draws the screen.
	viewport boundTarget

	image     *gpu.Texture
	imageView *gpu.TextureView
	readbacks [3]readback
	// requestedFrame is the last frame that a readback was started for.
	requestedFrame uint64
}

// resize creates the targets unless they have this size already, and reports whether it did.
func (t *targets) resize(width, height int, pipelines *pipelineCache) bool {
	if !t.setSize(width, height) {
		return false
	}
	t.color, t.depth = t.newFrameTarget("color", ColorFormat, Samples), t.newFrameTarget("depth", DepthFormat, Samples)
	t.resolved = t.newFrameTarget("resolved color", ColorFormat, 1)
	t.presentGroup = pipelines.newImageGroup(&t.resourceScope, t.resolved, clampedSampler)
	t.samplesGroup = t.newGroup("samples", pipelines.layouts.samples, gpu.Entry{Binding: samplesBinding, View: t.color})
	return true
}

// setSize releases the targets unless they have this size already, and reports whether it did.
func (t *targets) setSize(width, height int) bool {
	if t.width == width && t.height == height {
		return false
	}
	t.release()
	*t = targets{resourceScope: t.resourceScope, width: width, height: height}
	return true
}

func (t *targets) newFrameTarget(label string, format gpu.Format, sampleCount int) *gpu.TextureView {
	return t.newTarget(gpu.TextureDesc{Label: label, Width: t.width, Height: t.height, Format: format, Samples: sampleCount})
}

// A boundTarget is a render target, and the group that binds it for reading.
type boundTarget struct {
	view  *gpu.TextureView
	group *gpu.BindGroup
}

func (t *targets) newUnfilteredTarget(pipelines *pipelineCache, desc gpu.TextureDesc) boundTarget {
	view := t.newTarget(desc)
	return boundTarget{view, t.newGroup(desc.Label, pipelines.layouts.unfiltered, gpu.Entry{View: view}, gpu.Entry{Sampler: pipelines.getSampler(nearestSampler)})}
}

// getDepthGroup returns the group that binds the multisampled depth.
func (t *targets) getDepthGroup(pipelines *pipelineCache) *gpu.BindGroup {
	if t.depthGroup == nil {
		t.depthGroup = t.newGroup("depth", pipelines.layouts.depth, gpu.Entry{View: t.depth})
	}
	return t.depthGroup
}

func (t *targets) getBounds() image.Rectangle { return image.Rect(0, 0, t.width, t.height) }

// getImageView returns the target that Image reads, which a window needs only if it is asked for one.
func (t *targets) getImageView() *gpu.TextureView {
	if t.image == nil {
		t.image = t.newTexture(gpu.TextureDesc{Label: "image", Width: t.width, Height: t.height, Format: imageFormat, Usage: gpu.TextureAttachment | gpu.TextureCopySrc})
		t.imageView = t.newView(t.image, 0, 0)
	}
	return t.imageView
}
