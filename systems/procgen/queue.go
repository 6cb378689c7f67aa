package procgen

import (
	"slices"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/shaders"
)

// A queue records a system's commands. Its first error is sticky: later commands are skipped until submit returns it.
type queue struct {
	device  *gpu.Device
	encoder *gpu.Encoder
	// pass stays open between dispatches, since beginning one costs CPU and GPU time.
	pass *gpu.ComputePass
	err  error
	// batch counts submissions, from 1.
	batch    int
	pending  bool
	kernels  map[string]*kernel
	textures map[textureKey]*sharedTexture
	// idleKernels contains the IDs of the unreferenced user kernels, least recently used first.
	idleKernels []string
	// deferredMaps contains the staging buffers to map once the batch is submitted.
	deferredMaps []*gpu.Buffer
	// While defersSharedPools is true, sharedPools collect their emitters' steps until recordSharedPools.
	sharedPools       []*particlePool
	defersSharedPools bool
	// revision is the last scene.Points.Revision.
	revision int
}

func (q *queue) nextRevision() int {
	q.revision++
	return q.revision
}

// beginCommand marks the batch as pending, and reports whether a command may be recorded.
func (q *queue) beginCommand() bool {
	q.pending = true
	return q.err == nil
}

func (q *queue) fail(err error) {
	if q.err == nil {
		q.err = err
	}
}

func (q *queue) flush() {
	q.endPass()
	if q.err == nil && q.pending {
		q.err = q.encoder.Submit()
	}
	for _, b := range q.deferredMaps {
		if q.err == nil {
			q.err = b.Map()
		}
	}
	q.deferredMaps = q.deferredMaps[:0]
	q.batch++
	q.pending = false
}

func (q *queue) deferMap(b *gpu.Buffer) { q.deferredMaps = append(q.deferredMaps, b) }

func (q *queue) isMapDeferred(b *gpu.Buffer) bool { return slices.Contains(q.deferredMaps, b) }

// submit ends every public call, so that no commands are pending between calls and buffers may be written.
func (q *queue) submit() error {
	q.flush()
	err := q.err
	if err != nil {
		q.encoder.Discard()
		q.err = nil
	}
	return err
}

func (q *queue) endPass() {
	if q.pass != nil {
		q.pass.End()
		q.pass = nil
	}
}

func (q *queue) copyBuffer(dst, src *gpu.Buffer) {
	if q.err == nil {
		q.copyBufferRange(dst, 0, src, dst.Size())
	}
}

func (q *queue) copyBufferRange(dst *gpu.Buffer, offset int, src *gpu.Buffer, size int) {
	q.copyBufferSection(dst, offset, src, 0, size)
}

func (q *queue) copyBufferSection(dst *gpu.Buffer, dstOffset int, src *gpu.Buffer, srcOffset, size int) {
	if q.endPass(); q.beginCommand() {
		q.encoder.CopyBuffer(dst, dstOffset, src, srcOffset, size)
	}
}

func (q *queue) clearBuffer(b *gpu.Buffer) {
	if q.endPass(); q.beginCommand() {
		q.encoder.ClearBuffer(b, 0, b.Size())
	}
}

// writeBuffer needs no submission of its own while defersSharedPools is true, since the frame will have one.
func (q *queue) writeBuffer(b *gpu.Buffer, offset int, data []byte) {
	if len(data) > 0 && q.err == nil {
		q.pending, q.err = q.pending || !q.defersSharedPools, b.Write(offset, data)
	}
}

// A uniformBlock is a uniform buffer that may change between dispatches.
type uniformBlock struct {
	buffer        *gpu.Buffer
	words         []uint32 // the buffer's contents
	lastReadBatch int
}

// updateUniforms makes words visible to later commands. A write precedes its whole batch, so it may start a new batch.
func (q *queue) updateUniforms(b *uniformBlock, words []uint32) {
	if !slices.Equal(b.words, words) {
		if b.lastReadBatch == q.batch {
			q.flush()
		}
		b.words = append(b.words[:0], words...)
		q.writeBuffer(b.buffer, 0, gpu.Bytes(b.words))
	}
	b.lastReadBatch = q.batch
}

// workgroupSize is WORKGROUP_SIZE in invocation.wgsl.
const workgroupSize = 256

func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }

type dispatch struct {
	entry          string
	workgroupCount int
}

// recordDispatches splits a large dispatch into rows of workgroups, the last of which may extend past the end.
func (q *queue) recordDispatches(k *kernel, bindings *gpu.BindGroup, dispatches ...dispatch) {
	for _, d := range dispatches {
		if width, height := shaders.SplitDispatch(d.workgroupCount); width > 0 {
			q.recordGrid(k, bindings, d.entry, width, height)
			bindings = nil
		}
	}
}

// A boundDispatch is a dispatch with all that recording it needs.
type boundDispatch struct {
	kernel   *kernel
	bindings *gpu.BindGroup
	dispatch
}

// bindDispatch returns a dispatch of entry for invocationCount invocations.
func (o *resourceScope) bindDispatch(builtin *builtinKernel, entry string, invocationCount int, buffers ...*gpu.Buffer) boundDispatch {
	k := o.getBuiltinKernel(builtin)
	return boundDispatch{k, o.bindBuffers(k.layout, buffers...), dispatch{entry, divideRoundingUp(invocationCount, workgroupSize)}}
}

func (q *queue) recordBoundDispatches(dispatches ...boundDispatch) {
	for _, d := range dispatches {
		q.recordDispatches(d.kernel, d.bindings, d.dispatch)
	}
}

// recordGrid dispatches width by height workgroups. If bindings is nil, it keeps those of the previous dispatch.
func (q *queue) recordGrid(k *kernel, bindings *gpu.BindGroup, entry string, width, height int) {
	if !q.beginCommand() {
		return
	}
	if q.pass == nil {
		q.pass = q.encoder.BeginComputePass("procgen")
	}
	if bindings != nil {
		q.pass.SetBindGroup(0, bindings)
	}
	q.pass.SetPipeline(k.pipelines[entry])
	q.pass.Dispatch(width, height, 1)
}

// A kernel is a compiled module, whose entry points share one layout.
type kernel struct {
	layout         *gpu.BindGroupLayout
	pipelines      map[string]*gpu.ComputePipeline
	referenceCount int
	// validated contains the validation keys for which the validation dispatch has passed.
	validated map[string]bool
}

// acquireKernel returns the kernel for id, compiling it if necessary, and increments its reference count.
func (q *queue) acquireKernel(id, label string, source func() string, layout []gpu.LayoutEntry, entries ...string) (*kernel, error) {
	if k := q.kernels[id]; k != nil {
		if k.referenceCount++; k.referenceCount == 1 {
			q.idleKernels = slices.DeleteFunc(q.idleKernels, func(idle string) bool { return idle == id })
		}
		return k, nil
	}
	shader, err := q.device.NewShader(label, source())
	if err != nil {
		return nil, err
	}
	defer shader.Release()
	k := &kernel{pipelines: map[string]*gpu.ComputePipeline{}, referenceCount: 1, validated: map[string]bool{}}
	k.layout, err = q.device.NewBindGroupLayout(label, layout...)
	for _, entry := range entries {
		if err == nil {
			desc := gpu.ComputePipelineDesc{Label: label, Layouts: []*gpu.BindGroupLayout{k.layout}, Shader: shader, Entry: entry}
			k.pipelines[entry], err = q.device.NewComputePipeline(desc)
		}
	}
	if err != nil {
		k.release()
		return nil, err
	}
	q.kernels[id] = k
	return k, nil
}

func (k *kernel) release() {
	k.layout.Release()
	for _, pipeline := range k.pipelines {
		pipeline.Release()
	}
}

type builtinKernel struct {
	name     string
	bindings []gpu.BindingType
	entries  []string
}

const (
	uniformBuffer = gpu.BindUniform
	readBuffer    = gpu.BindReadOnlyStorage
	writeBuffer   = gpu.BindStorage
)

func buildLayoutEntries(bindings ...gpu.BindingType) []gpu.LayoutEntry {
	layout := make([]gpu.LayoutEntry, len(bindings))
	for i, kind := range bindings {
		layout[i] = gpu.LayoutEntry{Binding: i, Type: kind, Stages: gpu.StageCompute}
	}
	return layout
}

// getBuiltinKernel returns a kernel with the lifetime of the system.
func (q *queue) getBuiltinKernel(b *builtinKernel) *kernel {
	source := func() string { return shaders.Source("procgen/" + b.name + ".wgsl") }
	k, err := q.acquireKernel(b.name, b.name, source, buildLayoutEntries(b.bindings...), b.entries...)
	if err != nil {
		q.fail(err)
		return &kernel{}
	}
	return k
}

// A resourceScope creates GPU objects, and releases them together.
type resourceScope struct {
	*queue
	releases []func()
}

func (o *resourceScope) release() {
	for _, release := range o.releases {
		release()
	}
	o.releases = nil
}

func (o *resourceScope) newBuffer(label string, size int, usage gpu.BufferUsage) *gpu.Buffer {
	if o.err != nil {
		return nil
	}
	var b *gpu.Buffer
	b, o.err = o.device.NewBuffer(gpu.BufferDesc{Label: label, Size: size, Usage: usage})
	o.releases = append(o.releases, b.Release)
	return b
}

func (o *resourceScope) newStorageBuffer(label string, size int) *gpu.Buffer {
	return o.newBuffer(label, size, gpu.BufferStorage)
}

// newDataBuffer returns a storage buffer that contains data. Unlike a uniform, lavapipe does not inline it in loops.
func (o *resourceScope) newDataBuffer(label string, data []byte) *gpu.Buffer {
	b := o.newStorageBuffer(label, len(data))
	o.writeBuffer(b, 0, data)
	return b
}

func (o *resourceScope) newConstantBuffer(label string, words ...uint32) *gpu.Buffer {
	b := o.newUniformBlock(label, len(words)).buffer
	o.writeBuffer(b, 0, gpu.Bytes(words))
	return b
}

func (o *resourceScope) newUniformBlock(label string, words int) uniformBlock {
	return uniformBlock{buffer: o.newBuffer(label, 16*divideRoundingUp(max(words, 1), 4), gpu.BufferUniform)}
}

// bindBuffers returns a bind group with buffers at consecutive bindings from 0.
func (o *resourceScope) bindBuffers(layout *gpu.BindGroupLayout, buffers ...*gpu.Buffer) *gpu.BindGroup {
	entries := make([]gpu.Entry, len(buffers))
	for i, b := range buffers {
		entries[i] = gpu.Entry{Binding: i, Buffer: b}
	}
	return o.bindEntries(layout, entries)
}

func (o *resourceScope) bindEntries(layout *gpu.BindGroupLayout, entries []gpu.Entry) *gpu.BindGroup {
	if o.err != nil {
		return nil
	}
	var g *gpu.BindGroup
	g, o.err = o.device.NewBindGroup("procgen", layout, entries...)
	o.releases = append(o.releases, g.Release)
	return g
}

// maxIdleKernels is the number of unreferenced kernels that are cached, so that a recurring effect is compiled once.
const maxIdleKernels = 32

// compileModule returns a user kernel, which is referenced until the scope is released.
func (o *resourceScope) compileModule(m *module) *kernel {
	if o.kernels[m.Text] == nil {
		if err := m.checkArraySizes(o.device); err != nil {
			o.fail(err)
			return &kernel{}
		}
	}
	k, err := o.acquireUserKernel(m.Text, m.shader.Name, m.buildLayout())
	if err != nil {
		o.fail(m.explainCompileError(o.device, err))
		return &kernel{}
	}
	return k
}

func (o *resourceScope) acquireUserKernel(text, label string, layout []gpu.LayoutEntry) (*kernel, error) {
	k, err := o.acquireKernel(text, label, func() string { return adaptToBackend(text, o.device.Adapter().Backend) }, layout, wrapperEntry)
	if err != nil {
		return nil, err
	}
	o.releases = append(o.releases, func() {
		if k.referenceCount--; k.referenceCount == 0 {
			o.idleKernels = append(o.idleKernels, text)
		}
		if len(o.idleKernels) > maxIdleKernels {
			o.kernels[o.idleKernels[0]].release()
			delete(o.kernels, o.idleKernels[0])
			o.idleKernels = slices.Delete(o.idleKernels, 0, 1)
		}
	})
	return k, nil
}
