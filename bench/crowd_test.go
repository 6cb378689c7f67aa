package bench

import (
	"fmt"
	"os/exec"
	"path"
	"runtime"
	"slices"
	"strings"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/benchscene"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

const crowdSize = 1000

// A characterAsset is a character's glTF file, and a clip that animates all of it.
type characterAsset struct{ file, clip string }

var (
	cesiumMan  = characterAsset{"khronos/CesiumMan.glb", ""}
	fox        = characterAsset{"khronos/Fox.glb", "Walk"}
	knight     = characterAsset{"games/KayKit_Knight.glb", "Walking_A"}
	characters = []characterAsset{
		cesiumMan, fox, knight,
		{"games/Quaternius_CharacterGun.glb", "CharacterArmature|Walk"},
		{"games/Quaternius_Wolf.glb", "AnimalArmature|Walk"},
		{"games/Quaternius_EnemyLarge.glb", "CharacterArmature|Walk"},
		{"games/Greenman.glb", "2_move"},
	}
)

func (c characterAsset) String() string { return strings.TrimSuffix(path.Base(c.file), ".glb") }

func requireNoError(tb testing.TB, err error) {
	if err != nil {
		tb.Helper()
		tb.Fatal(err)
	}
}

func (c characterAsset) newCrowd(b *testing.B, count int) *benchscene.Crowd {
	b.Helper()
	model, err := loaders.GLTFFile(testenv.Shared(b, "gltf/"+c.file))
	requireNoError(b, err)
	crowd, err := benchscene.New(model, count, c.clip, 0)
	requireNoError(b, err)
	return crowd
}

// newCPUBenchmark returns the benchmark of a crowd that has been posed and skinned once.
func newCPUBenchmark(b *testing.B, crowd *benchscene.Crowd, threads int) *benchscene.CPUBenchmark {
	b.Helper()
	r, err := crowd.NewCPUBenchmark(threads)
	requireNoError(b, err)
	b.Cleanup(r.Close)
	requireNoError(b, r.Pose())
	r.Skin()
	return r
}

var cachedBaselineNs float64

// measureBaseline returns the nanoseconds per vertex of peers/skin_plain.go on CesiumMan. It runs once per process.
// The result is 0 in WebAssembly, which cannot start a program.
func measureBaseline(b *testing.B) float64 {
	b.Helper()
	if cachedBaselineNs == 0 && runtime.GOARCH != "wasm" {
		out, err := exec.Command("go", "run", testenv.Shared(b, "peers/skin_plain.go"), testenv.Shared(b, "gltf/"+cesiumMan.file)).Output()
		requireNoError(b, err)
		_, err = fmt.Sscan(string(out), &cachedBaselineNs)
		requireNoError(b, err)
	}
	return cachedBaselineNs
}

// formatUnit prefixes unit with its column index, since the testing package sorts metrics by name.
func formatUnit(columnIndex int, unit string) string {
	return fmt.Sprintf("%02d:%s", columnIndex, strings.ReplaceAll(unit, " ", "_"))
}

func computeMedianNs(times []time.Duration) float64 {
	slices.Sort(times)
	return float64(times[len(times)/2])
}

// timeMedian runs a benchmark's loop, and returns the median nanoseconds of step.
func timeMedian(b *testing.B, step func()) float64 {
	b.ReportAllocs()
	times := make([]time.Duration, 0, 1<<16)
	for b.Loop() {
		start := time.Now()
		if step(); len(times) < cap(times) {
			times = append(times, time.Since(start))
		}
	}
	return computeMedianNs(times)
}

// measureReference returns the median nanoseconds of 101 calls of step, outside the benchmark loop.
func measureReference(step func()) float64 {
	times := make([]time.Duration, 101)
	for i := range times {
		start := time.Now()
		step()
		times[i] = time.Since(start)
	}
	return computeMedianNs(times)
}

func runEachKernel(b *testing.B, characters []characterAsset, run func(*testing.B, *benchscene.CPUBenchmark)) {
	for _, c := range characters {
		for _, set := range kernel.Sets {
			b.Run(c.String()+"/kernel="+set.Name, func(b *testing.B) {
				b.Setenv("SINEW_KERNEL", set.Name)
				run(b, newCPUBenchmark(b, c.newCrowd(b, crowdSize), 1))
			})
		}
	}
}

// BenchmarkSkin skins 1,000 characters on one thread, each into memory of its own.
func BenchmarkSkin(b *testing.B) {
	runEachKernel(b, characters, func(b *testing.B, r *benchscene.CPUBenchmark) {
		baselineNs := measureBaseline(b)
		itemNs := timeMedian(b, r.Skin) / float64(r.Vertices)
		b.ReportMetric(itemNs, "ns/vertex")
		if baselineNs > 0 {
			b.ReportMetric(baselineNs/itemNs, "×baseline")
		}
	})
}

// BenchmarkPose samples, walks the hierarchy, and builds the palette and bounds of 1,000 characters on one thread.
func BenchmarkPose(b *testing.B) { runEachKernel(b, characters, timePosing) }

// BenchmarkPalette is BenchmarkPose without the bounds, which leaves the work that ozz-animation is timed on.
func BenchmarkPalette(b *testing.B) {
	runEachKernel(b, []characterAsset{cesiumMan}, func(b *testing.B, r *benchscene.CPUBenchmark) {
		r.Frame.Instances[:len(r.Frame.Slots)][0].Model.Rig.Tree.Boxes = kernel.Boxes{}
		timePosing(b, r)
	})
}

func timePosing(b *testing.B, r *benchscene.CPUBenchmark) {
	baselineNs := measureBaseline(b)
	itemNs := timeMedian(b, func() { requireNoError(b, r.Pose()) }) / float64(r.Joints)
	b.ReportMetric(itemNs, "ns/joint")
	if baselineNs > 0 {
		b.ReportMetric(itemNs/baselineNs, "×baseline")
	}
}

// BenchmarkBlend times each way of changing a pose against a single clip.
func BenchmarkBlend(b *testing.B) {
	type animator = components.Animator
	layer := func(joint string, additive bool) func(*animator) {
		return func(a *animator) {
			a.Layers[0] = components.Layer{Clip: "1H_Melee_Attack_Chop", Time: a.Time, Weight: 0.7, Joint: joint, Additive: additive}
		}
	}
	halfwayFrom := func(clip string) func(*animator) {
		return func(a *animator) { a.Fades[0] = components.Fade{Clip: clip, Time: a.Time, Weight: 0.5} }
	}
	for _, c := range []struct {
		name      string
		character characterAsset
		configure func(*animator)
	}{
		{"CrossFade", fox, halfwayFrom("Run")},
		{"CrossFade", knight, halfwayFrom("Running_A")},
		{"LayerOnAll", knight, layer("", false)},
		{"LayerOnUpperBody", knight, layer("spine", false)},
		{"LayerOnArm", knight, layer("upperarm.r", false)},
		{"AdditiveOnAll", knight, layer("", true)},
		{"RootMotion", knight, func(a *animator) { a.Root.Mode = components.RootApply }},
		{"TwoBoneIK", knight, func(a *animator) { a.IK = []components.IK{{Joint: "wrist.r", Weight: 1}} }},
	} {
		b.Run(c.name+"/"+c.character.String(), func(b *testing.B) {
			crowd := c.character.newCrowd(b, crowdSize)
			r := newCPUBenchmark(b, crowd, 1)
			pose := func() { requireNoError(b, r.Pose()) }
			singleClipNs := measureReference(pose)
			for i := range crowd.Animators {
				c.configure(&crowd.Animators[i])
			}
			pose()
			b.ReportMetric(timeMedian(b, pose)/singleClipNs, "×one-clip")
		})
	}
}

// BenchmarkMorph skins a face with 50 targets that each move a tenth of it.
func BenchmarkMorph(b *testing.B) {
	const vertices, targets = 12000, 50
	face := &asset.Geometry{Positions: make([]mgl32.Vec3, vertices), Normals: make([]mgl32.Vec3, vertices)}
	for target := range targets {
		offsets := make([]mgl32.Vec3, vertices)
		for i := range vertices / 10 {
			offsets[(target*vertices/targets+i)%vertices] = mgl32.Vec3{0.01, 0.02, 0.03}
		}
		face.Targets = append(face.Targets, asset.MorphTarget{Positions: offsets})
	}
	model, err := asset.FromGeometry(face)
	requireNoError(b, err)
	for _, active := range []int{0, 5, 50} {
		b.Run(fmt.Sprint(active, "Active"), func(b *testing.B) {
			crowd, err := benchscene.New(model, 100, "", 0)
			requireNoError(b, err)
			crowd.Mesh.MorphWeights = slices.Repeat([]float32{0.5}, active)
			r := newCPUBenchmark(b, crowd, 1)
			b.ReportMetric(timeMedian(b, r.Skin)/float64(r.Vertices), "ns/vertex")
		})
	}
}
