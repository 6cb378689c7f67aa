package procgen

import (
	"unsafe"

	simd "github.com/sinew/sinew/internal/kernel"
)

// listLineOffsets returns offsets that cover size bytes, which are at most 7 cache lines.
func listLineOffsets(size uintptr) (offsets [8]uint32) {
	for i := range offsets {
		offsets[i] = uint32(min(64*uintptr(i), size-1))
	}
	return offsets
}

// These cover the fields that every frame reads.
var (
	instanceOffsets   = listLineOffsets(unsafe.Offsetof(Instance{}.entity) + unsafe.Offsetof(entityBinding{}.crossFade))
	simulationOffsets = listLineOffsets(unsafe.Offsetof(simulation{}.graph))
	nodeStateOffsets  = listLineOffsets(unsafe.Offsetof(nodeState{}.executor))
	drawStateOffsets  = listLineOffsets(unsafe.Offsetof(drawState{}.resourceScope))
	boundsOffsets     = listLineOffsets(unsafe.Sizeof(boundsState{}))
	emitterOffsets    = listLineOffsets(unsafe.Offsetof(emitter{}.parameters) + 8)
)

// prefetchInstances requests the state of the instances shortly after the first of slots. With hundreds of emitters, a frame
// would otherwise spend most of its time waiting for one pointer after another. Each stage reads what the last has requested.
func (s *System) prefetchInstances(slots []int) {
	const distance = 2
	if len(slots) <= 3*distance {
		return
	}
	if in := s.bySlot[slots[3*distance]]; in != nil {
		simd.Prefetch(unsafe.Pointer(in), &instanceOffsets)
	}
	if in := s.bySlot[slots[2*distance]]; in != nil && in.drawing != nil {
		simd.Prefetch(unsafe.Pointer(in.simulation), &simulationOffsets)
		simd.Prefetch(unsafe.Pointer(in.resultState), &nodeStateOffsets)
		simd.Prefetch(unsafe.Pointer(in.drawing), &drawStateOffsets)
		simd.Prefetch(unsafe.Pointer(in.bounds), &boundsOffsets)
	}
	if in := s.bySlot[slots[distance]]; in != nil && in.drawing != nil && in.drawing.emitter != nil {
		simd.Prefetch(unsafe.Pointer(in.drawing.emitter), &emitterOffsets)
	}
}
