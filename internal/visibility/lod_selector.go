package visibility

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/lod"
	"github.com/sinew/sinew/internal/scene"
)

const (
	// glassErrorScale allows for refraction, which magnifies an error in the surface.
	glassErrorScale = 16
	// A model gets a chain once it has more than minTriangleCount triangles, and is seen with fewer than
	// densePixelsPerTriangle pixels of the square of its diagonal for each.
	minTriangleCount, densePixelsPerTriangle = 64, 256
	// An occluder has at least occluderPixelsPerTriangle, and covers occluderScreenFraction.
	occluderPixelsPerTriangle, occluderScreenFraction = 512, 1.0 / 64
)

const chunksPerTask = 4

// A LODSelector chooses the Details of each view's visible instances. It skips a chunk if neither that nor the views have
// changed. The zero value is ready.
type LODSelector struct {
	// Interactive lets frames go on at full detail while chains are built. Otherwise no frame depends on timing.
	Interactive bool

	frame     *scene.Frame
	views     [scene.ViewCount]errorMetric
	maxError  float32
	sameViews bool
	chunks    []lodChunk
	// activeChunks lists the chunks to select for.
	activeChunks []int
	requests     chainRequests
}

// An errorMetric measures lengths in the pixels of a view.
type errorMetric struct {
	position mgl32.Vec3
	// pixelSize is in metres, at a distance of 1 unless the view is orthographic.
	pixelSize, pixelCount float32
	// smallScale is the view's GetSmallPixelSize over its GetPixelSize.
	smallScale   float32
	orthographic bool
}

// An lodChunk is parallel to a scene.Chunk. Each mask has a bit for each slot.
type lodChunk struct {
	// selected instances have a level from an earlier frame in that view, which hysteresis starts from.
	selected [scene.ViewCount]uint64
	// requested instances lack a chain, and would gain from one.
	requested uint64
	load      viewLoad
}

// Select sets the frame's LODs and its views' Details, after culling. It also sets the errors that the frame
// allows: lodError, or by default as much as keeps the image.
func (s *LODSelector) Select(frame *scene.Frame, lodError components.Optional[float32]) {
	var views [len(s.views)]errorMetric
	for v := range frame.Views[:1+frame.Shadows.Count] {
		camera := &frame.Views[v].Camera
		views[v] = errorMetric{
			camera.Position, frame.Views[v].GetPixelSize(), float32(camera.Width * camera.Height),
			frame.Views[v].GetSmallPixelSize() / frame.Views[v].GetPixelSize(), camera.Orthographic(),
		}
	}
	sameCamera := views[0] == s.views[0]
	s.frame, s.sameViews, s.views, s.chunks = frame, views == s.views, views, resize.Zeroed(s.chunks, len(frame.Chunks))
	frame.MaxPixelError, frame.MaxTexelError = lodError.Or(DefaultError), lodError.Or(DefaultError)
	if load := s.measureLoad(sameCamera); !lodError.Valid {
		frame.MaxPixelError, frame.MaxTexelError = computeErrorBudget(load, views[0].pixelCount)
	}
	s.sameViews, s.maxError, s.activeChunks = s.sameViews && s.maxError == frame.MaxPixelError, frame.MaxPixelError, s.activeChunks[:0]
	for c := range s.chunks {
		dirty := &frame.Chunks[c].Dirty
		for slot := range scene.Slots(c, dirty.Mesh) {
			if frame.CameraIndex == 0 { // The others share the chains that it assigns.
				frame.LODs[slot] = nil
			}
			for v := range frame.Views {
				frame.Views[v].Details[slot] = scene.Detail{}
			}
		}
		if dirty.Mesh != 0 {
			s.chunks[c].reset(dirty.Mesh)
		}
		if s.needsSelection(c) {
			s.activeChunks = append(s.activeChunks, c)
		}
	}
	frame.Workers.RunShortJob((*selectJob)(s), len(s.activeChunks), chunksPerTask)
	s.activeChunks = slices.DeleteFunc(s.activeChunks, func(c int) bool { return s.chunks[c].requested == 0 })
	if len(s.activeChunks) > 0 {
		s.assignChains()
		frame.Workers.RunShortJob((*selectJob)(s), len(s.activeChunks), chunksPerTask)
	}
}

func (c *lodChunk) reset(mask uint64) {
	for v := range c.selected {
		c.selected[v] &^= mask
	}
}

func (s *LODSelector) needsSelection(c int) bool {
	dirty := &s.frame.Chunks[c].Dirty
	changed, visible := !s.sameViews || dirty.Geometry()|dirty.Material|s.chunks[c].requested|s.frame.Chunks[c].Domains != 0, false
	for v := range s.frame.GetActiveViews() {
		chunk := &s.frame.Views[v].Chunks[c]
		changed, visible = changed || chunk.Dirty, visible || chunk.Visible != 0
	}
	return changed && visible
}

// assignChains gives the requesting instances the chains that are available.
func (s *LODSelector) assignChains() {
	frame := s.frame
	for _, c := range s.activeChunks {
		for slot := range scene.Slots(c, s.chunks[c].requested) {
			s.requests.add(frame.Instances[slot].Model, max(int(frame.Instances[slot].PointCount), 1))
		}
	}
	s.requests.resolve(s.Interactive, frame.Workers)
	for _, c := range s.activeChunks {
		for slot := range scene.Slots(c, s.chunks[c].requested) {
			if frame.LODs[slot] = s.requests.find(frame.Instances[slot].Model).chain; frame.LODs[slot] != nil {
				s.chunks[c].reset(scene.Bit(slot))
				// The renderer uploads the levels when it writes the instance.
				frame.Chunks[c].Dirty.Material |= scene.Bit(slot)
			}
		}
	}
	s.requests.clear()
}

type selectJob LODSelector

func (s *selectJob) Do(_, first, end int) {
	var model modelSummary
	for _, c := range s.activeChunks[first:end] {
		s.chunks[c].requested = 0
		for slot := range scene.Slots(c, s.frame.GetVisibleInAnyView(c)) {
			if instance := &s.frame.Instances[slot]; instance.Model != nil {
				model.update(instance.Model)
				(*LODSelector)(s).selectInstance(slot, instance, &model)
			}
		}
	}
}

// A modelSummary caches what consecutive instances of a model share.
type modelSummary struct {
	model                   *asset.Model
	triangleCount, diagonal float32
	hasGlass                bool
}

func (m *modelSummary) update(model *asset.Model) {
	if m.model != model {
		*m = modelSummary{
			model, float32(len(model.Indices) / 3), model.Rest.Bounds.Size().Len(),
			slices.ContainsFunc(model.Materials, func(own *asset.Material) bool { return own.Transmission > 0 }),
		}
	}
}

func (s *LODSelector) selectInstance(slot int, instance *scene.Instance, model *modelSummary) {
	frame, c, bit := s.frame, slot/scene.ChunkSize, scene.Bit(slot)
	chunk, chain, isDomain := &s.chunks[c], frame.LODs[slot], frame.Chunks[c].Domains&bit != 0
	if isDomain && chain == nil && model.triangleCount <= minTriangleCount { // It has one level, which is usual for particles.
		for v := range frame.GetActiveViews() {
			if view := &frame.Views[v]; view.Details[slot] != (scene.Detail{}) {
				view.Details[slot], view.Chunks[c].Dirty = scene.Detail{}, true
			}
		}
		return
	}
	box := &instance.Bounds
	squaredDiagonal := square(box.Max[0]-box.Min[0]) + square(box.Max[1]-box.Min[1]) + square(box.Max[2]-box.Min[2])
	// A domain that the GPU does not cull has one level: that of its largest instance, at the nearest point of its bounds.
	hasPoints, pointScale := isDomain && instance.PointCount > 0 && !instance.BoundsUnknown, float32(1)
	if hasPoints {
		size := instance.Pose.Bounds.Transformed(&instance.Matrix).Size()
		squaredDiagonal, pointScale = size.Dot(size), instance.PointScale
	}
	var scale float32
	if chain != nil {
		scale = pointScale * computeErrorScale(instance, model, squaredDiagonal)
	}
	var cameraLevel uint8
	for v := range frame.GetActiveViews() {
		view, metric := &frame.Views[v], &s.views[v]
		if view.Chunks[c].Visible&bit == 0 {
			continue
		}
		pixelSize, sharesLevel := metric.getPixelSize(box), hasPoints && !instance.HasCostlyPoints()
		if v == scene.LocalShadowView {
			pixelSize, sharesLevel = frame.LocalShadows.TexelSizes[slot], hasPoints
		}
		var detail scene.Detail
		switch pixelCount := squaredDiagonal * square(pointScale/pixelSize); {
		case isDomain && !sharesLevel:
			// The GPU selects a level for each point.
			if chain == nil && s.maxError > 0 && model.triangleCount > minTriangleCount && instance.HasCostlyPoints() {
				chunk.requested |= bit
			}
		case chain != nil && s.maxError > 0:
			previous := uint8(math.MaxUint8)
			if chunk.selected[v]&bit != 0 {
				previous = view.Details[slot].Level
			}
			// A finer caster than the camera sees would shadow its own surface.
			detail.Level = max(selectLevel(chain, frame.GetMaxError(v)*pixelSize/scale, instance.MaxDisplacement/scale, previous), cameraLevel)
			detail.IsSmall = !isDomain && pixelSize*metric.smallScale > chain.Levels[detail.Level].SmallPixelSize*scale
			chunk.selected[v] |= bit
		case s.maxError > 0 && model.triangleCount > minTriangleCount && pixelCount < densePixelsPerTriangle*model.triangleCount:
			chunk.requested |= bit
		}
		if v == 0 {
			if cameraLevel = detail.Level; !isDomain {
				detail.Order = metric.computeOrder(detail.Level, pixelSize, squaredDiagonal, model.triangleCount)
			}
		}
		if view.Details[slot] != detail {
			view.Details[slot], view.Chunks[c].Dirty = detail, true
		}
	}
}

func square(x float32) float32 { return x * x }

// computeErrorScale returns the factor from an error in model space to one that is visible in world space.
func computeErrorScale(instance *scene.Instance, model *modelSummary, squaredDiagonal float32) float32 {
	m, squaredScale := &instance.Matrix, squaredDiagonal/square(lod.MaxPoseGrowth*model.diagonal)
	for i := 0; i < 12; i += 4 {
		if length := square(m[i]) + square(m[i+1]) + square(m[i+2]); length > squaredScale {
			squaredScale = length
		}
	}
	scale := float32(math.Sqrt(float64(squaredScale)))
	if model.hasGlass || isGlass(instance.Material) || slices.ContainsFunc(instance.Parts, func(p components.Part) bool { return isGlass(p.Material) }) {
		return scale * glassErrorScale
	}
	return scale
}

func isGlass(m *components.Material) bool { return m != nil && m.Shader == components.ShaderGlass }

// getPixelSize returns the width of a pixel at the nearest point of box.
func (m *errorMetric) getPixelSize(box *asset.Bounds) float32 {
	if m.orthographic {
		return m.pixelSize
	}
	var squaredDistance float32
	for axis, position := range &m.position {
		if below := box.Min[axis] - position; below > 0 {
			squaredDistance += square(below)
		} else if above := position - box.Max[axis]; above > 0 {
			squaredDistance += square(above)
		}
	}
	return m.pixelSize * float32(math.Sqrt(float64(squaredDistance)))
}

// computeOrder returns a Detail's Order in the camera's view.
func (m *errorMetric) computeOrder(level uint8, pixelSize, squaredDiagonal, triangleCount float32) uint8 {
	if level > 0 {
		// The exponent and two bits of mantissa give four steps for each doubling of the distance.
		const bitsOfOne, orderOfOne = 127 << 2, 160
		return uint8(min(max(int(math.Float32bits(pixelSize)>>21)-bitsOfOne+orderOfOne, 0), scene.OccluderOrder-1))
	}
	pixelCount := min(squaredDiagonal/square(pixelSize), 4*m.pixelCount)
	if pixelCount >= occluderPixelsPerTriangle*triangleCount && pixelCount >= occluderScreenFraction*m.pixelCount {
		return scene.OccluderOrder
	}
	return 0
}

// selectLevel returns the coarsest level within maxError, which must be well within it to be coarser than previous.
func selectLevel(chain *lod.Chain, maxError, displacement float32, previous uint8) uint8 {
	level := min(int(previous), len(chain.Levels)-1)
	for level > 0 && !(chain.Levels[level].GetError(displacement) <= maxError) {
		level--
	}
	for level+1 < len(chain.Levels) && chain.Levels[level+1].GetError(displacement) <= lod.Hysteresis*maxError {
		level++
	}
	return uint8(level)
}
