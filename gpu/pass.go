package gpu

import (
	"cmp"
	"math"
	"unsafe"

	"github.com/sinew/sinew/gpu/internal/driver"
)

const maxColorAttachments = 8

// RenderPassDesc describes a render pass.
type RenderPassDesc struct {
	// Label names the pass in errors and in a Profiler.
	Label  string
	Colors []ColorAttachment
	Depth  *DepthAttachment
}

// ColorAttachment is a view that a pass draws to. With only View set, it is cleared to transparent black and kept.
type ColorAttachment struct {
	View *TextureView
	// Resolve receives the average of a multisampled View.
	Resolve *TextureView
	// Load keeps the existing contents, instead of clearing to Clear.
	Load  bool
	Clear [4]float64
	// Discard discards View's contents after the pass.
	Discard bool
}

// DepthAttachment is a pass's depth buffer.
type DepthAttachment struct {
	View *TextureView
	// Load keeps the existing contents, instead of clearing to Clear: 1 for CompareLess, 0 for reversed depth.
	Load  bool
	Clear float32
	// Discard discards the contents after the pass.
	Discard bool
	// ReadOnly tests against the existing depths, and lets the pass sample it too. Pipelines must set NoWrite.
	ReadOnly bool
}

// pass is what render and compute passes share.
type pass struct {
	object
	enc *Encoder
}

// RenderPass records draws, until End.
type RenderPass struct{ pass }

// ComputePass records dispatches, until End. Each dispatch sees what those before it wrote.
type ComputePass struct{ pass }

// BeginRenderPass starts a render pass. The encoder accepts no other command until it ends.
func (e *Encoder) BeginRenderPass(desc RenderPassDesc) *RenderPass {
	d, s := e.dev, &e.dev.scratch
	defer d.lock().Unlock()
	if len(desc.Colors) > maxColorAttachments {
		e.setError(errorf("encoder %q: len(Colors) is %d, expected at most %d", e.label, len(desc.Colors), maxColorAttachments))
	}
	s.colors = s.colors[:0]
	for _, a := range desc.Colors {
		c := driver.RenderPassColorAttachment{View: e.resolveAttachment(a.View), DepthSlice: driver.Undefined, ClearValue: a.Clear}
		if c.LoadOp, c.StoreOp = selectAttachmentOps(a.Load, a.Discard); a.Resolve != nil {
			c.ResolveTarget = e.resolveAttachment(a.Resolve)
		}
		s.colors = append(s.colors, c)
	}
	s.renderPass = driver.RenderPassDescriptor{ColorAttachments: driver.NewArray(s.colors)}
	if a := desc.Depth; a != nil {
		s.depth = driver.RenderPassDepthStencilAttachment{View: e.resolveAttachment(a.View), DepthClearValue: a.Clear, DepthReadOnly: driver.NewBool(a.ReadOnly)}
		if !a.ReadOnly {
			s.depth.DepthLoadOp, s.depth.DepthStoreOp = selectAttachmentOps(a.Load, a.Discard)
		}
		s.renderPass.DepthStencilAttachment = &s.depth
	}
	e.renderPass.begin(desc.Label, &s.renderPass, &s.renderPass.TimestampWrites)
	return &e.renderPass
}

func selectAttachmentOps(load, discard bool) (loadOp, storeOp uint32) {
	return driver.Select[uint32](load, driver.LoadOpLoad, driver.LoadOpClear), driver.Select[uint32](discard, driver.StoreOpDiscard, driver.StoreOpStore)
}

func (e *Encoder) resolveAttachment(v *TextureView) driver.Handle {
	handle := e.dev.resolveHandle(&e.err, v)
	if handle != 0 && v.transient {
		e.surfaceViews = append(e.surfaceViews, v)
	}
	return handle
}

// BeginComputePass starts a compute pass. The encoder accepts no other command until it ends.
// The label names it in errors and in a Profiler.
func (e *Encoder) BeginComputePass(label string) *ComputePass {
	d, s := e.dev, &e.dev.scratch
	defer d.lock().Unlock()
	e.computePass.begin(label, &s.computePass, &s.computePass.TimestampWrites)
	return &e.computePass
}

// begin creates the pass from desc, of which timestampWrites is a field.
func (p *pass) begin(label string, desc driver.Descriptor, timestampWrites **driver.PassTimestampWrites) {
	if e, s := p.enc, &p.dev.scratch; e.prepareCommand() {
		s.label = append(s.label[:0], label...) // Copying lets the caller's descriptor stay on its stack.
		p.label, *timestampWrites = unsafe.String(unsafe.SliceData(s.label), len(label)), e.profiler.allocateTimestamps(e, label)
		e.setError(p.create(nil, e.handle, desc))
		p.label = ""
	}
}

// canRecord reports whether the pass accepts a command. The device's lock must be held.
func (p *pass) canRecord() bool {
	p.enc.setError(p.dev.terminalError)
	if p.handle == 0 && p.enc.err == nil {
		p.enc.err = errorf("encoder %q: the pass has ended", p.enc.label)
	}
	return p.enc.err == nil
}

// record records a command. The device's lock must be held.
func (p *pass) record(command driver.Command, args driver.Args) {
	p.dev.counters.commands[command]++
	if p.canRecord() {
		p.enc.setError(p.dev.backend.Record(command, p.handle, args))
	}
}

// checkUint32 converts a parameter that WebGPU takes as a uint32, to which a negative value would wrap.
func (p *pass) checkUint32(name string, value int) uintptr {
	if uint64(value) > math.MaxUint32 {
		p.setRangeError(name, value)
	}
	return uintptr(value)
}

// setRangeError is separate so that checkUint32 is inlined.
func (p *pass) setRangeError(name string, value int) {
	p.enc.err = cmp.Or(p.enc.err, errorf("encoder %q: %s is %d, expected a value in [0, math.MaxUint32]", p.enc.label, name, value))
}

func (p *pass) recordIndirect(command driver.Command, arguments *Buffer, offset int) {
	defer p.dev.lock().Unlock()
	p.record(command, driver.Args{p.dev.resolveRange(&p.enc.err, arguments, offset, 0), uintptr(offset)})
}

func (p *pass) end(command driver.Command) {
	defer p.dev.lock().Unlock()
	p.record(command, driver.Args{})
	p.releaseLocked()
}

// SetBindGroup binds a group, with an offset for each of its dynamic bindings, in binding order.
func (p *pass) SetBindGroup(index int, group *BindGroup, offsets ...int) {
	d, s := p.dev, &p.dev.scratch
	defer d.lock().Unlock()
	s.offsets = s.offsets[:0]
	for _, offset := range offsets {
		s.offsets = append(s.offsets, uint32(p.checkUint32("offset", offset)))
	}
	command := driver.Select(p.kind == driver.KindRenderPass, driver.SetRenderBindGroup, driver.SetComputeBindGroup)
	if p.checkUint32("index", index); d.resolveHandle(&p.enc.err, group) != 0 && p.canRecord() {
		p.enc.setError(d.backend.SetBindGroup(command, p.handle, uint32(index), group.handle, s.offsets))
	}
}

// SetPipeline sets the pipeline for the draws that follow.
func (p *RenderPass) SetPipeline(pipeline *RenderPipeline) {
	defer p.dev.lock().Unlock()
	p.record(driver.SetRenderPipeline, driver.Args{p.dev.resolveHandle(&p.enc.err, pipeline)})
}

// SetVertexBuffer binds a buffer, from offset to its end.
func (p *RenderPass) SetVertexBuffer(slot int, b *Buffer, offset int) {
	defer p.dev.lock().Unlock()
	handle := p.dev.resolveRange(&p.enc.err, b, offset, 1)
	p.record(driver.SetVertexBuffer, driver.Args{p.checkUint32("slot", slot), handle, uintptr(offset), driver.WholeSize})
}

// SetIndexBuffer binds a buffer of indices, from offset to its end. For indirect draws use their first index instead
// of an offset here, which lavapipe applies incorrectly.
func (p *RenderPass) SetIndexBuffer(b *Buffer, format IndexFormat, offset int) {
	defer p.dev.lock().Unlock()
	handle := p.dev.resolveRange(&p.enc.err, b, offset, 1)
	p.record(driver.SetIndexBuffer, driver.Args{handle, uintptr(format.toDriver(&p.enc.err)), uintptr(offset), driver.WholeSize})
}

// SetViewport maps clip space to a rectangle of pixels, measured from the top left, and to depths 0..1.
func (p *RenderPass) SetViewport(x, y, width, height float32) {
	defer p.dev.lock().Unlock()
	if p.canRecord() {
		p.enc.setError(p.dev.backend.SetViewport(p.handle, [6]float32{x, y, width, height, 0, 1}))
	}
}

// SetScissor limits drawing to a rectangle of pixels, which must lie inside the attachments.
func (p *RenderPass) SetScissor(x, y, width, height int) {
	defer p.dev.lock().Unlock()
	p.record(driver.SetScissorRect, driver.Args{uintptr(clampUint32(x)), uintptr(clampUint32(y)), uintptr(clampUint32(width)), uintptr(clampUint32(height))})
}

// Draw draws vertices in order.
func (p *RenderPass) Draw(vertices, instances, firstVertex, firstInstance int) {
	defer p.dev.lock().Unlock()
	p.record(driver.Draw, driver.Args{
		p.checkUint32("vertices", vertices), p.checkUint32("instances", instances),
		p.checkUint32("firstVertex", firstVertex), p.checkUint32("firstInstance", firstInstance),
	})
}

// DrawIndexed draws through the index buffer, adding baseVertex to each index.
func (p *RenderPass) DrawIndexed(indices, instances, firstIndex, baseVertex, firstInstance int) {
	defer p.dev.lock().Unlock()
	p.record(driver.DrawIndexed, driver.Args{
		p.checkUint32("indices", indices), p.checkUint32("instances", instances),
		p.checkUint32("firstIndex", firstIndex), uintptr(baseVertex), p.checkUint32("firstInstance", firstInstance),
	})
}

// DrawIndirect is Draw with its four uint32 arguments read from a BufferIndirect buffer. The last must be zero.
func (p *RenderPass) DrawIndirect(arguments *Buffer, offset int) {
	p.recordIndirect(driver.DrawIndirect, arguments, offset)
}

// DrawIndexedIndirect is DrawIndexed with its five arguments read from a BufferIndirect buffer. The last must be zero.
func (p *RenderPass) DrawIndexedIndirect(arguments *Buffer, offset int) {
	p.recordIndirect(driver.DrawIndexedIndirect, arguments, offset)
}

// End finishes the pass.
func (p *RenderPass) End() { p.end(driver.EndRenderPass) }

// SetPipeline sets the pipeline for the dispatches that follow.
func (p *ComputePass) SetPipeline(pipeline *ComputePipeline) {
	defer p.dev.lock().Unlock()
	p.record(driver.SetComputePipeline, driver.Args{p.dev.resolveHandle(&p.enc.err, pipeline)})
}

// Dispatch runs x × y × z workgroups.
func (p *ComputePass) Dispatch(x, y, z int) {
	defer p.dev.lock().Unlock()
	p.record(driver.Dispatch, driver.Args{p.checkUint32("x", x), p.checkUint32("y", y), p.checkUint32("z", z)})
}

// DispatchIndirect is Dispatch with its three uint32 arguments read from a BufferIndirect buffer.
func (p *ComputePass) DispatchIndirect(arguments *Buffer, offset int) {
	p.recordIndirect(driver.DispatchIndirect, arguments, offset)
}

// End finishes the pass.
func (p *ComputePass) End() { p.end(driver.EndComputePass) }
