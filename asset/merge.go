package asset

import (
	"errors"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

var errNotFinite = errors.New("a vertex attribute is NaN or infinite, expected finite values")

// A vertexRemap maps each lane of a primitive's blocks to its source data.
type vertexRemap struct {
	// vertices is the geometry's vertex for each lane.
	vertices []uint32
	// normalIndices is each lane's index in normals, which with flat shading has one entry per triangle.
	normalIndices []uint32
	normals       []mgl32.Vec3
}

// fillBlock stores one block of vertices, starting at lane first. positions and normals may be empty.
func (l *vertexRemap) fillBlock(block *kernel.Block, first int, positions, normals []mgl32.Vec3) {
	transpose((*[3]kernel.Row)(block[:3]), positions, l.vertices[first:])
	transpose((*[3]kernel.Row)(block[3:]), normals, l.normalIndices[first:])
}

func transpose(rows *[3]kernel.Row, values []mgl32.Vec3, indices []uint32) {
	if len(values) == 0 {
		return
	}
	for lane, i := range (*[BlockSize]uint32)(indices) {
		value := &values[i]
		rows[0][lane], rows[1][lane], rows[2][lane] = value[0], value[1], value[2]
	}
}

// mergePrimitive copies p into the model's streams, at the offsets in its Primitive.
func (b *builder) mergePrimitive(p *pendingPrimitive, primitiveIndex int) error {
	primitive := &b.Primitives[primitiveIndex]
	// vertexOrder maps each output vertex to its index in p.order.
	vertexOrder := b.getSequentialIndices(len(p.order))
	if p.skin != nil && p.Topology != Lines {
		vertexOrder = b.sortByJoints(p)
	}
	l := b.buildVertexRemap(p, vertexOrder)
	if p.Topology == Triangles {
		b.mergeIndices(p, primitive, vertexOrder)
	}
	var err error
	if primitive.Bounds = EmptyBounds(); p.isDeformed() {
		err = b.addSpans(p, primitiveIndex, &l)
	} else {
		err = b.mergeRigid(p, primitive, &l)
	}
	if err != nil {
		return err
	}
	first, count := primitive.FirstVertex, b.Vertices.Len()
	if !slicecast.Finite(gatherAttribute(&b.Colors, count, mgl32.Vec4{1, 1, 1, 1}, first, p.Colors, l.vertices)) ||
		!slicecast.Finite(gatherAttribute(&b.UVs, count, mgl32.Vec2{}, first, p.UVs, l.vertices)) ||
		!slicecast.Finite(gatherAttribute(&b.UVs1, count, mgl32.Vec2{}, first, p.UVs1, l.vertices)) {
		return errNotFinite
	}
	if p.streams&rig.TangentStream != 0 && !slicecast.Finite(gatherAttribute(&b.Tangents, count, mgl32.Vec4{}, first, p.Tangents, l.vertices)) {
		return errNotFinite
	}
	return nil
}

// buildVertexRemap pads the last block with copies of the last vertex.
func (b *builder) buildVertexRemap(p *pendingPrimitive, vertexOrder []uint32) vertexRemap {
	vertices, last := resizeScratch(&b.laneVertices, p.blockCount()*BlockSize), len(vertexOrder)-1
	for lane := range vertices {
		vertices[lane] = p.order[vertexOrder[min(lane, last)]]
	}
	if !p.isFlatShaded() {
		return vertexRemap{vertices, vertices, p.Normals}
	}
	triangles, normals := resizeScratch(&b.laneTriangles, len(vertices)), resizeScratch(&b.flatNormals, len(vertexOrder)/3)
	for lane := range triangles {
		triangles[lane] = vertexOrder[min(lane, last)] / 3
	}
	p.computeFaceNormals(normals, nil)
	return vertexRemap{vertices, triangles, normals}
}

func (b *builder) mergeIndices(p *pendingPrimitive, primitive *Primitive, vertexOrder []uint32) {
	indices, first := b.Indices[primitive.FirstIndex:][:primitive.IndexCount], uint32(primitive.FirstVertex)
	if p.Indices == nil || p.isFlatShaded() {
		for lane, corner := range vertexOrder {
			indices[corner] = first + uint32(lane)
		}
		return
	}
	indexScratch := resizeScratch(&b.indexScratch, len(p.Positions))
	for lane, i := range vertexOrder {
		indexScratch[p.order[i]] = first + uint32(lane)
	}
	for i, vertex := range p.Indices[:len(indices)] {
		indices[i] = indexScratch[vertex]
	}
}

func (b *builder) mergeRigid(p *pendingPrimitive, primitive *Primitive, l *vertexRemap) error {
	var block kernel.Block
	for i := range p.blockCount() {
		if l.fillBlock(&block, i*BlockSize, p.Positions, l.normals); !slicecast.Finite(block[:]) {
			return errNotFinite
		}
		primitive.Bounds.addRows(&block[0], &block[1], &block[2])
		b.Vertices[primitive.FirstVertex/BlockSize+i].Pack(&block)
	}
	return nil
}

// addRows extends the box to contain a block's points.
func (b *Bounds) addRows(x, y, z *kernel.Row) {
	for axis, row := range [...]*kernel.Row{x, y, z} {
		low, high := b.Min[axis], b.Max[axis]
		for _, value := range row {
			if value < low {
				low = value
			}
			if value > high {
				high = value
			}
		}
		b.Min[axis], b.Max[axis] = low, high
	}
}

// gatherAttribute copies values[indices[i]] into a stream of count elements, allocated on first use, and returns the copies.
func gatherAttribute[T comparable](stream *[]T, count int, defaultValue T, first int, values []T, indices []uint32) []T {
	if len(values) == 0 {
		return nil
	}
	if *stream == nil {
		if defaultValue == *new(T) {
			*stream = make([]T, count)
		} else {
			*stream = slices.Repeat([]T{defaultValue}, count)
		}
	}
	copies := (*stream)[first:][:len(indices)]
	for i, vertex := range indices {
		copies[i] = values[vertex]
	}
	return copies
}
