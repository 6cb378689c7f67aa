package procgen_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
)

// newRamp returns a sheet from -2 to 2 whose half at x > 0 has the slope k, with w = max(x, 0) and an Int column.
func newRamp(t *testing.T, side int, slope any) *asset.Graph {
	shader := newShader(t, "rw P:f32, rw w:f32, rw side:i32", "k:float",
		"let x = P[i * 3u]; P[i * 3u + 1u] = params.k * max(x, 0.0); w[i] = x; side[i] = select(-7, 7, x > 0.0);")
	return newComputeNode(op("mesh.grid", in{"countX": side, "countZ": side, "spacing": 4 / float64(side-1)}), shader, withK(slope))
}

// expectFraction allows four standard deviations.
func expectFraction(t *testing.T, label string, points []mgl32.Vec3, isCounted func(mgl32.Vec3) bool, expected float64) {
	t.Helper()
	total := float64(len(points))
	actual := float64(len(slices.DeleteFunc(slices.Clone(points), func(p mgl32.Vec3) bool { return !isCounted(p) }))) / total
	if !(math.Abs(actual-expected) <= 4*math.Sqrt(expected*(1-expected)/total)) {
		t.Errorf("%s: the fraction is %.4f, expected %.4f", label, actual, expected)
	}
}

func TestScatterOnDeformedMesh(t *testing.T) {
	system, _ := newSystem(t)
	for _, side := range []int{3, 33} {
		ramp := newRamp(t, side, math.Sqrt(8)) // The ramp has three times the area of the flat half.
		actual := runGraph(t, system, op("mesh.scatter", in{"domain": ramp, "count": 20_000}), 0)
		points, normals := castToVectors(actual.Column("P").Floats), castToVectors(actual.Column("N").Floats)
		expectEqual(t, "Count", actual.Count, 20_000)
		expectFraction(t, "on the ramp", points, func(p mgl32.Vec3) bool { return p[0] > 0 }, 0.75)
		expectFraction(t, "in a corner", points, func(p mgl32.Vec3) bool { return p[0] < -1.3 && p[2] > 0.6 }, 0.25*0.35*0.35)
		for i, p := range points {
			expectedNormal, u := mgl32.Vec3{-float32(math.Sqrt(8)) / 3, 1.0 / 3, 0}, actual.Column("uv").Floats[2*i]
			if mgl32.Abs(p[1]-float32(math.Sqrt(8))*max(p[0], 0)) > 1e-4 || mgl32.Abs(4*u-2-p[0]) > 1e-4 || mgl32.Abs(actual.Column("w").Floats[i]-p[0]) > 1e-4 ||
				mgl32.Abs(normals[i].Len()-1) > 1e-4 || side > 3 && p[0] > 0.2 && (normals[i].Sub(expectedNormal).Len() > 1e-4 || actual.Column("side").Ints[i] != 7) {
				t.Fatalf("point %d is at %v with N %v and u %v, expected those of the surface", i, p, normals[i], u)
			}
		}

		weighted := op("mesh.scatter", in{"domain": ramp, "count": 20_000, "density": "w"})
		points = castToVectors(runGraph(t, system, weighted, 0).Column("P").Floats)
		expectEqual(t, "the count with a density", len(points), 20_000)
		expectFraction(t, "at a negative density", points, func(p mgl32.Vec3) bool { return p[0] < 0 }, 0)
		expectFraction(t, "in the lower half of a linear density", points, func(p mgl32.Vec3) bool { return p[0] < 1 }, 0.25)
		if !slices.Equal(points, castToVectors(runGraph(t, system, weighted, 0).Column("P").Floats)) {
			t.Error("two cooks differ, expected equal points")
		}
	}
	barren := op("mesh.scatter", in{"domain": setColumn(op("mesh.grid", nil), "w", 0), "density": "w"})
	expectEqual(t, "the count with no density anywhere", runGraph(t, system, barren, 0).Count, 0)
	expectEqual(t, "a count of 0", runGraph(t, system, op("mesh.scatter", in{"domain": op("mesh.grid", nil), "count": 0, "minDistance": 1}), 0).Count, 0)
}

func TestScatterMinDistanceMatchesSequentialThinning(t *testing.T) {
	system, _ := newSystem(t)
	ramp := newRamp(t, 9, 1)
	candidates := castToVectors(runGraph(t, system, op("mesh.scatter", in{"domain": ramp, "count": 4000, "seed": 3}), 0).Column("P").Floats)
	for _, distance := range []float32{0.05, 0.2, 100} {
		var expected []mgl32.Vec3
		for _, p := range candidates {
			if !slices.ContainsFunc(expected, func(kept mgl32.Vec3) bool { return kept.Sub(p).Len() < distance }) {
				expected = append(expected, p)
			}
		}
		actual := runGraph(t, system, op("mesh.scatter", in{"domain": ramp, "count": 4000, "seed": 3, "minDistance": distance}), 0)
		if points := castToVectors(actual.Column("P").Floats); !slices.Equal(points, expected) {
			t.Errorf("minDistance %v keeps %d points, expected the %d that sequential thinning keeps", distance, len(points), len(expected))
		}
		expectEqual(t, "the column count", len(actual.Columns), 5)
	}
	expectEqual(t, "on a model", runGraph(t, system, op("mesh.scatter", in{"model": asset.Box(1, 1, 1), "minDistance": 2}), 0).Count, 1)
}

func TestScatterFollowsAnimatedMesh(t *testing.T) {
	system, device := newSystem(t)
	ramp := newRamp(t, 33, op("value.clock", in{"scale": 0.6, "offset": 1}))
	instance := cookGraph(t, system, op("mesh.scatter", in{"domain": ramp, "count": 2000}))
	before := castToVectors(readFloats(t, instance, "P"))
	waited := device.Waited()
	requireNoError(t, instance.Step(1))
	expectEqual(t, "the time that a step waited", device.Waited(), waited)
	movedCount := 0
	for i, p := range castToVectors(readFloats(t, instance, "P")) {
		if mgl32.Abs(p[1]-1.01*max(p[0], 0)) > 1e-4 {
			t.Fatalf("point %d is at %v, expected it on the slope of 1.01", i, p)
		}
		if p[0] != before[i][0] || p[2] != before[i][2] {
			movedCount++
		}
	}
	if movedCount > 20 {
		t.Errorf("%d of 2000 points moved along the surface when half of it grew by 0.5%%, expected at most 20", movedCount)
	}

	thinned := op("mesh.scatter", in{"domain": ramp, "count": 2000, "minDistance": 0.1})
	requireNoError(t, instance.SetGraph(op("attribute.random", in{"domain": thinned, "name": "scale"})))
	scales, commonCount := map[[2]float32]float32{}, 0
	for range 2 {
		snapshot := readSnapshot(t, instance)
		for i, p := range castToVectors(snapshot.Column("P").Floats) {
			scale, key := snapshot.Column("scale").Floats[i], [2]float32{p[0], p[2]}
			if previous, exists := scales[key]; exists && previous != scale {
				t.Fatalf("the scale at %v is %v, expected it to remain %v", p, scale, previous)
			} else if exists {
				commonCount++
			}
			scales[key] = scale
		}
		requireNoError(t, instance.Step(30))
	}
	if commonCount < 500 || commonCount == len(scales) {
		t.Errorf("%d of %d points exist at both times, expected most but not all", commonCount, len(scales))
	}
}

func TestScatterErrorMessages(t *testing.T) {
	sheet, box := op("mesh.grid", nil), asset.Box(1, 1, 1)
	for expected, inputs := range map[string]in{
		`exactly one`:                 {},
		`"model" and "domain"`:        {"model": box, "domain": sheet},
		`"domain"|mesh.vertices`:      {"domain": newRow(3)},
		`"density"|mesh.vertices`:     {"model": box, "density": "w"},
		`"density"|no column "w"`:     {"domain": sheet, "density": "w"},
		`"density"|expected a Float`:  {"domain": sheet, "density": "N"},
		`"minDistance"|positive`:      {"domain": sheet, "minDistance": -1},
		`mesh.scatter|over the limit`: {"domain": sheet, "count": 1e9, "minDistance": 1},
	} {
		expectError(t, new(procgen.Checker).Check(op("mesh.scatter", inputs)), strings.Split(expected, "|")...)
	}
}
