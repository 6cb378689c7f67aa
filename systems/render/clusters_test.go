package render

import (
	"math/rand/v2"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

func TestClustersContainEachPartsTrianglesInOrder(t *testing.T) {
	random := rand.New(rand.NewPCG(1, 2))
	for range 50 {
		// Few vertices fill a cluster's triangles first, and many fill its lanes.
		var nodes []asset.SourceNode
		for range 1 + random.IntN(5) {
			g := &asset.Geometry{Positions: make([]mgl32.Vec3, 3+random.IntN(1<<random.IntN(10)))}
			g.Normals = slices.Repeat([]mgl32.Vec3{{0, 0, 1}}, len(g.Positions))
			for range 3 * (1 + random.IntN(400)) {
				g.Indices = append(g.Indices, random.Uint32N(uint32(len(g.Positions))))
			}
			// Two nodes share the vertices of each geometry.
			node := asset.SourceNode{Node: asset.NewNode("", -1), Mesh: []*asset.Geometry{g}}
			nodes = append(nodes, node, node)
		}
		model, err := asset.NewModel(&asset.Source{Nodes: nodes})
		if err != nil {
			t.Fatal(err)
		}
		var level clusterLevel
		clusters := level.appendClusters(make([]cluster, 2), model)
		for partIndex, part := range model.Parts {
			var indices []uint32
			for _, c := range clusters[level.parts[partIndex].start:level.parts[partIndex].end] {
				for _, triangle := range c.triangles[:c.triangleCount] {
					for corner := 0; corner < 3 && int(triangle[3]) == partIndex; corner++ {
						indices = append(indices, c.vertices[:c.vertexCount][triangle[corner]]-uint32(partIndex)<<partShift)
					}
				}
			}
			primitive := model.Primitives[part.Primitive]
			if expected := model.Indices[primitive.FirstIndex:][:primitive.IndexCount]; !slices.Equal(indices, expected) {
				t.Fatalf("part %d has the indices %v, expected %v", partIndex, indices, expected)
			}
		}
		if level.start != 2 || level.end != len(clusters) {
			t.Fatalf("the level has the clusters %v, expected those from 2 to %d", level.span, len(clusters))
		}
	}
}
