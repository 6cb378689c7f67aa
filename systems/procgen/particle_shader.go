package procgen

import (
	"slices"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/wgsl"
)

const (
	// countUniformBytes covers the count records of the largest shared pool.
	countUniformBytes = maxPoolRows / workgroupSize * countRecordBytes
	// shaderStepHeaderWords is the offset of ZeroStep.params in pool_wrapper.wgsl.tmpl.
	shaderStepHeaderWords = 4
)

// buildPoolShader returns the WGSL that runs the one pass of n on a whole pool. It reports false unless the pass needs
// nothing but its emitter's own columns, and params that the CPU knows.
func (n *node) buildPoolShader(limits gpu.Limits) (text string, ok bool) {
	p := n.program.passes[0]
	if len(n.program.passes) > 1 || p.UsesGrid || p.UsesWorkgroup || len(p.buildLayout()) != 2+len(p.bindings) || len(p.bindings) >= limits.MaxStorageBuffersPerShaderStage ||
		slices.ContainsFunc(p.uniforms, func(u uniform) bool { return u.wired != nil && u.wired.curve == nil }) {
		return "", false
	}
	var names []string
	var strides []int // in elements
	for i := range p.bindings {
		b := &p.bindings[i]
		if b.words != nil || b.source != nil || b.readsPreviousState {
			return "", false
		}
		names, strides = append(names, b.Name), append(strides, 4*n.getColumnType(b.column).componentCount/b.elementBytes())
	}
	if p.poolText != "" && slices.Equal(p.poolStrides, strides) {
		return p.poolText, true
	}
	if text, ok = wgsl.MapIndices(p.body, names); !ok {
		return "", false
	}
	wrapper := wrapperTemplates().Execute("pool_wrapper.wgsl.tmpl", struct {
		*module
		Strides       []int
		IndexPrefix   string
		CountElements int
	}{p.module, strides, wgsl.IndexFunctionPrefix, countUniformBytes / 16})
	p.poolText, p.poolStrides = text+wrapper, strides
	return p.poolText, true
}

// A poolShader contains the GPU objects that run a user shader on a shared pool.
type poolShader struct {
	kernel     *kernel
	bindings   *gpu.BindGroup
	stepBuffer *gpu.Buffer
	// stepWords is the size of a ZeroStep.
	stepWords  int
	endsPoints bool
}

// newPoolShader takes the executor of any emitter of the pool, and the result of its buildPoolShader.
func (p *particlePool) newPoolShader(r *programExecutor, text string) *poolShader {
	pass := r.passes[0]
	s := &poolShader{stepWords: shaderStepHeaderWords + 4*divideRoundingUp(max(len(pass.scratch), 1), 4), endsPoints: r.particles.shaderEndsPoints}
	s.stepBuffer = p.newStorageBuffer("particle shader steps", 4*s.stepWords*p.emitterCount)
	layout := pass.buildLayout()
	layout[slotParams].Type = gpu.BindReadOnlyStorage
	var err error
	if s.kernel, err = p.acquireUserKernel(text, pass.shader.Name, layout); err != nil {
		p.fail(err)
		return s
	}
	entries := []gpu.Entry{{Binding: slotParams, Buffer: s.stepBuffer}, {Binding: slotRun, Buffer: p.counts.buffer, Size: countUniformBytes}}
	for _, b := range pass.bindings {
		entries = append(entries, gpu.Entry{Binding: b.Slot, Buffer: p.buffers[b.column]})
	}
	s.bindings = p.bindEntries(s.kernel.layout, entries)
	return s
}

// prepareShader compiles the shader of a shared pool that has none yet. It follows the executor, which explains any error in the WGSL.
func (e *emitter) prepareShader(host emitterHost) {
	if e.pool.isShared && host.shaderText != "" && e.pool.shader == nil && e.err == nil {
		e.pool.shader = e.pool.newPoolShader(e.executor, host.shaderText)
	}
}

// addShaderStep appends the emitter's ZeroStep for the step that starts at now to round.
func (e *emitter) addShaderStep(round *particleRound, now simulationTime) {
	if len(e.shaderStep) == 0 || e.timeDependent {
		pass := e.executor.passes[0]
		e.executor.encodeParams(pass, now)
		e.shaderStep = resize.Zeroed(e.shaderStep, e.pool.shader.stepWords)
		e.shaderStep[0], e.shaderStep[1], e.shaderStep[2] = uint32(e.firstRow), uint32(e.count), uint32(e.index*countRecordWords/4)
		copy(e.shaderStep[shaderStepHeaderWords:], pass.scratch)
	}
	round.shaderSteps = append(round.shaderSteps, e.shaderStep...)
}

func (p *particlePool) recordShader(round *particleRound) {
	if len(round.shaderSteps) == 0 {
		return
	}
	p.writeBuffer(p.shader.stepBuffer, 0, gpu.Bytes(round.shaderSteps))
	p.recordGrid(p.shader.kernel, p.shader.bindings, wrapperEntry, p.blockCount, len(round.shaderSteps)/p.shader.stepWords)
	if round.shaderSteps = round.shaderSteps[:0]; p.shader.endsPoints {
		p.recordRemoval(len(round.steps))
	}
}
