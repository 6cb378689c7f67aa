package render

import (
	"bytes"
	"unsafe"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
)

// A trackedBuffer is an array on the GPU, its copy on the CPU, and the ranges in which they differ.
// Rows are compared by their bytes, so they must have no implicit padding.
type trackedBuffer[T any] struct {
	label  string
	usage  gpu.BufferUsage
	rows   []T
	dirty  dirtyRanges
	buffer *gpu.Buffer
	// reservedRowCount is the least capacity of buffer. The GPU may write the rows after len(rows).
	reservedRowCount int
}

// A span is a half-open range.
type span struct{ start, end int }

type dirtyRanges []span

// add appends a range, or extends the last one if that is at most gap before it.
func (d *dirtyRanges) add(start, end, gap int) {
	if n := len(*d) - 1; n >= 0 && end+gap > (*d)[n].start && start < (*d)[n].end+gap {
		(*d)[n] = span{min((*d)[n].start, start), max((*d)[n].end, end)}
	} else {
		*d = append(*d, span{start, end})
	}
}

// minRowCount is the initial capacity of a buffer.
const minRowCount = 256

// Changes closer together than mergeGap bytes go in one copy, since a copy costs as much as sending that many.
const mergeGap = 8 << 10

func (t *trackedBuffer[T]) getRowSize() int { return int(unsafe.Sizeof(*new(T))) }

func (t *trackedBuffer[T]) set(index int, row *T) { t.write(index, unsafe.Slice(row, 1)) }

// write stores rows, and marks them dirty if they differ from what was there.
func (t *trackedBuffer[T]) write(first int, rows []T) {
	end := first + len(rows)
	if end > len(t.rows) {
		t.rows = resize.Zeroed(t.rows, end)
	}
	if !bytes.Equal(gpu.Bytes(t.rows[first:end]), gpu.Bytes(rows)) {
		copy(t.rows[first:], rows)
		t.markDirty(first, end)
	}
}

// replace adopts rows without copying them, and marks them all dirty.
func (t *trackedBuffer[T]) replace(rows []T) {
	if t.rows, t.dirty = rows, t.dirty[:0]; len(rows) > 0 {
		t.markDirty(0, len(rows))
	}
}

func (t *trackedBuffer[T]) markDirty(first, end int) {
	t.dirty.add(first, end, mergeGap/t.getRowSize())
}

// flush uploads the dirty ranges, or everything to a new buffer if the rows have outgrown theirs.
func (t *trackedBuffer[T]) flush(c *gpuContext) {
	if size := max(len(t.rows), t.reservedRowCount) * t.getRowSize(); t.buffer == nil || t.buffer.Size() < size {
		t.release()
		if t.usage != gpu.BufferUniform {
			size = max(min(max(size+size/2, minRowCount*t.getRowSize()), c.getBindingLimit()), size)
		}
		var err error
		t.buffer, err = c.device.NewBuffer(gpu.BufferDesc{Label: t.label, Size: size, Usage: t.usage})
		c.check(err)
		t.dirty = append(t.dirty[:0], span{0, len(t.rows)})
	}
	for _, s := range t.dirty {
		content := gpu.Bytes(t.rows[s.start:s.end])
		copy(c.upload(t.buffer, s.start*t.getRowSize(), len(content)), content)
	}
	t.dirty = t.dirty[:0]
}

func (t *trackedBuffer[T]) release() {
	t.buffer.Release()
	t.buffer = nil
}
