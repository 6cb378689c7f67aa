package bench

import (
	"math"
	"math/rand/v2"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/demo/benchscene"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

// buildTerrain returns a height field of just over a million triangles.
func buildTerrain() *asset.Geometry {
	const side = 709
	var g asset.Geometry
	for i := range uint32(side * side) {
		x, z := float64(i%side), float64(i/side)
		g.Positions = append(g.Positions, mgl32.Vec3{float32(x), float32(8*math.Sin(x/20)*math.Cos(z/31) + math.Sin(x*z)), float32(z)})
		if g.Normals = append(g.Normals, mgl32.Vec3{0, 1, 0}); x > 0 && z > 0 {
			g.Indices = append(g.Indices, i-side-1, i-1, i, i-side-1, i, i-side)
		}
	}
	return &g
}

// BenchmarkRaycast casts horizontal rays through a crowd and oblique ones at a level mesh, against the time to skin that crowd.
// Only the rays that hit are counted, and the misses are charged to them.
func BenchmarkRaycast(b *testing.B) {
	crowd := newCPUBenchmark(b, cesiumMan.newCrowd(b, crowdSize), 1)
	skinning := measureReference(crowd.Skin)
	castRays := func(b *testing.B, frame *scene.Frame, height float32) {
		box, random := asset.EmptyBounds(), rand.New(rand.NewPCG(1, 2))
		for i := range len(frame.Slots) {
			box.Merge(frame.Instances[i].Bounds)
		}
		getRandomPoint := func() (p mgl32.Vec3) {
			for axis := range p {
				p[axis] = box.Min[axis] + random.Float32()*box.Size()[axis]
			}
			return p
		}
		var caster raycast.Caster
		hits := 0
		b.ReportAllocs()
		for b.Loop() {
			from := getRandomPoint().Add(mgl32.Vec3{0, height, 0})
			if _, ok := caster.Cast(frame, systems.Ray{Origin: from, Direction: getRandomPoint().Sub(from)}, raycast.Filter{}); ok {
				hits++
			}
		}
		nsPerHit := float64(b.Elapsed()) / float64(max(hits, 1))
		b.ReportMetric(nsPerHit/1000, "µs/hit")
		b.ReportMetric(100*nsPerHit/skinning, "%-of-skinning")
	}
	b.Run("Crowd", func(b *testing.B) { castRays(b, &crowd.Frame, 0) })
	b.Run("Level", func(b *testing.B) {
		model, err := asset.FromGeometry(buildTerrain())
		requireNoError(b, err)
		level, err := benchscene.New(model, 1, "", 0)
		requireNoError(b, err)
		start := time.Now()
		raycast.Prepare(model)
		buildTime := time.Since(start)
		castRays(b, &newCPUBenchmark(b, level, 1).Frame, 30)
		b.ReportMetric(float64(buildTime.Milliseconds()), "BVH-build-ms")
	})
}
