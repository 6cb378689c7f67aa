package bench

import (
	"fmt"
	"os"
	"path"
	"path/filepath"
	"runtime"
	"slices"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

func newMemoryFS(data []byte) fstest.MapFS { return fstest.MapFS{"model": {Data: data}} }

// BenchmarkLoad reads geometry and clips from memory, ready to skin. It reports the best and the median load, as the
// three.js baseline does. The goal is half of GLTFLoader's time on the first three.
func BenchmarkLoad(b *testing.B) {
	benchmarkLoads(b, []string{
		"khronos/CesiumMan.glb", "khronos/Fox.glb", "games/KayKit_Knight.glb", "games/Quaternius_Wolf.glb",
		"packed/KayKit_Knight_meshopt.glb", "khronos/MorphStressTest.glb", "khronos/RecursiveSkeletons.glb",
		"packed/CesiumMan_draco.glb", "games/Quaternius_Astronaut.glb",
	}, loaders.SkipImages())
}

// BenchmarkLoadImages includes the textures. Run it with -cpu 1,2,4 to see them decode in parallel.
func BenchmarkLoadImages(b *testing.B) {
	benchmarkLoads(b, []string{"khronos/CesiumMan.glb", "packed/CesiumMan_webp.glb", "khronos/AlphaBlendModeTest.glb"})
}

// BenchmarkLoadToFrame loads a model with its images into a running engine, and waits for the GPU to draw it. The
// pipelines are already compiled. SINEW_BENCH_MODELS lists other files, separated as in PATH.
func BenchmarkLoadToFrame(b *testing.B) {
	files := filepath.SplitList(os.Getenv("SINEW_BENCH_MODELS"))
	if len(files) == 0 {
		files = []string{testenv.Shared(b, "gltf/khronos/CesiumMan.glb"), testenv.Shared(b, "gltf/khronos/AlphaBlendModeTest.glb")}
	}
	engine, err := sinew.New(sinew.Options{Width: 256, Height: 256})
	if err != nil {
		b.Fatal(err)
	}
	defer engine.Close()
	for _, file := range files {
		b.Run(filepath.Base(file), func(b *testing.B) {
			loadAndDraw := func() (loadTime time.Duration) {
				start := time.Now()
				model, err := loaders.GLTFFile(file)
				if loadTime = time.Since(start); err != nil {
					b.Fatal(err)
				}
				defer engine.ReleaseModel(model)
				engine.Add(sinew.Item{Mesh: &components.Mesh{Model: model}})
				frameErr := engine.Frame(0)
				if _, err := engine.Image(); err != nil || frameErr != nil {
					b.Fatal(frameErr, err)
				}
				return loadTime
			}
			loadAndDraw()
			var loadTime time.Duration
			for b.Loop() {
				loadTime += loadAndDraw()
			}
			b.ReportMetric(loadTime.Seconds()*1e3/float64(b.N), "load-ms")
			b.ReportMetric((b.Elapsed()-loadTime).Seconds()*1e3/float64(b.N), "frame-ms")
		})
	}
}

func benchmarkLoads(b *testing.B, files []string, options ...loaders.Option) {
	for _, file := range files {
		b.Run(path.Base(file), func(b *testing.B) {
			data, err := os.ReadFile(testenv.Shared(b, "gltf/"+file))
			if err != nil {
				b.Fatal(err)
			}
			fsys := newMemoryFS(data)
			var times []time.Duration
			b.ReportAllocs()
			for b.Loop() {
				start := time.Now()
				if _, err := loaders.GLTF(fsys, "model", options...); err != nil {
					b.Fatal(err)
				}
				times = append(times, time.Since(start))
			}
			slices.Sort(times)
			b.ReportMetric(times[0].Seconds()*1e3, "best-ms")
			b.ReportMetric(times[len(times)/2].Seconds()*1e3, "median-ms")
		})
	}
}

// BenchmarkLoadLarge reads square grids of up to 2 million triangles. ns/triangle should not grow with the size.
// ×result is all that a load allocates, the file included, over what the model keeps; the goal is at most 3.
func BenchmarkLoadLarge(b *testing.B) {
	for _, layout := range []string{"packed", "interleaved", "skinned", "flat", "base64"} {
		for _, side := range []int{250, 1000} {
			b.Run(fmt.Sprintf("%s/triangles=%d", layout, 2*side*side), func(b *testing.B) {
				fsys := newMemoryFS(buildGridFile(side, layout))
				var ratio float64
				for b.Loop() {
					b.StopTimer()
					before := readMemoryAfterGC()
					b.StartTimer()
					model, err := loaders.GLTF(fsys, "model")
					if err != nil {
						b.Fatal(err)
					}
					b.StopTimer()
					after := readMemoryAfterGC()
					ratio = float64(after.TotalAlloc-before.TotalAlloc) / float64(after.HeapAlloc-before.HeapAlloc)
					runtime.KeepAlive(model)
					b.StartTimer()
				}
				b.ReportMetric(ratio, "×result")
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*2*side*side), "ns/triangle")
			})
		}
	}
}

func readMemoryAfterGC() (stats runtime.MemStats) {
	runtime.GC()
	runtime.GC() // The second empties the pools.
	runtime.ReadMemStats(&stats)
	return stats
}

// buildGridFile returns a square of side² cells, with normals and UVs unless its layout is flat.
func buildGridFile(side int, layout string) []byte {
	const joints = 64
	var positions, normals, uvs, interleaved, weights []float32
	var indices []uint32
	var jointIndices []uint8
	for row := range side + 1 {
		for column := range side + 1 {
			if index := uint32(len(uvs) / 2); row > 0 && column > 0 {
				previousRow := index - uint32(side) - 1
				indices = append(indices, previousRow-1, index-1, index, previousRow-1, index, previousRow)
			}
			u, v := float32(column)/float32(side), float32(row)/float32(side)
			positions, normals, uvs = append(positions, u, u*v, v), append(normals, 0, 1, 0), append(uvs, u, v)
			interleaved = append(interleaved, u, u*v, v, 0, 1, 0, u, v)
			joint := uint8(u * (joints - 2))
			jointIndices, weights = append(jointIndices, joint, joint+1, 0, 0), append(weights, v, 1-v, 0, 0)
		}
	}
	f, attributes := gltftest.New(), gltftest.Object{}
	node := f.Node(gltftest.Object{"attributes": attributes, "indices": gltftest.Accessor(f, "SCALAR", indices...)})
	switch layout {
	case "flat":
		attributes["POSITION"] = f.Floats("VEC3", positions...)
	case "interleaved":
		view := f.View(interleaved)
		f.At("bufferViews", view)["byteStride"] = 32
		for i, name := range []string{"POSITION", "NORMAL", "TEXCOORD_0"} {
			attributes[name] = f.Add("accessors", gltftest.Object{
				"bufferView": view, "byteOffset": 12 * i, "componentType": 5126, "count": len(uvs) / 2, "type": []string{"VEC3", "VEC3", "VEC2"}[i],
			})
		}
	default:
		attributes["POSITION"], attributes["NORMAL"] = f.Floats("VEC3", positions...), f.Floats("VEC3", normals...)
		attributes["TEXCOORD_0"] = f.Floats("VEC2", uvs...)
	}
	switch layout {
	case "skinned":
		attributes["JOINTS_0"], attributes["WEIGHTS_0"] = gltftest.Accessor(f, "VEC4", jointIndices...), f.Floats("VEC4", weights...)
		var nodes []int
		for range joints {
			nodes = append(nodes, f.Add("nodes", gltftest.Object{}))
		}
		node["skin"] = f.Add("skins", gltftest.Object{"joints": nodes})
	case "base64":
		return f.GLTF("")
	}
	return f.GLB()
}
