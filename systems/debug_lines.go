package systems

import (
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// DebugLines is a draw list of lines in world space, for one frame. They are drawn in order, over the finished scene and
// under the overlay. The zero value is empty and ready, and needs no GPU.
type DebugLines struct {
	// Lines is the draw list, for the renderer. The engine adds those of Skeletons once it has posed the frame.
	Lines     []Line
	Skeletons []DebugSkeleton
}

// DefaultLineWidth is in pixels.
const DefaultLineWidth = 2

// A LineStyle is how debug lines look. The zero value is white, two pixels wide, and hidden behind opaque surfaces.
type LineStyle struct {
	// Color is sRGB, and is neither lit nor tone-mapped.
	Color color.Color
	// Width is in pixels.
	Width components.Optional[float32]
	// NoDepthTest draws the lines through the scene's surfaces.
	NoDepthTest bool
}

// A Line is one segment of a DebugLines.
type Line struct {
	From, To mgl32.Vec3
	Width    float32
	// Color is sRGB with premultiplied alpha.
	Color       color.RGBA
	NoDepthTest bool
}

// A DebugSkeleton is a request of [DebugLines.DrawSkeleton].
type DebugSkeleton struct {
	ID    uint64
	Style LineStyle
}

// Reset empties the list.
func (d *DebugLines) Reset() {
	clear(d.Skeletons)
	d.Lines, d.Skeletons = d.Lines[:0], d.Skeletons[:0]
}

// DrawLine draws a segment with round caps, or a dot if from equals to. It draws nothing if a number is NaN or infinite.
func (d *DebugLines) DrawLine(from, to mgl32.Vec3, style LineStyle) {
	width := style.Width.Or(DefaultLineWidth)
	if sum := from.Dot(from) + to.Dot(to) + width; width > 0 && sum-sum == 0 {
		d.Lines = append(d.Lines, Line{from, to, width, premultiply(style.Color), style.NoDepthTest})
	}
}

// DrawBox draws the twelve edges of a box, which matrix takes to world space.
func (d *DebugLines) DrawBox(box asset.Bounds, matrix mgl32.Mat4, style LineStyle) {
	if box.Empty() {
		return
	}
	var corners [8]mgl32.Vec3
	limits := [2]mgl32.Vec3{box.Min, box.Max}
	for i := range corners {
		corners[i] = matrix.Mul4x1(mgl32.Vec4{limits[i&1][0], limits[i>>1&1][1], limits[i>>2][2], 1}).Vec3()
		for axis := range 3 {
			if bit := 1 << axis; i&bit != 0 {
				d.DrawLine(corners[i&^bit], corners[i], style)
			}
		}
	}
}

// DrawCapsule draws the capsule around the segment from a to b, which is a sphere if they are equal.
func (d *DebugLines) DrawCapsule(a, b mgl32.Vec3, radius float32, style LineStyle) {
	axis, across := mgl32.Vec3{0, 1, 0}, mgl32.Vec3{0, 0, 1}
	if b.Sub(a).Len() > 0 {
		axis = b.Sub(a).Normalize()
	}
	if mgl32.Abs(axis[2]) > 0.9 {
		across = mgl32.Vec3{0, 1, 0}
	}
	first := axis.Cross(across).Normalize().Mul(radius)
	second := axis.Cross(first)
	for _, side := range [...]mgl32.Vec3{first, second} {
		d.drawSemicircle(a, side, axis.Mul(-radius), style)
		d.drawSemicircle(b, side, axis.Mul(radius), style)
	}
	for _, sign := range [...]float32{1, -1} {
		if d.drawSemicircle(a, first, second.Mul(sign), style); a != b {
			d.drawSemicircle(b, first, second.Mul(sign), style)
			d.DrawLine(a.Add(first.Mul(sign)), b.Add(first.Mul(sign)), style)
			d.DrawLine(a.Add(second.Mul(sign)), b.Add(second.Mul(sign)), style)
		}
	}
}

// drawSemicircle draws the arc from center + start, through center + middle, to center - start.
func (d *DebugLines) drawSemicircle(center, start, middle mgl32.Vec3, style LineStyle) {
	const segmentCount = 16
	from := center.Add(start)
	for i := range segmentCount {
		sin, cos := math.Sincos(math.Pi * float64(i+1) / segmentCount)
		to := center.Add(start.Mul(float32(cos))).Add(middle.Mul(float32(sin)))
		d.DrawLine(from, to, style)
		from = to
	}
}

// DrawSkeleton draws a dot at each joint of the entity with this ID, and a line to its parent joint, as the frame poses them.
// For a model with no skin it draws every node. An ID that has no model in that frame is the frame's error.
func (d *DebugLines) DrawSkeleton(id uint64, style LineStyle) {
	d.Skeletons = append(d.Skeletons, DebugSkeleton{id, style})
}
