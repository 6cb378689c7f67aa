package lighting

import (
	"fmt"
	"math"
	"math/bits"
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/systems"
)

type vec = mgl32.Vec3

func newView(tb testing.TB, camera components.Camera, eye, target vec, width, height int) *systems.View {
	tb.Helper()
	view, err := systems.NewView(camera, mgl32.LookAtV(eye, target, vec{0, 1, 0}).Inv(), width, height)
	if err != nil {
		tb.Fatal(err)
	}
	return &view
}

// getRelativeRay returns the camera-relative ray through pixel.
func getRelativeRay(view systems.View, pixel mgl32.Vec2) systems.Ray {
	view.Position = vec{}
	return view.Ray(pixel)
}

// listLights returns the indices of the volumes in the cluster at a distance along the ray of pixel, as the shader finds them.
func (c *Clusters) listLights(pixel mgl32.Vec2, distance float32) (indices []int) {
	if len(c.Tiles) == 0 {
		return nil
	}
	tile := c.Tiles[int(pixel[1])/c.TileSize*c.ColumnCount+int(pixel[0])/c.TileSize]
	words, wordCount := c.Words[tile.Offset:], int(tile.WordCount)
	for i, mask := range words[tile.findSlice(math.Float32bits(distance+c.DistanceBias))*wordCount:][:wordCount] {
		for ; mask != 0; mask &= mask - 1 {
			indices = append(indices, int(c.Visible[words[(int(tile.LastSlice)+1)*wordCount+32*i+bits.TrailingZeros32(mask)]]))
		}
	}
	return indices
}

func toFloat64(v vec) mgl64.Vec3 { return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

func (v *LightVolume) containsPoint(point vec) bool {
	offset := toFloat64(point).Sub(toFloat64(v.Position))
	return offset.Len() < float64(v.Range) && (v.Direction == vec{} || offset.Dot(toFloat64(v.Direction)) > offset.Len()*math.Cos(float64(v.OuterAngle)))
}

func TestClustersContainEveryLightThatReachesAPoint(t *testing.T) {
	var clusters Clusters
	reachingCount := 0
	for seed := range uint64(300) {
		random := rand.New(rand.NewPCG(seed, 1))
		getLogUniform := func(low, high float64) float32 { return float32(low * math.Pow(high/low, random.Float64())) }
		getDirection := func() vec {
			return vec{float32(random.NormFloat64()), float32(random.NormFloat64()), float32(random.NormFloat64())}.Normalize()
		}
		scale := getLogUniform(0.01, 1000)
		camera := components.Camera{FOV: getLogUniform(0.05, 3.1), Near: scale / 1000}
		if seed%3 == 0 {
			camera.Height = scale * getLogUniform(1, 30)
		}
		if seed%2 == 0 || camera.Height > 0 {
			camera.Far = 50 * scale
		}
		view := newView(t, camera, vec{}, getDirection(), int(getLogUniform(1, 2000)), int(getLogUniform(1, 1000)))
		getPixel := func() mgl32.Vec2 {
			return mgl32.Vec2{float32(random.IntN(8*view.Width)) / 8, float32(random.IntN(8*view.Height)) / 8}
		}
		volumes := make([]LightVolume, int(getLogUniform(1, 400)))
		for i := range volumes {
			v := &volumes[i]
			if v.Range = scale * getLogUniform(0.01, 10); random.IntN(50) == 0 {
				v.Range = 1e15
			}
			v.Position = getRelativeRay(*view, getPixel()).At(scale * getLogUniform(0.01, 60)).Add(getDirection().Mul(min(v.Range, 10*scale) * 1.2 * random.Float32()))
			if random.IntN(2) == 0 {
				v.Direction, v.OuterAngle = getDirection(), min(getLogUniform(0.02, 2.5), math.Pi/2)
			}
		}
		clusters.Build(view, volumes, nil)
		for range 400 {
			pixel, distance := getPixel(), scale*getLogUniform(0.002, 50)
			// Most points are near the boundary of a volume, where a cluster is most likely to be too small.
			if v := &volumes[random.IntN(len(volumes))]; v.Range < 1e15 {
				offset := getDirection().Mul(v.Range * 0.999)
				if v.Direction != (vec{}) {
					rotation := mgl32.QuatRotate(v.OuterAngle*0.999, v.Direction.Cross(offset).Normalize())
					offset = rotation.Rotate(v.Direction).Mul(v.Range * min(1.5*random.Float32(), 0.999))
				}
				point := v.Position.Add(offset)
				if p, ok := view.Project(point); ok && p[0] >= 0 && p[1] >= 0 && p[0] < float32(view.Width) && p[1] < float32(view.Height) {
					pixel, distance = p, point.Dot(view.Ray(p).Direction)
				}
			}
			point, listed := getRelativeRay(*view, pixel).At(distance), clusters.listLights(pixel, distance)
			for i := range volumes {
				if point.Dot(view.Forward) > camera.Near && volumes[i].containsPoint(point) {
					if reachingCount++; !slices.Contains(listed, i) {
						t.Fatalf("seed %d: the cluster of pixel %v at distance %v lacks light %d, %+v", seed, pixel, distance, i, volumes[i])
					}
				}
			}
		}
	}
	if reachingCount < 100_000 {
		t.Errorf("lights reached %d points, expected at least 100,000", reachingCount)
	}
}

// A gridScene is a square grid of lights with a range of 3 m, 1 m above a floor, at 1920 × 1080.
type gridScene struct {
	side        int
	eye, target vec
	isSpot      bool
}

var gridScenes = []gridScene{
	{side: 8, eye: vec{0, 3, 12}, target: vec{0, 0.5, 0}},
	{side: 32, eye: vec{0, 22, 52}},
	{side: 64, eye: vec{0, 44, 104}},
	{side: 128, eye: vec{0, 88, 208}},
	{side: 32, eye: vec{0, 22, 52}, isSpot: true},
}

func (s gridScene) String() string {
	return fmt.Sprint(s.side*s.side, map[bool]string{false: " points", true: " spots"}[s.isSpot])
}

func (s gridScene) create(tb testing.TB) (*systems.View, []LightVolume) {
	tb.Helper()
	volumes := make([]LightVolume, s.side*s.side)
	getCoordinate := func(cell int) float32 { return (float32(cell) + 0.5 - float32(s.side)/2) * 1.875 }
	for i := range volumes {
		volumes[i] = LightVolume{Position: vec{getCoordinate(i % s.side), 1, getCoordinate(i / s.side)}.Sub(s.eye), Range: 3}
		if s.isSpot {
			volumes[i].Direction, volumes[i].OuterAngle = vec{0, -1, 0}, 1
		}
	}
	return newView(tb, components.Camera{}, s.eye, s.target, 1920, 1080), volumes
}

// measureOverhead returns the number of lights that are listed at the floor's pixels, over the number that reach them.
func measureOverhead(c *Clusters, view *systems.View, volumes []LightVolume) float64 {
	var listedCount, reachingCount int
	for y := 0; y < view.Height; y += 7 {
		for x := 0; x < view.Width; x += 7 {
			pixel := mgl32.Vec2{float32(x) + 0.5, float32(y) + 0.5}
			if ray := getRelativeRay(*view, pixel); ray.Direction[1] < 0 {
				distance := -view.Position[1] / ray.Direction[1]
				for _, i := range c.listLights(pixel, distance) {
					if listedCount++; volumes[i].containsPoint(ray.At(distance)) {
						reachingCount++
					}
				}
			}
		}
	}
	return float64(listedCount) / float64(reachingCount)
}

func TestClustersListFewLightsThatDoNotReach(t *testing.T) {
	for i, limit := range []float64{1.25, 1.4, 1.45, 1.55, 2.4} {
		var clusters Clusters
		view, volumes := gridScenes[i].create(t)
		clusters.Build(view, volumes, nil)
		if overhead := measureOverhead(&clusters, view, volumes); !(overhead <= limit) {
			t.Errorf("%v: %.2f lights are listed for each that reaches, expected at most %v", gridScenes[i], overhead, limit)
		}
	}
}

func TestHugeLightDoesNotCoarsenSlices(t *testing.T) {
	var clusters Clusters
	view, volumes := gridScenes[1].create(t)
	volumes = append(volumes, LightVolume{Range: 1e15})
	clusters.Build(view, volumes, nil)
	if overhead := measureOverhead(&clusters, view, volumes); !(overhead <= 1.4) {
		t.Errorf("%.2f lights are listed for each that reaches, expected at most 1.4", overhead)
	}
}

func TestClustersDoNotDependOnWorkersOrHistory(t *testing.T) {
	workers := parallel.New(4)
	defer workers.Close()
	var reused Clusters
	for _, scene := range slices.Backward(gridScenes) {
		var expected Clusters
		view, volumes := scene.create(t)
		expected.Build(view, volumes, nil)
		if reused.Build(view, volumes, workers); !slices.Equal(reused.Tiles, expected.Tiles) || !slices.Equal(reused.Words, expected.Words) {
			t.Errorf("%v: reused clusters built by 4 threads differ from new ones built by 1", scene)
		}
	}
}

func TestClustersAreCachedAndRebuiltWithoutAllocating(t *testing.T) {
	var clusters Clusters
	view, volumes := gridScenes[1].create(t)
	if !clusters.Build(view, volumes, nil) || clusters.Build(view, volumes, nil) {
		t.Error("Build reported no change for new lights, or a change for the same ones")
	}
	if count := testing.AllocsPerRun(4, func() {
		if volumes[0].Range = 5 - volumes[0].Range; !clusters.Build(view, volumes, nil) {
			t.Error("Build reported no change for a new Range")
		}
	}); count != 0 {
		t.Errorf("Build allocates %v times, expected 0", count)
	}
	clusters.Build(view, nil, nil)
	if view.Width++; clusters.Build(view, nil, nil) || len(clusters.Tiles) != 0 {
		t.Errorf("without lights, a new view changed the clusters or left %d tiles, expected none", len(clusters.Tiles))
	}
}

func TestClusterMemoryIsBounded(t *testing.T) {
	const maxWordCount = 4 << 20
	view := newView(t, components.Camera{}, vec{}, vec{0, 0, -1}, 3840, 2160)
	volumes := make([]LightVolume, MaxClusteredLights+3)
	for i := range volumes {
		volumes[i] = LightVolume{Position: vec{0, 0, -float32(i)}, Range: 1 + 1.1*float32(i)}
	}
	var clusters Clusters
	if clusters.Build(view, volumes, nil); len(clusters.Words) > maxWordCount || clusters.OverflowCount != 3 {
		t.Errorf("lights that all cover the image take %d words and %d overflow, expected at most %d and 3", len(clusters.Words), clusters.OverflowCount, maxWordCount)
	}
}

// BenchmarkClusters rebuilds the clusters for a camera that moves in every frame.
func BenchmarkClusters(b *testing.B) {
	workers := parallel.New(0)
	defer workers.Close()
	for _, scene := range gridScenes {
		for _, pool := range []*parallel.Pool{nil, workers} {
			b.Run(fmt.Sprint(scene, "/threads=", pool.Count()), func(b *testing.B) {
				view, volumes := scene.create(b)
				var clusters Clusters
				clusters.Build(view, volumes, pool)
				b.ReportAllocs()
				for b.Loop() {
					view.Position[0] = 1e-3 - view.Position[0]
					clusters.Build(view, volumes, pool)
				}
				b.ReportMetric(measureOverhead(&clusters, view, volumes), "listed/reaching")
				b.ReportMetric(float64(16*len(clusters.Tiles)+4*len(clusters.Words))/1024, "KiB")
				b.ReportMetric(float64(clusters.TileSize), "px/tile")
			})
		}
	}
}
