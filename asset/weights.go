package asset

import (
	"cmp"
	"fmt"
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/kernel"
)

func (s *Skin) validate(nodes int) error {
	if len(s.InverseBinds) != 0 && len(s.InverseBinds) < len(s.Joints) {
		return fmt.Errorf("len(InverseBinds) is %d, expected 0 or at least %d", len(s.InverseBinds), len(s.Joints))
	}
	for i, node := range s.Joints {
		if node < 0 || node >= nodes {
			return fmt.Errorf("Skin.Joints[%d] is %d, expected a node index in [0, %d)", i, node, nodes)
		}
		if len(s.InverseBinds) > 0 && !allFinite(s.InverseBinds[i][:]...) {
			return fmt.Errorf("Skin.InverseBinds[%d] contains NaN or infinity, expected finite values", i)
		}
	}
	return nil
}

// A boundJoint is one entry of the palette. Skins with the same node and inverse bind matrix share it.
type boundJoint struct {
	node        int
	inverseBind [16]uint32 // as bits, which hash much faster than floats
}

func (b *builder) getPaletteEntry(node int, inverseBind mgl32.Mat4) uint32 {
	inverseBind.SetRow(3, mgl32.Vec4{3: 1})
	key := boundJoint{node, [16]uint32(slicecast.Cast[uint32](inverseBind[:]))}
	entry, exists := b.palette[key]
	if !exists {
		entry = b.Rig.Tree.AddJoint(node, inverseBind)
		b.palette[key] = entry
	}
	return entry
}

// A skinJoint is initialized when a vertex first uses it.
type skinJoint struct {
	inverseBind *mgl32.Mat4
	box         *Bounds // the bounds of the vertices that its node influences
	entry       uint32
	lastUser    *pendingPrimitive
}

// A weightNormalizer normalizes a primitive's weights, and extends each joint's bounds by the vertices that it influences.
type weightNormalizer struct {
	*builder
	primitive *pendingPrimitive
	stride    int
	joints    []skinJoint
	entries   []uint32 // the palette entries in use
	scratch   []kernel.Influence
	err       error
}

func (b *builder) newWeightNormalizer(p *pendingPrimitive) *weightNormalizer {
	w := &weightNormalizer{builder: b, primitive: p, stride: p.influenceCount(), joints: b.skinJoints[p.skin]}
	if w.scratch = make([]kernel.Influence, max(w.stride, 1)); p.skin == nil {
		// A primitive with morph targets and no skin stays in its node's space.
		w.scratch[0] = kernel.Influence{Joint: b.getPaletteEntry(-1, identity), Weight: 1}
	} else if w.joints == nil {
		w.joints = make([]skinJoint, len(p.skin.Joints))
		b.skinJoints[p.skin] = w.joints
	}
	return w
}

var firstJointWeights = []float32{1}

// influences returns a vertex's non-zero influences, normalized to sum to 1. They are valid until the next call.
func (w *weightNormalizer) influences(vertex uint32) []kernel.Influence {
	p := w.primitive
	if p.skin == nil {
		return w.scratch[:1]
	}
	joints, weights := p.Joints[int(vertex)*w.stride:][:w.stride], p.Weights[int(vertex)*w.stride:][:w.stride]
	var sum float32
	for _, weight := range weights {
		sum += weight
	}
	if sum == 0 && !slices.ContainsFunc(weights, func(weight float32) bool { return weight != 0 }) {
		weights, sum = firstJointWeights, 1
	}
	position, count := &p.Positions[vertex], 0
	x, y, z := position[0], position[1], position[2]
	for k, weight := range weights {
		if math.Float32bits(weight)<<1 == 0 {
			continue
		}
		if !(weight > 0 && sum <= math.MaxFloat32) || int(joints[k]) >= len(w.joints) {
			w.recordError(vertex, joints[k], weights)
			return nil
		}
		joint := &w.joints[joints[k]]
		if joint.lastUser != p {
			w.registerJoint(joint, joints[k])
		}
		joint.box.addPoint(transformPoint(joint.inverseBind, x, y, z))
		w.scratch[count] = kernel.Influence{Joint: joint.entry, Weight: weight / sum}
		count++
	}
	return w.scratch[:count]
}

func (w *weightNormalizer) recordError(vertex uint32, joint uint16, weights []float32) {
	switch {
	case w.err != nil:
	case int(joint) >= len(w.joints):
		w.err = fmt.Errorf("vertex %d: a joint index is %d, expected one in [0, %d)", vertex, joint, len(w.joints))
	default:
		w.err = fmt.Errorf("vertex %d: the weights are %v, expected non-negative finite values", vertex, weights)
	}
}

func (w *weightNormalizer) registerJoint(joint *skinJoint, index uint16) {
	if skin := w.primitive.skin; joint.lastUser == nil {
		node := w.nodeRemap[skin.Joints[index]]
		if joint.inverseBind = &identity; len(skin.InverseBinds) > 0 {
			joint.inverseBind = &skin.InverseBinds[index]
		}
		joint.box, joint.entry = &w.nodeBoxes[node], w.getPaletteEntry(node, *joint.inverseBind)
	}
	joint.lastUser, w.entries = w.primitive, append(w.entries, joint.entry)
}

// A jointSet is the vertices that use the same joints.
type jointSet struct {
	rank uint64 // its four lowest joints
	mask uint64 // a bit for each joint, modulo 64
	next uint32 // the vertex count, and after sorting the next output index
}

// sortByJoints orders p's vertices so that equal joint sets are contiguous, and similar sets adjacent.
func (b *builder) sortByJoints(p *pendingPrimitive) []uint32 {
	sets, setIndices := b.findJointSets(p)
	ranked := slices.Clone(b.getSequentialIndices(len(sets)))
	slices.SortFunc(ranked, func(i, k uint32) int { return cmp.Compare(sets[i].rank, sets[k].rank) })
	var offset uint32
	var blockMask uint64 // the joints of the block that is being filled
	for i := range ranked {
		const candidates = 32
		selectBestFitJointSet(ranked[i:min(i+candidates, len(ranked))], sets, blockMask, offset%BlockSize)
		set := &sets[ranked[i]]
		if blockMask |= set.mask; offset%BlockSize == 0 || offset%BlockSize+set.next > BlockSize {
			blockMask = set.mask
		}
		set.next, offset = offset, offset+set.next
	}
	lanes := resizeScratch(&b.vertexOrder, len(setIndices))
	for vertex, i := range setIndices {
		lanes[sets[i].next] = uint32(vertex)
		sets[i].next++
	}
	return lanes
}

// selectBestFitJointSet moves to the front the set that wastes the fewest lanes in a block that is partly filled.
func selectBestFitJointSet(candidates []uint32, sets []jointSet, blockMask uint64, filled uint32) {
	best, minWaste := 0, math.MaxInt
	for i, candidate := range candidates {
		set := &sets[candidate]
		waste := int(filled)*bits.OnesCount64(set.mask&^blockMask) + int(min(set.next, BlockSize-filled))*bits.OnesCount64(blockMask&^set.mask)
		if filled > 0 && waste < minWaste {
			best, minWaste = i, waste
		}
	}
	candidate := candidates[best]
	copy(candidates[1:], candidates[:best])
	candidates[0] = candidate
}

// findJointSets groups vertices by an order-independent hash of their joints. A collision only costs speed.
func (b *builder) findJointSets(p *pendingPrimitive) (sets []jointSet, setIndices []uint32) {
	var recent [256]struct {
		hash uint64
		set  uint32
	}
	byHash, stride := map[uint64]uint32{}, p.influenceCount()
	setIndices = resizeScratch(&b.indexScratch, len(p.order))
	for i, vertex := range p.order {
		joints, weights := p.Joints[int(vertex)*stride:][:stride], p.Weights[int(vertex)*stride:][:stride]
		hash := hashJoints(joints, weights)
		known := &recent[hash>>56]
		if known.hash != hash {
			set, found := byHash[hash]
			if !found {
				set, byHash[hash] = uint32(len(sets)), uint32(len(sets))
				sets = append(sets, newJointSet(joints, weights))
			}
			known.hash, known.set = hash, set
		}
		setIndices[i] = known.set
		sets[known.set].next++
	}
	return sets, setIndices
}

// hashJoints is branchless, since the weights are unpredictable. Inlined, it would spill registers.
//
//go:noinline
func hashJoints(joints []uint16, weights []float32) uint64 {
	hash := uint64(1)
	for k, joint := range joints[:len(weights)] {
		mixed, used := (uint64(joint)+1)*0x9e3779b97f4a7c15, uint64(-int64(math.Float32bits(weights[k]))>>63)
		hash += (mixed ^ mixed<<13) & used
	}
	return hash
}

func newJointSet(joints []uint16, weights []float32) (set jointSet) {
	used := make([]uint16, 0, 8)
	for k, weight := range weights {
		if weight != 0 {
			used, set.mask = append(used, joints[k]), set.mask|1<<(joints[k]%64)
		}
	}
	slices.Sort(used)
	for k, joint := range used[:min(len(used), 4)] {
		set.rank |= uint64(joint+1) << (48 - 16*k)
	}
	return set
}
