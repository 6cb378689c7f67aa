package hierarchy

import (
	"fmt"
	"math/bits"
	"slices"
	"sync/atomic"

	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// An Evaluator computes the transform and pose of an instance.
type Evaluator interface {
	// Evaluate updates the instance in slot, relative to parent if that is not nil, and reports whether its pose changed.
	// Calls with the same worker never overlap.
	Evaluate(worker, slot int, parent *scene.Instance) (poseChanged bool)
}

// A node is the position in the hierarchy of an instance that has a Parent or is Edited.
type node struct {
	parent int32 // a slot, or noParent
	depth  int32
	state  state
}

const noParent = -1

type state uint8

const (
	regular  state = iota
	deferred       // it, or an ancestor, is Edited
	orphaned       // it, or an ancestor, has a parent that is absent or in a cycle
	visiting
	// unsorted is added to a node's last state while the hierarchy is rebuilt.
	unsorted = 4
)

// A chunkMask selects some slots of one chunk.
type chunkMask struct {
	chunk int
	mask  uint64
}

// A Hierarchy caches the order of one frame's instances. The zero value is ready.
type Hierarchy struct {
	nodes []node // by slot
	// members, parents and jointParents have a mask for each chunk, of the slots that have a node, a child, and a child on a joint.
	members, parents, jointParents []uint64
	// levels lists the nodes that are not deferred, by depth. deferred lists the others, with parents first.
	levels     [][]chunkMask
	deferred   []int
	hasOrphans bool
	cycleErr   error

	frame     *scene.Frame
	evaluator Evaluator
	level     []chunkMask
}

// Sort updates the order after extraction, and marks the instances that it moves as dirty. An error names a cycle.
func (h *Hierarchy) Sort(frame *scene.Frame) error {
	h.frame = frame
	h.members, h.parents = resize.Zeroed(h.members, len(frame.Chunks)), resize.Zeroed(h.parents, len(frame.Chunks))
	h.jointParents = resize.Zeroed(h.jointParents, len(frame.Chunks))
	for c := range frame.Chunks {
		chunk := &frame.Chunks[c]
		// Any new instance may be an orphan's parent.
		if dirty := chunk.Dirty.Hierarchy; dirty&(chunk.Children|chunk.Edited|h.members[c]|h.parents[c]) != 0 || dirty != 0 && h.hasOrphans {
			h.rebuild()
			break
		}
	}
	return h.cycleErr
}

// HasAttachedChild reports whether an instance follows a joint of the one in slot.
func (h *Hierarchy) HasAttachedChild(slot int) bool {
	return h.jointParents[uint(slot)/scene.ChunkSize]&scene.Bit(slot) != 0
}

func (h *Hierarchy) rebuild() {
	frame := h.frame
	for _, slot := range h.deferred {
		frame.Instances[slot].Pending = false // It is still set if the game has recovered from a panic in OnPose.
	}
	for depth := range h.levels {
		h.levels[depth] = h.levels[depth][:0]
	}
	h.nodes, h.levels, h.deferred, h.hasOrphans, h.cycleErr = resize.Zeroed(h.nodes, len(frame.Instances)), h.levels[:0], h.deferred[:0], false, nil
	for c := range frame.Chunks {
		h.members[c], h.parents[c], h.jointParents[c], frame.Chunks[c].Orphans = frame.Chunks[c].Children|frame.Chunks[c].Edited, 0, 0, 0
		for slot := range scene.Slots(c, h.members[c]) {
			h.nodes[slot].state |= unsorted
		}
	}
	for c, members := range h.members {
		for slot := range scene.Slots(c, members) {
			if h.resolve(slot); h.nodes[slot].state != deferred && frame.Chunks[c].Edited&scene.Bit(slot) == 0 {
				h.addToLevel(slot, int(h.nodes[slot].depth))
			}
		}
	}
}

func (h *Hierarchy) addToLevel(slot, depth int) {
	if depth >= len(h.levels) {
		h.levels = slices.Grow(h.levels, depth+1-len(h.levels))[:depth+1] // This reuses the memory of earlier levels.
	}
	level := &h.levels[depth]
	if len(*level) == 0 || (*level)[len(*level)-1].chunk != slot/scene.ChunkSize {
		*level = append(*level, chunkMask{chunk: slot / scene.ChunkSize})
	}
	(*level)[len(*level)-1].mask |= scene.Bit(slot)
}

// resolve computes the node of a member, after those of its ancestors.
func (h *Hierarchy) resolve(slot int) {
	previous := h.nodes[slot]
	if previous.state&unsorted == 0 {
		return
	}
	previous.state &^= unsorted
	chunk, bit := h.frame.Locate(slot)
	now, changed := node{parent: previous.parent}, chunk.Dirty.Hierarchy&bit != 0
	if chunk.Edited&bit != 0 {
		now.state = deferred
	}
	if parentChunk, parentBit := h.frame.Locate(int(max(now.parent, 0))); changed || now.parent == noParent || parentChunk.Dirty.Hierarchy&parentBit != 0 {
		var found bool
		if now.parent, found = h.findParent(slot); !found {
			now.state = orphaned
		}
	}
	if parent := int(now.parent); parent != noParent {
		h.parents[parent/scene.ChunkSize] |= scene.Bit(parent)
		if chunk.Attached&bit != 0 {
			h.jointParents[parent/scene.ChunkSize] |= scene.Bit(parent)
		}
		if h.members[parent/scene.ChunkSize]&scene.Bit(parent) != 0 {
			h.nodes[slot].state = visiting
			h.resolve(parent)
			now.depth, now.state = h.nodes[parent].depth+1, max(now.state, h.nodes[parent].state)
		}
	}
	if now.state == visiting {
		h.cycleErr = fmt.Errorf("%s: it is its own ancestor, through its parent %d", h.frame.Describe(slot), h.frame.IDs[now.parent])
	}
	if now.state == deferred || chunk.Edited&bit != 0 {
		h.deferred = append(h.deferred, slot)
	}
	if now.state >= orphaned {
		now, h.hasOrphans, chunk.Orphans = node{parent: noParent, state: orphaned}, true, chunk.Orphans|bit
	}
	if h.nodes[slot] = now; changed || now != previous {
		chunk.Dirty.Transform |= bit
		if parent := h.frame.Instances[slot].Parent; parent != nil {
			parent.Lost = now.state == orphaned
		}
	}
}

func (h *Hierarchy) findParent(slot int) (parent int32, found bool) {
	component := h.frame.Instances[slot].Parent
	if component == nil || component.ID == 0 {
		return noParent, true
	}
	if parent, found = h.frame.FindSlot(component.ID); !found {
		return noParent, false
	}
	return parent, true
}

// Evaluate evaluates the instances that are dynamic, dirty or below one that changed. All the others must be up to date.
// Those that depend on OnPose go last, on the caller's goroutine, so that it finds the rest complete.
func (h *Hierarchy) Evaluate(evaluator Evaluator) {
	h.evaluator = evaluator
	for depth := 0; depth < len(h.levels) && (depth > 0 || h.hasChanges()); depth++ {
		// About 20 µs of work at a time.
		const staticPerTask, staticPerDynamic = 256, 8
		h.level = h.levels[depth]
		work := 0
		for _, each := range h.level {
			work += bits.OnesCount64(each.mask) + staticPerDynamic*bits.OnesCount64(each.mask&h.frame.Chunks[each.chunk].Dynamic)
		}
		h.frame.Workers.Run((*levelJob)(h), len(h.level), parallel.Grain(len(h.level), work, staticPerTask))
	}
	for _, slot := range h.deferred {
		h.frame.Instances[slot].Pending = true
	}
	for _, slot := range h.deferred {
		chunk, bit := h.frame.Locate(slot)
		chunk.Dirty.Transform |= bit // OnPose may have moved it since extraction.
		if h.evaluate(0, slot) {
			chunk.Dirty.Pose |= bit
		}
		h.frame.Instances[slot].Pending = false
	}
}

func (h *Hierarchy) hasChanges() bool {
	for c, members := range h.members {
		if chunk := &h.frame.Chunks[c]; chunk.Dynamic&members|(chunk.Dirty.Geometry()|chunk.Dirty.Material)&(members|h.parents[c]) != 0 {
			return true
		}
	}
	return false
}

func (h *Hierarchy) evaluate(worker, slot int) (poseChanged bool) {
	var parent *scene.Instance
	if index := h.nodes[slot].parent; index != noParent {
		parent = &h.frame.Instances[index]
	}
	poseChanged = h.evaluator.Evaluate(worker, slot, parent)
	if h.nodes[slot].state == orphaned {
		h.frame.Instances[slot].Hidden, h.frame.Instances[slot].InheritedHidden = true, true
	}
	return poseChanged
}

// A levelJob evaluates one level. A chunk's masks have one writer, but other threads read the bits of earlier levels.
type levelJob Hierarchy

func (h *levelJob) Do(worker, first, end int) {
	for _, each := range h.level[first:end] {
		chunk := &h.frame.Chunks[each.chunk]
		var moved, posed uint64
		for slot := range scene.Slots(each.chunk, each.mask) {
			if parent := h.nodes[slot].parent; parent != noParent {
				parentChunk, parentBit := h.frame.Locate(int(parent))
				// A child inherits the Fade of its parent's Material.
				dirty := atomic.LoadUint64(&parentChunk.Dirty.Transform) | parentChunk.Dirty.Mesh | parentChunk.Dirty.Material
				if chunk.Attached&scene.Bit(slot) != 0 {
					dirty |= atomic.LoadUint64(&parentChunk.Dirty.Pose)
				}
				if dirty&parentBit != 0 {
					moved |= scene.Bit(slot)
				}
			}
		}
		for slot := range scene.Slots(each.chunk, moved|each.mask&(chunk.Dynamic|chunk.Dirty.Geometry())) {
			if (*Hierarchy)(h).evaluate(worker, slot) {
				posed |= scene.Bit(slot)
			}
		}
		if moved|posed != 0 {
			atomic.OrUint64(&chunk.Dirty.Transform, moved)
			atomic.OrUint64(&chunk.Dirty.Pose, posed)
		}
	}
}
