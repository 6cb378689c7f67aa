package gpu

import (
	"cmp"
	"slices"
	"unsafe"

	"github.com/sinew/sinew/gpu/internal/driver"
)

const (
	// UploadAlignment is the multiple of bytes on which the memory from StagingRing.Upload starts: one cache line.
	UploadAlignment = 64

	minChunkSize = 256 << 10
	maxChunkSize = 256 << 20 // unless one upload is larger
	// trimIntervalFrames is the number of a slot's frames between calls that check whether it is too large.
	trimIntervalFrames = 128
	// idleTimeoutSubmits is the number of submissions without an upload after which a ring releases its buffers.
	idleTimeoutSubmits = 1024
)

var errStagingRingReleased = errorf("staging ring: %w", ErrReleased)

// StagingRing is a staging ring buffer, for data that changes every frame. With wgpu-native it makes no copy on the CPU. Each
// slot is a few mapped buffers, and one slot is filled while the GPU reads the others. It grows to fit a frame's
// uploads, then allocates nothing more, and shrinks when they have been much smaller for a few hundred frames.
type StagingRing struct {
	dev             *Device
	slots           []stagingSlot
	currentSlot     int      // the slot being filled
	enc             *Encoder // that is filling it
	idleSubmitCount int      // submissions since the last upload
	released        bool
}

type stagingSlot struct {
	chunks     []stagingChunk
	frameCount int // since the last trim
	peakBytes  int // the maximum usage in one of those frames
}

type stagingChunk struct {
	buffer       *Buffer
	usedBytes    int
	recentlyUsed bool // used since the last trim
}

// NewStagingRing returns an empty staging ring that lets the CPU run at most frames submissions ahead of the GPU. Zero means 2.
func (d *Device) NewStagingRing(frames int) *StagingRing {
	defer d.lock().Unlock()
	b := &StagingRing{dev: d, slots: make([]stagingSlot, max(cmp.Or(frames, 2), 1))}
	d.stagingRings = append(d.stagingRings, b)
	return b
}

// Upload records, outside any pass, a copy of size bytes to dst at offset, and returns the memory to copy from.
// Offset and size are multiples of four.
//
// Any goroutine may fill the memory until e is submitted or discarded, and none may touch it afterwards. Fill all of
// it, as it contains stale data, and never read it, as it may be uncached. The first Upload of a frame blocks if the GPU
// is a whole ring behind, which Device.Waited counts. A ring serves one encoder at a time.
func (b *StagingRing) Upload(e *Encoder, dst *Buffer, offset, size int) ([]byte, error) {
	defer b.dev.lock().Unlock()
	if e.dev != b.dev {
		return nil, errorf("encoder %q and the staging ring belong to different devices", e.label)
	}
	b.dev.resolveRange(&e.err, dst, offset, size)
	if offset%4 != 0 || size%4 != 0 {
		e.setError(errorf("staging ring: offset is %d and size is %d, expected multiples of four", offset, size))
	}
	if !e.prepareCommand() || size == 0 || !b.acquireSlot(e) {
		return nil, e.err
	}
	staging, start, err := b.allocate(size)
	e.setError(err)
	if e.copyBuffer(dst, offset, staging, start, size); e.err != nil {
		return nil, e.err
	}
	return staging.memory[start : start+size : start+size], nil
}

// acquireSlot assigns the current slot to e, waiting until the GPU has finished with it, or else sets e's error.
func (b *StagingRing) acquireSlot(e *Encoder) bool {
	switch s := &b.slots[b.currentSlot]; {
	case b.released:
		e.setError(errStagingRingReleased)
	case b.enc == nil:
		b.enc, b.idleSubmitCount, e.stagingRings = e, 0, append(e.stagingRings, b)
		for i := range s.chunks {
			c := &s.chunks[i]
			if c.usedBytes = 0; c.buffer.mapping.State == driver.Unmapped { // Its submission failed.
				e.setError(c.buffer.startMap())
			}
			_, err := c.buffer.waitForMap()
			e.setError(err)
		}
		if e.err != nil {
			s.releaseChunks()
		}
	case b.enc != e:
		e.setError(errorf("the staging ring is in use by encoder %q: Submit or Discard that first", b.enc.label))
	}
	return e.err == nil
}

// allocate finds size aligned bytes in the current slot, and adds a chunk to it if there are none.
func (b *StagingRing) allocate(size int) (*Buffer, int, error) {
	s, frameBytes := &b.slots[b.currentSlot], 0
	for i := range s.chunks {
		if start, ok := s.chunks[i].allocate(size); ok {
			return s.chunks[i].buffer, start, nil
		}
		frameBytes += s.chunks[i].usedBytes
	}
	// Doubling the frame's usage keeps the chunk count low, and the extra quarter allows for an upload that grows.
	capacity := max(minChunkSize, min(max(frameBytes, size+size/4), maxChunkSize), size+UploadAlignment)
	capacity = min(roundUp(capacity, minChunkSize), b.dev.limits.MaxBufferSize&^3)
	staging, err := b.dev.newBuffer(BufferDesc{Label: "staging", Size: capacity, Usage: BufferMapWrite}, true)
	if err != nil {
		return nil, 0, err
	}
	s.chunks = append(s.chunks, stagingChunk{buffer: staging})
	start, ok := s.chunks[len(s.chunks)-1].allocate(size)
	if !ok {
		return nil, 0, errorf("staging ring: size is %d, expected at most %d: split the upload", size, capacity-UploadAlignment)
	}
	return staging, start, nil
}

func (c *stagingChunk) allocate(size int) (start int, ok bool) {
	base := uintptr(unsafe.Pointer(unsafe.SliceData(c.buffer.memory)))
	start = c.usedBytes + int(-(base+uintptr(c.usedBytes))%UploadAlignment)
	if start+size > len(c.buffer.memory) {
		return 0, false
	}
	c.usedBytes, c.recentlyUsed = start+size, true
	return start, true
}

// unmapChunks passes the filled chunks to the GPU, just before their submission.
func (b *StagingRing) unmapChunks(e *Encoder) {
	if b.released {
		e.setError(errStagingRingReleased)
	}
	for _, c := range b.slots[b.currentSlot].chunks {
		if c.usedBytes > 0 {
			e.setError(c.buffer.unmap(c.usedBytes))
		}
	}
}

// onSubmit is called for every submission on the device. After the ring's own, it remaps the chunks and advances.
func (b *StagingRing) onSubmit(e *Encoder) {
	if b.enc != e {
		if b.idleSubmitCount++; b.idleSubmitCount == idleTimeoutSubmits && b.enc == nil {
			b.releaseChunks()
		}
		return
	}
	s := &b.slots[b.currentSlot]
	b.currentSlot = (b.currentSlot + 1) % len(b.slots)
	s.trimUnusedChunks()
	for _, c := range s.chunks {
		if c.usedBytes > 0 {
			e.setError(c.buffer.startMap())
		}
	}
}

// trimUnusedChunks periodically releases the chunks that were not used, or all of them if the slot is far too large.
func (s *stagingSlot) trimUnusedChunks() {
	usedBytes, capacity := 0, 0
	for _, c := range s.chunks {
		usedBytes, capacity = usedBytes+c.usedBytes, capacity+c.buffer.byteSize
	}
	s.peakBytes = max(s.peakBytes, usedBytes)
	if s.frameCount++; s.frameCount < trimIntervalFrames {
		return
	}
	tooLarge := capacity > 4*(s.peakBytes+minChunkSize)
	s.chunks = slices.DeleteFunc(s.chunks, func(c stagingChunk) bool {
		if tooLarge || !c.recentlyUsed {
			c.buffer.releaseLocked()
		}
		return c.buffer.handle == 0
	})
	for i := range s.chunks {
		s.chunks[i].recentlyUsed = false
	}
	s.frameCount, s.peakBytes = 0, 0
}

func (s *stagingSlot) releaseChunks() {
	for _, c := range s.chunks {
		c.buffer.releaseLocked()
	}
	*s = stagingSlot{}
}

func (b *StagingRing) releaseChunks() {
	for i := range b.slots {
		b.slots[i].releaseChunks()
	}
}

// Release releases the ring's buffers. Memory from Upload is no longer valid.
func (b *StagingRing) Release() {
	if b == nil {
		return
	}
	defer b.dev.lock().Unlock()
	b.releaseChunks()
	b.released = true
	b.dev.stagingRings = slices.DeleteFunc(b.dev.stagingRings, func(other *StagingRing) bool { return other == b })
}
