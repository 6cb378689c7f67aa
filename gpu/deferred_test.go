package gpu_test

import (
	"bytes"
	"cmp"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/gpu/internal/driver"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

// invalidHandle is what deferredBackend returns for an object whose creation failed.
const invalidHandle = driver.WholeSize

// deferredBackend executes on wgpu-native, but has a browser's semantics: mapped ranges are copies, mappings complete
// only in Wait, and the errors of Create, Record and WriteBuffer are returned by the next Poll or Wait.
type deferredBackend struct {
	driver.Device
	deferredError error
	mappings      map[*driver.Mapping]*copiedMapping
}

type copiedMapping struct {
	native           driver.Mapping
	memory, contents []byte
}

func newDeferredDevice(t *testing.T) *gpu.Device {
	dev := gputest.Device(t)
	dev.WrapBackend(func(backend driver.Device) driver.Device {
		return &deferredBackend{Device: backend, mappings: map[*driver.Mapping]*copiedMapping{}}
	})
	return dev
}

func (b *deferredBackend) deferError(err error) error {
	b.deferredError = cmp.Or(b.deferredError, err)
	return nil
}

func (b *deferredBackend) takeError(err error) error {
	err, b.deferredError = cmp.Or(b.deferredError, err), nil
	return err
}

func (b *deferredBackend) Create(kind driver.Kind, parent driver.Handle, desc driver.Descriptor) (driver.Handle, error) {
	handle, err := b.Device.Create(kind, parent, desc)
	return cmp.Or(handle, invalidHandle), b.deferError(err)
}

func (b *deferredBackend) Release(kind driver.Kind, handle driver.Handle) error {
	if handle == invalidHandle {
		return nil
	}
	return b.Device.Release(kind, handle)
}

func (b *deferredBackend) Record(command driver.Command, target driver.Handle, args driver.Args) error {
	return b.deferError(b.Device.Record(command, target, args))
}

func (b *deferredBackend) WriteBuffer(buffer driver.Handle, offset int, data []byte) error {
	return b.deferError(b.Device.WriteBuffer(buffer, offset, data))
}

// Submit replaces an invalid command buffer with an empty one.
func (b *deferredBackend) Submit(commandBuffer driver.Handle) (uint64, error) {
	if commandBuffer == invalidHandle {
		encoder := must(b.Device.Create(driver.KindEncoder, 0, new(driver.Header)))
		defer b.Release(driver.KindEncoder, encoder) //nolint:errcheck // Releasing an empty encoder cannot fail.
		commandBuffer = must(b.Device.Create(driver.KindCommandBuffer, encoder, new(driver.Header)))
		defer b.Release(driver.KindCommandBuffer, commandBuffer) //nolint:errcheck // As above.
	}
	return b.Device.Submit(commandBuffer)
}

func (b *deferredBackend) Poll() error { return b.takeError(b.Device.Poll()) }

func (b *deferredBackend) Wait(submission uint64) error {
	err := b.Device.Wait(submission)
	for m, copied := range b.mappings {
		m.State = copied.native.State
	}
	return b.takeError(err)
}

func (b *deferredBackend) Map(m *driver.Mapping) error {
	b.mappings[m] = &copiedMapping{native: *m}
	return b.Device.Map(&b.mappings[m].native)
}

func (b *deferredBackend) GetMappedRange(m *driver.Mapping) []byte {
	copied := cmp.Or(b.mappings[m], &copiedMapping{native: *m}) // A buffer that is mapped at creation has no entry.
	copied.memory = b.Device.GetMappedRange(&copied.native)
	b.mappings[m], copied.contents = copied, bytes.Clone(copied.memory)
	return copied.contents
}

// Unmap also overwrites the copy, so that a use of it afterwards gives incorrect data.
func (b *deferredBackend) Unmap(m *driver.Mapping, writtenBytes int) error {
	copied := b.mappings[m]
	delete(b.mappings, m)
	if m.Mode != driver.MapModeRead {
		copy(copied.memory, copied.contents[:min(writtenBytes, len(copied.contents))])
	}
	clear(copied.contents)
	return b.Device.Unmap(&copied.native, writtenBytes)
}

func TestDeferredBackendReportsErrorsAtTheNextPoll(t *testing.T) {
	dev := newDeferredDevice(t)
	dst, ring, enc := newBuffer[uint32](dev, 0, 1, 2), dev.NewStagingRing(1), dev.NewEncoder("frame")
	must(dev.NewTexture(gpu.TextureDesc{Width: 1, Height: 1, Mips: 9})).Release()
	expectError(t, dev.Poll(), "mip level count")
	requireNoError(t, dst.Write(0, make([]byte, 3)))
	expectError(t, dev.Poll(), "ALIGNMENT")

	gpu.Slice[uint32](must(ring.Upload(enc, dst, 0, 4)))[0] = 7
	enc.CopyBuffer(dst, 0, dst, 4, 4)
	requireNoError(t, enc.Submit())
	expectError(t, dev.Poll(), "same buffer")

	gpu.Slice[uint32](must(ring.Upload(enc, dst, 4, 4)))[0] = 8
	requireNoError(t, enc.Submit())
	expectEqual(t, readWords(t, dst), 1, 8)
}

func TestDeferredBackendUploadsAndReadsBackThroughCopies(t *testing.T) {
	dev := newDeferredDevice(t)
	dst, ring, enc := newBuffer[uint32](dev, 0, 0, 0), dev.NewStagingRing(0), dev.NewEncoder("frame")
	readback := must(dev.NewBuffer(gpu.BufferDesc{Size: 8, Usage: gpu.BufferMapRead}))
	profiler := must(dev.NewProfiler())
	enc.Profile(profiler)
	for frame := range uint32(6) {
		first, second := must(ring.Upload(enc, dst, 0, 4)), must(ring.Upload(enc, dst, 4, 4))
		enc.CopyBuffer(readback, 0, dst, 0, 8)
		enc.BeginComputePass("timed").End()
		enc.Finish()
		gpu.Slice[uint32](first)[0], gpu.Slice[uint32](second)[0] = frame, 100+frame
		requireNoError(t, enc.Submit())
		requireNoError(t, readback.Map())
		if requireNoError(t, dev.Poll()); must(readback.Mapped()) != nil {
			t.Fatal("Mapped returned memory before Wait, expected nil")
		}
		expectEqual(t, gpu.Slice[uint32](must(readback.WaitMapped())), frame, 100+frame)
		requireNoError(t, readback.Unmap())
	}
	if timings := profiler.Timings(nil); dev.Adapter().Timestamps && len(timings) != 1 {
		t.Errorf("timings are %v, expected one", timings)
	}
}
