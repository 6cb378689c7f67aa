package render

import (
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// getAllIndices returns a model's triangle list, followed by the vertices of its points and lines in the order of its
// primitives. With indices, those share the code of all other draws, indirect ones included.
func getAllIndices(source *asset.Model) []uint32 {
	indices := slices.Clip(source.Indices)
	for _, primitive := range source.Primitives {
		for i := 0; primitive.Topology != asset.Triangles && i < primitive.VertexCount; i++ {
			indices = append(indices, uint32(primitive.FirstVertex+i))
		}
	}
	return indices
}

// convertPointsAndLines completes the parts that are not triangles.
func convertPointsAndLines(source *asset.Model, parts []part) {
	firstIndices, end := make([]int, len(source.Primitives)), len(source.Indices)
	for i, primitive := range source.Primitives {
		if primitive.Topology != asset.Triangles {
			firstIndices[i], end = end, end+primitive.VertexCount
		}
	}
	for i := range parts {
		p := &parts[i]
		if primitive := &source.Primitives[p.primitive]; primitive.Topology != asset.Triangles {
			p.topology, p.firstIndex, p.indexCount, p.convexity = primitive.Topology, firstIndices[p.primitive], primitive.VertexCount, convex
			p.features |= hasNoNormals * shaderFeatures(toBit(primitive.Unlit))
		}
	}
}

// toPointAndLineFlags returns the flags of a material on points or lines, which have no volume, no back faces and no shadow.
func (f materialFlags) toPointAndLineFlags() materialFlags {
	if f&isTransmissive != 0 {
		f |= isOpaque
	}
	return f&^(isTransmissive|isSolid|blursBackground|castsShadow) | isCulled
}

// describeTopology changes a pipeline for triangles into one for points or lines, on which WebGPU allows no depth bias.
func describeTopology(topology asset.Topology, desc *gpu.RenderPipelineDesc) {
	desc.Topology = [...]gpu.Topology{asset.Lines: gpu.LineList, asset.Points: gpu.PointList}[topology]
	desc.Cull, desc.Depth.Bias, desc.Depth.SlopeBias = gpu.CullNone, 0, 0
}
