package bench

import (
	"slices"
	"testing"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/demo/benchscene"
)

// BenchmarkSkinTangents skins a mesh that has tangents, with and without a material that uses them.
func BenchmarkSkinTangents(b *testing.B) {
	const vertexCount, instanceCount = 12000, 100
	for name, anisotropy := range map[string]float32{"unused": 0, "used": 1} {
		b.Run(name, func(b *testing.B) {
			g := &asset.Geometry{Material: asset.NewMaterial()}
			g.Material.Anisotropy = anisotropy
			for i := range vertexCount {
				g.Positions, g.Normals = append(g.Positions, mgl32.Vec3{float32(i), 0, 0}), append(g.Normals, mgl32.Vec3{0, 0, 1})
				g.Tangents, g.Joints, g.Weights = append(g.Tangents, mgl32.Vec4{1, 0, 0, 1}), append(g.Joints, 0, 1), append(g.Weights, 0.5, 0.5)
			}
			model, err := asset.NewModel(&asset.Source{
				Nodes: []asset.SourceNode{{Node: asset.NewNode("", -1), Mesh: []*asset.Geometry{g}, Skin: &asset.Skin{Joints: []int{0, 1}}}, {Node: asset.NewNode("", 0)}},
				Clips: []*asset.Clip{{Tracks: []asset.Track{{Node: 1, Times: []float32{0, 1}, Values: []float32{0, 0, 0, 1, 0, 0}}}}},
			})
			requireNoError(b, err)
			crowd, err := benchscene.New(model, instanceCount, "", 0)
			requireNoError(b, err)
			b.ReportMetric(timeMedian(b, newCPUBenchmark(b, crowd, 1).Skin)/(vertexCount*instanceCount), "ns/vertex")
		})
	}
}

// BenchmarkAnimatedMaterials times the animation and staging of entities whose clip moves a node, or changes a colour.
func BenchmarkAnimatedMaterials(b *testing.B) {
	times := []float32{0, 1}
	for name, clip := range map[string]*asset.Clip{
		"translation": {Tracks: []asset.Track{{Times: times, Values: []float32{0, 0, 0, 1, 0, 0}}}},
		"color":       {PropertyTracks: []asset.PropertyTrack{{Times: times, Values: []float32{0, 0, 0, 1, 0, 0}}}},
	} {
		b.Run(name, func(b *testing.B) {
			g := &asset.Geometry{Positions: []mgl32.Vec3{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}, Material: asset.NewMaterial()}
			source := asset.Source{Nodes: []asset.SourceNode{{Node: asset.NewNode("", -1), Mesh: []*asset.Geometry{g}}}, Clips: []*asset.Clip{clip}}
			if clip.PropertyTracks != nil {
				source.Properties = []asset.Property{{Owner: asset.MaterialProperty, Material: g.Material, Field: "BaseColor"}}
			}
			model, err := asset.NewModel(&source)
			requireNoError(b, err)
			crowd, err := benchscene.New(model, crowdSize, "", 0)
			requireNoError(b, err)
			engine := newEngine(b, sinew.Options{Width: 64, Height: 64, Threads: 1})
			var samples []time.Duration
			for b.Loop() {
				for i := range crowdSize {
					engine.Add(crowd.Item(i))
				}
				requireNoError(b, engine.Frame(1.0/60))
				samples = append(samples, engine.Stats().Animation+engine.Stats().Staging)
			}
			slices.Sort(samples)
			b.ReportMetric(float64(samples[len(samples)/2])/crowdSize, "ns/entity")
		})
	}
}
