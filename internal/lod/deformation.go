package lod

import (
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/geometry/simplify"
	"github.com/sinew/sinew/internal/kernel"
)

// A deformation is the joint weights and morph targets of a primitive, indexed by vertex.
type deformation struct {
	// The influences of vertex v are influences[offsets[v]:offsets[v+1]].
	influences []kernel.Influence
	offsets    []uint32
	// normalLengths holds the authored lengths, to which the normal offsets of morph targets are relative.
	normalLengths []float32
	positions     []mgl32.Vec3
	normals       []mgl32.Vec3
	targets       []morphTarget
}

// A morphTarget has the offsets of each block of the primitive, or nil for one that it does not move.
type morphTarget struct {
	weightIndex int
	blocks      []*kernel.Block
}

// getOffset returns a vertex's position offset if firstRow is 0, and its normal offset if it is 3.
func (t *morphTarget) getOffset(vertex uint32, firstRow int) mgl32.Vec3 {
	block, lane := t.blocks[vertex/asset.BlockSize], vertex%asset.BlockSize
	if block == nil {
		return mgl32.Vec3{}
	}
	return mgl32.Vec3{block[firstRow][lane], block[firstRow+1][lane], block[firstRow+2][lane]}
}

func (d *deformation) getInfluences(vertex uint32) []kernel.Influence {
	return d.influences[d.offsets[vertex]:d.offsets[vertex+1]]
}

// readDeformation unpacks a primitive's spans. It replaces the positions and normals of mesh with those before
// skinning, and sets its Deformations.
func readDeformation(spans []kernel.Span, primitive *asset.Primitive, mesh *simplify.Mesh) *deformation {
	count, firstBlock := primitive.VertexCount, primitive.FirstVertex/asset.BlockSize
	d := &deformation{
		influences: make([]kernel.Influence, 0, 2*count), offsets: make([]uint32, 1, count+1),
		normalLengths: make([]float32, count), positions: mesh.Positions, normals: mesh.Normals,
	}
	targetIndices := map[int]int{}
	for i := range spans {
		span := &spans[i]
		for blockIndex, block := range span.Blocks() {
			first := (blockIndex - firstBlock) * asset.BlockSize
			for lane := range min(asset.BlockSize, count-first) {
				normal := block.Normal(lane)
				length := normal.Len()
				if length > 0 {
					normal = normal.Mul(1 / length)
				}
				d.positions[first+lane], d.normals[first+lane], d.normalLengths[first+lane] = block.Position(lane), normal, length
				for influence := range block.Influences(lane) {
					d.influences = append(d.influences, influence)
				}
				d.offsets = append(d.offsets, uint32(len(d.influences)))
			}
		}
		for _, morph := range span.Morphs {
			index, found := targetIndices[morph.Weight]
			if !found {
				index, targetIndices[morph.Weight] = len(d.targets), len(d.targets)
				d.targets = append(d.targets, morphTarget{morph.Weight, make([]*kernel.Block, countBlocks(count))})
			}
			for k, block := range morph.Blocks {
				d.targets[index].blocks[span.First-firstBlock+int(block)] = &morph.Deltas[k]
			}
		}
	}
	mesh.Deformations = d.project()
	return d
}

// project maps each joint to a random direction, and turns each morph target by a random rotation before summing them.
// Random projections keep distances on average, so the simplifier's cost does not grow with the joints and targets.
func (d *deformation) project() []simplify.Deformation {
	random := rand.New(rand.NewPCG(1, 1))
	getDirection := func() mgl32.Vec4 {
		return mgl32.Vec4{float32(random.NormFloat64()), float32(random.NormFloat64()), float32(random.NormFloat64()), float32(random.NormFloat64())}.Normalize()
	}
	projections, directions := make([]simplify.Deformation, len(d.positions)), map[uint32]mgl32.Vec4{}
	for vertex := range projections {
		for _, influence := range d.getInfluences(uint32(vertex)) {
			direction, found := directions[influence.Joint]
			if !found {
				// Two random unit vectors are about √2 apart.
				direction = getDirection().Mul(math.Sqrt2 / 2)
				directions[influence.Joint] = direction
			}
			projections[vertex].Skin = projections[vertex].Skin.Add(direction.Mul(influence.Weight))
		}
	}
	for i := range d.targets {
		direction := getDirection()
		rotation := mgl32.Quat{W: direction[3], V: direction.Vec3()}.Mat4().Mat3()
		for blockIndex, block := range d.targets[i].blocks {
			for vertex := blockIndex * asset.BlockSize; block != nil && vertex < min((blockIndex+1)*asset.BlockSize, len(projections)); vertex++ {
				projections[vertex].Morph = projections[vertex].Morph.Add(rotation.Mul3x1(d.targets[i].getOffset(uint32(vertex), 0)))
			}
		}
	}
	return projections
}

func countBlocks(vertexCount int) int { return (vertexCount + asset.BlockSize - 1) / asset.BlockSize }
