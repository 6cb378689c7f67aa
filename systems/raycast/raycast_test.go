package raycast_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/internal/testutil/scenetest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/raycast"
)

func TestMain(m *testing.M) { testenv.Main(m) }

func poseItems(t rapid.TB, items ...systems.Item) *scene.Frame {
	t.Helper()
	frame := &scenetest.Frame{}
	for i, item := range items {
		item.ID = uint64(i + 1)
		frame.Add(item)
	}
	animationSystem, err := animation.New()
	if err == nil {
		err = animationSystem.Update(&frame.Frame)
	}
	if err != nil {
		t.Fatal(err)
	}
	return &frame.Frame
}

type referenceHit struct {
	id       uint64
	distance float64
	normal   mgl64.Vec3
	weights  map[int]float64
	// ambiguous is true if the ray grazes an edge or a face, or hits two triangles at once, so that rounding decides.
	ambiguous bool
}

// cross solves origin + t·direction = a + u·(b−a) + v·(c−a) for each triangle, and keeps the nearest.
func (h *referenceHit) cross(id uint64, matrix mgl64.Mat4, corners []reference.Corner, origin, direction mgl64.Vec3) {
	for ; len(corners) > 0; corners = corners[3:] {
		at := func(i int) mgl64.Vec3 { return mgl64.TransformCoordinate(corners[i].Position, matrix) }
		ab, ac := at(1).Sub(at(0)), at(2).Sub(at(0))
		u, v, t := mgl64.Mat3FromCols(ab, ac, direction.Mul(-1)).Inv().Mul3x1(origin.Sub(at(0))).Elem()
		inside, normal := min(u, v, 1-u-v), ab.Cross(ac).Normalize()
		if inside < -0.01 || t < 0 || t > h.distance+0.01 {
			continue
		}
		ambiguous := inside < 0.01 || math.Abs(t-h.distance) < 0.01 || math.Abs(normal.Dot(direction)) < 0.1 || ab.Cross(ac).Len() < 0.05
		if inside < 0 || t > h.distance {
			h.ambiguous = true
			continue
		}
		*h = referenceHit{id, t, normal.Mul(-math.Copysign(1, normal.Dot(direction))), map[int]float64{}, ambiguous || h.ambiguous}
		for i, barycentric := range []float64{1 - u - v, u, v} {
			for joint, weight := range corners[i].Weights {
				h.weights[joint] += barycentric * weight
			}
		}
	}
}

func TestRaysAgreeWithBruteForce(t *testing.T) {
	var hits, misses int
	reference.Check(t, func(t *rapid.T, r reference.Random) {
		source := r.Source()
		model, err := asset.NewModel(source)
		if err != nil {
			t.Fatal(err)
		}
		var items []systems.Item
		var triangles [][][]reference.Corner
		for i := range 3 {
			item, posed := systems.Item{Mesh: &components.Mesh{Model: model}}, reference.Rest(source)
			item.Transform = &components.Transform{Position: r.Vec(-2, 2), Rotation: r.Rotation(), Scale: components.Some(r.Vec(0.5, 2))}
			if item.Transform.Scale.Value[0] *= float32(2*r.IntN(2) - 1); i > 0 {
				item.Animator = &components.Animator{Time: float64(r.Between(0, 1.9))}
				posed = reference.Sample(source, 0, item.Animator.Time)
			}
			items, triangles = append(items, item), append(triangles, posed.Triangles(source))
		}
		frame := poseItems(t, items...)
		var caster raycast.Caster
		for range 6 {
			origin := r.Vec(-8, 8)
			ray := systems.Ray{Origin: origin, Direction: frame.Instances[r.IntN(3)].Bounds.Center().Add(r.Vec(-1, 1)).Sub(origin)}
			expected := referenceHit{distance: math.Inf(1)}
			for i, parts := range triangles {
				for _, corners := range parts {
					expected.cross(uint64(i+1), reference.Matrix(items[i].Transform.Matrix()), corners, reference.Vec(origin), reference.Vec(ray.Direction).Normalize())
				}
			}
			got, ok := caster.Cast(frame, ray, raycast.Filter{})
			switch {
			case expected.ambiguous:
			case !ok && expected.id == 0:
				misses++
			case got.ID != expected.id || math.Abs(float64(got.Distance)-expected.distance) > 5e-3 || reference.Vec(got.Normal).Sub(expected.normal).Len() > 1e-2 ||
				got.Point.Sub(origin.Add(ray.Direction.Normalize().Mul(got.Distance))).Len() > 1e-4:
				t.Fatalf("hit %+v, expected %+v", got, expected)
			default:
				hits++
				checkJoint(t, source, &got, expected.weights)
			}
		}
	})
	if minCount := 35 * len(kernel.Sets); hits < minCount || misses < minCount {
		t.Errorf("compared %d hits and %d misses, expected at least %d of each", hits, misses, minCount)
	}
}

func checkJoint(t rapid.TB, source *asset.Source, hit *raycast.Hit, weights map[int]float64) {
	var chosen, maxWeight float64
	for joint, weight := range weights {
		if maxWeight = max(maxWeight, weight); source.Nodes[joint].Name == hit.JointName() {
			chosen = weight
		}
	}
	if chosen < maxWeight-0.01 {
		t.Fatalf("joint %s has %v of the weights %v", hit.JointName(), chosen, weights)
	}
}

func TestFilters(t *testing.T) {
	box := asset.Box(1, 1, 1)
	at := func(z float32, mesh components.Mesh) systems.Item {
		mesh.Model = box
		return systems.Item{Transform: &components.Transform{Position: mgl32.Vec3{0, 0, z}}, Mesh: &mesh}
	}
	frame := poseItems(t,
		at(2, components.Mesh{Hidden: true}), at(4, components.Mesh{Parts: []components.Part{{Hidden: true}}}),
		at(6, components.Mesh{}), at(8, components.Mesh{Layer: 3}), at(10, components.Mesh{Layer: 31}))
	var caster raycast.Caster
	forward := systems.Ray{Direction: mgl32.Vec3{0, 0, 5}}
	for filter, expected := range map[raycast.Filter]float32{
		{}: 5.5, {Layers: 1 << 3}: 7.5, {Layers: 1<<31 | 2}: 9.5, {Layers: 2}: 0, {Ignore: 3}: 7.5, {MaxDistance: 5.4}: 0, {MaxDistance: 5.6}: 5.5,
	} {
		if hit, ok := caster.Cast(frame, forward, filter); hit.Distance != expected || ok != (expected > 0) {
			t.Errorf("%+v: hit at %v, expected %v", filter, hit.Distance, expected)
		}
	}
	for _, ray := range []systems.Ray{{}, {Origin: mgl32.Vec3{float32(math.NaN())}, Direction: forward.Direction}} {
		if hit, ok := caster.Cast(frame, ray, raycast.Filter{}); ok {
			t.Errorf("%v hit %+v", ray, hit)
		}
	}
	if allocations := testing.AllocsPerRun(10, func() { caster.Cast(frame, forward, raycast.Filter{}) }); allocations != 0 {
		t.Errorf("Cast allocates %v times, expected 0", allocations)
	}
}

func TestSphereMeshIsWatertight(t *testing.T) {
	sphere := asset.Sphere(2)
	frame := poseItems(t, systems.Item{Mesh: &components.Mesh{Model: sphere}})
	var caster raycast.Caster
	// Rays from the centre through the vertices hit every edge and corner exactly.
	for _, index := range sphere.Indices {
		vertex := sphere.BindPositions[index]
		if hit, _ := caster.Cast(frame, systems.Ray{Direction: vertex}, raycast.Filter{}); math.Abs(float64(hit.Distance)-2) > 1e-5 {
			t.Fatalf("toward %v: hit at %v", vertex, hit.Distance)
		}
	}
}

func TestMeshWithSingularMatrixIsHit(t *testing.T) {
	frame := poseItems(t, systems.Item{Mesh: &components.Mesh{Model: asset.Plane(1, 1)}, Transform: &components.Transform{Scale: components.Some(mgl32.Vec3{10, 0, 10})}})
	hit, _ := new(raycast.Caster).Cast(frame, systems.Ray{Origin: mgl32.Vec3{4, 3, 1}, Direction: mgl32.Vec3{0, -1, 0}}, raycast.Filter{})
	if hit.Point != (mgl32.Vec3{4, 0, 1}) || !hit.Normal.ApproxEqualThreshold(mgl32.Vec3{0, 1, 0}, 1e-6) {
		t.Errorf("hit %+v", hit)
	}
}
