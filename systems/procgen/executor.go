package procgen

import "github.com/sinew/sinew/gpu"

// wrapperEntry is the entry point of wrapper.wgsl.tmpl.
const wrapperEntry = "zero_main"

// A programExecutor dispatches a node's program over its columns.
type programExecutor struct {
	*nodeState
	passes         []*passExecutor
	uniformScratch [16]float64
	radius         float64

	grid         *grid
	gridUpToDate bool
	// copies contains the prev_ copies by column. With cellOrder every column has one, which reorderColumns uses.
	copies  map[string]*columnCopy
	scratch map[string]*gpu.Buffer
}

type passExecutor struct {
	*pass
	kernel        *kernel
	params        uniformBlock
	values        []uniformValue
	scratch       []uint32
	buffers       []*gpu.Buffer // for each binding
	run           *gpu.Buffer   // ZeroRun in wrapper.wgsl.tmpl
	bindGroup     *gpu.BindGroup
	boundTextures []boundTexture
	// cache is the neighbour cache, which gathers fill before each dispatch.
	cache   *gpu.Buffer
	gathers []boundDispatch
	// listScope owns run, bindGroup, boundTextures and the buffers of the bound lists, which are recreated when a list's length changes.
	listScope resourceScope
}

// A uniformValue is a uniform's current value and its offset in the params.
type uniformValue struct {
	uniform
	columnType
	offset        int             // in words
	evaluator     *valueEvaluator // set if the GPU computes the value
	overrideValue []float64       // backs constant after Instance.Set
}

func newProgramExecutor(s *nodeState) *programExecutor {
	r := &programExecutor{nodeState: s, copies: map[string]*columnCopy{}, scratch: map[string]*gpu.Buffer{}}
	if s.program.needsGrid() && s.count > 0 {
		r.grid = newGrid(s)
	}
	r.setRadius(s.program.radius)
	if s.program.cellOrder && r.grid != nil {
		for _, c := range r.columns {
			r.getColumnCopy(c.name)
		}
	}
	for _, p := range s.program.passes {
		r.passes = append(r.passes, r.newPass(p))
	}
	return r
}

func (r *programExecutor) setRadius(radius float64) {
	r.radius, r.gridUpToDate = radius, false
	if r.grid != nil {
		r.grid.setRadius(r.queue, radius*r.program.cellScale)
	}
}

func (r *programExecutor) newPass(spec *pass) *passExecutor {
	p := &passExecutor{pass: spec, kernel: r.compileModule(spec.module)}
	words := 0
	for _, u := range spec.uniforms {
		v := uniformValue{uniform: u, columnType: getParamType(&u.ShaderParam)}
		alignment := [...]int{1: 1, 2: 2, 3: 4, 4: 4, 16: 4}[v.componentCount]
		v.offset = divideRoundingUp(words, alignment) * alignment
		if u.wired != nil && u.wired.curve == nil {
			v.evaluator = r.newValueEvaluator(u.wired, r.getSourceState)
		}
		p.values, words = append(p.values, v), v.offset+v.componentCount
	}
	if p.scratch = make([]uint32, words); r.getSharedPool() != nil && !r.needsValidation(p) {
		return p // The pool runs the shader.
	}
	p.params = r.newUniformBlock("params", words)
	r.releases = append(r.releases, func() { p.listScope.release() })
	r.allocateNeighborCache(p)
	r.bindLists(p)
	return p
}

// bindLists recreates the pass's bind group, and reports success. On failure the pass keeps its previous one.
func (r *programExecutor) bindLists(p *passExecutor) bool {
	o := resourceScope{queue: r.queue}
	var buffers []*gpu.Buffer
	for i := range p.bindings {
		buffers = append(buffers, r.getBindingBuffer(&o, &p.bindings[i]))
	}
	run := r.newRunBuffer(&o, p, 0)
	textures := o.acquireTextures(p.pass)
	if group := r.bindPass(&o, p, run, buffers, textures); r.err == nil {
		p.boundTextures = textures
		p.buffers, p.run, p.bindGroup, p.listScope, o = buffers, run, group, o, p.listScope
	}
	o.release()
	return r.err == nil
}

// The indices of ZeroRun's count and of its first array length.
const runCountWord, runLengthsWord = 1, 2

// newRunBuffer returns a ZeroRun for the points from index first on.
func (r *programExecutor) newRunBuffer(o *resourceScope, p *passExecutor, first int) *gpu.Buffer {
	words := []uint32{uint32(first), uint32(r.count)}
	for _, b := range p.bindings {
		if b.LengthFunction == "" {
			continue
		}
		bytes := r.getColumnBytes(b.column)
		if b.words != nil {
			bytes = 4 * len(b.words)
		} else if b.source != nil {
			bytes = b.source.getColumnBytes(b.column)
		}
		words = append(words, uint32(bytes/b.elementBytes()))
	}
	return o.newConstantBuffer("run", words...)
}

func (b *binding) elementBytes() int { return 4 * elementTypes[b.Element].componentCount }

func (r *programExecutor) getBindingBuffer(o *resourceScope, b *binding) *gpu.Buffer {
	switch {
	case b.words != nil, b.source != nil && b.source.count == 0:
		list := o.newStorageBuffer(b.Name, max(4*len(b.words), b.elementBytes())) // WGSL has no empty arrays
		r.writeBuffer(list, 0, gpu.Bytes(b.words))
		return list
	case b.scratch:
		if r.scratch[b.Name] == nil {
			r.scratch[b.Name] = r.allocateShared("scratch "+b.Name, 16*r.count)
		}
		return r.scratch[b.Name]
	case b.source != nil:
		return r.upstream[b.source.key].buffers[b.column]
	case b.readsPreviousState:
		return r.getColumnCopy(b.column).buffer
	}
	return r.buffers[b.column]
}

func (r *programExecutor) bindPass(o *resourceScope, p *passExecutor, run *gpu.Buffer, columns []*gpu.Buffer, textures []boundTexture) *gpu.BindGroup {
	if r.count == 0 {
		return nil
	}
	buffers := append([]*gpu.Buffer{slotParams: p.params.buffer, slotRun: run, slotCache: p.cache}, columns...)
	if g := r.grid; g != nil {
		buffers[slotGrid], buffers[slotRanges], buffers[slotOrder], buffers[slotPoints] = g.sortState, g.starts, g.order, g.points
	}
	entries := p.buildTextureEntries(textures)
	for _, used := range p.buildBufferLayout() {
		entry := gpu.Entry{Binding: used.Binding, Buffer: buffers[used.Binding]}
		if used.Binding == slotGrid {
			entry.Size = gridBytes
		}
		entries = append(entries, entry)
	}
	return o.bindEntries(p.kernel.layout, entries)
}

// getSourceState returns the state of source, or s if that is nil.
func (s *nodeState) getSourceState(source *node) *nodeState {
	if source == nil {
		return s
	}
	return s.upstream[source.key]
}

// invalidateCaches must be called when the columns are overwritten.
func (r *programExecutor) invalidateCaches() {
	r.gridUpToDate = false
	for _, c := range r.copies {
		c.upToDate = false
	}
}

// A simulationTime contains the values of the params time and frame.
type simulationTime struct {
	time  float64
	frame int
}

// runPasses runs each pass once. With validate, a pass that needs its validation dispatch runs that first.
func (r *programExecutor) runPasses(now simulationTime, validate bool) {
	if r.count == 0 {
		return
	}
	for k, p := range r.passes {
		r.updatePassInputs(p)
		r.setParams(p, now)
		if validate {
			if r.validatePass(p); r.isSolver() && k == len(r.passes)-1 {
				return // a solver's validation step is discarded
			}
		}
		r.copyLiveCounts(p)
		r.recordDispatches(p.kernel, p.bindGroup, dispatch{wrapperEntry, divideRoundingUp(r.count, p.WorkgroupSize)})
		for i := range p.bindings {
			if b := &p.bindings[i]; b.Writes {
				r.gridUpToDate = r.gridUpToDate && b.column != "P"
				if c := r.copies[b.column]; c != nil {
					c.upToDate = false
				}
			}
		}
	}
}

// updatePassInputs rebuilds the grid and the copies that p reads, if they are out of date.
func (r *programExecutor) updatePassInputs(p *passExecutor) {
	if p.UsesGrid && !r.gridUpToDate {
		r.copyLiveCount(r.grid.sortState, gridCountOffset)
		r.grid.build(r.queue)
		r.gridUpToDate = true
		if r.program.cellOrder {
			r.reorderColumns()
		}
	}
	r.recordBoundDispatches(p.gathers...)
	for i := range p.bindings {
		if b := &p.bindings[i]; b.readsPreviousState {
			r.updateColumnCopy(b.column)
		}
	}
}

// encodeParams sets p.scratch to the params that the CPU knows.
func (r *programExecutor) encodeParams(p *passExecutor, now simulationTime) {
	for i := range p.values {
		v := &p.values[i]
		value := r.uniformScratch[:v.componentCount]
		copy(value, v.constant)
		if v.engineProvided {
			value[0] = r.getEngineParam(v.Name, now)
		} else if v.wired != nil && v.wired.curve != nil {
			sampled := v.wired.curve(now.time)
			copy(value, sampled[:v.wired.componentCount])
		}
		for k, x := range value {
			p.scratch[v.offset+k] = v.scalar.encodeWord(x)
		}
	}
}

func (r *programExecutor) setParams(p *passExecutor, now simulationTime) {
	r.encodeParams(p, now)
	for i := range p.values {
		if evaluator := p.values[i].evaluator; evaluator != nil {
			evaluator.record(r.queue, now.time) // It may start a new batch, so it precedes the params' update.
		}
	}
	r.updateUniforms(&p.params, p.scratch)
	for i := range p.values {
		if v := &p.values[i]; v.evaluator != nil {
			r.copyBufferRange(p.params.buffer, 4*v.offset, v.evaluator.result, 4*v.wired.componentCount)
		}
	}
}

func (r *programExecutor) getEngineParam(param string, now simulationTime) float64 {
	switch param {
	case "time":
		return now.time
	case "frame":
		return float64(now.frame)
	case "dt":
		return r.program.dt
	case "neighborRadius":
		return r.radius
	}
	return float64(r.count)
}

func (p *program) isTimeDependent() bool {
	for _, pass := range p.passes {
		for _, u := range pass.uniforms {
			if u.Name == "time" || u.Name == "frame" || (u.wired != nil && u.wired.usesClock) {
				return true
			}
		}
	}
	return false
}
