package sinew

import (
	"cmp"
	"errors"
	"image"
	"reflect"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/extract"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/raycast"
	"github.com/sinew/sinew/systems/render"
	"github.com/sinew/sinew/systems/skinning"
)

// Options configure an engine. The zero value draws 1280×720 images on the fastest GPU, with every core.
type Options struct {
	// Window is where frames are displayed, such as a *window.Window. Without one they go to [Engine.Image].
	Window gpu.Window
	// Width and Height are the size of that image.
	Width, Height int
	// Profile times each pass on the GPU, for the renderer's Stats.
	Profile bool
	// Device is a GPU to share. The engine does not close it.
	Device *gpu.Device
	// Backend requires a graphics API, as in [gpu.Options]. It has no effect with a Device.
	Backend string
	// NoGPU runs animation alone, for a server: events, joints and ray casts work, and nothing is skinned or drawn.
	NoGPU bool
	// NoComputeRaster draws every triangle with the GPU's rasterizer, as in [render.Options].
	NoComputeRaster bool
	// Threads limits the threads that pose and skin, the caller's among them.
	Threads int
	// Distant updates far-off characters less often.
	Distant animation.Distant
	// OnPose lets the game set the joints of each entity whose Animator is Edited. It runs within [Engine.Frame], on its goroutine.
	OnPose func(*animation.Pose)
	// OnOverlay draws what must stay aligned with the scene, such as health bars. It runs within [Engine.Frame], on
	// its goroutine, once [Engine.View] and [Engine.Joint] are those of the frame about to be drawn. With NoGPU it never runs.
	OnOverlay func(*Engine)
}

// An Item is one entity's components, for [Engine.Add].
type Item = systems.Item

// An Engine animates, simulates and draws. Use it from one goroutine at a time.
type Engine struct {
	animation *animation.System
	skinning  *skinning.System
	procgen   *procgen.System
	renderer  *render.Renderer
	onOverlay func(*Engine)
	device    *gpu.Device
	ownDevice bool
	closed    bool
	// running is set within a frame, where a callback's Close must wait: other threads are writing to GPU memory.
	running, closing bool
	deferredReleases []func()

	// frame is the last frame, which queries read until the next.
	frame     scene.Frame
	extractor extract.Extractor
	// cameras is parallel to the frame's, and cameraSlots lists the entities that are candidates for them.
	cameras     []cameraStages
	cameraSlots []int
	// hasViews is false until a frame has set the cameras' views.
	hasViews, hasWindow bool
	caster              raycast.Caster
	stats               Stats
}

var (
	errClosed = errors.New("sinew: the engine is closed")
	errNoGPU  = errors.New("sinew: the engine was created with NoGPU")
)

// New creates an engine. [Engine.Close] frees it.
func New(options Options) (*Engine, error) {
	if window := reflect.ValueOf(options.Window); window.Kind() == reflect.Pointer && window.IsNil() {
		options.Window = nil // as window.Open returns where there is no display
	}
	e := &Engine{device: options.Device, onOverlay: options.OnOverlay}
	e.frame.Workers = parallel.New(options.Threads)
	if err := e.open(options); err != nil {
		e.Close()
		return nil, err
	}
	return e, nil
}

func (e *Engine) open(options Options) (err error) {
	if e.animation, err = animation.New(); err != nil {
		return err
	}
	e.animation.OnPose, e.animation.Distant = options.OnPose, options.Distant
	if e.skinning, err = skinning.New(); err != nil {
		return err
	}
	width, height := cmp.Or(options.Width, 1280), cmp.Or(options.Height, 720)
	if !options.NoGPU {
		if err := e.openGPU(options.Backend, render.Options{Window: options.Window, Width: width, Height: height, Profile: options.Profile, NoComputeRaster: options.NoComputeRaster}); err != nil {
			return err
		}
		width, height = e.renderer.Size()
	}
	// A game aims with the last frame's view, and so needs one before the first.
	e.frame.ImageSize = image.Pt(width, height)
	return e.setCamera(0, 0, &components.Camera{}, mgl32.Ident4())
}

func (e *Engine) openGPU(backend string, options render.Options) (err error) {
	if e.device == nil {
		if e.device, err = gpu.Open(gpu.Options{Backend: backend}); err != nil {
			return err
		}
		e.ownDevice = true
	}
	limits := e.device.Limits()
	e.skinning.MaxBufferSize = min(limits.MaxStorageBufferBindingSize, limits.MaxBufferSize)
	e.hasWindow = options.Window != nil
	e.procgen = procgen.New(e.device)
	e.renderer, err = render.New(e.device, options)
	return err
}

// Close frees the engine's threads and GPU memory. Closing twice is harmless. Called within a frame, it takes
// effect when that frame ends.
func (e *Engine) Close() {
	if e == nil {
		return
	}
	if e.closing = true; e.closed || e.running {
		return
	}
	e.frame.Workers.Close()
	if e.renderer != nil {
		e.renderer.Close()
	}
	if e.procgen != nil {
		e.procgen.Close()
	}
	if e.ownDevice {
		e.device.Close()
	}
	// A closed engine keeps nothing of the game's alive.
	*e = Engine{closed: true, device: e.device, renderer: e.renderer, procgen: e.procgen, stats: e.stats}
}

// Add submits an entity for the next [Engine.Frame]. Its components must stay where they are until that returns.
// An item with an ID keeps its cached state when others are added or removed; one without does while it keeps its
// position among those without.
func (e *Engine) Add(item Item) { e.extractor.Add(item) }

// Overlay returns the 2D drawing that the next frame shows over the scene. Each frame starts with an empty one.
func (e *Engine) Overlay() *systems.Overlay { return &e.frame.Overlay }

// Image waits for the last frame and returns its pixels.
func (e *Engine) Image() (*image.RGBA, error) {
	switch {
	case e.closed:
		return nil, errClosed
	case e.renderer == nil:
		return nil, errNoGPU
	}
	return e.renderer.Image()
}

// Device returns the GPU, or nil with NoGPU.
func (e *Engine) Device() *gpu.Device { return e.device }

// Renderer returns the render system, for its settings, or nil with NoGPU.
func (e *Engine) Renderer() *render.Renderer { return e.renderer }

// Procgen returns the procgen system, to control solvers and read their columns, or nil with NoGPU.
func (e *Engine) Procgen() *procgen.System { return e.procgen }
