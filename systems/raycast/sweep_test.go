package raycast_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

// A distanceField returns the distance from a point to some geometry.
type distanceField func(p mgl64.Vec3) float64

func measureSegmentDistance(p, a, b mgl64.Vec3) float64 {
	edge := b.Sub(a)
	return a.Add(edge.Mul(mgl64.Clamp(p.Sub(a).Dot(edge)/max(edge.LenSqr(), 1e-300), 0, 1))).Sub(p).Len()
}

func newTriangleField(a, b, c mgl64.Vec3) distanceField {
	ab, ac := b.Sub(a), c.Sub(a)
	toCoordinates := mgl64.Mat3FromCols(ab, ac, ab.Cross(ac).Normalize()).Inv()
	return func(p mgl64.Vec3) float64 {
		if u, v, height := toCoordinates.Mul3x1(p.Sub(a)).Elem(); min(u, v) > 0 && u+v < 1 {
			return math.Abs(height)
		}
		return min(measureSegmentDistance(p, a, b), measureSegmentDistance(p, b, c), measureSegmentDistance(p, c, a))
	}
}

// measureClearance returns the least distance from a capsule's surface to convex fields, by a ternary search along its axis.
func measureClearance(fields []distanceField, capsule raycast.Capsule) float64 {
	a, axis, least := reference.Vec(capsule.A), reference.Vec(capsule.B.Sub(capsule.A)), math.Inf(1)
	for _, field := range fields {
		if field(a)-axis.Len() > least {
			continue
		}
		low, high := 0.0, 1.0
		for (high-low)*axis.Len() > 1e-5 {
			if third := (high - low) / 3; field(a.Add(axis.Mul(low+third))) < field(a.Add(axis.Mul(high-third))) {
				high -= third
			} else {
				low += third
			}
		}
		least = min(least, field(a.Add(axis.Mul(low))))
	}
	return least - float64(capsule.Radius)
}

// sweepCounts counts the outcomes that checkSweep has compared.
type sweepCounts struct{ hits, misses, overlaps int }

// checkSweep compares a random cast toward target with sphere tracing through fields.
func (counts *sweepCounts) checkSweep(t *rapid.T, r reference.Random, frame *scene.Frame, fields []distanceField, target mgl32.Vec3) {
	const tolerance, maxDistance = 1e-3, 12
	var caster raycast.Caster
	capsule := raycast.Capsule{A: target.Add(r.Vec(-4, 4).Mul(r.Between(0.1, 1))), Radius: r.Between(0.05, 0.8)}
	capsule.B = capsule.A.Add(r.Vec(-1, 1).Mul(float32(r.IntN(2))))
	direction := target.Add(r.Vec(-2, 2)).Sub(capsule.A).Normalize()
	clearance := measureClearance(fields, capsule)
	overlap, overlaps := caster.FindOverlap(frame, capsule, raycast.Filter{})
	if math.Abs(clearance) > tolerance && overlaps != (clearance < 0) {
		t.Fatalf("FindOverlap is %+v, expected a clearance of %v", overlap, clearance)
	}
	if clearance < tolerance {
		// The fields are unsigned, so they have no depth for an axis that enters the geometry.
		if counts.overlaps++; clearance > tolerance-float64(capsule.Radius) && math.Abs(float64(overlap.Depth)+clearance) > tolerance {
			t.Fatalf("Depth is %v, expected %v", overlap.Depth, -clearance)
		}
		return
	}
	hit, ok := caster.CastCapsule(frame, capsule, direction.Mul(3), raycast.Filter{MaxDistance: maxDistance})
	end := float64(maxDistance)
	if ok {
		end = float64(hit.Distance)
	}
	for distance := 0.0; distance < end; distance += max(clearance, 5*tolerance) {
		if clearance = measureClearance(fields, capsule.Translate(direction.Mul(float32(distance)))); clearance < -tolerance {
			t.Fatalf("the capsule overlaps by %v at %v, before the hit %+v", -clearance, distance, hit)
		}
	}
	if !ok {
		counts.misses++
		return
	}
	counts.hits++
	moved, onAxis := capsule.Translate(direction.Mul(hit.Distance)), reference.Vec(hit.Point.Add(hit.Normal.Mul(capsule.Radius)))
	for name, difference := range map[string]float64{
		"the clearance at Distance":              measureClearance(fields, moved),
		"the distance of Point from the surface": measureClearance(fields, raycast.Capsule{A: hit.Point, B: hit.Point}),
		"the distance of Normal from the axis":   measureSegmentDistance(onAxis, reference.Vec(moved.A), reference.Vec(moved.B)),
		"the length of Normal minus 1":           float64(hit.Normal.Len() - 1),
		"Normal along the direction":             float64(max(hit.Normal.Dot(direction), 0)),
		"Depth":                                  float64(hit.Depth),
	} {
		if !(math.Abs(difference) < tolerance) {
			t.Fatalf("%s is %v, expected 0, for the hit %+v", name, difference, hit)
		}
	}
}

func (counts *sweepCounts) requireCoverage(t *testing.T) {
	if min(counts.hits, counts.misses, counts.overlaps) < 20 {
		t.Errorf("compared %+v, expected at least 20 of each", *counts)
	}
}

func TestSweepsOnMeshesAgreeWithBruteForce(t *testing.T) {
	var counts sweepCounts
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		source := r.Source()
		model, err := asset.NewModel(source)
		if err != nil {
			t.Fatal(err)
		}
		item, posed := systems.Item{Mesh: &components.Mesh{Model: model, CollisionOnly: r.IntN(2) == 0}}, reference.Rest(source)
		item.Transform = &components.Transform{Position: r.Vec(-2, 2), Rotation: r.Rotation(), Scale: components.Some(r.Vec(0.5, 2))}
		if item.Transform.Scale.Value[0] *= float32(r.IntN(5) - 2); r.IntN(3) > 0 {
			// At time 0 the baked clip equals its keys, so the reference is exact.
			item.Animator, posed = &components.Animator{}, reference.Sample(source, 0, 0)
		}
		var fields []distanceField
		var target mgl32.Vec3
		matrix := reference.Matrix(item.Transform.Matrix())
		for _, corners := range posed.Triangles(source) {
			at := func(i int) mgl64.Vec3 { return mgl64.TransformCoordinate(corners[i].Position, matrix) }
			for i := 0; i < len(corners); i += 3 {
				fields = append(fields, newTriangleField(at(i), at(i+1), at(i+2)))
			}
			target = mgl32.Vec3{float32(at(0)[0]), float32(at(0)[1]), float32(at(0)[2])}
		}
		counts.checkSweep(t, r, poseItems(t, item), fields, target)
	})
	counts.requireCoverage(t)
}

// newShapeFields returns a random shape, its scale, and fields of its geometry after that scale.
func newShapeFields(r reference.Random) (shape components.Shape, scale mgl32.Vec3, fields []distanceField) {
	radius, height, rounding, uniform := r.Between(0.3, 1), r.Between(2, 3), r.Between(0, 0.3)*float32(r.IntN(2)), r.Between(0.5, 2)
	shape = components.Shape{Kind: components.ShapeKind(r.IntN(5)), Radius: components.Float(radius), Height: components.Float(height), Rounding: rounding}
	scale = mgl32.Vec3{uniform, uniform, uniform}
	var field distanceField
	R, H, edge := float64(radius*uniform), float64(height*uniform)/2, float64(rounding*uniform)
	switch shape.Kind {
	case components.Sphere:
		scale = r.Vec(0.5, 2)
		field = newEllipsoidField(reference.Vec(scale.Mul(radius)))
	case components.Box:
		if rounding == 0 {
			scale = r.Vec(0.5, 3)
		}
		field = func(p mgl64.Vec3) float64 {
			for axis := range p {
				p[axis] = max(math.Abs(p[axis])-float64(scale[axis])/2+edge, 0)
			}
			return p.Len() - edge
		}
	case components.Capsule:
		field = func(p mgl64.Vec3) float64 {
			return measureSegmentDistance(p, mgl64.Vec3{0, R - H, 0}, mgl64.Vec3{0, H - R, 0}) - R
		}
	case components.Cylinder:
		field = func(p mgl64.Vec3) float64 {
			return math.Hypot(max(math.Hypot(p[0], p[2])-R+edge, 0), max(math.Abs(p[1])-H+edge, 0)) - edge
		}
	case components.Torus:
		// A torus is not convex, so it is a dense ring of spheres.
		for i := range 400 {
			sin, cos := math.Sincos(2 * math.Pi * float64(i) / 400)
			fields = append(fields, func(p mgl64.Vec3) float64 { return p.Sub(mgl64.Vec3{R * cos, 0, R * sin}).Len() - 0.4*R })
		}
		return shape, scale, fields
	}
	return shape, scale, []distanceField{field}
}

// newEllipsoidField finds the Lagrange multiplier of the nearest point by bisection.
func newEllipsoidField(radii mgl64.Vec3) distanceField {
	return func(p mgl64.Vec3) float64 {
		var nearest, unit mgl64.Vec3
		for low, high := 0.0, 100.0; high-low > 1e-8; {
			middle := (low + high) / 2
			for axis, radius := range radii {
				unit[axis] = p[axis] * radius / (radius*radius + middle)
				nearest[axis] = unit[axis] * radius
			}
			if unit.Len() > 1 {
				low = middle
			} else {
				high = middle
			}
		}
		return nearest.Sub(p).Len()
	}
}

func TestSweepsOnShapesAgreeWithBruteForce(t *testing.T) {
	var counts sweepCounts
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		shape, scale, localFields := newShapeFields(r)
		transform := components.Transform{Position: r.Vec(-20, 20), Rotation: r.Rotation()}
		toLocal, fields := reference.Matrix(transform.Matrix()).Inv(), []distanceField(nil)
		for _, field := range localFields {
			fields = append(fields, func(p mgl64.Vec3) float64 { return field(mgl64.TransformCoordinate(p, toLocal)) })
		}
		transform.Scale, shape.CollisionOnly = components.Some(scale), r.IntN(2) == 0
		frame := poseItems(t, systems.Item{Shape: &shape, Transform: &transform})
		for range 2 {
			counts.checkSweep(t, r, frame, fields, transform.Position)
		}
	})
	counts.requireCoverage(t)
}

// newRoom returns the inside of a corner, made of unit boxes: a floor at y = 0, and walls at x = 0 and z = 0. The boxes
// alternate between meshes and shapes, and transform moves all of them.
func newRoom(t rapid.TB, transform components.Transform) *scene.Frame {
	items, box := []systems.Item{{Transform: &transform}}, asset.Box(1, 1, 1)
	for i := range 64 {
		u, v := float32(i%8)+0.5, float32(i/8)+0.5
		for _, position := range []mgl32.Vec3{{u, -0.5, v}, {-0.5, u, v}, {u, v, -0.5}} {
			item := systems.Item{Parent: &components.Parent{ID: 1}, Transform: &components.Transform{Position: position}, Mesh: &components.Mesh{Model: box}}
			if i%3 == 0 {
				item.Mesh, item.Shape = nil, &components.Shape{Kind: components.Box}
			}
			items = append(items, item)
		}
	}
	return poseItems(t, items...)
}

func newUprightCapsule(x, y, z float32) raycast.Capsule {
	return raycast.Capsule{A: mgl32.Vec3{x, y + 0.4, z}, B: mgl32.Vec3{x, y + 1.4, z}, Radius: 0.4}
}

func TestCastThatStartsInContact(t *testing.T) {
	frame := newRoom(t, components.Transform{})
	var caster raycast.Caster
	for _, depth := range []float32{0, 1e-5, 0.01, 0.15} {
		capsule := newUprightCapsule(3.3, -depth, 3.6)
		for _, direction := range []mgl32.Vec3{{1, 0, 0}, {1, 0, 0.7}, {0, 1, 0}, {1, 0.01, 0}} {
			if hit, ok := caster.CastCapsule(frame, capsule, direction, raycast.Filter{}); ok {
				t.Errorf("at depth %v, moving along %v hit %+v, expected no hit", depth, direction, hit)
			}
		}
		hit, ok := caster.CastCapsule(frame, capsule, mgl32.Vec3{1, -0.1, 0}, raycast.Filter{})
		if !ok || hit.Distance > 1e-6 || mgl32.Abs(hit.Depth-depth) > 1e-6 || hit.Normal.Sub(mgl32.Vec3{0, 1, 0}).Len() > 1e-6 {
			t.Errorf("at depth %v, moving into the floor hit %+v, expected that depth at distance 0", depth, hit)
		}
		hit, _ = caster.CastCapsule(frame, capsule, mgl32.Vec3{-1, 0, 0}, raycast.Filter{})
		if mgl32.Abs(hit.Distance-2.9) > 1e-5 || hit.Normal.Sub(mgl32.Vec3{1, 0, 0}).Len() > 1e-3 {
			t.Errorf("at depth %v, moving along the floor hit %+v, expected the wall at 2.9", depth, hit)
		}
	}
}

func TestMoveCapsuleLeavesDeepOverlap(t *testing.T) {
	for name, item := range map[string]systems.Item{
		"plane": {Mesh: &components.Mesh{Model: asset.Plane(20, 20)}},
		"box":   {Shape: &components.Shape{Kind: components.Box, Size: components.Some(mgl32.Vec3{20, 4, 20})}, Transform: &components.Transform{Position: mgl32.Vec3{0, -2, 0}}},
	} {
		got := new(raycast.Caster).MoveCapsule(poseItems(t, item), newUprightCapsule(1, -0.7, 2), mgl32.Vec3{1, -1, 0}, raycast.Filter{})
		if expected := (mgl32.Vec3{1, 0.7, 0}); got.Sub(expected).Len() > 1e-5 {
			t.Errorf("%s: the displacement is %v, expected %v", name, got, expected)
		}
	}
}

// In a corner, sliding clamps each coordinate on its own, whatever the room's position and rotation.
func TestMoveCapsuleSlidesAcrossInternalEdges(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		transform := components.Transform{Position: r.Vec(-50, 50), Rotation: r.Rotation()}
		frame, matrix, local := newRoom(t, transform), transform.Matrix(), newUprightCapsule(r.Between(0.4, 2), 0, r.Between(0.4, 2))
		capsule := raycast.Capsule{A: mgl32.TransformCoordinate(local.A, matrix), B: mgl32.TransformCoordinate(local.B, matrix), Radius: 0.4}
		var caster raycast.Caster
		heading := r.Vec(-0.2, 0.2)
		for step := range 20 {
			motion := mgl32.Vec3{heading[0], -r.Between(0, 0.2), heading[2]}
			expected := mgl32.TransformCoordinate(capsule.A, matrix.Inv()).Add(motion)
			expected = mgl32.Vec3{max(expected[0], 0.4), 0.4, max(expected[2], 0.4)}
			capsule = capsule.Translate(caster.MoveCapsule(frame, capsule, mgl32.TransformNormal(motion, matrix), raycast.Filter{}))
			if got := mgl32.TransformCoordinate(capsule.A, matrix.Inv()); got.Sub(expected).Len() > 0.002 {
				t.Fatalf("step %d by %v ends at %v, expected %v", step, motion, got, expected)
			}
		}
	})
}

func TestMoveCapsuleStaysOutsideRandomGeometry(t *testing.T) {
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		geometry := r.Geometry(20, 1, 0)
		var fields []distanceField
		for i := 0; i < len(geometry.Indices); i += 3 {
			at := func(corner int) mgl64.Vec3 { return reference.Vec(geometry.Positions[geometry.Indices[i+corner]]) }
			fields = append(fields, newTriangleField(at(0), at(1), at(2)))
		}
		model, err := asset.FromGeometry(geometry)
		if err != nil {
			t.Fatal(err)
		}
		frame, start := poseItems(t, systems.Item{Mesh: &components.Mesh{Model: model}}), r.Vec(-1, 1).Normalize().Mul(3)
		capsule := raycast.Capsule{A: start, B: start.Add(r.Vec(-0.3, 0.3)), Radius: r.Between(0.05, 0.4)}
		var caster raycast.Caster
		for step := range 15 {
			motion := r.Vec(-0.3, 0.3).Sub(capsule.A.Mul(0.5))
			displacement := caster.MoveCapsule(frame, capsule, motion, raycast.Filter{})
			capsule = capsule.Translate(displacement)
			if clearance := measureClearance(fields, capsule); clearance < -1e-3 || displacement.Len() > motion.Len()+1e-3 {
				t.Fatalf("step %d by %v moves by %v to a clearance of %v", step, motion, displacement, clearance)
			}
		}
	})
}

func TestSweepArguments(t *testing.T) {
	frame, down, nan := newRoom(t, components.Transform{}), mgl32.Vec3{0, -1, 0}, float32(math.NaN())
	var caster raycast.Caster
	valid := newUprightCapsule(3.3, 2, 3.6)
	for _, capsule := range []raycast.Capsule{{A: valid.A, B: valid.B, Radius: -1}, {A: valid.A, B: valid.B, Radius: nan}, valid.Translate(mgl32.Vec3{nan})} {
		if hit, ok := caster.CastCapsule(frame, capsule, down, raycast.Filter{}); ok {
			t.Errorf("%+v hit %+v", capsule, hit)
		}
	}
	for _, direction := range []mgl32.Vec3{{}, {nan}, {0, float32(math.Inf(-1)), 0}} {
		if hit, ok := caster.CastCapsule(frame, valid, direction, raycast.Filter{}); ok || caster.MoveCapsule(frame, valid, direction, raycast.Filter{}) != (mgl32.Vec3{}) {
			t.Errorf("the direction %v hit %+v or moved the capsule", direction, hit)
		}
	}
	if hit, _ := caster.CastCapsule(frame, raycast.Capsule{A: valid.A, B: valid.B}, down, raycast.Filter{}); mgl32.Abs(hit.Distance-2.4) > 1e-4 {
		t.Errorf("with Radius 0, Distance is %v, expected 2.4", hit.Distance)
	}
	for maxDistance, expected := range map[float32]bool{1.999: false, 2.001: true} {
		if _, ok := caster.CastCapsule(frame, valid, down, raycast.Filter{MaxDistance: maxDistance}); ok != expected {
			t.Errorf("with MaxDistance %v, ok is %v, expected %v", maxDistance, ok, expected)
		}
	}
	if allocations := testing.AllocsPerRun(10, func() { caster.MoveCapsule(frame, valid, mgl32.Vec3{-4, -4, 1}, raycast.Filter{}) }); allocations != 0 {
		t.Errorf("MoveCapsule allocates %v times, expected 0", allocations)
	}
}
