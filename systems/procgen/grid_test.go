package procgen_test

import (
	"math"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/go-cmp/cmp"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
)

const (
	loadPosition = "let p = vec3(P[i * 3u], P[i * 3u + 1u], P[i * 3u + 2u]);\n"
	// Both neighbour iterators count the points within the radius and sum their indices.
	iterateCells = loadPosition + `
		let c = zero_grid_cell(p);
		for (var k = 0; k < 27; k++) {
			let cc = c + vec3(k % 3, k / 3 % 3, k / 9) - 1;
			let span = zero_grid_range(cc);
			for (var s = span.x; s < span.y; s++) {
				let j = gorder[s];
				let q = vec3(P[j * 3u], P[j * 3u + 1u], P[j * 3u + 2u]);
				if (j != i && all(zero_grid_cell(q) == cc) && dot(p - q, p - q) < params.neighborRadius * params.neighborRadius) {
					found[i] += 1u; sum[i] += j;
				}
			}
		}`
	iterateBatches = loadPosition + `
		var walk = zero_grid_walk(p);
		while (zero_grid_batch(&walk)) {
			while (zero_grid_next(&walk)) {
				if (walk.near && walk.index != i) { found[i] += 1u; sum[i] += walk.index; }
			}
		}`
)

// A gridChecker compares both iterators and points.neighbors with brute force. Its instance keeps the shaders compiled.
type gridChecker struct {
	instance  *procgen.Instance
	iterators []*asset.ComputeShader
}

func newGridChecker(t *testing.T) *gridChecker {
	system, _ := newSystem(t)
	c := &gridChecker{instance: cookGraph(t, system, newRow(1))}
	for _, body := range []string{iterateCells, iterateBatches} {
		c.iterators = append(c.iterators, newShader(t, "P:f32, rw found:u32, rw sum:u32, grid", "neighborRadius:float", body))
	}
	return c
}

// check requires distances that are exact in f32, or else far from radius.
func (c *gridChecker) check(t failureReporter, positions []mgl32.Vec3, radius float64) {
	t.Helper()
	graph := op("points.neighbors", in{"domain": newPoints(positions), "radius": radius, "attribute": "P"})
	for i, name := range []string{"cells", "batches"} {
		bind := in{"found": name, "sum": name + "Sum"}
		graph = op("shader.compute", in{"domain": graph, "shader": c.iterators[i], "neighborRadius": radius, "bind": bind})
	}
	requireNoError(t, c.instance.SetGraph(graph))
	actual := readSnapshot(t, c.instance)
	for i, p := range positions {
		expected := findNeighborsBruteForce(positions, i, radius)
		for _, name := range []string{"cells", "batches"} {
			if n, sum := actual.Column(name).Uints[i], actual.Column(name + "Sum").Uints[i]; n != expected.inside || sum != expected.sum {
				t.Fatalf("%s: point %d at %v has %d neighbours whose indices sum to %d, expected %+v", name, i, p, n, sum, expected)
			}
		}
		count, nearest, distance := actual.Column("neighborCount").Floats[i], actual.Column("nearest").Floats[i], actual.Column("nearestDistance").Floats[i]
		if int(count) != expected.count || int(nearest) != expected.nearest || math.Abs(float64(distance)-expected.distance) > 1e-5*radius {
			t.Fatalf("point %d at %v: count %v, nearest %v at %v, expected %+v", i, p, count, nearest, distance, expected)
		}
		for _, name := range []string{"neighborCentroid", "neighborMean"} {
			if mean := castToVectors(actual.Column(name).Floats)[i]; mean.Sub(expected.centroid).Len() > 1e-4*(p.Len()+float32(radius)) {
				t.Fatalf("point %d at %v: %s is %v, expected %v", i, p, name, mean, expected.centroid)
			}
		}
	}
}

type neighborhood struct {
	inside, sum    uint32 // strictly inside the radius
	count, nearest int
	distance       float64
	centroid       mgl32.Vec3
}

func findNeighborsBruteForce(positions []mgl32.Vec3, i int, radius float64) neighborhood {
	n, p := neighborhood{nearest: -1, distance: -1, centroid: positions[i]}, toFloat64(positions[i])
	total := p.Mul(0)
	for j, q := range positions {
		offset := toFloat64(q).Sub(p)
		d := math.Sqrt(offset.Dot(offset))
		if j == i || !(d <= radius) {
			continue
		}
		if d < radius {
			n.inside, n.sum = n.inside+1, n.sum+uint32(j)
		}
		if n.count++; n.nearest < 0 || d < n.distance {
			n.nearest, n.distance = j, d
		}
		total = total.Add(toFloat64(q))
		n.centroid = mgl32.Vec3{float32(total[0] / float64(n.count)), float32(total[1] / float64(n.count)), float32(total[2] / float64(n.count))}
	}
	return n
}

func TestGridEqualsBruteForce(t *testing.T) {
	c := newGridChecker(t)
	rapid.Check(t, func(t *rapid.T) {
		random := rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))
		var positions []mgl32.Vec3
		for range rapid.IntRange(1, 5).Draw(t, "clusters") {
			var centre, size [3]int // in sixteenths, which keeps the arithmetic exact
			for k := range centre {
				centre[k] = 16 * rapid.SampledFrom([]int{0, -3, 40, -2048, 2048, 4096, -100_000}).Draw(t, "centre")
				size[k] = rapid.SampledFrom([]int{0, 8, 40, 40, 600}).Draw(t, "size")
			}
			for range rapid.SampledFrom([]int{1, 2, 30, 150}).Draw(t, "points") {
				var p mgl32.Vec3
				for k := range p {
					p[k] = float32(centre[k]+random.IntN(2*size[k]+1)-size[k]) / 16
				}
				positions = append(positions, p)
			}
		}
		random.Shuffle(len(positions), func(i, j int) { positions[i], positions[j] = positions[j], positions[i] })
		c.check(t, positions, rapid.SampledFrom([]float64{0.25, 1, 1.5, 7}).Draw(t, "radius"))
	})
}

func TestGridCases(t *testing.T) {
	c := newGridChecker(t)
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	var denseCell, line, block []mgl32.Vec3
	for i := range 501 {
		denseCell = append(denseCell, mgl32.Vec3{float32(i%8) / 16, float32(i/8%8) / 16, float32(i/64) / 16})
	}
	// These fill more cells than the table has buckets, so cells must share them, rows must wrap, and the scan has two blocks.
	for i := range 4200 {
		line = append(line, mgl32.Vec3{float32(i/2*5-6000) - float32(i%2)/2, 0, 0})
		block = append(block, mgl32.Vec3{float32(i%14) * 0.75, float32(i/14%15) * 3, float32(i/210) * 0.875})
	}
	for name, positions := range map[string][]mgl32.Vec3{
		"501 points in a cell":   denseCell,
		"a pair across an edge":  {{-0.005, 0, 0}, {0.985, 0, 0}},
		"cells sharing a bucket": line,
		"a block":                block,
		"not finite":             {{0, 0, 0}, {nan, 0, 0}, {0.5, 0, 0}, {0, inf, 0}, {0, inf, 0}, {0, 0, -inf}, {0, 0.5, 0}},
		"all not finite":         slices.Repeat([]mgl32.Vec3{{nan, nan, nan}}, 300),
		"beyond the cells' ints": {{3e37, 0, 0}, {3e37, 0.5, 0}, {-1e12, 0, 0}, {2e12, 0, 0}, {0, 0, 0}},
	} {
		t.Run(name, func(t *testing.T) { c.check(t, positions, 1) })
	}
}

// Far from the origin, position / radius has few fractional bits, which the iterator's filter must tolerate.
func TestGridFarFromTheOrigin(t *testing.T) {
	c, random := newGridChecker(t), rand.New(rand.NewPCG(1, 1))
	for _, distance := range []float32{1 << 14, 1 << 17, 1 << 19, 1 << 21} {
		step, positions := max(distance/(1<<23), 1.0/64), make([]mgl32.Vec3, 400)
		for i := range positions {
			for k := range 3 {
				positions[i][k] = 1.9*distance + step*float32(random.IntN(int(4/step)))
			}
		}
		c.check(t, positions, 0.9375)
	}
}

func TestSortIsStableInDenseCells(t *testing.T) {
	system, _ := newSystem(t)
	var positions []mgl32.Vec3
	for i := range 20_000 {
		cell := []int{0, 1, 0, 2 + i%37, 50 + i%900}[i%5] // cells of 8,000, 4,000, about 108 and about 22
		positions = append(positions, mgl32.Vec3{float32(cell), 0, 0})
	}
	order := newShader(t, "rw order:u32, grid", "", "order[i] = gorder[i];")
	actual := runGraph(t, system, op("shader.compute", in{"domain": newPoints(positions), "shader": order, "neighborRadius": 1}), 0).Column("order").Uints
	runs := 1
	for s := 1; s < len(actual); s++ {
		if positions[actual[s]] != positions[actual[s-1]] {
			runs++
		} else if actual[s] <= actual[s-1] {
			t.Fatalf("slot %d contains point %d after point %d of the same cell", s, actual[s], actual[s-1])
		}
	}
	if expected := 2 + 37 + 180; runs != expected {
		t.Errorf("the points form %d runs, expected one for each of %d cells", runs, expected)
	}
}

func TestCellOrderKeepsIdentityAndResults(t *testing.T) {
	system, _ := newSystem(t)
	start := op("attribute.random", in{"domain": op("points.sphere", in{"count": 700, "radius": 3}), "name": "tag", "max": []int{1, 1}})
	density := newShader(t, "P:f32, rw near:f32, grid", "", loadPosition+`
		near[i] = 0.0;
		var walk = zero_grid_walk(p);
		while (zero_grid_batch(&walk)) { while (zero_grid_next(&walk)) { near[i] += f32(walk.near); } }`)
	move := newShader(t, "rw P:f32, near:f32, tag:vec2<f32>", "", "P[i * 3u] += tag[i].x * near[i] / 32.0;")
	run := func(cellOrder bool) *procgen.Snapshot {
		passes := []*asset.ComputeShader{density, move, density}
		return runGraph(t, system, op("sim.shader", in{"domain": start, "shader": passes, "neighborRadius": 1, "cellOrder": cellOrder}), 5)
	}
	expected, actual := run(false), run(true)
	ids := actual.Column("pointId").Uints
	if slices.IsSorted(ids) {
		t.Error("the points were not reordered")
	}
	for _, c := range expected.Columns {
		restored := make([]float32, len(c.Floats))
		for slot, id := range ids {
			copy(restored[int(id)*c.Lanes:], actual.Column(c.Name).Floats[slot*c.Lanes:][:c.Lanes])
		}
		if diff := cmp.Diff(c.Floats, restored); diff != "" {
			t.Errorf("column %s differs:\n%s", c.Name, diff)
		}
	}
}
