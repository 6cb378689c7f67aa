package raycast

import (
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/geometry/bvh"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// Prepare builds a model's acceleration structure, which otherwise happens when a ray first hits its bounds. Any goroutine may call it.
func Prepare(model *asset.Model) {
	if model != nil && model.Rig != nil {
		getIndex(model)
	}
}

// An index is a model's acceleration structure for rays.
type index struct {
	parts       *bvh.Tree // at rest
	primitives  []primitiveIndex
	blocks      []kernel.BoundBlock // the deformed ones
	spanByBlock []int               // for each of those
}

type primitiveIndex struct {
	triangles *bvh.Tree // of a rigid primitive
	clusters  []cluster
}

// A cluster is a set of triangles of a deformed primitive with the same dominant joint. A skinned vertex is a convex
// combination of its joints' transforms, so the union of the joints' boxes bounds the triangles in any pose.
type cluster struct {
	triangles []uint32
	boxes     kernel.Boxes // on the palette
	bound     []jointBox   // the same, during construction
	spans     []int
}

// A jointBox bounds the bind-pose vertices of a cluster that a joint influences.
type jointBox struct {
	joint uint32 // in the palette
	box   asset.Bounds
}

const clusterSize = 64

type indexKey struct{}

func getIndex(model *asset.Model) *index {
	return rig.Derive(model.Rig, indexKey{}, func() *index {
		x := &index{primitives: make([]primitiveIndex, len(model.Primitives))}
		x.blocks, x.spanByBlock = make([]kernel.BoundBlock, model.DeformedBlocks), make([]int, model.DeformedBlocks)
		for i := range model.Rig.Spans {
			for at, block := range model.Rig.Spans[i].Blocks() {
				x.blocks[at], x.spanByBlock[at] = block, i
			}
		}
		for i := range model.Primitives {
			if primitive := &model.Primitives[i]; primitive.Deformed {
				x.primitives[i].clusters = x.buildClusters(model, primitive)
			} else {
				x.primitives[i].triangles = bvh.GetTriangles(model, primitive).Tree(model.Vertices)
			}
		}
		boxes := make([]asset.Bounds, len(model.Parts))
		for i := range model.Parts {
			part := &model.Parts[i]
			boxes[i] = model.Primitives[part.Primitive].Bounds.Transformed(model.Rest.PartMatrix(part))
		}
		x.parts = bvh.New(boxes)
		return x
	})
}

// findDominantJoint returns the palette entry with the most weight at a triangle's point with the given barycentric coordinates.
func (x *index) findDominantJoint(corners *[3]uint32, barycentrics [3]float32) (joint uint32) {
	var buffer [12]kernel.Influence
	totals, maxWeight := buffer[:0], float32(-1)
	for i, vertex := range corners {
		for influence := range x.blocks[vertex/asset.BlockSize].Influences(int(vertex % asset.BlockSize)) {
			at := slices.IndexFunc(totals, func(total kernel.Influence) bool { return total.Joint == influence.Joint })
			if at < 0 {
				at, totals = len(totals), append(totals, kernel.Influence{Joint: influence.Joint})
			}
			if totals[at].Weight += barycentrics[i] * influence.Weight; totals[at].Weight > maxWeight {
				joint, maxWeight = influence.Joint, totals[at].Weight
			}
		}
	}
	return joint
}

func (x *index) buildClusters(model *asset.Model, primitive *asset.Primitive) (clusters []cluster) {
	open := map[uint32]int{}
	for triangle := range primitive.IndexCount / 3 {
		corners := bvh.GetTriangles(model, primitive).Corners(triangle)
		joint := x.findDominantJoint(corners, [3]float32{1, 1, 1})
		at, ok := open[joint]
		if !ok || len(clusters[at].triangles) == clusterSize {
			at, open[joint], clusters = len(clusters), len(clusters), append(clusters, cluster{})
		}
		c := &clusters[at]
		c.triangles = append(c.triangles, uint32(triangle))
		for _, vertex := range corners {
			block, lane := &x.blocks[vertex/asset.BlockSize], int(vertex%asset.BlockSize)
			if span := x.spanByBlock[vertex/asset.BlockSize]; !slices.Contains(c.spans, span) {
				c.spans = append(c.spans, span)
			}
			for influence := range block.Influences(lane) {
				i := slices.IndexFunc(c.bound, func(b jointBox) bool { return b.joint == influence.Joint })
				if i < 0 {
					i, c.bound = len(c.bound), append(c.bound, jointBox{influence.Joint, asset.EmptyBounds()})
				}
				c.bound[i].box.Add(block.Position(lane))
			}
		}
	}
	for i := range clusters {
		for _, bound := range clusters[i].bound {
			clusters[i].boxes.Add(int(bound.joint), bound.box.Min, bound.box.Max)
		}
		clusters[i].bound = nil
	}
	return clusters
}
