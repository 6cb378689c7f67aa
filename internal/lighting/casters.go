package lighting

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// A centeredBox is twice the centre of a box, and its size.
type centeredBox struct{ x, y, z, dx, dy, dz float32 }

func newCenteredBox(b *asset.Bounds) centeredBox {
	return centeredBox{b.Max[0] + b.Min[0], b.Max[1] + b.Min[1], b.Max[2] + b.Min[2], b.Max[0] - b.Min[0], b.Max[1] - b.Min[1], b.Max[2] - b.Min[2]}
}

// An axisProjection measures boxes along a direction.
type axisProjection struct{ x, y, z, absX, absY, absZ, offset float32 }

func newAxisProjection(direction mgl32.Vec3, offset float32) axisProjection {
	x, y, z := direction.Mul(0.5).Elem()
	return axisProjection{x, y, z, mgl32.Abs(x), mgl32.Abs(y), mgl32.Abs(z), offset}
}

func (p *axisProjection) project(b *centeredBox) (center, halfLength float32) {
	return p.x*b.x + p.y*b.y + p.z*b.z + p.offset, p.absX*b.dx + p.absY*b.dy + p.absZ*b.dz
}

// A CasterVolume tests whether the shadow of a box can be seen. Equal volumes give equal results. The zero value contains nothing.
type CasterVolume struct {
	lightAxes [3]axisProjection
	forward   axisProjection
	// planes are those around the view that no shadow crosses inward.
	planes     [6]axisProjection
	planeCount int
	// depthPerHeight is the view depth that a shadow gains for each metre that it descends.
	depthPerHeight float32
	descends       bool
	slices         [scene.MaxCascades]viewSlice
	CascadeCount   int
}

// A viewSlice is the part of the view that one cascade covers.
type viewSlice struct {
	// box and center are in light space. The cascade extends radius from center.
	box                asset.Bounds
	center             mgl32.Vec2
	start, end, radius float32
	// margin allows for the shadow filter, in metres. box includes it.
	margin float32
	// No receiver is below lowest. A horizontal plane at or below ground, which is often vast, has nothing to shade.
	lowest, ground float32
}

func newCasterVolume(view *systems.View, axes [3]mgl32.Vec3) CasterVolume {
	toward := axes[2]
	v := CasterVolume{
		forward:        newAxisProjection(view.Forward, -view.Position.Dot(view.Forward)),
		depthPerHeight: -view.Forward.Dot(toward) / max(toward[1], 1e-12), descends: toward[1] > 0,
	}
	for i, axis := range axes {
		v.lightAxes[i] = newAxisProjection(axis, 0)
	}
	addPlane := func(plane mgl32.Vec4) {
		v.planes[v.planeCount] = newAxisProjection(plane.Vec3(), plane[3])
		v.planeCount++
	}
	frustum := scene.NewFrustum(view.WorldToClip())
	sides := [...]mgl32.Vec4{frustum[0], frustum[2], frustum[1], frustum[3]}
	for i, side := range sides {
		next := sides[(i+1)%len(sides)]
		facing, nextFacing := side.Vec3().Dot(toward), next.Vec3().Dot(toward)
		if facing >= 0 {
			addPlane(side)
		}
		if facing*nextFacing < 0 {
			// The edge between them is on the view's silhouette as seen from the light.
			addPlane(side.Mul(mgl32.Abs(nextFacing)).Add(next.Mul(mgl32.Abs(facing))))
		}
	}
	return v
}

func (v *CasterVolume) addSlice(view *systems.View, cascade *scene.Cascade, start, texel float32, heights receiverHeights) {
	s := viewSlice{box: asset.EmptyBounds(), start: start, end: cascade.End, radius: cascade.Radius, lowest: -1e20, ground: -infinity}
	if v.descends {
		// Rounding keeps the volume equal from frame to frame while animated receivers move.
		s.lowest = roundDown(heights.lowest, cascade.Radius/64)
		if heights.flat <= heights.solid {
			s.ground = heights.flat
		}
	}
	s.center = mgl32.Vec2{float32(cascade.Center[0]), float32(cascade.Center[1])}
	s.margin = 8 * texel
	margin := mgl32.Vec3{s.margin, s.margin, s.margin}
	for corner := range 8 {
		ray := view.Ray(mgl32.Vec2{float32(corner & 1 * view.Width), float32(corner >> 1 & 1 * view.Height)})
		point := ray.At([2]float32{s.start, s.end}[corner>>2] / ray.Direction.Dot(view.Forward))
		doubled := centeredBox{x: 2 * point[0], y: 2 * point[1], z: 2 * point[2]}
		for i := range point {
			point[i], _ = v.lightAxes[i].project(&doubled)
		}
		s.box.Merge(asset.Bounds{Min: point.Sub(margin), Max: point.Add(margin)})
	}
	v.slices[v.CascadeCount] = s
	v.CascadeCount++
}

// CasterBounds contains, for each cascade, the light-space box of its casters.
type CasterBounds [scene.MaxCascades]asset.Bounds

// EmptyCasterBounds returns the bounds of no casters.
func EmptyCasterBounds() CasterBounds {
	empty := asset.EmptyBounds()
	return CasterBounds{empty, empty, empty, empty}
}

// A CasterSet contains, for each cascade, the masks of a scene.ViewChunk and the bounds of those casters.
type CasterSet struct {
	Visible, Clipped [scene.MaxCascades]uint64
	Bounds           CasterBounds
}

// AddUnbounded adds a caster that may be anywhere to every cascade, as bit.
func (v *CasterVolume) AddUnbounded(set *CasterSet, bit uint64) {
	for i := range v.CascadeCount {
		set.Visible[i], set.Clipped[i] = set.Visible[i]|bit, set.Clipped[i]|bit
	}
}

// Intersects reports whether the shadow of box may be seen.
func (v *CasterVolume) Intersects(box *asset.Bounds) bool {
	var set CasterSet
	v.Add(&set, 1, box)
	return set.Visible != [scene.MaxCascades]uint64{}
}

// Add adds box to set, as bit, for each cascade in which its shadow may be seen. A box that is empty or NaN has none.
func (v *CasterVolume) Add(set *CasterSet, bit uint64, box *asset.Bounds) {
	b := newCenteredBox(box)
	for i := range v.planes[:v.planeCount] {
		if center, halfLength := v.planes[i].project(&b); center+halfLength < 0 {
			return
		}
	}
	x, dx := v.lightAxes[0].project(&b)
	y, dy := v.lightAxes[1].project(&b)
	z, dz := v.lightAxes[2].project(&b)
	depth, halfDepth := v.forward.project(&b)
	for i := range v.slices[:v.CascadeCount] {
		s := &v.slices[i]
		if !(x+dx >= s.box.Min[0] && x-dx <= s.box.Max[0] && y+dy >= s.box.Min[1] && y-dy <= s.box.Max[1] && z+dz >= s.box.Min[2]) {
			continue
		}
		drop := box.Max[1] - s.lowest
		shift := drop * v.depthPerHeight
		if drop < 0 || box.Max[1] <= s.ground || depth-halfDepth+lesser(shift, 0) > s.end || depth+halfDepth+greater(shift, 0) < s.start {
			continue
		}
		if set.Visible[i] |= bit; greater(mgl32.Abs(x-s.center[0])+dx, mgl32.Abs(y-s.center[1])+dy) > s.radius {
			set.Clipped[i] |= bit
		}
		to := &set.Bounds[i]
		to.Min[0], to.Min[1], to.Min[2] = lesser(to.Min[0], x-dx), lesser(to.Min[1], y-dy), lesser(to.Min[2], z-dz)
		to.Max[0], to.Max[1], to.Max[2] = greater(to.Max[0], x+dx), greater(to.Max[1], y+dy), greater(to.Max[2], z+dz)
	}
}
