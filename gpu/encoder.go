package gpu

import (
	"cmp"
	"time"
	"unsafe"

	"github.com/sinew/sinew/gpu/internal/driver"
	"github.com/sinew/sinew/internal/core/resize"
)

// Encoder records commands for the GPU. After Submit or Discard it is empty and can record again, so a program that
// keeps one allocates nothing for its frames. An empty encoder references nothing and needs no release.
type Encoder struct {
	object
	err             error  // the first since it was last empty
	commandBuffer   object // once finished
	renderPass      RenderPass
	computePass     ComputePass
	mappableBuffers []*Buffer      // used by the commands, so they must not be mapped at Submit
	surfaceViews    []*TextureView // drawn to, so they must not be presented before Submit
	stagingRings    []*StagingRing
	profiler        *Profiler
}

// NewEncoder returns an empty encoder.
func (d *Device) NewEncoder(label string) *Encoder {
	e := &Encoder{object: object{dev: d, kind: driver.KindEncoder, label: label}}
	e.commandBuffer = object{dev: d, kind: driver.KindCommandBuffer}
	e.renderPass.pass = pass{object{dev: d, kind: driver.KindRenderPass}, e}
	e.computePass.pass = pass{object{dev: d, kind: driver.KindComputePass}, e}
	return e
}

// Device returns the device that the encoder records for.
func (e *Encoder) Device() *Device { return e.dev }

// setError stores err if it is the first. The device's lock must be held.
func (e *Encoder) setError(err error) {
	if err != nil {
		e.err = cmp.Or(e.err, e.dev.checkError(err))
	}
}

// prepareCommand reports whether a command can be recorded outside a pass. It creates the back end's encoder if needed.
func (e *Encoder) prepareCommand() bool {
	e.setError(e.dev.terminalError)
	if e.renderPass.handle != 0 || e.computePass.handle != 0 {
		e.setError(errorf("encoder %q: a pass is still open: End it first", e.label))
	}
	if e.commandBuffer.handle != 0 {
		e.setError(errorf("encoder %q is finished: Submit it before recording more", e.label))
	}
	if e.handle == 0 {
		e.setError(e.create(e.err, 0, &e.dev.scratch.header))
	}
	return e.err == nil
}

// resolveCopyRange is resolveRange for a buffer that a copy reads or writes.
func (e *Encoder) resolveCopyRange(b *Buffer, offset, size int) driver.Handle {
	handle := e.dev.resolveRange(&e.err, b, offset, size)
	if handle != 0 && b.mapping.Mode != 0 {
		e.mappableBuffers = append(e.mappableBuffers, b)
	}
	return handle
}

// CopyBuffer copies size bytes from one buffer to another. Offsets and size are multiples of four.
func (e *Encoder) CopyBuffer(dst *Buffer, dstOffset int, src *Buffer, srcOffset, size int) {
	defer e.dev.lock().Unlock()
	e.copyBuffer(dst, dstOffset, src, srcOffset, size)
}

func (e *Encoder) copyBuffer(dst *Buffer, dstOffset int, src *Buffer, srcOffset, size int) {
	to, from := e.resolveCopyRange(dst, dstOffset, size), e.resolveCopyRange(src, srcOffset, size)
	if e.prepareCommand() && size > 0 {
		e.setError(e.dev.backend.Record(driver.CopyBufferToBuffer, e.handle, driver.Args{from, uintptr(srcOffset), to, uintptr(dstOffset), uintptr(size)}))
	}
}

// ClearBuffer sets size bytes to zero. Offset and size are multiples of four.
func (e *Encoder) ClearBuffer(b *Buffer, offset, size int) {
	defer e.dev.lock().Unlock()
	if handle := e.resolveCopyRange(b, offset, size); e.prepareCommand() && size > 0 {
		e.setError(e.dev.backend.Record(driver.ClearBuffer, e.handle, driver.Args{handle, uintptr(offset), uintptr(size)}))
	}
}

// CopyTexture copies the region from of src to the origin of to in dst.
func (e *Encoder) CopyTexture(dst *Texture, to Region, src *Texture, from Region) {
	d, s := e.dev, &e.dev.scratch
	defer d.lock().Unlock()
	s.src, s.extent = d.resolveRegion(&e.err, src, &from)
	to.Width, to.Height, to.Layers = from.Width, from.Height, from.Layers
	if s.dst, _ = d.resolveRegion(&e.err, dst, &to); e.prepareCommand() {
		e.setError(d.backend.RecordCopy(driver.CopyTextureToTexture, e.handle, unsafe.Pointer(&s.src), unsafe.Pointer(&s.dst), &s.extent))
	}
}

// CopyTextureToBuffer copies a region into rows that are stride bytes apart, a multiple of RowAlignment.
func (e *Encoder) CopyTextureToBuffer(dst *Buffer, offset, stride int, src *Texture, from Region) {
	e.copyRows(driver.CopyTextureToBuffer, src, from, dst, offset, stride)
}

// CopyBufferToTexture fills a region from rows that are stride bytes apart, a multiple of RowAlignment.
func (e *Encoder) CopyBufferToTexture(dst *Texture, to Region, src *Buffer, offset, stride int) {
	e.copyRows(driver.CopyBufferToTexture, dst, to, src, offset, stride)
}

func (e *Encoder) copyRows(command driver.Command, t *Texture, r Region, b *Buffer, offset, stride int) {
	d, s := e.dev, &e.dev.scratch
	defer d.lock().Unlock()
	s.src, s.extent = d.resolveRegion(&e.err, t, &r)
	s.rows = driver.TexelCopyBufferInfo{Buffer: e.resolveCopyRange(b, offset, 0), Offset: uint64(offset), BytesPerRow: clampUint32(stride), RowsPerImage: s.extent.Height}
	if e.err == nil {
		s.rows.RowsPerImage /= uint32(t.desc.Format.getBlockSide())
	}
	if stride <= 0 {
		e.setError(errorf("encoder %q: stride is %d, expected a positive multiple of %d", e.label, stride, RowAlignment))
	}
	src, dst := unsafe.Pointer(&s.src), unsafe.Pointer(&s.rows)
	if command == driver.CopyBufferToTexture {
		src, dst = dst, src
	}
	if e.prepareCommand() {
		e.setError(d.backend.RecordCopy(command, e.handle, src, dst, &s.extent))
	}
}

// Submit sends the recorded commands to the GPU, and returns without waiting for them. If any of them is invalid, it
// sends none and returns the first error. Either way the encoder is empty afterwards.
func (e *Encoder) Submit() error {
	d := e.dev
	defer d.lock().Unlock()
	defer e.reset()
	e.finish()
	if e.setError(d.terminalError); e.err == nil {
		for _, ring := range e.stagingRings {
			ring.unmapChunks(e)
		}
		e.checkSubmittable()
	}
	if e.err != nil {
		return e.err
	}
	start := time.Now()
	submission, err := d.backend.Submit(e.commandBuffer.handle)
	if (d.adapter.Software || isBrowser) && d.pendingSubmission != 0 {
		d.addWait(start) // These block in the call until they have run an earlier submission.
	}
	if e.setError(err); submission == 0 {
		return e.err
	}
	d.counters.submits, d.pendingSubmission = d.counters.submits+1, submission
	for _, b := range e.mappableBuffers {
		b.lastSubmission = submission
	}
	for _, ring := range d.stagingRings {
		ring.onSubmit(e)
	}
	e.profiler.onSubmit(e)
	return e.err
}

// Finish does most of Submit's work early, so that it can overlap with filling a StagingRing's memory, which stays writable.
// It is optional. Nothing more can be recorded until Submit, which reports any error, or Discard.
func (e *Encoder) Finish() {
	defer e.dev.lock().Unlock()
	e.finish()
}

// finish creates the command buffer, unless it exists. This is when wgpu-native validates most commands.
func (e *Encoder) finish() {
	if e.commandBuffer.handle == 0 && e.prepareCommand() {
		e.profiler.resolveQueries(e)
		e.setError(e.commandBuffer.create(e.err, e.handle, &e.dev.scratch.header))
	}
}

// checkSubmittable detects the errors for which wgpu-native would abort a submission instead of reporting them.
func (e *Encoder) checkSubmittable() {
	for _, b := range e.mappableBuffers {
		e.setError(b.checkUnmapped())
	}
	for _, v := range e.surfaceViews {
		if v.handle == 0 {
			e.setError(errorf("encoder %q draws to a frame that was presented or released: Submit before Present", e.label))
		}
	}
}

// Discard drops the recorded commands, and any error among them.
func (e *Encoder) Discard() {
	defer e.dev.lock().Unlock()
	e.reset()
}

func (e *Encoder) reset() {
	for _, o := range [...]*object{&e.renderPass.object, &e.computePass.object, &e.commandBuffer, &e.object} {
		o.releaseLocked()
	}
	for _, ring := range e.stagingRings {
		ring.enc = nil
	}
	e.profiler.detachEncoder(e)
	e.err, e.stagingRings = nil, resize.Zeroed(e.stagingRings, 0)
	e.mappableBuffers, e.surfaceViews = resize.Zeroed(e.mappableBuffers, 0), resize.Zeroed(e.surfaceViews, 0)
}

// Err returns the first error among the commands so far. Most errors in passes are detected only at Submit.
func (e *Encoder) Err() error {
	defer e.dev.lock().Unlock()
	return cmp.Or(e.err, e.dev.terminalError)
}
