package lod

import (
	"math"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/rig"
)

// MaxLevelCount is the most levels that [Build] returns, level 0 included.
const MaxLevelCount = 10

const (
	// Hysteresis is the fraction of the allowed error that a coarser level must be within to replace the current one.
	Hysteresis = 0.8
	// MaxPoseGrowth is the most that rotations lengthen the diagonal of a model's bounds. More shows that the pose has
	// a scale, which also scales the error.
	MaxPoseGrowth = 2
)

// A Level is a model at one level of detail.
type Level struct {
	// Model has the original's parts, primitive order, materials, skeleton, rest pose and bounds, and the same layout of
	// palette and morph weights. It holds no pointer to the original or to its Rig. A primitive that is smaller than
	// the error has no vertices and no indices. A vertex may lie outside Bounds by a few times Error.
	Model *asset.Model
	// Error is the largest of the primitives' errors, in model space at rest.
	Error float32
	// PrimitiveErrors holds each primitive's error in the space of its part of Model.Vertices.
	PrimitiveErrors []float32
	// SmallPixelSize is what [FindSmallPixelSize] returns for Model.
	SmallPixelSize float32
}

// GetError returns Error, raised for a material shader that moves vertices by up to displacement, in model space. Even a
// flat grid then needs its vertices: a level loses that displacement, but at most a slope across one of its triangles.
func (l *Level) GetError(displacement float32) float32 {
	if displacement == 0 {
		return l.Error
	}
	const slope = 1.0 / 16
	edgeLength := l.Model.Rest.Bounds.Size().Len() / float32(math.Sqrt(float64(1+len(l.Model.Indices)/3)))
	return max(l.Error, min(displacement, slope*edgeLength))
}

// A Chain is the levels of a model in order of increasing Error, each with at most three quarters of the triangles of the
// one before. Level 0 has an Error of 0 and the original's vertices, with its indices in vertex cache order.
type Chain struct{ Levels []Level }

// Build simplifies a model, which it only reads, on up to workerCount goroutines.
func Build(model *asset.Model, workerCount int) *Chain {
	if !canSimplify(model) {
		return &Chain{[]Level{{Model: copyModel(model), PrimitiveErrors: make([]float32, len(model.Primitives)), SmallPixelSize: FindSmallPixelSize(model)}}}
	}
	const trianglesPerWorker = 4096
	workerCount = min(workerCount, len(model.Indices)/3/trianglesPerWorker)
	chains := newChains(model)
	indices := make([]uint32, len(model.Indices))
	forEachIndex(workerCount, len(chains), func(i int) {
		chains[i].reorderIndices(indices)
		chains[i].simplify()
	})
	selections := selectLevels(chains)
	levels := make([]Level, 1+len(selections))
	levels[0] = Level{Model: copyModel(model), PrimitiveErrors: make([]float32, len(chains)), SmallPixelSize: FindSmallPixelSize(model)}
	levels[0].Model.Indices = indices
	forEachIndex(workerCount, len(selections), func(i int) {
		levels[1+i] = assembleLevel(levels[0].Model, chains, selections[i])
		levels[1+i].SmallPixelSize = FindSmallPixelSize(levels[1+i].Model)
	})
	return &Chain{levels}
}

// canSimplify is false for a model with points or lines, which most often lie on its surface and would leave a simplified one,
// or with streams that the levels would lose.
func canSimplify(model *asset.Model) bool {
	return !slices.ContainsFunc(model.Primitives, func(p asset.Primitive) bool {
		return p.Topology != asset.Triangles || p.Streams&rig.MorphedAttributeStreams != 0 || p.Streams != 0 && !hasUVAlignedTangents(model, &p)
	})
}

// forEachIndex calls process for each index below count.
func forEachIndex(workerCount, count int, process func(index int)) {
	var next atomic.Int64
	processRemaining := func() {
		for index := int(next.Add(1)) - 1; index < count; index = int(next.Add(1)) - 1 {
			process(index)
		}
	}
	var group sync.WaitGroup
	for range min(workerCount, count) - 1 {
		group.Go(processRemaining)
	}
	processRemaining()
	group.Wait()
}
