package render

import (
	"cmp"
	"errors"
	"fmt"
	"time"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// Options say where frames go. The zero value is an image of 1280×720.
type Options struct {
	// Window displays the frames, and sets their size. Without one they go to [Renderer.Image].
	Window gpu.Window
	// Width and Height are the size of that image.
	Width, Height int
	// Profile times each pass on the GPU, for [Stats.Passes].
	Profile bool
	// NoComputeRaster draws every triangle with the GPU's rasterizer. By default, compute shaders draw the meshes of a
	// crowded scene whose triangles are a few pixels each. In a window they do so only if that measures quicker.
	NoComputeRaster bool
}

// Stats describe the last frame. Counts are summed over its cameras.
type Stats struct {
	// DrawCalls counts those of every pass. Triangles counts the meshes' triangles, each once. For a domain that the
	// GPU culls it uses the counts of a recent frame, or all points at full detail until those are read back.
	DrawCalls, Triangles int
	// RenderPasses is 2 for a static frame without glass, and one more each if the sun's or the other lights' shadows changed.
	// GlassLayers is how many times the scene was copied for glass to refract.
	RenderPasses, GlassLayers int
	// Lights counts the directional lights, and the point and spot lights whose bounds reach the view.
	Lights int
	// ShadowedLights counts the point and spot lights that have a shadow map: at most the 256 that are largest on screen.
	// FadedShadows counts the lights in view after the first 224, whose shadows are faded or absent.
	ShadowedLights, FadedShadows int
	// ShadowFaces counts the faces of those maps that were rendered. The others were cached.
	ShadowFaces int
	// UploadedBytes is all that was sent to the GPU: nothing, if the scene and camera are unchanged.
	UploadedBytes int
	// Waited is the time spent waiting for the GPU or for the display.
	Waited time.Duration
	// Passes contains, with [Options.Profile], the GPU's times for the latest frame that it has finished.
	Passes []gpu.Timing
}

// A Renderer draws frames. Use it from one goroutine at a time.
type Renderer struct {
	// Environment may be changed between frames.
	Environment components.Environment
	// OnDraw, if set, lets a game draw with pipelines of its own, created to match [ColorFormat] and the constants beside it.
	// It is called in the opaque pass, after the meshes, shapes and sky, and before glass. It runs for each
	// camera, and must not end the pass.
	OnDraw func(pass *gpu.RenderPass, view *systems.View)

	options  Options
	surface  *gpu.Surface
	profiler *gpu.Profiler
	// selector is nil unless the rasterizer is chosen by timing.
	selector *rasterSelector
	context  gpuContext
	// resources is created for the first frame, and again after a frame that failed on the GPU.
	resources *resources
	// inFrame is true from BeginFrame until Submit.
	inFrame, closed bool
	waitedBefore    time.Duration
}

var errClosed = errors.New("render: the renderer is closed")

// New creates a renderer. It allocates nothing on the GPU until the first frame.
func New(device *gpu.Device, options Options) (r *Renderer, err error) {
	options.Width, options.Height = cmp.Or(options.Width, 1280), cmp.Or(options.Height, 720)
	r = &Renderer{options: options, context: gpuContext{device: device, encoder: device.NewEncoder("frame"), staging: device.NewStagingRing(0)}}
	// A software adapter's rasterizer runs on the same cores as its compute shaders, and is quicker.
	adapter := device.Adapter()
	r.context.usesComputeRaster = !options.NoComputeRaster && !adapter.Software && (options.Window == nil || adapter.Timestamps)
	if options.Window != nil && r.context.usesComputeRaster {
		r.selector = new(rasterSelector)
	}
	if options.Window != nil {
		r.surface, err = device.NewSurface(options.Window)
	} else {
		err = r.checkSize(options.Width, options.Height)
	}
	if err == nil && options.Profile {
		r.profiler, err = device.NewProfiler()
		r.context.encoder.Profile(r.profiler)
	}
	if err != nil {
		r.Close()
		return nil, err
	}
	return r, nil
}

func (r *Renderer) checkSize(width, height int) error {
	if limit := r.context.device.Limits().MaxTextureDimension2D; min(width, height) < 0 || max(width, height) > limit {
		return fmt.Errorf("render: cannot draw %d×%d pixels, expected a width and height in [0, %d] on this GPU", width, height, limit)
	}
	return nil
}

// Size returns the size of the next frame in pixels. It is 0 while the window is minimised.
func (r *Renderer) Size() (width, height int) {
	if r.options.Window == nil {
		return r.options.Width, r.options.Height
	}
	width, height = r.options.Window.FramebufferSize()
	limit := r.context.device.Limits().MaxTextureDimension2D
	return min(width, limit), min(height, limit)
}

// Resize sets the size of the image from the next frame on. A window keeps its own size.
func (r *Renderer) Resize(width, height int) { r.options.Width, r.options.Height = width, height }

// BeginFrame starts a frame that has been culled. It allocates the frame's VertexPools, and points the Vertices of its
// Uploads at mapped memory, which any goroutine may fill until [Renderer.Submit]. After an error from BeginFrame, Record
// or Submit, the pools may have lost their contents.
func (r *Renderer) BeginFrame(frame *scene.Frame) error {
	if r.closed {
		return errClosed
	}
	if r.inFrame {
		r.reset()
	}
	if r.resources == nil {
		r.resources = newResources(&r.context)
	}
	c := &r.context
	c.frameNumber, c.drawErr, c.stats = c.frameNumber+1, nil, Stats{}
	c.time += frame.Delta
	r.inFrame, r.waitedBefore = true, frame.WaitedBefore
	r.selectRasterizer()
	r.resources.updateInstances(frame)
	err := c.err
	if err != nil {
		r.reset()
	}
	return err
}

// Record encodes the frame. It does not read the uploads' vertices, so skinning may still be writing them.
// If one model cannot be drawn, the rest is, and the error names it. Call Submit whatever Record returns.
func (r *Renderer) Record(frame *scene.Frame) error {
	if !r.inFrame {
		return errors.New("render: Record was called without BeginFrame")
	}
	size := getScreenSize(frame)
	if err := r.checkSize(size.X, size.Y); err != nil || size.X == 0 || size.Y == 0 {
		return err
	}
	for i, camera := range r.resources.cameras {
		view := &frame.GetViewSet(i).Views[0]
		err := r.checkSize(view.Camera.Width, view.Camera.Height)
		r.context.report(err)
		camera.isSkipped = err != nil || view.Viewport.Empty()
	}
	if r.resources.prepare(frame, &r.Environment); r.context.err != nil {
		return r.context.err
	}
	if screen := r.acquireScreen(); screen != nil {
		r.resources.encodeCameras(passContext{resources: r.resources, frame: frame, environment: &r.Environment, onDraw: r.OnDraw, screen: screen})
		r.resources.lastEnvironment = r.Environment
		r.resources.getScreenTargets().renderedFrame = r.context.frameNumber
	}
	for _, camera := range r.resources.cameras {
		camera.domains.readback.encode(&r.context, camera.domains.byPoints)
	}
	r.context.encoder.Finish()
	return cmp.Or(r.context.err, r.context.drawErr)
}

// acquireScreen returns the texture to present to, or nil if the window has none for this frame.
func (r *Renderer) acquireScreen() *gpu.TextureView {
	if r.surface == nil {
		return r.resources.getScreenTargets().getImageView()
	}
	view, err := r.surface.Acquire()
	r.context.check(err)
	return view
}

// Submit sends the frame to the GPU and presents it. The uploads of a frame that was skipped are still carried out.
func (r *Renderer) Submit() error {
	if !r.inFrame {
		return errors.New("render: Submit was called without BeginFrame")
	}
	if r.context.err != nil {
		r.reset()
		return nil //nolint:nilerr // Record has returned it.
	}
	err := r.context.encoder.Submit()
	for _, camera := range r.resources.cameras {
		if err == nil {
			err = camera.domains.readback.startMap()
		}
	}
	if err == nil && r.surface != nil {
		err = r.surface.Present()
	}
	r.context.stats.Waited = r.context.device.Waited() - r.waitedBefore
	if r.inFrame = false; err != nil {
		r.reset()
	}
	return err
}

// Stats describes the last frame.
func (r *Renderer) Stats() Stats {
	stats := r.context.stats
	if r.options.Profile && !r.closed {
		stats.Passes = r.profiler.Timings(nil)
	}
	return stats
}

// Close frees all that the renderer has on the GPU. Closing twice is harmless.
func (r *Renderer) Close() {
	r.reset()
	r.context.staging.Release()
	r.profiler.Release()
	r.surface.Release()
	r.closed = true
}

// reset drops the frame and all that is on the GPU, since after a failure none of it is known to be valid.
func (r *Renderer) reset() {
	r.context.encoder.Discard()
	if r.resources != nil {
		r.resources.release()
	}
	r.resources, r.inFrame, r.context.err = nil, false, nil
}
