package render

import (
	"cmp"
	"image"

	"github.com/sinew/sinew/gpu"
)

// A gpuContext is the device, and the frame that is being encoded for it.
type gpuContext struct {
	device  *gpu.Device
	encoder *gpu.Encoder
	staging *gpu.StagingRing
	// actsTileBased is set by tests, whose adapter is not.
	actsTileBased bool
	// usesComputeRaster is true if this frame may use the compute rasterizer, and hasRasterized if any camera has.
	usesComputeRaster, hasRasterized bool
	// frameNumber counts frames, from 1.
	frameNumber uint64
	// time is the sum of the frames' Delta.
	time  float64
	stats Stats
	// err is the first GPU error, so that a frame checks once instead of after each call. An object that could not be
	// created is nil, and whatever is created from it fails too.
	err error
	// drawErr describes the first object in this frame that could not be drawn, which does not stop the frame.
	drawErr error
}

func (c *gpuContext) check(err error)  { c.err = cmp.Or(c.err, err) }
func (c *gpuContext) report(err error) { c.drawErr = cmp.Or(c.drawErr, err) }

// upload returns staging memory that will be copied to a buffer, or nil after an error.
func (c *gpuContext) upload(buffer *gpu.Buffer, offset, size int) []byte {
	memory, err := c.staging.Upload(c.encoder, buffer, offset, size)
	c.check(err)
	c.stats.UploadedBytes += size
	return memory
}

// getBindingLimit returns the largest number of bytes that a shader can see of one buffer.
func (c *gpuContext) getBindingLimit() int {
	limits := c.device.Limits()
	return min(limits.MaxStorageBufferBindingSize, limits.MaxBufferSize)
}

func (c *gpuContext) beginPass(label string, depth *gpu.DepthAttachment, colors ...gpu.ColorAttachment) *gpu.RenderPass {
	c.stats.RenderPasses++
	return c.encoder.BeginRenderPass(gpu.RenderPassDesc{Label: label, Colors: colors, Depth: depth})
}

// loadsForFree reports whether the GPU renders directly to memory, so that a pass is quicker if it clears only what it
// must. A tile-based GPU, which is always an integrated one, clears for free and pays for loading.
func (c *gpuContext) loadsForFree() bool {
	adapter := c.device.Adapter()
	return (adapter.Discrete || adapter.Software) && !c.actsTileBased
}

func setScissor(pass *gpu.RenderPass, rect image.Rectangle) {
	pass.SetScissor(rect.Min.X, rect.Min.Y, rect.Dx(), rect.Dy())
}

type releaser interface{ Release() }

// A resourceScope creates GPU objects that are released together.
type resourceScope struct {
	context *gpuContext
	objects []releaser
}

// track adds a newly created object to a scope, unless err is set.
func track[T releaser](s *resourceScope, object T, err error) T {
	if s.context.check(err); err == nil {
		s.objects = append(s.objects, object)
	}
	return object
}

func (s *resourceScope) release() {
	for _, object := range s.objects {
		object.Release()
	}
	s.objects = nil
}

func (s *resourceScope) newBuffer(desc gpu.BufferDesc) *gpu.Buffer {
	buffer, err := s.context.device.NewBuffer(desc)
	return track(s, buffer, err)
}

func (s *resourceScope) newTexture(desc gpu.TextureDesc) *gpu.Texture {
	texture, err := s.context.device.NewTexture(desc)
	return track(s, texture, err)
}

// newView returns a view of some mip levels, or of all from firstMip on if mipCount is 0.
func (s *resourceScope) newView(texture *gpu.Texture, firstMip, mipCount int) *gpu.TextureView {
	if texture == nil {
		return nil
	}
	view, err := texture.NewView(gpu.TextureViewDesc{BaseMip: firstMip, Mips: mipCount})
	return track(s, view, err)
}

// newTarget creates a texture that is rendered to and then sampled.
func (s *resourceScope) newTarget(desc gpu.TextureDesc) *gpu.TextureView {
	desc.Usage = gpu.TextureAttachment | gpu.TextureSampled
	return s.newView(s.newTexture(desc), 0, 0)
}

func (s *resourceScope) newLayout(label string, entries ...gpu.LayoutEntry) *gpu.BindGroupLayout {
	layout, err := s.context.device.NewBindGroupLayout(label, entries...)
	return track(s, layout, err)
}

// newGroup creates a bind group whose entries are numbered from 0, unless they have bindings.
func (s *resourceScope) newGroup(label string, layout *gpu.BindGroupLayout, entries ...gpu.Entry) *gpu.BindGroup {
	for i := range entries {
		entries[i].Binding = cmp.Or(entries[i].Binding, i)
	}
	group, err := s.context.device.NewBindGroup(label, layout, entries...)
	return track(s, group, err)
}

func toBit(condition bool) uint32 {
	if condition {
		return 1
	}
	return 0
}
