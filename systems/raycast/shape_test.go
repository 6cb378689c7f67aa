package raycast_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

// The expected points and normals come from each solid's own equation, by way of 3-4-5 triangles.
func TestRaysIntersectShapes(t *testing.T) {
	type vec = mgl32.Vec3
	down, back := vec{0, -1, 0}, vec{0, 0, -1}
	ball, box := components.Shape{Radius: components.Float(5)}, components.Shape{Kind: components.Box, Size: components.Some(vec{2, 4, 6})}
	rounded := components.Shape{Kind: components.Box, Size: components.Some(vec{4, 4, 4}), Rounding: 1}
	torus, capsule := components.Shape{Kind: components.Torus, Radius: components.Float(3), Tube: components.Float(1)}, components.Shape{Kind: components.Capsule, Radius: components.Float(1), Height: components.Float(6)}
	cylinder := components.Shape{Kind: components.Cylinder, Radius: components.Float(5), Height: components.Float(2)}
	for name, c := range map[string]struct {
		shape                       components.Shape
		from, toward, point, normal vec // no normal is a miss
	}{
		"ball":               {ball, vec{3, 0, 90}, back, vec{3, 0, 4}, vec{0.6, 0, 0.8}},
		"ball from within":   {ball, vec{3, 0, 2}, back, vec{3, 0, -4}, vec{-0.6, 0, 0.8}},
		"corner of its box":  {ball, vec{4, 4, 9}, back, vec{}, vec{}},
		"ball behind":        {ball, vec{4, 0, -4}, back, vec{}, vec{}},
		"box":                {box, vec{0.99, 1.99, 9}, back, vec{0.99, 1.99, 3}, vec{0, 0, 1}},
		"box from within":    {box, vec{}, down, vec{0, -2, 0}, vec{0, 1, 0}},
		"rounded edge":       {rounded, vec{1.6, 0, 9}, back, vec{1.6, 0, 1.8}, vec{0.6, 0, 0.8}},
		"torus":              {torus, vec{2.4, 9, 0}, down, vec{2.4, 0.8, 0}, vec{-0.6, 0.8, 0}},
		"torus from its eye": {torus, vec{}, back, vec{0, 0, -2}, vec{0, 0, 1}},
		"torus from within":  {torus, vec{3, 0, 0}, down, vec{3, -1, 0}, vec{0, 1, 0}},
		"through a torus":    {torus, vec{1, 9, 0}, down, vec{}, vec{}},
		"capsule's cap":      {capsule, vec{0.6, 9, 0}, down, vec{0.6, 2.8, 0}, vec{0.6, 0.8, 0}},
		"cylinder's side":    {cylinder, vec{3, 0.9, 9}, back, vec{3, 0.9, 4}, vec{0.6, 0, 0.8}},
		"cylinder's top":     {cylinder, vec{0, 9, 0}, down, vec{0, 1, 0}, vec{0, 1, 0}},
		"hidden":             {components.Shape{Hidden: true}, vec{0, 9, 0}, down, vec{}, vec{}},
	} {
		rotation := mgl32.QuatRotate(math.Pi/5, vec{1, 2, 2}.Normalize())
		for _, transform := range []components.Transform{
			{Rotation: mgl32.QuatIdent(), Scale: components.Some(vec{1, 1, 1})}, {Position: vec{7, -2, 1}, Rotation: rotation, Scale: components.Some(vec{-2, 0.5, 3})},
		} {
			shape, matrix := c.shape, transform.Matrix()
			frame := poseItems(t, systems.Item{Transform: &transform, Shape: &shape})
			shape = components.Shape{} // Rays see the last frame, regardless of later changes.
			ray := systems.Ray{Origin: mgl32.TransformCoordinate(c.from, matrix), Direction: mgl32.TransformNormal(c.toward, matrix)}
			hit, ok := new(raycast.Caster).Cast(frame, ray, raycast.Filter{})
			point, normal := mgl32.TransformCoordinate(c.point, matrix), matrix.Mat3().Inv().Transpose().Mul3x1(c.normal).Normalize()
			if ok != (c.normal != vec{}) || ok && !(hit.Point.Sub(point).Len() < 1e-3 && hit.Normal.Sub(normal).Len() < 1e-3 && hit.ID == 1) {
				t.Errorf("%s: hit %v %+v, expected %v with the normal %v", name, ok, hit, point, normal)
			}
			if hit.JointName()+hit.PartName() != "" {
				t.Errorf("%s: the hit names a joint or a part", name)
			}
		}
	}
}

func TestShapeOccludesMeshUnlessFiltered(t *testing.T) {
	frame := poseItems(t, systems.Item{Mesh: &components.Mesh{Model: asset.Box(1, 1, 1)}}, systems.Item{Shape: &components.Shape{Radius: components.Float(2), Layer: 3}})
	for filter, expected := range map[raycast.Filter]uint64{{}: 2, {Layers: 1}: 1, {Layers: 1 << 3}: 2, {Ignore: 2}: 1, {MaxDistance: 6}: 0} {
		if hit, _ := new(raycast.Caster).Cast(frame, systems.Ray{Origin: mgl32.Vec3{0, 0, 9}, Direction: mgl32.Vec3{0, 0, -1}}, filter); hit.ID != expected {
			t.Errorf("%+v hit entity %d, expected %d", filter, hit.ID, expected)
		}
	}
}

func TestMeshWithoutModelIsSkipped(t *testing.T) {
	var mesh components.Mesh
	raycast.Prepare(mesh.Model)
	if hit, ok := new(raycast.Caster).Cast(poseItems(t, systems.Item{Mesh: &mesh}), systems.Ray{Direction: mgl32.Vec3{1, 0, 0}}, raycast.Filter{}); ok {
		t.Errorf("hit %+v", hit)
	}
}
