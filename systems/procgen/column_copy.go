package procgen

import "github.com/sinew/sinew/gpu"

var copyKernel = builtinKernel{"copy", []gpu.BindingType{readBuffer, readBuffer, writeBuffer}, []string{
	"copy", "gather1", "gather2", "gather3", "gather4", "gather_rows1", "gather_rows2", "gather_rows3", "gather_rows4",
}}

// copyBytesPerInvocation must match the copy entry point of copy.wgsl.
const copyBytesPerInvocation = 16

// bindGather returns the dispatch that sets each point i of dst to the point permutation[i] of src.
func (s *nodeState) bindGather(dst, src, permutation *gpu.Buffer, componentCount int) boundDispatch {
	return s.bindDispatch(&copyKernel, copyKernel.entries[componentCount], s.count, permutation, src, dst)
}

// bindCopy returns the dispatch that copies size bytes from src to dst.
func (o *resourceScope) bindCopy(dst, src *gpu.Buffer, size int) boundDispatch {
	// src is also the placeholder for the permutation, which this entry point does not read.
	return o.bindDispatch(&copyKernel, "copy", divideRoundingUp(size, copyBytesPerInvocation), src, src, dst)
}

// A columnCopy is a column's state before a dispatch. A compute shader copies it, so that a step is one compute pass.
type columnCopy struct {
	buffer   *gpu.Buffer
	upToDate bool
	// save copies the column to buffer. With cellOrder, gather does so in cell order, and restore copies it back.
	save, gather, restore boundDispatch
}

func (r *programExecutor) getColumnCopy(name string) *columnCopy {
	if r.copies[name] == nil {
		column, size := r.buffers[name], r.getColumnBytes(name)
		c := &columnCopy{buffer: r.allocateShared("copy of "+name, size)}
		if c.save = r.bindCopy(c.buffer, column, size); r.program.cellOrder && r.grid != nil {
			c.gather, c.restore = r.bindGather(c.buffer, column, r.grid.scratch, r.getColumnType(name).componentCount), r.bindCopy(column, c.buffer, size)
		}
		r.copies[name] = c
	}
	return r.copies[name]
}

// updateColumnCopy copies a column unless its copy is up to date.
func (r *programExecutor) updateColumnCopy(name string) {
	if c := r.copies[name]; !c.upToDate {
		r.recordBoundDispatches(c.save)
		c.upToDate = true
	}
}

// reorderColumns gathers each column into its copy in cell order, and copies that back.
func (r *programExecutor) reorderColumns() {
	for _, column := range r.columns {
		r.recordBoundDispatches(r.copies[column.name].gather)
	}
	for _, column := range r.columns {
		c := r.copies[column.name]
		r.recordBoundDispatches(c.restore)
		c.upToDate = true
	}
}
