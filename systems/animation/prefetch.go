package animation

import (
	"unsafe"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
)

// animatorOffsets covers what a single clip reads of an Animator: all up to the first fade's weight, and the length of each layer's Clip.
var animatorOffsets = func() [8]uint32 {
	var a components.Animator
	fade, layer, stride := uint32(unsafe.Offsetof(a.Fades)), uint32(unsafe.Offsetof(a.Layers)+unsafe.Sizeof(uintptr(0))), uint32(unsafe.Sizeof(a.Layers[0]))
	return [...]uint32{0, fade / 3, 2 * fade / 3, fade, layer, layer + stride, layer + 2*stride, layer + 3*stride}
}()

// prefetchAnimator requests the Animator of an instance shortly after slot. The processor does not predict reads that sparse.
func prefetchAnimator(instances []scene.Instance, slot int) {
	const distance = 3
	if slot += distance; slot < len(instances) && instances[slot].Animator != nil {
		kernel.Prefetch(unsafe.Pointer(instances[slot].Animator), &animatorOffsets)
	}
}
