package sinew_test

import (
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

// expectSamePart compares the world-space triangles, normals and UVs of the part with this name in entities 1 and 2.
func expectSamePart(t *testing.T, engine *sinew.Engine, name string) {
	t.Helper()
	var corners [2][]mgl32.Vec3
	for i := range corners {
		matrix := must(engine.Joint(uint64(i+1), ""))
		for surface := range must(engine.Surfaces(uint64(i + 1))) {
			if surface.Name != name {
				continue
			}
			for triangle := range slices.Chunk(surface.Indices, 3) {
				if matrix.Det() < 0 {
					slices.Reverse(triangle) // as the renderer does
				}
			}
			for _, index := range surface.Indices {
				corners[i] = append(corners[i], mgl32.TransformCoordinate(surface.Positions[index], matrix), mgl32.TransformNormal(surface.Normals[index], matrix).Mul(0.01))
				if surface.UVs != nil {
					corners[i] = append(corners[i], surface.UVs[index].Vec3(0))
				}
			}
		}
	}
	if len(corners[0]) == 0 || !slices.EqualFunc(corners[0], corners[1], func(a, b mgl32.Vec3) bool { return a.Sub(b).Len() < 1e-4 }) {
		t.Errorf("the extracted part %q has %d values that differ from the %d of the original", name, len(corners[1]), len(corners[0]))
	}
}

func TestExtractedSwordFitsItsJoint(t *testing.T) {
	knight, engine := must(loaders.GLTFFile(testenv.Shared(t, "gltf/games/KayKit_Knight.glb"))), newEngine(t, sinew.Options{NoGPU: true})
	sword := must(knight.ExtractPart("1H_Sword"))
	if len(sword.Indices) != 3*300 || len(sword.Clips) != 0 || sword.Materials[0] != knight.Materials[0] {
		t.Errorf("the sword has %d indices and %d clips, expected 900, none, and the knight's material", len(sword.Indices), len(sword.Clips))
	}
	runItems(t, engine,
		sinew.Item{ID: 1, Mesh: &components.Mesh{Model: knight}, Animator: &components.Animator{Time: 0.4}},
		sinew.Item{ID: 2, Mesh: &components.Mesh{Model: sword}, Parent: &components.Parent{ID: 1, Joint: "handslot.r"}})
	expectSamePart(t, engine, "1H_Sword")
	if _, err := knight.ExtractPart("1H_Sord"); err == nil || !strings.Contains(err.Error(), `did you mean "1H_Sword"`) {
		t.Errorf("the error is %v, expected it to suggest 1H_Sword", err)
	}
}

func TestExtractPartKeepsScaleAndMirroring(t *testing.T) {
	newNode := func(name string, parent int, scale mgl32.Vec3) asset.SourceNode {
		node := asset.Node{Name: name, Parent: parent, Translation: mgl32.Vec3{1, 2, 3}, Rotation: mgl32.QuatRotate(0.7, mgl32.Vec3{0.6, 0, 0.8}), Scale: scale}
		triangle := asset.Geometry{Positions: []mgl32.Vec3{{1, 0, 0}, {0, 1, 0}, {0, 0, 1}}, Joints: make([]uint16, 3), Weights: []float32{1, 1, 1}}
		return asset.SourceNode{Node: node, Mesh: []*asset.Geometry{&triangle}}
	}
	source := asset.Source{Nodes: []asset.SourceNode{
		newNode("root", -1, mgl32.Vec3{0.5, 0.5, 0.5}), newNode("joint", 0, mgl32.Vec3{-1, 2, 1}), newNode("attached", 1, mgl32.Vec3{1, 1, 3}),
		newNode("prop", 0, mgl32.Vec3{2, -1, 1}), newNode("skinned", 0, mgl32.Vec3{1, 1, 1}),
	}}
	source.Nodes[4].Skin = &asset.Skin{Joints: []int{1}}
	model, engine := must(asset.NewModel(&source)), newEngine(t, sinew.Options{NoGPU: true})
	for name, item := range map[string]sinew.Item{
		"joint": {Parent: &components.Parent{ID: 1, Joint: "joint"}}, "attached": {Parent: &components.Parent{ID: 1, Joint: "joint"}}, "skinned": {},
		"prop": {Transform: &components.Transform{Position: model.Rest.Nodes[must(model.Skeleton.Find("prop"))].Col(3).Vec3()}},
	} {
		item.ID, item.Mesh = 2, &components.Mesh{Model: must(model.ExtractPart(name))}
		original := sinew.Item{ID: 1, Mesh: &components.Mesh{Model: model}}
		runItems(t, engine, original, item)
		expectSamePart(t, engine, name)
	}
}
