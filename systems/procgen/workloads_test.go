package procgen_test

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
	"github.com/google/go-cmp/cmp"

	"github.com/sinew/sinew/systems/procgen"
)

func TestLiftWorkload(t *testing.T) {
	system, _ := newSystem(t)
	positions := castToVectors(runGraph(t, system, loadWorkload(t, "lift.lua", nil), 0).Column("P").Floats)
	if len(positions) != 16 || slices.ContainsFunc(positions, func(p mgl32.Vec3) bool { return p[1] != 2 }) {
		t.Errorf("positions are %v, expected 16 points at y = 2", positions)
	}
}

func toFloat64(v mgl32.Vec3) mgl64.Vec3 {
	return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])}
}

// stepFlock is a brute-force reference for flock_step.computeShader.
func stepFlock(p, v []mgl64.Vec3) (nextP, nextV []mgl64.Vec3) {
	const dt = 1.0 / 60
	for i := range p {
		var centre, heading, separation mgl64.Vec3
		n := 0.0
		for j := range p {
			if d := p[j].Sub(p[i]); j != i && d.Dot(d) < 1 {
				centre, heading, separation, n = centre.Add(d), heading.Add(v[j]), separation.Sub(d.Mul(1/(d.Dot(d)+0.01))), n+1
			}
		}
		u := v[i]
		if n > 0 {
			u = u.Add(centre.Mul(0.5).Add(heading).Add(separation.Mul(2)).Mul(1 / n).Sub(u).Mul(dt))
		}
		nextP, nextV = append(nextP, p[i].Add(u.Mul(dt))), append(nextV, u)
	}
	return nextP, nextV
}

func TestBirdsWorkloadAgreesWithBruteForce(t *testing.T) {
	system, _ := newSystem(t)
	instance := cookGraph(t, system, loadWorkload(t, "birds.lua", nil))
	var p []mgl64.Vec3
	for _, start := range castToVectors(readFloats(t, instance, "P")) {
		p = append(p, toFloat64(start))
	}
	v := make([]mgl64.Vec3, len(p))
	for range 30 {
		p, v = stepFlock(p, v)
	}
	requireNoError(t, instance.Step(30))
	actualP, actualV := castToVectors(readFloats(t, instance, "P")), castToVectors(readFloats(t, instance, "v"))
	for i := range p {
		if toFloat64(actualP[i]).Sub(p[i]).Len() > 1e-4 || toFloat64(actualV[i]).Sub(v[i]).Len() > 1e-4 || v[i].Len() == 0 {
			t.Fatalf("bird %d is at %v going %v, expected %v going %v", i, actualP[i], actualV[i], p[i], v[i])
		}
	}
}

func computeMeanSquaredSpeed(s *procgen.Snapshot) float64 {
	sum := 0.0
	for _, x := range s.Column("v").Floats {
		sum += float64(x * x)
	}
	return sum / float64(s.Count)
}

func TestFlockWorkload(t *testing.T) {
	system, _ := newSystem(t)
	if actual := computeMeanSquaredSpeed(runGraph(t, system, loadWorkload(t, "flock.lua", in{"count": 2000}), 60)); math.Abs(actual/0.534-1) > 0.01 {
		t.Errorf("mean squared speed is %v, expected 0.534", actual)
	}
}

func TestStateDoesNotDependOnTheFrameRate(t *testing.T) {
	system, _ := newSystem(t)
	graph := loadWorkload(t, "flock.lua", in{"count": 500})
	expected := runGraph(t, system, graph, 60)
	for _, rate := range []int{30, 60, 144} {
		instance := cookGraph(t, system, graph)
		for range rate {
			requireNoError(t, instance.Advance(float64(1/float32(rate))))
		}
		if diff := cmp.Diff(expected, readSnapshot(t, instance)); diff != "" {
			t.Errorf("a second at %d frames a second differs from 60 steps:\n%s", rate, diff)
		}
	}
}
