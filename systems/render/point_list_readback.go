package render

import (
	"unsafe"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// A lengthReadback fetches the lengths of the camera's point lists, for Stats alone. It never waits, and skips the
// frames in which its buffer is in use.
type lengthReadback struct {
	buffer *gpu.Buffer
	// lists contains those whose lengths are being copied to the buffer.
	lists    []*pointLists
	isMapped bool
}

const cameraLengthsSize = int(unsafe.Sizeof(pointLists{}.cameraLengths))

// encode copies the lengths that have changed.
func (r *lengthReadback) encode(c *gpuContext, domains map[*scene.Points]*domain) {
	if len(r.lists) > 0 {
		return
	}
	for _, d := range domains {
		if d.lists != nil && d.lists.hasNewLengths {
			r.lists, d.lists.hasNewLengths = append(r.lists, d.lists), false
		}
	}
	if size := len(domains) * cameraLengthsSize; len(r.lists) > 0 && (r.buffer == nil || r.buffer.Size() < size) {
		r.buffer.Release()
		var err error
		r.buffer, err = c.device.NewBuffer(gpu.BufferDesc{Label: "point list lengths", Size: 2 * size, Usage: gpu.BufferMapRead})
		c.check(err)
	}
	for i, lists := range r.lists {
		c.encoder.CopyBuffer(r.buffer, i*cameraLengthsSize, lists.directory, lengthsOffset, cameraLengthsSize)
	}
}

// startMap follows the submission of the frame.
func (r *lengthReadback) startMap() error {
	if len(r.lists) == 0 || r.isMapped {
		return nil
	}
	r.isMapped = true
	return r.buffer.Map()
}

// receive stores the lengths if they have arrived.
func (r *lengthReadback) receive(c *gpuContext) {
	if !r.isMapped {
		return
	}
	memory, err := r.buffer.Mapped()
	if c.check(err); memory == nil {
		return
	}
	for i, lists := range r.lists {
		copy(gpu.BytesOf(&lists.cameraLengths), memory[i*cameraLengthsSize:])
	}
	c.check(r.buffer.Unmap())
	r.lists, r.isMapped = resize.Zeroed(r.lists, 0), false
}
