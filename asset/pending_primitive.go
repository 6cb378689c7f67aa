package asset

import (
	"cmp"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/rig"
)

// A pendingPrimitive is a geometry that has not yet been merged into the model.
type pendingPrimitive struct {
	*Geometry
	primitiveKey
	// order maps each vertex of the primitive to its index in the geometry.
	order   []uint32
	streams rig.StreamSet
}

// Parts whose keys are equal share a primitive.
type primitiveKey struct {
	geometry  *Geometry
	skin      *Skin
	morphNode int // whose weights morph it, or -1
}

func (k primitiveKey) isDeformed() bool { return k.skin != nil || k.morphNode >= 0 }

func (g *Geometry) wrapError(err error) error {
	return fmt.Errorf("%s: %w", cmp.Or(g.Name, "geometry"), err)
}

func (g *Geometry) validate() error {
	type stream struct {
		name   string
		length int
	}
	streams := []stream{{"Normals", len(g.Normals)}, {"Tangents", len(g.Tangents)}, {"Colors", len(g.Colors)}, {"UVs", len(g.UVs)}, {"UVs1", len(g.UVs1)}}
	for _, target := range g.Targets {
		streams = append(streams, stream{"MorphTarget.Positions", len(target.Positions)}, stream{"MorphTarget.Normals", len(target.Normals)},
			stream{"MorphTarget.Tangents", len(target.Tangents)}, stream{"MorphTarget.Colors", len(target.Colors)},
			stream{"MorphTarget.UVs", len(target.UVs)}, stream{"MorphTarget.UVs1", len(target.UVs1)})
	}
	count := len(g.Positions)
	for _, s := range streams {
		if s.length != 0 && s.length != count {
			return fmt.Errorf("len(%s) is %d, expected 0 or %d, the position count", s.name, s.length, count)
		}
	}
	switch corners := g.Topology.getCornerCount(); {
	case g.Topology > Points:
		return fmt.Errorf("Geometry.Topology is %d, expected Triangles, Lines or Points", g.Topology)
	case len(g.Joints) != len(g.Weights) || len(g.Weights) != count*g.influenceCount():
		return fmt.Errorf("len(Joints) is %d and len(Weights) is %d, expected the same multiple of the %d vertices", len(g.Joints), len(g.Weights), count)
	case g.Indices == nil && count%corners != 0:
		return fmt.Errorf("the vertex count is %d, expected a multiple of %d without indices", count, corners)
	case len(g.Indices)%corners != 0:
		return fmt.Errorf("the index count is %d, expected a multiple of %d", len(g.Indices), corners)
	}
	return nil
}

func (g *Geometry) influenceCount() int { return len(g.Weights) / max(len(g.Positions), 1) }

// isFlatShaded reports whether each triangle gets its own three vertices with the face normal.
func (g *Geometry) isFlatShaded() bool { return len(g.Normals) == 0 && g.Topology == Triangles }

// indexCount returns the length of its part of Model.Indices.
func (g *Geometry) indexCount() int {
	if g.Topology != Triangles {
		return 0
	}
	if g.Indices == nil {
		return len(g.Positions)
	}
	return len(g.Indices)
}

// resizeScratch returns n uninitialized elements of a scratch buffer.
func resizeScratch[T any](scratch *[]T, n int) []T {
	if len(*scratch) < n {
		*scratch = make([]T, max(n, 2*len(*scratch)))
	}
	return (*scratch)[:n]
}

// getSequentialIndices returns a read-only slice of 0, 1, … n-1.
func (b *builder) getSequentialIndices(n int) []uint32 {
	if len(b.sequentialIndices) < n {
		resizeScratch(&b.sequentialIndices, n)
		for i := range b.sequentialIndices {
			b.sequentialIndices[i] = uint32(i)
		}
	}
	return b.sequentialIndices[:n]
}

// newPendingPrimitive selects a geometry's vertices, in time linear in the index count, since geometries may share one vertex array.
func (b *builder) newPendingPrimitive(key primitiveKey) (pendingPrimitive, error) {
	p := pendingPrimitive{Geometry: key.geometry, primitiveKey: key, streams: key.geometry.findStreams()}
	if err := p.validate(); err != nil {
		return p, err
	}
	used := resizeScratch(&b.used, len(p.Positions))
	if !markIndices(used, p.Indices) {
		return p, fmt.Errorf("an index is %d, expected one in [0, %d)", slices.Max(p.Indices), len(used))
	}
	switch {
	case p.Indices != nil && (p.isFlatShaded() || p.Topology != Triangles):
		p.order = p.Indices
		for _, vertex := range p.Indices {
			used[vertex] = false
		}
	case p.Indices == nil || b.keepOrder || len(p.Indices) >= len(used) && !slices.Contains(used, false):
		p.order = b.getSequentialIndices(len(used))
		clear(used)
	default:
		p.order = make([]uint32, 0, min(len(used), len(p.Indices)))
		for _, vertex := range p.Indices {
			if used[vertex] {
				p.order, used[vertex] = append(p.order, vertex), false
			}
		}
	}
	return p, nil
}

// markIndices sets flags[i] for each i in indices, and reports whether all were in range.
func markIndices(flags []bool, indices []uint32) bool {
	for _, i := range indices {
		if uint(i) >= uint(len(flags)) {
			return false
		}
		flags[i] = true
	}
	return true
}

func (p *pendingPrimitive) blockCount() int { return (len(p.order) + BlockSize - 1) / BlockSize }

func (p *pendingPrimitive) estimateBytes() int64 {
	const streams, tangent, unskinned, influence, records = 16 + 12 + 16 + 8 + 8, 16, 24, 16, 512
	vertex := streams
	if p.isDeformed() {
		vertex += unskinned*(1+len(p.Targets)) + influence*p.influenceCount()
	}
	if p.streams&rig.TangentStream != 0 {
		vertex += tangent
	}
	return int64(p.countAllBlocks())*BlockSize*int64(vertex) + 4*int64(p.indexCount()) + records
}

// computeFaceNormals computes each triangle's unit normal after adding offsets, which may be empty, to its vertices.
func (p *pendingPrimitive) computeFaceNormals(normals, offsets []mgl32.Vec3) {
	// In float64 the products of tiny or huge edges stay in range.
	corner := func(vertex uint32) (x, y, z float64) {
		at := &p.Positions[vertex]
		if len(offsets) == 0 {
			return float64(at[0]), float64(at[1]), float64(at[2])
		}
		by := &offsets[vertex]
		return float64(at[0] + by[0]), float64(at[1] + by[1]), float64(at[2] + by[2])
	}
	for i := range normals {
		x, y, z := corner(p.order[3*i])
		ux, uy, uz := corner(p.order[3*i+1])
		vx, vy, vz := corner(p.order[3*i+2])
		ux, uy, uz, vx, vy, vz = ux-x, uy-y, uz-z, vx-x, vy-y, vz-z
		x, y, z = uy*vz-uz*vy, uz*vx-ux*vz, ux*vy-uy*vx
		scale, normal := 1/math.Sqrt(x*x+y*y+z*z+1e-300), &normals[i]
		normal[0], normal[1], normal[2] = float32(x*scale), float32(y*scale), float32(z*scale)
	}
}
