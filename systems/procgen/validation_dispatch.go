package procgen

import (
	"fmt"
	"slices"

	"github.com/sinew/sinew/gpu"
)

// WGSL does not report an index out of range, so a validation dispatch on copies of the columns finds where a shader writes.

var writeRangeKernel = builtinKernel{"write_range", []gpu.BindingType{readBuffer, writeBuffer, writeBuffer}, []string{"initialize", "compare"}}

// A writeRange is the half-open range of a column's words that a validation dispatch changed. It is empty if from >= to.
type writeRange struct{ from, to int }

// computeValidationKey distinguishes the bindings of a kernel for which validation could have different results.
func (r *programExecutor) computeValidationKey(p *passExecutor) string {
	signature := fmt.Sprint(r.count)
	for _, b := range p.bindings {
		signature += fmt.Sprint(" ", r.getColumnType(b.column).componentCount)
	}
	return signature
}

func (r *programExecutor) needsValidation(p *passExecutor) bool {
	return !r.program.builtin && !p.kernel.validated[r.computeValidationKey(p)] && slices.ContainsFunc(p.bindings, writesFloats)
}

func writesFloats(b binding) bool { return b.Writes && b.Element == "f32" }

func (r *programExecutor) validatePass(p *passExecutor) {
	if r.err != nil || !r.needsValidation(p) {
		return
	}
	n := r.count
	for i, written := range r.detectWriteRange(p, 0) {
		b := &p.bindings[i]
		switch s := r.getColumnType(b.column); {
		case s == floatType && written.to > n:
			r.fail(fmt.Errorf("%v: binding %q is a Float, one f32 per point, but the shader wrote past its end (index %d, with %d points): %s",
				b.Line, b.Name, written.to-1, n, r.formatOverrunHint(b)))
		case s == vec3Type && written.from < written.to && written.to <= n && r.writesAsFloat(p, i, written):
			r.fail(fmt.Errorf("%v: binding %q: %w", b.Line, b.Name, newScalarWriteError(b, "the shader")))
		}
	}
	p.kernel.validated[r.computeValidationKey(p)] = r.err == nil
	p.params.lastReadBatch = r.batch // the next dispatch reads the params in the new batch
}

func (r *programExecutor) formatOverrunHint(b *binding) string {
	if r.domain.hasColumn(b.column) {
		return fmt.Sprintf("for \"lanes: 3\" make column %q a Vec3 upstream, or else keep the index below params.count", b.column)
	}
	return "for a Vec3 add \"lanes: 3\", or else keep the index below params.count"
}

// writesAsFloat reports whether a shader that wrote only the first third of a Vec3 indexes it as a Float, rather than skipping points.
func (r *programExecutor) writesAsFloat(p *passExecutor, binding int, written writeRange) bool {
	if p.UsesWorkgroup {
		return r.count > 3 && written == writeRange{0, r.count}
	}
	// With a stride of 3, the points from index first on write no word below the count.
	first := divideRoundingUp(r.count, 3)
	later := r.detectWriteRange(p, first)[binding]
	return later.from < later.to && later.from >= first
}

// detectWriteRange runs the points from index first on over copies of the columns, and returns each f32 binding's write range.
func (r *programExecutor) detectWriteRange(p *passExecutor, first int) []writeRange {
	o := &resourceScope{queue: r.queue}
	defer o.release()
	k := o.getBuiltinKernel(&writeRangeKernel)
	buffers, results, groups := slices.Clone(p.buffers), make([]*gpu.Buffer, len(p.buffers)), make([]*gpu.BindGroup, len(p.buffers))
	for i, b := range p.bindings {
		if writesFloats(b) {
			buffers[i], results[i] = o.newStorageBuffer("validation", r.getValidationBytes(p, &b)), o.newStorageBuffer("validation", 8)
			groups[i] = o.bindBuffers(k.layout, p.buffers[i], buffers[i], results[i])
			o.recordDispatches(k, groups[i], dispatch{"initialize", divideRoundingUp(r.getValidationBytes(p, &b)/4, workgroupSize)})
		} else if b.Writes {
			buffers[i] = o.newStorageBuffer("validation", r.getColumnBytes(b.column))
			o.copyBuffer(buffers[i], p.buffers[i])
		}
	}
	o.recordDispatches(p.kernel, r.bindPass(o, p, r.newRunBuffer(o, p, first), buffers, p.boundTextures), dispatch{wrapperEntry, divideRoundingUp(r.count, p.WorkgroupSize)})
	for i, b := range p.bindings {
		if writesFloats(b) {
			o.recordDispatches(k, groups[i], dispatch{"compare", divideRoundingUp(r.getValidationBytes(p, &b)/4, workgroupSize)})
		}
	}
	o.flush()
	ranges := make([]writeRange, len(results))
	for i, result := range results {
		if result != nil && o.err == nil {
			var written [2]uint32
			o.fail(result.Read(0, gpu.BytesOf(&written)))
			ranges[i] = writeRange{int(min(^written[1], written[0])), int(written[0])}
		}
	}
	return ranges
}

// getValidationBytes returns the size of a column's copy. A Float's is padded for overruns, unless the shader could observe that.
func (r *programExecutor) getValidationBytes(p *passExecutor, b *binding) int {
	size := r.getColumnBytes(b.column)
	if r.getColumnType(b.column) != floatType || p.ReadsBufferSize {
		return size
	}
	return min(4*size+4*workgroupSize, getMaxBindingBytes(r.device)&^3)
}
