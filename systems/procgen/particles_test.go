package procgen_test

import (
	"maps"
	"math"
	"slices"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/procgen/lua"
)

func newParticles(inputs ...in) *asset.Graph {
	merged := in{}
	for _, part := range inputs {
		maps.Copy(merged, part)
	}
	return op("sim.particles", merged)
}

// listIDs returns the integers in [first, end).
func listIDs(first, end int) (ids []uint32) {
	for id := first; id < end; id++ {
		ids = append(ids, uint32(id))
	}
	return ids
}

func expectNear(t *testing.T, label string, actual, expected, tolerance float64) {
	t.Helper()
	if !(math.Abs(actual-expected) <= tolerance) {
		t.Fatalf("%s is %v, expected %v within %v", label, actual, expected, tolerance)
	}
}

// TestParticles shares one system, so that its kernels are compiled once.
func TestParticles(t *testing.T) {
	system, _ := newSystem(t)
	for name, test := range map[string]func(*testing.T, *procgen.System){
		"births and deaths": testBirthsAndDeaths, "source": testSourceColumns, "motion": testExactMotion, "randomness": testRandomInputs, "curves": testCurves,
		"shader": testParticleShader, "overflow": testOverflow, "emit": testEmit, "changing source": testChangingSource, "edits": testParticleEdits, "lua": testLuaParticles,
	} {
		t.Run(name, func(t *testing.T) { test(t, system) })
	}
}

func testBirthsAndDeaths(t *testing.T, system *procgen.System) {
	// Particle k of the rate is born at (k+1)/rate.
	for _, rate := range []float64{0.5, 7.5, 60, 1234} {
		const burst, lifetime = 3, 0.5
		instance := cookGraph(t, system, newParticles(in{"rate": rate, "burst": burst, "lifetime": lifetime}))
		for _, stepCount := range []int{0, 1, 29, 30, 31, 119, 120, 149, 150} {
			requireNoError(t, instance.Step(stepCount-instance.Status().Steps))
			time, snapshot := float64(stepCount)/60, readSnapshot(t, instance)
			first, end := 0, burst+int(rate*time+1e-6)
			if time >= lifetime {
				first = burst + int(rate*(time-lifetime)+1e-6)
			}
			expectSlice(t, "pointId", snapshot.Column("pointId").Uints, listIDs(first, end))
			for i, age := range snapshot.Column("age").Floats {
				expectNear(t, "age", float64(age), time-float64(max(first+i+1-burst, 0))/rate, 1e-4)
			}
			if status := instance.Status(); status.Count != end-first || status.Overflow != 0 {
				t.Errorf("at a rate of %v, Count is %d and Overflow is %d, expected %d and 0", rate, status.Count, status.Overflow, end-first)
			}
		}
	}
}

func testSourceColumns(t *testing.T, system *procgen.System) {
	const sourceCount = 37
	columns := in{"P": make([]mgl32.Vec3, sourceCount), "index": listIDs(0, sourceCount), "age": slices.Repeat([]float32{9}, sourceCount)}
	for _, name := range []string{"a", "b", "c", "d", "e", "f", "g"} {
		values := make([]mgl32.Vec4, sourceCount)
		for i := range values {
			values[i] = mgl32.Vec4{float32(i), float32(name[0]), -float32(i), 1}
			columns["P"].([]mgl32.Vec3)[i] = mgl32.Vec3{0, 0, float32(i)}
		}
		columns[name] = values
	}
	instance := cookGraph(t, system, newParticles(in{"source": op("points.data", in{"columns": columns}), "burst": 20 * sourceCount, "lifetime": []float32{0.1, 1}}))
	initial := readSnapshot(t, instance).Column("index").Uints
	for run := range slices.Chunk(initial, sourceCount) {
		expectSlice(t, "the sorted source indices of a run", slices.Sorted(slices.Values(run)), listIDs(0, sourceCount))
	}
	if slices.Equal(initial[:sourceCount], initial[sourceCount:2*sourceCount]) {
		t.Error("two runs use the source in the same order, expected different orders")
	}
	requireNoError(t, instance.Step(30))
	snapshot := readSnapshot(t, instance)
	expectNear(t, "the fraction that survives", float64(snapshot.Count)/float64(len(initial)), 0.5/0.9, 0.05)
	for i, id := range snapshot.Column("pointId").Uints {
		index := float32(initial[id])
		expectEqual(t, "P", snapshot.Column("P").Floats[3*i:][:3], []float32{0, 0, index})
		expectEqual(t, "g", snapshot.Column("g").Floats[4*i:][:4], []float32{index, 'g', -index, 1})
		expectNear(t, "age", float64(snapshot.Column("age").Floats[i]), 0.5, 1e-5)
		expectNear(t, "lifetime", float64(snapshot.Column("lifetime").Floats[i]), 0.75, 0.25)
	}
}

// Particles that are born within a step must lie on the analytic path too, or they would form clumps.
func testExactMotion(t *testing.T, system *procgen.System) {
	const speed, gravity = 5.0, -9.8
	for _, drag := range []float64{0, 2, 40} {
		snapshot := runGraph(t, system, newParticles(in{"rate": 333, "velocity": []float32{speed, 0, 0}, "gravity": []float32{0, gravity, 0}, "drag": drag}), 70)
		for i, p := range castToVectors(snapshot.Column("P").Floats) {
			age := float64(snapshot.Column("age").Floats[i])
			x, y := speed*age, gravity*age*age/2
			if decay := (1 - math.Exp(-drag*age)) / drag; drag > 0 {
				x, y = speed*decay, gravity*(age-decay)/drag
			}
			expectNear(t, "x", float64(p[0]), x, 1e-4)
			expectNear(t, "y", float64(p[1]), y, 1e-4)
		}
	}
}

func testRandomInputs(t *testing.T, system *procgen.System) {
	inputs := in{"burst": 4000, "rate": 100, "radius": []float32{2, 0, 2}, "spread": 3, "turbulence": 5, "lifetime": []float32{0.1, 0.4}}
	snapshot := runGraph(t, system, newParticles(inputs), 0)
	var mean mgl32.Vec3
	slowCount := 0.0
	for i, v := range castToVectors(snapshot.Column("v").Floats) {
		if p := castToVectors(snapshot.Column("P").Floats)[i]; p[1] != 0 || p.Len() > 2.001 || v.Len() > 3.001 {
			t.Fatalf("P is %v and v is %v, expected a point of a disc of radius 2 and a speed of at most 3", p, v)
		}
		if mean = mean.Add(v.Mul(1.0 / 4000)); v.Len() < 1.5 {
			slowCount++
		}
	}
	expectNear(t, "the mean velocity", float64(mean.Len()), 0, 0.08)
	expectNear(t, "the fraction within half the spread", slowCount/4000, 0.125, 0.02)

	instance := cookGraph(t, system, newParticles(inputs))
	requireNoError(t, instance.Step(5))
	requireNoError(t, instance.Reset())
	for range 15 {
		requireNoError(t, instance.Step(1))
	}
	positions := readFloats(t, instance, "P")
	expectSlice(t, "P of a second run", positions, runGraph(t, system, newParticles(inputs), 15).Column("P").Floats)
	for _, change := range []in{{"seed": 1}, {"turbulence": 0}} {
		if slices.Equal(positions, runGraph(t, system, newParticles(inputs, change), 15).Column("P").Floats) {
			t.Errorf("P is the same with %v, expected other values", change)
		}
	}
}

func testCurves(t *testing.T, system *procgen.System) {
	inputs := in{"rate": 100, "lifetime": []float32{0.2, 0.5}, "size": []float32{0, 2, 1}, "color": []mgl32.Vec4{{1, 0, 0, 1}, {0, 0, 4, 0}}}
	source := setColumn(setColumn(newRow(1), "scale", []float32{1, 2, 3}), "Cd", []float32{0.5, 1, 1})
	plain, multiplied := runGraph(t, system, newParticles(inputs), 40), runGraph(t, system, newParticles(inputs, in{"source": source}), 40)
	for i, age := range plain.Column("age").Floats {
		fraction := age / plain.Column("lifetime").Floats[i]
		size := min(4*fraction, 3-2*fraction)
		expectEqual(t, "scale", plain.Column("scale").Floats[i], size)
		expectEqual(t, "Cd", plain.Column("Cd").Floats[4*i:][:4], []float32{1 - fraction, 0, 4 * fraction, 1 - fraction})
		expectEqual(t, "scale with the source's", multiplied.Column("scale").Floats[3*i:][:3], []float32{size, 2 * size, 3 * size})
		expectEqual(t, "Cd with the source's", multiplied.Column("Cd").Floats[4*i:][:4], []float32{0.5 * (1 - fraction), 0, 4 * fraction, 1 - fraction})
	}
	expectEqual(t, "a constant colour", runGraph(t, system, newParticles(in{"burst": 1, "color": mgl32.Vec3{1, 2, 3}}), 1).Column("Cd").Floats, []float32{1, 2, 3, 1})
}

func testParticleShader(t *testing.T, system *procgen.System) {
	shader := newShader(t, "rw P:f32, v:f32, rw lifetime:f32, age:f32, pointId:u32, rw births:u32", "dt:float", `
		P[i * 3u] += v[i * 3u] * params.dt;
		if (age[i] <= params.dt) { births[i]++; }
		if (pointId[i] % 2u == 1u || P[i * 3u] > 0.499) { lifetime[i] = 0.0; }`)
	snapshot := runGraph(t, system, newParticles(in{"rate": 120, "velocity": []float32{2, 0, 0}, "size": []float32{0, 1}, "shader": shader}), 60)
	expectSlice(t, "pointId", snapshot.Column("pointId").Uints, slices.DeleteFunc(listIDs(90, 120), func(id uint32) bool { return id%2 == 1 }))
	expectSlice(t, "births", snapshot.Column("births").Uints, slices.Repeat([]uint32{1}, snapshot.Count))
	for i, age := range snapshot.Column("age").Floats {
		expectNear(t, "x", float64(snapshot.Column("P").Floats[3*i]), 2*float64(age), 1e-5)
		expectNear(t, "scale", float64(snapshot.Column("scale").Floats[i]), float64(age), 1e-6)
	}

	counter := newShader(t, "P:f32, rw neighbors:f32, grid", "count:int", `neighbors[i] = 1000.0 * f32(params.count);
		var walk = zero_grid_walk(vec3(P[i * 3u], P[i * 3u + 1u], P[i * 3u + 2u]));
		while (zero_grid_batch(&walk)) { while (zero_grid_next(&walk)) { if (walk.near) { neighbors[i] += 1.0; } } }`)
	snapshot = runGraph(t, system, newParticles(in{"burst": 40, "rate": 10, "lifetime": 0.45, "velocity": []float32{10, 0, 0}, "shader": counter, "neighborRadius": 1.5}), 60)
	expectSlice(t, "neighbors", snapshot.Column("neighbors").Floats, []float32{5002, 5003, 5003, 5003, 5002})
}

func expectCounts(t *testing.T, instance *procgen.Instance, count, overflow int) *procgen.Snapshot {
	t.Helper()
	snapshot := readSnapshot(t, instance)
	if status := instance.Status(); snapshot.Count != count || status.Count != count || status.Overflow != overflow {
		t.Errorf("the snapshot has %d points, and Status has %d and an Overflow of %d, expected %d and %d", snapshot.Count, status.Count, status.Overflow, count, overflow)
	}
	return snapshot
}

func testOverflow(t *testing.T, system *procgen.System) {
	instance := cookGraph(t, system, newParticles(in{"burst": 15, "rate": 60, "capacity": 10, "lifetime": 0.5}))
	expectCounts(t, instance, 10, 5)
	requireNoError(t, instance.Step(32))
	expectSlice(t, "pointId", expectCounts(t, instance, 3, 5+29).Column("pointId").Uints, listIDs(10, 13))
	requireNoError(t, instance.Set("rate", 1e30))
	requireNoError(t, instance.Step(2))
	expectCounts(t, instance, 10, math.MaxUint32)
	requireNoError(t, instance.Reset())
	expectCounts(t, instance, 10, 5)
}

func testEmit(t *testing.T, system *procgen.System) {
	instance := cookGraph(t, system, newParticles(in{"source": newPoints([]mgl32.Vec3{{0, 1, 0}}), "capacity": 5, "lifetime": 0.1}))
	requireNoError(t, instance.Step(100))
	for i, count := range []int{1, 0, 2, 4} {
		requireNoError(t, instance.Emit(count, mgl32.Vec3{float32(i), 0, 0}))
	}
	requireNoError(t, instance.Step(1))
	expectSlice(t, "P", castToVectors(expectCounts(t, instance, 5, 2).Column("P").Floats), []mgl32.Vec3{{0, 1, 0}, {2, 1, 0}, {2, 1, 0}, {3, 1, 0}, {3, 1, 0}})
	requireNoError(t, instance.Step(5))
	expectCounts(t, instance, 0, 2)

	expectError(t, instance.Emit(-1, mgl32.Vec3{}), "count is -1")
	expectError(t, instance.Emit(1, mgl32.Vec3{float32(math.NaN())}), "position is [NaN 0 0]")
	expectError(t, cookGraph(t, system, newRow(1)).Emit(1, mgl32.Vec3{}), "no sim.particles")
	pair := cookGraph(t, system, mergePoints(newParticles(in{"label": "sparks", "size": 1}), newParticles(in{"label": "smoke", "size": 2})))
	expectError(t, pair.Emit(1, mgl32.Vec3{}), "2 sim.particles nodes")
	expectError(t, pair.Emit(1, mgl32.Vec3{}, "spark"), `"sparks"`)
	requireNoError(t, pair.Emit(1, mgl32.Vec3{}, "smoke"))
	requireNoError(t, pair.Emit(1, mgl32.Vec3{}, "smoke", "sparks"))
	requireNoError(t, pair.Step(1))
	expectSlice(t, "scale", readFloats(t, pair, "scale"), []float32{1, 2, 2})
}

func testChangingSource(t *testing.T, system *procgen.System) {
	rocket := newParticles(in{"burst": 1, "lifetime": 3.5, "dt": 1, "velocity": []float32{1, 0, 0}})
	trail := cookGraph(t, system, newParticles(in{"source": setColumn(rocket, "v", []float32{0, 0, 0}), "rate": 1, "lifetime": 100, "dt": 1}))
	requireNoError(t, trail.Step(6)) // The source is empty from the fourth step.
	expectSlice(t, "P", castToVectors(expectCounts(t, trail, 3, 0).Column("P").Floats), []mgl32.Vec3{{1, 0, 0}, {2, 0, 0}, {3, 0, 0}})
}

func testParticleEdits(t *testing.T, system *procgen.System) {
	inputs := in{"rate": 60, "capacity": 100}
	instance := cookGraph(t, system, newParticles(inputs))
	requireNoError(t, instance.Step(10))
	requireNoError(t, instance.Set("rate", 120))
	requireNoError(t, instance.Step(10))
	expectCounts(t, instance, 30, 0)
	requireNoError(t, instance.SetGraph(newParticles(inputs, in{"drag": 1})))
	requireNoError(t, instance.Step(1))
	expectSlice(t, "pointId after an edit", expectCounts(t, instance, 32, 0).Column("pointId").Uints, listIDs(0, 32))
	requireNoError(t, instance.SetGraph(newParticles(inputs, in{"burst": 7})))
	expectCounts(t, instance, 7, 0)
	expectError(t, instance.Set("rate", -1), "rate must be at least 0, not -1")
	expectError(t, instance.Set("gravity", math.NaN()), "gravity must be a finite")
	expectError(t, instance.Set("rates", 1), `"rate"`)
	requireNoError(t, instance.Step(1))
	expectCounts(t, instance, 9, 0)
}

func testLuaParticles(t *testing.T, system *procgen.System) {
	const script = `local sparks = g.sim.particles{ rate = 90, lifetime = { 0.2, 0.4 }, spread = 2, size = { 1, 0 }, color = { { 1, 1, 0 }, { 1, 0, 0 } } }
		return g.points.merge{ domains = { g.points.filter{ domain = sparks, attribute = "age", max = 0.1 }, sparks } }`
	graph, err := lua.Load(fstest.MapFS{"sparks.lua": {Data: []byte(script)}}, "sparks.lua", lua.Options{})
	requireNoError(t, err)
	sparks := newParticles(in{"rate": 90, "lifetime": []float64{0.2, 0.4}, "spread": 2, "size": []float32{1, 0}, "color": []mgl32.Vec3{{1, 1, 0}, {1, 0, 0}}})
	expectEqual(t, "the snapshot", runGraph(t, system, graph, 40), runGraph(t, system, mergePoints(filterPoints(sparks, "age", nil, 0.1), sparks), 40))
}

func TestParticleErrors(t *testing.T) {
	nan, world := math.NaN(), newParticles(in{"worldSpace": true})
	for expected, inputs := range map[string]in{
		`input "rate": must be at least 0, not -1`:      {"rate": -1},
		`input "rate": must be a finite`:                {"rate": math.Inf(1)},
		`input "burst": must be a non-negative integer`: {"burst": 1.5},
		`input "lifetime": must be a finite`:            {"lifetime": nan},
		`input "lifetime" is [0]`:                       {"lifetime": 0},
		`input "lifetime" is [2 1]`:                     {"lifetime": []float32{2, 1}},
		`input "lifetime" is [1 2 3]`:                   {"lifetime": []float32{1, 2, 3}},
		`input "capacity" is 0`:                         {"capacity": 0},
		`need a capacity of 1.017e+09`:                  {"rate": 1e9},
		`input "gravity": has 1 number(s)`:              {"gravity": -9.8},
		`input "drag": must be at least 0`:              {"drag": -1},
		`input "spread": has 2 number(s)`:               {"spread": []float32{1, 2}},
		`input "size" has 0 numbers`:                    {"size": []float32{}},
		`input "size": must be a finite`:                {"size": []float64{1, nan}},
		`input "color" has 1 key(s) of 2 numbers`:       {"color": []float32{1, 0}},
		`input "color" has 33 key(s)`:                   {"color": make([]mgl32.Vec3, 33)},
		`input "source" has no points`:                  {"source": newRow(0)},
		`input "source": column "v" is a Float`:         {"source": setColumn(newRow(1), "v", 1)},
		`input "source": column "Cd" is a Vec2`:         {"source": setColumn(newRow(1), "Cd", []float32{1, 1}), "color": mgl32.Vec3{}},
		`input "source" is in world space`:              {"source": world},
		`input "shader": pointId is maintained`:         {"shader": newShader(t, "rw pointId:u32", "", "pointId[i] = 0u;")},
		`only one of entries 1 and 2 is in world space`: {"source": mergePoints(world, newRow(1))},
		`indexes it with a stride of 3`:                 {"burst": 9, "shader": newShader(t, "rw w:f32", "", "w[i * 3u] = 0.0;")},
	} {
		expectError(t, new(procgen.Checker).Check(newParticles(inputs)), expected)
	}
}
