package sinew

import (
	"errors"
	"fmt"
	"math"
	"time"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/visibility"
)

// Stats describes a frame. Times are the wall time on the goroutine that ran it. No stage includes Waiting.
type Stats struct {
	// Kernel is the skinning kernel: avx512, avx2, neon, simd128 or go.
	Kernel string
	// Items were submitted, and Visible ones survived culling, counted once for each camera.
	Items, Visible int
	// SkinnedVertices leaves out culled items, and poses that were skinned before or that another item shares.
	SkinnedVertices int

	// Extraction is reading the entities, and finding those that have changed.
	Extraction time.Duration
	// Animation is sampling, hierarchy, palettes and bounds. Culling includes selecting levels of detail, and allocating vertex slots for the poses.
	Animation, Culling time.Duration
	// Staging is mapping memory, writing the dirty instances and sorting them into draws.
	Staging time.Duration
	// Skinning is the time until the last vertex is written. Procgen and Recording run within it, on one of the cores.
	Skinning, Procgen, Recording time.Duration
	// Submitting includes presenting.
	Submitting time.Duration
	// Waiting is the time spent blocked on the GPU or the display.
	Waiting time.Duration
	// Total is all of [Engine.Frame], or of [Engine.Update].
	Total time.Duration
}

// Stats returns the last frame's figures. The renderer's Stats has its draw calls.
func (e *Engine) Stats() Stats { return e.stats }

// A stopwatch times stages that follow one another, less the time that each waits for the device.
type stopwatch struct {
	device *gpu.Device
	last   time.Time
	waited time.Duration
}

func (s *stopwatch) getWaited() time.Duration {
	if s.device == nil {
		return 0
	}
	return s.device.Waited()
}

func (s *stopwatch) lap() time.Duration {
	previous := *s
	s.waited, s.last = s.getWaited(), time.Now()
	// On a shared device, another goroutine's wait may have begun before this lap.
	return max(s.last.Sub(previous.last)-(s.waited-previous.waited), 0)
}

// Update submits every entity of a world that has any of Sinew's components, and then runs [Engine.Frame].
// An entity's item has the ID that ecs.Entity.ID returns, and ecs.EntityFromID goes back.
// The world is locked meanwhile, as by a query.
func (e *Engine) Update(world *ecs.World, seconds float64) error {
	if world == nil {
		return errors.New("sinew: the world is nil")
	}
	start := time.Now()
	e.extractor.AddWorld(world)
	// The frame points into the tables, so a callback must not move their rows. An iteration holds the world's lock.
	for range world.Tables() {
		return e.runFrame(seconds, start)
	}
	return e.runFrame(seconds, start)
}

// Frame runs the four systems over the entities added since the last one, and seconds on from it.
//
// An invalid entity, such as one that names an unknown clip, does not stop the frame: it is drawn as well as it can be,
// and the error says what to fix.
func (e *Engine) Frame(seconds float64) error { return e.runFrame(seconds, time.Now()) }

func (e *Engine) runFrame(seconds float64, start time.Time) error {
	if e.running {
		e.extractor.Reset()
		return errors.New("sinew: a frame cannot start within OnPose, OnOverlay or OnDraw")
	}
	frame := &e.frame
	e.running = true
	defer e.endFrame()
	if err := e.checkFrame(seconds); err != nil {
		e.extractor.Reset()
		return err
	}
	if frame.Delta = seconds; e.device != nil {
		frame.WaitedBefore = e.device.Waited()
	}
	lodError := components.Optional[float32]{}
	if e.renderer != nil {
		lodError = e.renderer.Environment.LODError
	}
	// A finer grid of shared poses costs far less than a finer mesh.
	frame.MaxPoseError = lodError.Or(visibility.DefaultError) / 4
	isLarge := e.exceededParallelThreshold()
	if isLarge {
		frame.Workers.WakeWorkers()
	}
	watch := stopwatch{e.device, start, frame.WaitedBefore}
	extractErr := e.extractor.Extract(frame)
	e.stats = Stats{Kernel: e.skinning.Kernel(), Items: len(frame.Slots), Extraction: watch.lap()}
	cameraErr := e.findCameras()
	e.predictViews()
	animationErr := e.animation.Update(frame)
	if e.stats.Animation = watch.lap(); isLarge {
		frame.Workers.WakeWorkers()
	}
	if e.procgen != nil {
		e.procgen.UpdateBounds(frame)
		e.stats.Procgen = watch.lap()
	}
	e.cameras[0].culler.UpdateBounds(frame)
	err := e.updateMainView()
	if err == nil {
		if cameraErr = errors.Join(cameraErr, e.updateOtherViews()); e.renderer != nil {
			err = e.draw(&watch)
		}
		frame.ClearDirty()
	}
	e.stats.Waiting, e.stats.Total = watch.getWaited()-frame.WaitedBefore, time.Since(start)
	return errors.Join(extractErr, animationErr, cameraErr, err)
}

// exceededParallelThreshold reports whether the last frame, which the next is most like, had work for every thread.
// With less than this, one thread is done before the others wake.
func (e *Engine) exceededParallelThreshold() bool {
	const vertexThreshold, chunkThreshold = 500_000, 64
	chunkCount := 0
	for i := range e.cameras {
		chunkCount += e.cameras[i].culler.EstimateWork()
	}
	return e.renderer != nil && (e.stats.SkinnedVertices > vertexThreshold || chunkCount > chunkThreshold)
}

func (e *Engine) checkFrame(seconds float64) error {
	switch {
	case e.closed:
		return errClosed
	case e.animation == nil:
		return errors.New("sinew: the engine was not created by New")
	case !(seconds >= 0 && seconds <= math.MaxFloat32):
		return fmt.Errorf("sinew: seconds is %v, expected a value in [0, math.MaxFloat32]", seconds)
	}
	return nil
}

func (e *Engine) endFrame() {
	e.frame.Overlay.Reset()
	e.frame.DebugLines.Reset()
	for _, release := range e.deferredReleases {
		release()
	}
	if e.running, e.deferredReleases = false, nil; e.closing {
		e.Close()
	}
}

func (e *Engine) draw(watch *stopwatch) error {
	frame, stats := &e.frame, &e.stats
	e.releaseTextures(e.renderer.CheckTextures(frame)...)
	lightErr := e.cullCameras()
	if e.onOverlay != nil {
		stats.Culling = watch.lap()
		e.onOverlay(e)
		watch.lap()
	}
	skeletonErr := e.drawSkeletons()
	allocateErr := e.skinning.AllocateSlots(frame)
	stats.Culling += watch.lap()
	if err := e.renderer.BeginFrame(frame); err != nil {
		e.skinning.InvalidateSlots()
		return err
	}
	stats.Staging = watch.lap()
	for i := range frame.Uploads {
		stats.SkinnedVertices += frame.Uploads[i].Vertices.Len()
	}
	// Neither procgen nor recording reads the vertices, so this goroutine does both while the others skin.
	skinningWatch := *watch
	e.skinning.Start(frame)
	watch.lap()
	procgenErr := e.procgen.Update(frame)
	stats.Procgen += watch.lap()
	err := e.renderer.Record(frame)
	stats.Recording = watch.lap()
	e.skinning.Wait()
	stats.Skinning = skinningWatch.lap()
	watch.lap()
	if err = errors.Join(err, e.renderer.Submit()); err != nil {
		e.skinning.InvalidateSlots()
	}
	stats.Submitting = watch.lap()
	return errors.Join(lightErr, allocateErr, procgenErr, skeletonErr, err)
}
