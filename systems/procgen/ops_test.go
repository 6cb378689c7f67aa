package procgen_test

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

func TestPointsGrid(t *testing.T) {
	system, _ := newSystem(t)
	actual := runGraph(t, system, op("op.points.grid", in{"countX": 2, "countY": 2, "countZ": 2, "spacing": 4}), 0)
	expectEqual(t, "P", castToVectors(actual.Column("P").Floats), []mgl32.Vec3{
		{-2, -2, -2}, {2, -2, -2}, {-2, 2, -2}, {2, 2, -2}, {-2, -2, 2}, {2, -2, 2}, {-2, 2, 2}, {2, 2, 2},
	})
	expectEqual(t, "the default count", runGraph(t, system, op("points.grid", nil), 0).Count, 100)
}

func TestPointsSphereIsUniform(t *testing.T) {
	system, _ := newSystem(t)
	actual := runGraph(t, system, op("points.neighbors", in{"domain": op("points.sphere", in{"count": 500, "radius": 3}), "radius": 1}), 0)
	ideal := math.Sqrt(4 * math.Pi * 9 / 500)
	for i, p := range castToVectors(actual.Column("P").Floats) {
		if gap := float64(actual.Column("nearestDistance").Floats[i]); mgl32.Abs(p.Len()-3) > 1e-5 || gap < 0.8*ideal || gap > 1.1*ideal {
			t.Fatalf("point %d is %v from the centre and %v from the nearest, expected 3 and about %v", i, p.Len(), gap, ideal)
		}
	}
}

func TestNeighborsOfALatticeAtExactlyTheRadius(t *testing.T) {
	system, _ := newSystem(t)
	lattice := setColumn(op("points.grid", in{"countX": 3, "countZ": 2, "spacing": 3}), "uv", []int{1, 2})
	actual := runGraph(t, system, op("points.neighbors", in{"domain": lattice, "radius": 3, "attribute": "uv"}), 0)
	expectEqual(t, "counts", actual.Column("neighborCount").Floats, []float32{2, 3, 2, 2, 3, 2})
	expectEqual(t, "means", actual.Column("neighborMean").Floats, slices.Repeat([]float32{1, 2}, 6))
	again := op("points.neighbors", in{"domain": op("points.neighbors", in{"domain": newRow(3), "radius": 1}), "radius": 1, "attribute": "neighborCount"})
	expectEqual(t, "the mean of an output", runGraph(t, system, again, 0).Column("neighborMean").Floats, []float32{2, 1, 2})
}

func TestRandomColumns(t *testing.T) {
	system, _ := newSystem(t)
	random := func(name string, seed int) []float32 {
		graph := op("attribute.random", in{"domain": newRow(4000), "name": name, "seed": seed, "min": []int{-1, 2}, "max": 3})
		return runGraph(t, system, graph, 0).Column(name).Floats
	}
	a := random("a", 1)
	if !slices.Equal(a, random("a", 1)) || slices.Equal(a, random("a", 2)) || slices.Equal(a, random("b", 1)) {
		t.Error("the numbers must depend on the seed and the name, and on nothing else")
	}
	var mean mgl32.Vec2
	for v := range slices.Chunk(a, 2) {
		if mean = mean.Add(mgl32.Vec2(v).Mul(1.0 / 4000)); v[0] < -1 || v[1] < 2 || max(v[0], v[1]) > 3 {
			t.Fatalf("%v is out of range", v)
		}
	}
	if mean.Sub(mgl32.Vec2{1, 2.5}).Len() > 0.06 { // three standard errors
		t.Errorf("the mean is %v, expected about (1, 2.5)", mean)
	}
}

// A stored graph must keep its values, so these are the ones that the first release cooks.
func TestRandomValuesAreStable(t *testing.T) {
	system, _ := newSystem(t)
	instance := cookGraph(t, system, op("attribute.random", in{"domain": newRow(3), "name": "w", "seed": 7}))
	expectEqual(t, "w", readFloats(t, instance, "w"), []float32{0.6530942, 0.30756366, 0.1883967})
}

func TestScatterIsUniformByArea(t *testing.T) {
	system, _ := newSystem(t)
	actual := runGraph(t, system, op("mesh.scatter", in{"model": asset.Box(1, 2, 4), "count": 14_000}), 0)
	var onFace [3]float64
	positions := castToVectors(actual.Column("P").Floats)
	for i, n := range castToVectors(actual.Column("N").Floats) {
		axis := slices.IndexFunc(n[:], func(x float32) bool { return mgl32.Abs(x) > 0.99 })
		if expected := n[axis] * []float32{0.5, 1, 2}[axis]; mgl32.Abs(positions[i][axis]-expected) > 1e-3 {
			t.Fatalf("the point %v is not on the face with the normal %v", positions[i], n)
		}
		onFace[axis]++
	}
	for axis, expected := range []float64{8000, 4000, 2000} {
		if math.Abs(onFace[axis]-expected) > 180 { // three standard errors
			t.Errorf("%v points face along axis %d, expected about %v", onFace[axis], axis, expected)
		}
	}
}

func TestNormalsOfDeformedMesh(t *testing.T) {
	system, _ := newSystem(t)
	tilt := newShader(t, "rw P:f32", "", "P[i * 3u + 1u] += P[i * 3u];")
	normals := func(mesh *asset.Graph) (p, n []mgl32.Vec3) {
		actual := runGraph(t, system, op("mesh.normals", in{"domain": newComputeNode(mesh, tilt, nil)}), 0)
		return castToVectors(actual.Column("P").Floats), castToVectors(actual.Column("N").Floats)
	}
	_, flat := normals(op("mesh.grid", in{"countX": 3, "countZ": 4}))
	expectEqual(t, "a sheet", flat, slices.Repeat([]mgl32.Vec3{{-math.Sqrt2 / 2, math.Sqrt2 / 2, 0}}, 12))

	positions, sphereNormals := normals(op("mesh.vertices", in{"model": asset.Sphere(1)}))
	for i, p := range positions {
		// The gradient of x² + (y - x)² + z², which holds at the seam too.
		if expected := (mgl32.Vec3{2*p[0] - p[1], p[1] - p[0], p[2]}).Normalize(); sphereNormals[i].Sub(expected).Len() > 0.04 {
			t.Fatalf("the normal at %v is %v, expected %v", p, sphereNormals[i], expected)
		}
	}
}
