package render

import (
	"image"
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// A compositor draws the screen when cameras have viewports: each camera's image as a quad, and then the overlay.
// No other pass thus needs to know where its viewport is.
type compositor struct {
	// screen has only the image and its readbacks.
	screen  targets
	uniform trackedBuffer[frameUniform]
	// placeholder is the image group for an overlay without textures.
	frameGroup, placeholder *gpu.BindGroup
	// images contains the bind group of each of quads.
	quads  trackedBuffer[quad]
	images []*gpu.BindGroup
	// alpha is that of the pixels which no viewport covers.
	alpha float64
}

// hasViewports reports whether any of the frame's cameras has a Viewport.
func hasViewports(frame *scene.Frame) bool {
	for i := range frame.GetCameraCount() {
		if frame.GetViewSet(i).Camera().Camera.Viewport.Valid {
			return true
		}
	}
	return false
}

func getScreenSize(frame *scene.Frame) image.Point {
	if camera := frame.Camera(); !camera.Camera.Viewport.Valid {
		return image.Pt(camera.Width, camera.Height)
	}
	return frame.ImageSize
}

// getScreenTargets returns the targets that have the frame's image.
func (r *resources) getScreenTargets() *targets {
	if r.compositor != nil {
		return &r.compositor.screen
	}
	return &r.cameras[0].targets
}

// prepareCompositor creates or releases the compositor, and lists its quads.
func (r *resources) prepareCompositor(frame *scene.Frame, env *components.Environment) {
	if !hasViewports(frame) {
		r.compositor.release()
		r.compositor = nil
		return
	}
	if r.compositor == nil {
		r.compositor = &compositor{
			screen:  targets{resourceScope: resourceScope{context: r.gpuContext}},
			uniform: trackedBuffer[frameUniform]{label: "compositor", usage: gpu.BufferUniform},
			quads:   trackedBuffer[quad]{label: "viewports", usage: gpu.BufferVertex},
		}
	}
	c, size := r.compositor, getScreenSize(frame)
	c.uniform.set(0, &frameUniform{size: mgl32.Vec2{float32(size.X), float32(size.Y)}})
	if c.uniform.flush(r.gpuContext); c.screen.setSize(size.X, size.Y) {
		c.frameGroup = c.screen.newGroup("compositor", r.pipelines.layouts.frame, gpu.Entry{Buffer: c.uniform.buffer})
		c.placeholder = r.pipelines.newImageGroup(&c.screen.resourceScope, c.screen.newTarget(gpu.TextureDesc{Label: "placeholder", Width: 1, Height: 1, Format: imageFormat}), nearestSampler)
	}
	c.images, c.alpha = resize.Zeroed(c.images, 0), float64(toBit(!env.Transparent))
	for i, camera := range r.cameras {
		component, t := &frame.GetViewSet(i).Camera().Camera, &camera.targets
		if camera.isSkipped || component.Target != nil {
			continue
		}
		if t.viewport.view == nil {
			view := t.newFrameTarget("viewport", imageFormat, 1)
			t.viewport = boundTarget{view, r.pipelines.newImageGroup(&t.resourceScope, view, nearestSampler)}
		}
		rect := component.Viewport.Or(components.Viewport{Width: 1, Height: 1}).ToPixels(size.X, size.Y)
		c.quads.set(len(c.images), &quad{
			rect: mgl32.Vec4{float32(rect.Min.X), float32(rect.Min.Y), float32(rect.Max.X), float32(rect.Max.Y)},
			uv:   mgl32.Vec4{0, 0, 1, 1}, color: color.RGBA{R: 255, G: 255, B: 255, A: 255},
		})
		c.images = append(c.images, t.viewport.group)
	}
	c.quads.flush(r.gpuContext)
}

func (c *compositor) encode(r *resources, screen *gpu.TextureView) {
	pass := r.beginPass("viewports", nil, gpu.ColorAttachment{View: screen, Clear: [4]float64{3: c.alpha}})
	pass.SetPipeline(r.pipelines.get(pipelineKey{program: overlayProgram, format: screen.Format()}))
	pass.SetBindGroup(0, c.frameGroup)
	pass.SetVertexBuffer(0, c.quads.buffer, 0)
	for i, group := range c.images {
		pass.SetBindGroup(1, group)
		pass.Draw(4, 1, 0, i)
		r.stats.DrawCalls++
	}
	r.overlay.encode(pass, r.pipelines, screen.Format(), c.placeholder)
	pass.End()
}

// release accepts a nil compositor.
func (c *compositor) release() {
	if c != nil {
		c.screen.release()
		c.uniform.release()
		c.quads.release()
	}
}
