package lighting

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/scene"
)

// View depth is divided into fixed ranges, each ending four times as far away as the one before, and cascades end where
// ranges do. The resolution of a shadow thus depends on its own depth, and not on what else is in the scene.
const (
	rangeCount = 20
	// limitRange ends at the shadow distance.
	limitRange = 10
	// blendFraction is the fraction of a cascade's depth from which it fades into the next.
	blendFraction = 0.85
)

var infinity = float32(math.Inf(1))

// Receivers summarises the visible boxes, on which shadows can be seen. The zero value is none.
type Receivers struct {
	// occupied has a bit for each depth range that contains a receiver. An orthographic view uses range 0 alone.
	occupied uint64
	heights  [rangeCount]receiverHeights
	// detailDepth is the largest End of a first cascade that resolves every receiver's own shadow.
	detailDepth float32
	// near and far are the extreme view depths, in an orthographic view.
	near, far float32
}

// receiverHeights contains minimum world-space Y coordinates.
type receiverHeights struct {
	// lowest is that of all boxes and flat that of horizontal planes. solid is that of the other boxes less their lowest
	// quarter, since the box of a character that stands on a floor extends below it.
	lowest, flat, solid float32
}

func (h *receiverHeights) merge(other receiverHeights) {
	h.lowest, h.flat, h.solid = lesser(h.lowest, other.lowest), lesser(h.flat, other.flat), lesser(h.solid, other.solid)
}

// lesser and greater are min and max without their handling of NaN, which is slow.
func lesser(a, b float32) float32 {
	if b < a {
		return b
	}
	return a
}

func greater(a, b float32) float32 {
	if b > a {
		return b
	}
	return a
}

// Reset empties the summary.
func (r *Receivers) Reset() { r.occupied = 0 }

func (r *Receivers) addExtremes(detailDepth, near, far float32) {
	if r.occupied != 0 {
		detailDepth, near, far = lesser(r.detailDepth, detailDepth), lesser(r.near, near), greater(r.far, far)
	}
	r.detailDepth, r.near, r.far = detailDepth, near, far
}

func (r *Receivers) addHeights(index int, heights receiverHeights) {
	if r.occupied>>index&1 == 0 {
		r.occupied, r.heights[index] = r.occupied|1<<index, heights
	} else {
		r.heights[index].merge(heights)
	}
}

// Merge adds another summary of the same view.
func (r *Receivers) Merge(other *Receivers) {
	if other.occupied != 0 {
		r.addExtremes(other.detailDepth, other.near, other.far)
	}
	for index := range scene.Slots(0, other.occupied) {
		r.addHeights(index, other.heights[index])
	}
}

// getRangeIndex returns the index of the depth range that contains depth.
func (f *Fitter) getRangeIndex(depth float32) int {
	exponent := int(int32(math.Float32bits(depth*f.rangeScale))>>23) - 127
	return min(max((exponent+2)>>1, 0), rangeCount-1)
}

func (f *Fitter) getRangeEnd(index int) float32 { return float32(int64(1)<<(2*index)) / f.rangeScale }

func isFlat(width, height float32) bool { return height <= 1e-5*width }

// AddReceiver adds a visible item to r. Concurrent calls with different r are safe.
func (f *Fitter) AddReceiver(r *Receivers, item *scene.Instance, frustum *scene.Frustum) {
	box, model := &item.Bounds, item.Model
	size := getLongestSide(box)
	switch {
	case item.Domain != nil && item.BoundsUnknown:
		// Until the points are measured, one at the domain's origin represents them.
		origin := asset.Bounds{Max: mgl32.Vec3{1, 1, 1}}
		if model != nil {
			origin = model.Bounds
		}
		if origin = origin.Transformed(&item.Matrix); frustum.IntersectsBox(&origin) {
			f.addBox(r, &origin, getLongestSide(&origin))
		}
	case item.Domain != nil && model != nil && !model.Bounds.Empty():
		instance := model.Bounds.Transformed(&item.Matrix)
		f.addBox(r, box, lesser(size, getLongestSide(&instance)))
	case model != nil && len(model.Parts) > 1 && item.Pose == &model.Rest && item.Shape == nil && f.getDistance(box) < size:
		// The box of a level says nothing of the small parts near the camera.
		for i := range model.Parts {
			part := &model.Parts[i]
			matrix := item.Matrix.Mul4(*model.Rest.PartMatrix(part))
			if partBox := model.Primitives[part.Primitive].Bounds.Transformed(&matrix); frustum.IntersectsBox(&partBox) {
				f.addBox(r, &partBox, getLongestSide(&partBox))
			}
		}
	default:
		f.addBox(r, box, size)
	}
}

func getLongestSide(box *asset.Bounds) float32 {
	return greater(greater(box.Max[0]-box.Min[0], box.Max[1]-box.Min[1]), box.Max[2]-box.Min[2])
}

// getDistance returns the largest gap between the camera and box along a world axis, or 0 inside it.
func (f *Fitter) getDistance(box *asset.Bounds) (distance float32) {
	for axis, position := range &f.view.Position {
		distance = greater(distance, greater(box.Min[axis]-position, position-box.Max[axis]))
	}
	return distance
}

// addBox adds a box that contains objects of detailSize metres.
func (f *Fitter) addBox(r *Receivers, box *asset.Bounds, detailSize float32) {
	if !(detailSize > 0) {
		return
	}
	bounds := newCenteredBox(box)
	heights := receiverHeights{box.Min[1], infinity, box.Min[1] + bounds.dy/4}
	if isFlat(bounds.dx, bounds.dy) {
		heights.flat, heights.solid = box.Max[1], infinity
	}
	depth, halfDepth := f.Volume.forward.project(&bounds)
	near, far := depth-halfDepth, depth+halfDepth
	if f.view.Orthographic() {
		if near, far = f.clipOrthographic(box, near, far); near <= far {
			r.addExtremes(0, near, far)
			r.addHeights(0, heights)
		}
		return
	}
	// The visible part of a large box is no nearer than the box itself is.
	distance := f.getDistance(box)
	near = greater(greater(near, distance*f.cornerCosine), f.view.Camera.Near)
	// A cascade that ends at this multiple of an object's size gives it tens of texels.
	r.addExtremes(greater(distance, detailSize*float32(f.size)/128), 0, 0)
	for index, last := f.getRangeIndex(near), f.getRangeIndex(far/blendFraction); index <= last; index++ {
		r.addHeights(index, heights)
	}
}

// clipOrthographic narrows the view depths of box to those at which the view's cross-section overlaps it on every world axis.
func (f *Fitter) clipOrthographic(box *asset.Bounds, near, far float32) (_, _ float32) {
	v := &f.view
	for axis, slope := range &v.Forward {
		if mgl32.Abs(slope) > 1e-4 {
			spread := mgl32.Abs(v.Right[axis])/v.Projection[0] + mgl32.Abs(v.Up[axis])/v.Projection[5]
			a, b := (box.Min[axis]-spread-v.Position[axis])/slope, (box.Max[axis]+spread-v.Position[axis])/slope
			near, far = greater(near, lesser(a, b)), lesser(far, greater(a, b))
		}
	}
	// A plane that faces the camera has one depth, which rounding must not exclude.
	return greater(near, 0), lesser(far+1e-5*(mgl32.Abs(far)+v.Camera.Height), v.Camera.Far)
}
