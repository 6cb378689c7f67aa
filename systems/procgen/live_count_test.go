package procgen_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
)

func filterPoints(domain *asset.Graph, attribute string, low, high any) *asset.Graph {
	return op("points.filter", in{"domain": domain, "attribute": attribute, "min": low, "max": high})
}

func mergePoints(domains ...*asset.Graph) *asset.Graph {
	return op("points.merge", in{"domains": domains})
}

func expectSlice[T comparable](t *testing.T, label string, actual, expected []T) {
	t.Helper()
	if !slices.Equal(actual, expected) {
		t.Errorf("%s has %d values, %v, expected %d, %v", label, len(actual), actual[:min(len(actual), 20)], len(expected), expected[:min(len(expected), 20)])
	}
}

// newRandomPoints returns points in a cube of side 8 with a column w, and those of them whose w is at most 0.4.
func newRandomPoints(count int) (graph *asset.Graph, kept []mgl32.Vec3) {
	random, positions, weights := rand.New(rand.NewPCG(1, 2)), make([]mgl32.Vec3, count), make([]float32, count)
	for i := range positions {
		positions[i], weights[i] = mgl32.Vec3{random.Float32(), random.Float32(), random.Float32()}.Mul(8), random.Float32()
		if weights[i] <= 0.4 {
			kept = append(kept, positions[i])
		}
	}
	return op("points.data", in{"columns": in{"P": positions, "w": weights}}), kept
}

func TestFilterIsStable(t *testing.T) {
	system, _ := newSystem(t)
	for _, count := range []int{0, 1, 256, 257, 70_000} {
		points, kept := newRandomPoints(count)
		instance := cookGraph(t, system, filterPoints(points, "w", nil, 0.4))
		expectSlice(t, "P", castToVectors(readFloats(t, instance, "P")), kept)
		if status := instance.Status(); status.Count != len(kept) || status.Capacity != count {
			t.Errorf("Count is %d and Capacity is %d, expected %d and %d", status.Count, status.Capacity, len(kept), count)
		}
		kept = slices.DeleteFunc(kept, func(p mgl32.Vec3) bool { return p[0] < 4 || p[2] < 1 })
		requireNoError(t, instance.SetGraph(filterPoints(filterPoints(points, "w", nil, 0.4), "P", []float32{4, 0, 1}, nil)))
		expectSlice(t, "P after two filters", castToVectors(readFloats(t, instance, "P")), kept)
	}
}

func TestFilterComparesEachType(t *testing.T) {
	system, _ := newSystem(t)
	points := op("points.data", in{"columns": in{
		"P": make([]mgl32.Vec3, 5), "index": []uint32{0, 1, 2, 3, 4}, "u": []uint32{0, 1, 1 << 24, 1<<24 + 1, math.MaxUint32}, "n": []int32{-5, -1, 0, 1, 5},
		"x": []float32{float32(math.NaN()), float32(math.Copysign(0, -1)), 0.1, float32(math.Inf(1)), -2},
	}})
	for _, c := range []struct {
		column    string
		low, high any
		expected  []uint32
	}{
		{"x", nil, nil, []uint32{1, 2, 3, 4}}, {"x", 0, 0.1, []uint32{1, 2}}, {"x", -2, -2, []uint32{4}},
		{"x", math.Inf(-1), 0, []uint32{1, 4}}, {"x", math.Inf(1), nil, []uint32{3}}, {"n", math.Inf(1), nil, nil}, {"u", math.Inf(-1), math.Inf(1), []uint32{0, 1, 2, 3, 4}},
		{"P", []float64{math.Inf(-1), 0, math.Inf(-1)}, nil, []uint32{0, 1, 2, 3, 4}},
		{"u", 1<<24 + 1, nil, []uint32{3, 4}}, {"u", nil, -1, nil}, {"u", 0.2, 0.8, nil}, {"u", 1e10, nil, nil}, {"n", -1.5, 1.5, []uint32{1, 2, 3}},
	} {
		expectSlice(t, c.column, runGraph(t, system, filterPoints(points, c.column, c.low, c.high), 0).Column("index").Uints, c.expected)
	}
}

func TestRandomColumnStaysWithFilteredPointsAfterSet(t *testing.T) {
	system, _ := newSystem(t)
	weighted := newComputeNode(newRow(4), newShader(t, "rw w:f32", "k:float", "w[i] = f32(i) - params.k;"), nil)
	instance := cookGraph(t, system, op("attribute.random", in{"domain": filterPoints(weighted, "w", 0, nil), "name": "scale"}))
	before := readFloats(t, instance, "scale")
	requireNoError(t, instance.Set("k", 2))
	expectSlice(t, "scale", readFloats(t, instance, "scale"), before[2:])
}

func TestMergeConcatenatesLivePoints(t *testing.T) {
	system, _ := newSystem(t)
	points, kept := newRandomPoints(700)
	filtered, single := filterPoints(points, "w", nil, 0.4), setColumn(newPoints([]mgl32.Vec3{{1, 2, 3}}), "mass", 7)
	snapshot := runGraph(t, system, mergePoints(filtered, single, newRow(0), filtered), 0)
	expectSlice(t, "P", castToVectors(snapshot.Column("P").Floats), slices.Concat(kept, []mgl32.Vec3{{1, 2, 3}}, kept))
	expectSlice(t, "mass", snapshot.Column("mass").Floats, slices.Concat(make([]float32, len(kept)), []float32{7}, make([]float32, len(kept))))
	expectSlice(t, "mass of fixed counts", runGraph(t, system, mergePoints(newRow(2), single), 0).Column("mass").Floats, []float32{0, 0, 7})
}

// Each graph must give the same result for filtered points as for a domain that contains only those.
func TestDownstreamNodesUseLiveCount(t *testing.T) {
	system, _ := newSystem(t)
	points, kept := newRandomPoints(900)
	lengths := newShader(t, "P:f32, other:f32, rw result:vec4<f32>", "count:float, mean:vec3",
		"result[i] = vec4(params.count, f32(arrayLength(&P) + arrayLength(&result)), f32(arrayLength(&other)), params.mean.x);")
	crowd := newShader(t, "rw P:f32, grid", "count:uint", `var n = 0u;
		var walk = zero_grid_walk(vec3(P[i * 3u], P[i * 3u + 1u], P[i * 3u + 2u]));
		while (zero_grid_batch(&walk)) { while (zero_grid_next(&walk)) { if (walk.near) { n++; } } }
		P[i * 3u] += f32(n) + f32(params.count) / 1024.0;`)
	for column, build := range map[string]func(*asset.Graph) *asset.Graph{
		"result": func(domain *asset.Graph) *asset.Graph {
			return op("shader.compute", in{"domain": domain, "shader": lengths, "uniforms": in{"mean": op("attribute.reduce", in{"name": "P", "mode": "min"})},
				"bind": in{"other": op("attribute.column", in{"domain": domain, "name": "P"})}})
		},
		"neighborCount": func(domain *asset.Graph) *asset.Graph {
			return op("points.neighbors", in{"domain": domain, "radius": 1})
		},
		"P": func(domain *asset.Graph) *asset.Graph {
			return op("sim.shader", in{"domain": domain, "shader": crowd, "neighborRadius": 1, "cellOrder": true})
		},
	} {
		actual := runGraph(t, system, build(filterPoints(points, "w", nil, 0.4)), 3).Column(column).Floats
		expected := runGraph(t, system, build(newPoints(kept)), 3).Column(column).Floats
		slices.Sort(actual) // The cell order depends on the capacity.
		slices.Sort(expected)
		expectSlice(t, column, actual, expected)
	}
}

func TestDrawingFollowsFilteredPoints(t *testing.T) {
	s := newRenderFixture(t)
	moving := op("sim.shader", in{
		"domain": setColumn(newPoints([]mgl32.Vec3{{3, 4, 0}, {-4, 0, 0}}), "v", []float32{32, 0, 0}), "dt": 0.0625,
		"shader": newShader(t, "rw P:f32", "", "P[i * 3u] += 2.0;"),
	})
	s.spawnDomain(mergePoints(filterPoints(newRow(1), "P", 1, nil), filterPoints(moving, "P", nil, []float32{4, 9, 9})), asset.Box(1, 1, 1))
	s.expectCoverage("both points", 0, -4.5, -0.5, 3.5, 4.5)
	s.expectCoverage("the second point, now first, halfway through its step", 0.09375, -3.5, -0.5, -2.5, 0.5)
}

func TestFilterAndMergeErrors(t *testing.T) {
	row := setColumn(newRow(3), "w", 1)
	for expected, graph := range map[string]*asset.Graph{
		`input "attribute": the domain has no column "x"`:   filterPoints(row, "x", 0, 1),
		`input "min" is 2, expected at most "max", 1`:       filterPoints(row, "w", 2, 1),
		`input "max" has 2 numbers`:                         filterPoints(row, "P", 0, []float32{1, 2}),
		`input "min": must be a finite`:                     filterPoints(row, "w", math.NaN(), 1),
		`input "domains": the list is empty`:                mergePoints(),
		`input "domains": entry 2: expected a node`:         mergePoints(row, nil),
		`input "domains": expected a list of nodes`:         op("points.merge", in{"domains": row}),
		`column "w" is a Vec2 in entry 2, expected a Float`: mergePoints(row, setColumn(row, "w", []float32{1, 2})),
		"the values would not stay with their points":       op("attribute.random", in{"domain": filterPoints(op("sim.particles", nil), "age", 0, 5), "name": "r"}),
	} {
		expectError(t, new(procgen.Checker).Check(graph), expected)
	}
}
