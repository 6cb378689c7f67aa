package main

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems/procgen"
)

// A pointStyle chooses between a sprite and a marker. With no preference, only particles are sprites.
type pointStyle struct {
	sprite                         components.Sprite
	prefersSprites, prefersMarkers bool
	// lastSize replaces the size for points that have no spacing, such as particles that a reload has restarted.
	lastSize float32
}

// apply sets the Sprite or Mesh of item to suit the points of instance. It returns their bounds, and the margin that drawing adds.
func (p *pointStyle) apply(item *sinew.Item, instance *procgen.Instance) (box asset.Bounds, margin float32, err error) {
	snapshot, err := instance.Read()
	if err != nil {
		return box, 0, err
	}
	box = computePointBounds(snapshot)
	status, size := instance.Status(), cmp.Or(computeMarkerSize(box, snapshot.Count), p.lastSize, 1)
	p.lastSize = size
	hasParticles := status.Capacity > 0 && snapshot.Column("age") != nil && snapshot.Column("lifetime") != nil
	switch {
	case status.Surface:
	case p.prefersSprites || hasParticles && !p.prefersMarkers:
		item.Sprite = new(p.sprite)
		if scale := snapshot.Column("scale"); scale == nil {
			item.Sprite.Size = components.Float(2 * size) // The default disc fades toward its edge.
		} else {
			for _, x := range scale.Floats {
				if x < maxCoordinate {
					size = max(size, x/2)
				}
			}
		}
	default:
		item.Mesh = new(components.Mesh)
		item.Mesh.Model, err = newMarkerModel(snapshot, size)
	}
	return box, size, err
}

// maxCoordinate excludes the points that would make the camera's distance overflow.
const maxCoordinate = 1e18

// computePointBounds returns the origin if there is no finite point.
func computePointBounds(snapshot *procgen.Snapshot) asset.Bounds {
	box := asset.EmptyBounds()
	for _, p := range gpu.Slice[mgl32.Vec3](gpu.Bytes(snapshot.Column("P").Floats)) {
		if p.Len() < maxCoordinate {
			box.Add(p)
		}
	}
	if box.Empty() {
		box.Add(mgl32.Vec3{})
	}
	return box
}

// computeMarkerSize returns a fraction of the spacing of count points that fill box, whether it is a volume, a plane or a line.
func computeMarkerSize(box asset.Bounds, count int) float32 {
	sides := box.Size()
	slices.Sort(sides[:])
	spacing, volume := 0.0, 1.0
	for i := range sides {
		volume *= float64(sides[2-i])
		spacing = max(spacing, math.Pow(volume/float64(max(count, 1)), 1/float64(i+1)))
	}
	return float32(0.3 * spacing)
}

// newMarkerModel returns the mesh to instance on each point: a unit box for a Vec3 scale, a sphere of diameter 1 for a Float scale,
// and otherwise, at the given size, a dart if the points have a direction or else a sphere.
func newMarkerModel(snapshot *procgen.Snapshot, size float32) (*asset.Model, error) {
	lanes := func(name string) int {
		if c := snapshot.Column(name); c != nil && c.Floats != nil {
			return c.Lanes
		}
		return 0
	}
	switch {
	case lanes("scale") == 3:
		return asset.Box(1, 1, 1), nil
	case lanes("scale") == 1:
		return asset.FromGeometry(newIcosahedron(0.5))
	case lanes("v") == 3 || lanes("orient") == 4:
		s := size / 2
		return asset.FromGeometry(&asset.Geometry{
			Positions: []mgl32.Vec3{{0, 0, 2 * s}, {s, 0, -s}, {0, s / 2, -s}, {-s, 0, -s}},
			Indices:   []uint32{0, 1, 2, 0, 2, 3, 0, 3, 1, 1, 3, 2},
		})
	}
	return asset.FromGeometry(newIcosahedron(size / 2))
}

// newIcosahedron returns a smooth-shaded icosahedron, which is cheap enough for a million instances.
func newIcosahedron(radius float32) *asset.Geometry {
	g := &asset.Geometry{}
	for i := range 12 {
		var corner mgl32.Vec3
		corner[i/4], corner[(i/4+1)%3] = float32(i&1*2-1), float32(i&2-1)*math.Phi
		g.Normals, g.Positions = append(g.Normals, corner), append(g.Positions, corner.Normalize().Mul(radius))
	}
	// A face is three corners that are all adjacent, taken in the order that faces outward.
	for i := range uint32(12 * 12 * 12) {
		face := []uint32{i / 144, i / 12 % 12, i % 12}
		a, b, c := g.Normals[face[0]], g.Normals[face[1]], g.Normals[face[2]]
		if face[0] < min(face[1], face[2]) && min(a.Dot(b), b.Dot(c), c.Dot(a)) > 0 && a.Cross(b).Dot(c) > 1 {
			g.Indices = append(g.Indices, face...)
		}
	}
	return g
}
