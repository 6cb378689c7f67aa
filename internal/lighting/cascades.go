package lighting

import (
	"image"
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// defaultShadowDistance is where shadows end, in metres, unless all that is visible is far away.
const defaultShadowDistance = 1024

// A Fitter chooses the cascades of one view, frame after frame.
type Fitter struct {
	fitterInput
	// Volume culls the casters of the cascades that SplitCascades chose.
	Volume CasterVolume
	// cornerCosine is that of the angle between the view's axis and its corners.
	cornerCosine float32

	shadows scene.Shadows
	// radii contains, by depth range, the radius to which its cascade was last shrunk. Reusing it keeps edges stable.
	radii [rangeCount]float32
	// rangeIndex contains the nearest depth range of each cascade.
	rangeIndex [scene.MaxCascades]int
}

// fitterInput is all that a summary of receivers depends on, besides their boxes.
type fitterInput struct {
	view systems.View
	size int
	// rangeScale takes the end of depth range 0 to 1.
	rangeScale  float32
	hasDistance bool
}

// Begin starts a frame in which the light travels along direction. Shadows end at distance, if that is positive.
// It reports whether summaries of receivers from the last frame are still valid.
func (f *Fitter) Begin(view *systems.View, direction mgl32.Vec3, distance float32) (unchanged bool) {
	input := fitterInput{view: *view, size: 256, hasDistance: distance > 0 && distance < math.MaxFloat32}
	for input.size < min(max(view.Width, view.Height), 2048) {
		input.size *= 2
	}
	if !input.hasDistance {
		distance = defaultShadowDistance
	}
	input.rangeScale = 1 << (2 * limitRange) / distance
	unchanged, f.fitterInput = input == f.fitterInput, input

	toward := direction.Mul(-1)
	right, up := getPerpendicularAxes(toward)
	f.shadows = scene.Shadows{Size: f.size, Axes: [3]mgl32.Vec3{right, up, toward}}
	f.Volume = newCasterVolume(view, f.shadows.Axes)
	f.cornerCosine = 1 / mgl32.Vec2{1, getHalfDiagonal(view)}.Len()
	return unchanged
}

// getHalfDiagonal returns half the diagonal of the view's cross-section, one metre from the camera.
func getHalfDiagonal(view *systems.View) float32 {
	return mgl32.Vec2{1 / view.Projection[0], 1 / view.Projection[5]}.Len()
}

// SplitCascades chooses the cascades that cover the receivers. Each is sized for the bounding sphere of its part of the
// view, so that neither rotating nor moving the camera changes it, except for a shift by whole texels.
func (f *Fitter) SplitCascades(r *Receivers) {
	if r.occupied == 0 {
		return
	}
	if f.view.Orthographic() {
		f.splitOrthographic(r)
		return
	}
	slope := getHalfDiagonal(&f.view)
	center, radius := (1+slope*slope)/2, (1+slope*slope)/2
	if center > 1 {
		center, radius = 1, slope
	}
	remaining := r.occupied
	for _, index := range f.selectRanges(r, make([]int, 0, rangeCount)) {
		heights := receiverHeights{infinity, infinity, infinity}
		for merged := range scene.Slots(0, remaining&(2<<index-1)) {
			heights.merge(r.heights[merged])
		}
		end := f.getRangeEnd(index)
		f.rangeIndex[f.shadows.Count], remaining = bits.TrailingZeros64(remaining), remaining&^(2<<index-1)
		f.addCascade(end*center, end*radius, end*blendFraction, end, heights)
	}
}

// selectRanges appends the depth ranges at which cascades end. One that is left out is covered by the next.
func (f *Fitter) selectRanges(r *Receivers, indices []int) []int {
	limit := limitRange
	for index := range scene.Slots(0, r.occupied) {
		if len(indices) == 0 && !f.hasDistance {
			limit = max(limit, index+2)
		}
		if index <= limit {
			indices = append(indices, index)
		}
	}
	// Near ranges go first, unless small objects need them. Then every other range goes, from the farthest.
	const maxRangeSpan = 2 * (scene.MaxCascades - 1)
	for len(indices) > scene.MaxCascades && indices[0] < max(f.getRangeIndex(r.detailDepth), indices[len(indices)-1]-maxRangeSpan) {
		indices = indices[1:]
	}
	for i := len(indices) - 2; len(indices) > scene.MaxCascades; i -= 2 {
		indices = slices.Delete(indices, i, i+1)
	}
	return indices
}

// splitOrthographic starts at the nearest receiver with a cascade about as deep as the view is wide, since all depths
// are seen at one scale. Each further one is four times as deep.
func (f *Fitter) splitOrthographic(r *Receivers) {
	halfDiagonal := getHalfDiagonal(&f.view)
	length := 3 * halfDiagonal
	start := roundDown(r.near, length/8)
	for f.shadows.Count == 0 || f.shadows.Count < scene.MaxCascades && start <= r.far {
		blendStart := start + length*blendFraction
		f.addCascade(start+length/2, mgl32.Vec2{halfDiagonal, length / 2}.Len(), blendStart, start+length, r.heights[0])
		start, length = blendStart, 4*length
	}
}

func roundDown(value, step float32) float32 { return float32(math.Floor(float64(value/step))) * step }

func (f *Fitter) addCascade(centerDepth, radius, blendStart, end float32, heights receiverHeights) {
	s, start := &f.shadows, float32(0)
	if s.Count > 0 {
		start = s.Cascades[s.Count-1].BlendStart
	}
	center := s.ToLightSpace(f.view.Position)
	for i, axis := range s.Axes {
		center[i] += float64(centerDepth * f.view.Forward.Dot(axis))
	}
	cascade := &s.Cascades[s.Count]
	cascade.BlendStart, cascade.End = blendStart, end
	f.snapCascade(cascade, center, radius)
	f.Volume.addSlice(&f.view, cascade, start, 2*cascade.Radius/float32(f.size), heights)
	s.Count++
}

// snapCascade makes cascade contain a sphere in light space, with its centre on a whole number of texels.
func (f *Fitter) snapCascade(cascade *scene.Cascade, center [3]float64, radius float32) {
	const marginTexels = 8 // for snapping and filtering
	cascade.Radius = radius * float32(f.size) / float32(f.size-2*marginTexels)
	texel := 2 * float64(cascade.Radius) / float64(f.size)
	for i := range center {
		cascade.Center[i] = math.Round(center[i]/texel) * texel
	}
}

// Finish shrinks each cascade to its casters if they are smaller, drops the last ones if they have none, and sets the
// frame's Shadows and their views. hasUnbounded is true if there are other casters, whose bounds are not known yet,
// and hasStale if some may have left their bounds.
func (f *Fitter) Finish(frame *scene.Frame, light int, casters *CasterBounds, hasUnbounded, hasStale bool) {
	s := f.shadows
	for !hasUnbounded && s.Count > 0 && casters[s.Count-1].Empty() {
		s.Count--
		s.Cascades[s.Count] = scene.Cascade{}
	}
	for i := range s.Count {
		if box := &casters[i]; !box.Empty() && !f.view.Orthographic() {
			f.shrinkCascade(&s.Cascades[i], box, f.rangeIndex[i])
		}
		s.Cascades[i].CasterRect = f.computeCasterRect(&s.Cascades[i], &casters[i], hasUnbounded || hasStale)
		view, size := &frame.Views[1+i], image.Pt(s.Size, s.Size)
		view.Target, view.Viewport = scene.TargetShadowAtlas, image.Rectangle{Max: size}.Add(image.Pt(i%2, i/2).Mul(s.Size))
		// The camera is at the origin: the renderer translates it by the cascade's Center, in double precision.
		view.Camera = systems.View{
			Width: s.Size, Height: s.Size, Camera: components.Camera{Height: 2 * s.Cascades[i].Radius}, Right: s.Axes[0], Up: s.Axes[1], Forward: s.Axes[2].Mul(-1),
			Projection: mgl32.Scale3D(1/s.Cascades[i].Radius, 1/s.Cascades[i].Radius, 1),
		}
	}
	s.Light = light
	frame.Shadows = s
}

// computeCasterRect returns the texels of a cascade that casters, a box in light space, may cover.
func (f *Fitter) computeCasterRect(cascade *scene.Cascade, casters *asset.Bounds, isUnbounded bool) image.Rectangle {
	all := image.Rect(0, 0, f.size, f.size)
	if isUnbounded {
		return all
	} else if casters.Empty() {
		return image.Rectangle{}
	}
	// The margin is for the filter, and for simplified meshes, which may extend past their bounds.
	const margin = 16
	toTexel := func(coordinate float32, axis int) int {
		return int(float64(f.size) / 2 * (1 + min(max((float64(coordinate)-cascade.Center[axis])/float64(cascade.Radius), -2), 2)))
	}
	return image.Rect(toTexel(casters.Min[0], 0), f.size-toTexel(casters.Max[1], 1), toTexel(casters.Max[0], 0), f.size-toTexel(casters.Min[1], 1)).Inset(-margin).Intersect(all)
}

func (f *Fitter) shrinkCascade(cascade *scene.Cascade, casters *asset.Bounds, rangeIndex int) {
	half, center, radius := casters.Size().Mul(0.5), casters.Center(), &f.radii[rangeIndex]
	if required := max(half[0], half[1], half[2]/64); !(required <= *radius && *radius <= 2*required) {
		*radius = float32(math.Exp2(math.Ceil(2*math.Log2(float64(required))) / 2))
	}
	// With texels under half of the nearest receiver's pixels, the filtered edge would alias.
	pixelSize := f.getRangeEnd(f.rangeIndex[0]) / 4 * 2 / (f.view.Projection[5] * float32(f.view.Height))
	if shrunk := max(*radius, pixelSize*float32(f.size)/4); shrunk < 0.9*cascade.Radius {
		f.snapCascade(cascade, [3]float64{float64(center[0]), float64(center[1]), float64(casters.Min[2] + 0.9*shrunk)}, shrunk)
	}
}
