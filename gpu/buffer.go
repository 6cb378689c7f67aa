package gpu

import (
	"cmp"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// BufferUsage is a set of flags for the permitted uses of a buffer.
type BufferUsage uint32

// The buffer usages. BufferMapRead combines only with BufferCopyDst, and BufferMapWrite only with BufferCopySrc.
const (
	BufferMapRead BufferUsage = 1 << iota
	BufferMapWrite
	BufferCopySrc
	BufferCopyDst
	BufferIndex
	BufferVertex
	BufferUniform
	BufferStorage
	BufferIndirect
	bufferQueryResolve
)

// BufferDesc describes a buffer.
type BufferDesc struct {
	Label string
	// Size is in bytes. Zero means len(Data). It is rounded up to a multiple of four, and to at least four.
	Size int
	// Usage gains BufferCopySrc and BufferCopyDst, which cost nothing, as far as the buffer can have them.
	Usage BufferUsage
	// Data, if any, is the start of the buffer's contents. The rest is zero.
	Data []byte
}

// Buffer is a block of GPU memory.
type Buffer struct {
	object
	mapping        driver.Mapping
	memory         []byte // the mapped range, once requested
	lastSubmission uint64 // the last that copied to or from a mappable buffer
}

// NewBuffer creates a buffer.
func (d *Device) NewBuffer(desc BufferDesc) (*Buffer, error) {
	defer d.lock().Unlock()
	b, err := d.newBuffer(desc, len(desc.Data) > 0)
	if err != nil || len(desc.Data) == 0 {
		return b, err
	}
	if err = b.unmap(copy(b.memory, desc.Data)); err != nil {
		b.releaseLocked()
	}
	return nilOnError(b, err)
}

func (d *Device) newBuffer(desc BufferDesc, mapped bool) (*Buffer, error) {
	size, usage := cmp.Or(desc.Size, len(desc.Data)), desc.Usage
	switch {
	case size < len(desc.Data):
		return nil, errorf("buffer %q: Size is %d, expected at least len(Data), %d", desc.Label, size, len(desc.Data))
	case size > d.limits.MaxBufferSize:
		return nil, errorf("buffer %q: Size is %d, expected at most MaxBufferSize, %d", desc.Label, size, d.limits.MaxBufferSize)
	case usage >= bufferQueryResolve<<1:
		return nil, errorf("buffer %q: Usage is %#x, expected a set of BufferUsage flags", desc.Label, usage)
	}
	if usage&BufferMapRead == 0 {
		usage |= BufferCopySrc
	}
	if usage&BufferMapWrite == 0 {
		usage |= BufferCopyDst
	}
	b := &Buffer{object: object{dev: d, kind: driver.KindBuffer, label: desc.Label, byteSize: roundUp(max(size, 1), 4)}}
	c := &driver.BufferDescriptor{Usage: uint64(usage), Size: uint64(b.byteSize), MappedAtCreation: driver.NewBool(mapped)}
	if err := b.create(nil, 0, c); err != nil {
		return nil, err
	}
	// The map modes have the values of the two usages.
	b.mapping = driver.Mapping{Buffer: b.handle, Size: b.byteSize, Mode: uint32(usage & (BufferMapRead | BufferMapWrite))}
	if mapped {
		b.mapping.State = driver.Mapped
		b.memory = d.backend.GetMappedRange(&b.mapping)
	}
	return b, nil
}

// Size returns the buffer's size in bytes.
func (b *Buffer) Size() int { return b.byteSize }

// Release releases the buffer. Memory that Mapped returned is no longer valid.
func (b *Buffer) Release() { release(b) }

// resolveRange is resolveHandle for a range of a buffer. wgpu-native adds offset and size without checking for overflow.
func (d *Device) resolveRange(err *error, b *Buffer, offset, size int) driver.Handle {
	handle := d.resolveHandle(err, b)
	if handle != 0 && (offset < 0 || size < 0 || size > b.byteSize-offset) {
		*err = cmp.Or(*err, errorf("buffer %q: offset is %d and size is %d, expected a range within %d bytes", b.label, offset, size, b.byteSize))
	}
	return handle
}

func (b *Buffer) isMappedOrPending() bool {
	return b.mapping.State == driver.MapPending || b.mapping.State == driver.Mapped
}

func (b *Buffer) checkUnmapped() error {
	if b.handle != 0 && b.isMappedOrPending() {
		return errorf("buffer %q is mapped: Unmap it first", b.label)
	}
	return nil
}

// Write copies data into the buffer. It takes effect before all the commands of the next Submit, wherever among them
// it was called. Offset and length are multiples of four. For megabytes a frame, a StagingRing is several times faster.
func (b *Buffer) Write(offset int, data []byte) error {
	d := b.dev
	defer d.lock().Unlock()
	err := b.checkUnmapped()
	if d.resolveRange(&err, b, offset, len(data)); err != nil || len(data) == 0 {
		return err
	}
	return d.checkError(d.backend.WriteBuffer(b.handle, offset, data))
}

// Map starts to map the whole of a BufferMapRead or BufferMapWrite buffer, and returns at once. Call it after
// submitting the commands that use the buffer, then call Mapped in later frames.
func (b *Buffer) Map() error {
	defer b.dev.lock().Unlock()
	return b.startMap()
}

func (b *Buffer) startMap() error {
	d, err := b.dev, b.checkUnmapped()
	if d.resolveHandle(&err, b); err != nil {
		return err
	}
	switch b.mapping.Mode {
	case 0:
		return errorf("buffer %q: Usage has neither BufferMapRead nor BufferMapWrite, expected one of them", b.label)
	case driver.MapModeRead:
		d.counters.maps++
	}
	b.mapping.State = driver.MapPending
	return d.checkError(d.backend.Map(&b.mapping))
}

// Mapped returns the buffer's contents, or nil while the GPU is still using it. A Submit or Device.Poll detects when
// it has finished. The memory is valid until Unmap, Release or Device.Close, and writes to it take effect at Unmap.
func (b *Buffer) Mapped() ([]byte, error) {
	defer b.dev.lock().Unlock()
	return b.getMappedRange()
}

func (b *Buffer) getMappedRange() ([]byte, error) {
	var err error
	switch b.dev.resolveHandle(&err, b); {
	case err != nil:
		return nil, err
	case b.mapping.State == driver.Unmapped:
		return nil, errorf("buffer %q is not mapped: call Map first", b.label)
	case !b.isMappedOrPending():
		return nil, errorf("buffer %q could not be mapped: the status is %d", b.label, b.mapping.State)
	case b.mapping.State == driver.Mapped && b.memory == nil:
		b.memory = b.dev.backend.GetMappedRange(&b.mapping)
	}
	return b.memory, nil
}

// WaitMapped is Mapped, but blocks until the GPU has finished the last submission that used the buffer.
// It does not wait for later submissions.
func (b *Buffer) WaitMapped() ([]byte, error) {
	defer b.dev.lock().Unlock()
	return b.waitForMap()
}

func (b *Buffer) waitForMap() ([]byte, error) {
	// A Write also uses the buffer, in a later submission, so a second wait is for the latest.
	for submission := b.lastSubmission; b.handle != 0 && b.mapping.State == driver.MapPending; submission = 0 {
		if err := b.dev.waitForSubmission(submission); err != nil {
			return nil, err
		}
	}
	return b.getMappedRange()
}

// Unmap returns the buffer to the GPU, and cancels a Map that is still pending.
func (b *Buffer) Unmap() error {
	defer b.dev.lock().Unlock()
	return b.unmap(b.byteSize)
}

func (b *Buffer) unmap(writtenBytes int) (err error) {
	if b.dev.resolveHandle(&err, b); err != nil {
		return err
	}
	if b.isMappedOrPending() {
		err = b.dev.checkError(b.dev.backend.Unmap(&b.mapping, writtenBytes))
	}
	b.memory, b.mapping.State = nil, driver.Unmapped
	return err
}

// Read fills dst from offset onwards, after all that was submitted. It blocks, so it is for tools and tests.
// Offset is a multiple of four.
func (b *Buffer) Read(offset int, dst []byte) error {
	size := roundUp(len(dst), 4)
	return b.dev.readBack(size,
		func(e *Encoder, staging *Buffer) { e.CopyBuffer(staging, 0, b, offset, size) },
		func(memory []byte) { copy(dst, memory) })
}

// readBack calls record to fill a staging buffer, waits for the GPU, and passes the buffer's contents to read.
func (d *Device) readBack(size int, record func(*Encoder, *Buffer), read func([]byte)) error {
	staging, err := d.NewBuffer(BufferDesc{Label: "readback", Size: size, Usage: BufferMapRead})
	if err != nil {
		return err
	}
	defer staging.Release()
	e := d.NewEncoder("readback")
	record(e, staging)
	if err := e.Submit(); err != nil {
		return err
	}
	defer d.lock().Unlock()
	if err := staging.startMap(); err != nil {
		return err
	}
	memory, err := staging.waitForMap()
	if err == nil {
		read(memory)
	}
	return err
}
