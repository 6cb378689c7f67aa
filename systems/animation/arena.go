package animation

import (
	"sync"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
)

// A blockPool contains the memory of one frame. Threads claim it a block at a time, so an instance that needs none costs nothing.
type blockPool[T any] struct {
	mutex        sync.Mutex
	blocks       [][]T
	claimedCount int
}

// claim returns a block of at least length elements, whose values are unspecified.
func (p *blockPool[T]) claim(length int, allocate func(int) []T) []T {
	p.mutex.Lock()
	defer p.mutex.Unlock()
	if p.claimedCount == len(p.blocks) {
		p.blocks = append(p.blocks, nil)
	}
	block := &p.blocks[p.claimedCount]
	if p.claimedCount++; len(*block) < length {
		*block = allocate(length)
	}
	return *block
}

// reset frees the claimed blocks for reuse. A pool that is far too large shrinks by one block.
func (p *blockPool[T]) reset() {
	const minBlockCount = 64
	if last := len(p.blocks) - 1; last > 4*p.claimedCount+minBlockCount {
		p.blocks[last], p.blocks = nil, p.blocks[:last]
	}
	p.claimedCount = 0
}

// cutPrefix removes the first count elements of *s, and returns them with no spare capacity.
func cutPrefix[T any](s *[]T, count int) (prefix []T) {
	prefix, *s = (*s)[:count:count], (*s)[count:]
	return prefix
}

func allocateZeroed[T any](length int) []T { return make([]T, length) }

// An arena contains the poses and parts of a frame's dynamic instances.
type arena struct {
	poses    blockPool[asset.Pose]
	matrices blockPool[mgl32.Mat4]
	weights  blockPool[float32]
	parts    blockPool[components.Part]
}

func (a *arena) reset() {
	for _, block := range a.parts.blocks[:a.parts.claimedCount] {
		clear(block) // Their materials point into the game's memory.
	}
	a.poses.reset()
	a.matrices.reset()
	a.weights.reset()
	a.parts.reset()
}

// An allocator is the unused part of the blocks that one thread has claimed.
type allocator struct {
	arena    *arena
	poses    []asset.Pose
	matrices []mgl32.Mat4
	weights  []float32
	parts    []components.Part
	// matrixCount is the number of matrices that it has allocated.
	matrixCount int
}

// allocatePose returns memory for a pose of model. An edited pose may need a normal palette even if the model's clips do not.
func (a *allocator) allocatePose(model *asset.Model, edited bool) *asset.Pose {
	const posesPerBlock, matricesPerBlock = 128, 4096
	count := countMatrices(model, edited)
	a.matrixCount += count
	if len(a.poses) == 0 {
		a.poses = a.arena.poses.claim(posesPerBlock, allocateZeroed)
	}
	if len(a.matrices) < count {
		a.matrices = a.arena.matrices.claim(max(count, matricesPerBlock), kernel.AllocateAligned)
	}
	pose := &cutPrefix(&a.poses, 1)[0]
	pose.MorphWeights = a.allocateWeights(len(model.Rest.MorphWeights))
	assignMatrices(pose, model, cutPrefix(&a.matrices, count))
	return pose
}

// allocateWeights returns count numbers, whose values are unspecified.
func (a *allocator) allocateWeights(count int) []float32 {
	const weightsPerBlock = 1024
	if len(a.weights) < count {
		a.weights = a.arena.weights.claim(max(count, weightsPerBlock), allocateZeroed)
	}
	return cutPrefix(&a.weights, count)
}

// allocateParts returns count zero parts.
func (a *allocator) allocateParts(count int) []components.Part {
	const partsPerBlock = 256
	if len(a.parts) < count {
		a.parts = a.arena.parts.claim(max(count, partsPerBlock), allocateZeroed)
	}
	return cutPrefix(&a.parts, count)
}

// newPose returns memory for an unedited pose of model that outlives the frame.
func newPose(model *asset.Model) *asset.Pose {
	pose := &asset.Pose{MorphWeights: make([]float32, len(model.Rest.MorphWeights))}
	assignMatrices(pose, model, kernel.AllocateAligned[mgl32.Mat4](countMatrices(model, false)))
	return pose
}

func countMatrices(model *asset.Model, edited bool) int {
	count := len(model.Rest.Palette) + 1 + len(model.Rest.Nodes)
	if edited || model.Rig.MayNeedNormalPalette {
		count += len(model.Rest.Palette)
	}
	return count
}

// assignMatrices divides matrices into the palette, model space, the nodes and the normal palette's capacity.
// The middle two, which [kernel.Set.World] fills, are also the palette's spare capacity.
func assignMatrices(pose *asset.Pose, model *asset.Model, matrices []mgl32.Mat4) {
	paletteEnd := len(model.Rest.Palette)
	nodesEnd := paletteEnd + 1 + len(model.Rest.Nodes)
	pose.Palette, pose.Nodes, pose.NormalPalette = matrices[:paletteEnd:nodesEnd], matrices[paletteEnd+1:nodesEnd:nodesEnd], matrices[nodesEnd:nodesEnd]
}
