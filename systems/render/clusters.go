package render

import (
	"unsafe"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/lod"
)

// These must match raster_work.wgsl and raster_item.wgsl.
const (
	clusterVertexCount, clusterTriangleCount = 64, 128
	partShift                                = 27
	maxClusteredPartCount                    = 1 << (32 - partShift)
)

// maxClusteredTriangleCount bounds the time and memory of building a model's clusters.
const maxClusteredTriangleCount = 1 << 19

// A cluster is neighbouring triangles that one workgroup draws, laid out as in raster_item.wgsl.
type cluster struct {
	vertexCount, triangleCount uint32
	vertices                   [clusterVertexCount]uint32
	triangles                  [clusterTriangleCount][4]uint8
	attributes                 [clusterVertexCount]vertexAttributes
}

// A clusterLevel describes the clusters of one level of detail. Parts share those at their ends.
type clusterLevel struct {
	span
	parts          []span
	smallPixelSize float32
	triangleCount  int
}

// A clusterBuffer contains the clusters of a model's levels. buffer is nil if they exceed the device's limit.
type clusterBuffer struct {
	resourceScope
	buffer *gpu.Buffer
	levels []clusterLevel
}

// canCluster reports whether the model is within the limits of its clusters.
func (m *model) canCluster() bool {
	return len(m.parts) <= maxClusteredPartCount && m.indices.end-m.indices.start <= 3*maxClusteredTriangleCount
}

// buildClusters builds those of the model's levels unless it has them, and reports whether they are on the GPU.
// source is needed only if it has no chain.
func (m *model) buildClusters(source *asset.Model) bool {
	b := &m.clusters
	if len(b.levels) == len(m.levels) {
		return b.buffer != nil
	}
	chain := m.chain
	if chain == nil {
		chain = &lod.Chain{Levels: []lod.Level{{Model: source, SmallPixelSize: lod.FindSmallPixelSize(source)}}}
	}
	b.release()
	*b = clusterBuffer{resourceScope: resourceScope{context: m.context}, levels: make([]clusterLevel, len(chain.Levels))}
	var clusters []cluster
	for i, level := range chain.Levels {
		clusters = b.levels[i].appendClusters(clusters, level.Model)
		b.levels[i].smallPixelSize = level.SmallPixelSize
	}
	if size := len(clusters) * int(unsafe.Sizeof(cluster{})); size > 0 && size <= m.context.getBindingLimit() {
		b.buffer = b.newBuffer(gpu.BufferDesc{Label: "clusters", Usage: gpu.BufferStorage, Data: gpu.Bytes(clusters)})
		m.context.stats.UploadedBytes += size
	}
	return b.buffer != nil
}

// appendClusters splits the triangles of source in their order, which in a chain is that of the vertex cache.
func (l *clusterLevel) appendClusters(clusters []cluster, source *asset.Model) []cluster {
	attributes := interleaveAttributes(source)
	// lanes contains where each vertex was last added, which is stale unless that lane still has it.
	lanes := make([]uint8, len(attributes))
	l.start = len(clusters)
	for partIndex, part := range source.Parts {
		primitive, partBits := &source.Primitives[part.Primitive], uint32(partIndex)<<partShift
		var own span
		for indices := source.Indices[primitive.FirstIndex:][:primitive.IndexCount]; len(indices) >= 3; indices = indices[3:] {
			if len(clusters) == l.start || !clusters[len(clusters)-1].fits(indices[:3], partBits, lanes) {
				clusters = append(clusters, cluster{})
			}
			if own.end == 0 {
				own.start = len(clusters) - 1
			}
			own.end = len(clusters)
			c := &clusters[len(clusters)-1]
			for corner, index := range indices[:3] {
				if !c.contains(partBits|index, lanes[index]) {
					lanes[index], c.vertices[c.vertexCount], c.attributes[c.vertexCount] = uint8(c.vertexCount), partBits|index, attributes[index]
					c.vertexCount++
				}
				c.triangles[c.triangleCount][corner] = lanes[index]
			}
			c.triangles[c.triangleCount][3] = uint8(partIndex)
			c.triangleCount++
		}
		l.parts, l.triangleCount = append(l.parts, own), l.triangleCount+primitive.IndexCount/3
	}
	l.end = len(clusters)
	return clusters
}

func (c *cluster) contains(vertex uint32, lane uint8) bool {
	return uint32(lane) < c.vertexCount && c.vertices[lane] == vertex
}

// fits reports whether the cluster has room for a triangle and its vertices.
func (c *cluster) fits(indices []uint32, partBits uint32, lanes []uint8) bool {
	count := c.vertexCount
	for _, index := range indices {
		count += toBit(!c.contains(partBits|index, lanes[index]))
	}
	return count <= clusterVertexCount && c.triangleCount < clusterTriangleCount
}
