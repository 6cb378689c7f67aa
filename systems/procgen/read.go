package procgen

import (
	"fmt"
	"math/bits"
	"slices"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/textfile"
)

// A Snapshot is a domain's columns, copied from the GPU.
type Snapshot struct {
	// Count is the number of points that were copied, and Steps is the clock when the copy was requested.
	Count, Steps int
	Columns      []Column
	// Values contains the components of each value that [Instance.ReadValuesAsync] requested.
	Values map[string][]float64
}

// A Column contains Lanes consecutive components for each point. Only the slice of its scalar type is set.
type Column struct {
	Name   string
	Lanes  int
	Floats []float32
	Uints  []uint32
	Ints   []int32
}

// Column returns the column called name, or nil.
func (s *Snapshot) Column(name string) *Column {
	for i := range s.Columns {
		if s.Columns[i].Name == name {
			return &s.Columns[i]
		}
	}
	return nil
}

// Read returns the named columns of the result, or all of them. It waits for the GPU, so it is for tools and tests.
func (in *Instance) Read(columns ...string) (*Snapshot, error) {
	r, err := in.ReadAsync(columns...)
	if err != nil {
		return nil, err
	}
	defer in.staging.trim()
	if err := in.waitForCounts(); err != nil {
		return nil, err
	}
	return r.Wait()
}

// A Readback is a pending asynchronous copy of a Snapshot from the GPU.
type Readback struct {
	instance *Instance
	// columns contains the type of each copy, which for values is one element.
	columns  []column
	staging  []*gpu.Buffer // for each column and then a live count; nil once the copy is complete
	snapshot Snapshot
	first    int // the index of the first point
}

// ReadAsync starts to copy the named columns of the result, or all of them, and does not block. Poll the Readback in later
// frames: it retains staging buffers until it is complete.
func (in *Instance) ReadAsync(columns ...string) (*Readback, error) {
	return in.ReadRangeAsync(0, MaxPoints, columns...)
}

// ReadRangeAsync is ReadAsync for count points from the index first on. The snapshot has fewer if the result ends before them.
func (in *Instance) ReadRangeAsync(first, count int, columns ...string) (*Readback, error) {
	if err := in.checkReady(); err != nil {
		return nil, err
	}
	if first < 0 || count < 0 {
		return nil, fmt.Errorf("procgen: first is %d and count is %d, expected at least 0 for each", first, count)
	}
	if len(columns) == 0 {
		columns = in.result.columnNames()
	}
	first = min(first, in.result.count)
	count = min(count, in.result.count-first)
	r := &Readback{instance: in, first: first, snapshot: Snapshot{Count: count, Steps: in.stepCount}}
	for _, name := range columns {
		if err := in.result.requireColumn(name); err != nil {
			return nil, in.result.wrapNodeError(err)
		}
		r.columns = append(r.columns, column{name, in.result.getColumnType(name)})
	}
	in.evaluateDirtyNodes(false)
	// Powers of two bound the number of staging buffers when the count varies.
	stagedCount := min(1<<bits.Len(uint(count)), in.result.count)
	for _, c := range r.columns {
		pointBytes := 4 * c.componentCount
		r.stageBuffer(in.getResultState().buffers[c.name], (in.getResultState().firstRow+first)*pointBytes, count*pointBytes, stagedCount*pointBytes)
	}
	if in.result.hasLiveCount {
		r.staging = append(r.staging, in.staging.acquireBuffer(in.queue, 4))
		in.getResultState().copyLiveCount(r.staging[len(columns)], 0)
	}
	return r.submit()
}

// ReadValuesAsync starts to compute and copy the named values of the graph's graph.outputs node, or all of them, and does
// not block. They describe the same step as a ReadAsync in the same frame.
func (in *Instance) ReadValuesAsync(names ...string) (*Readback, error) {
	if err := in.checkCooked(); err != nil {
		return nil, err
	}
	if len(names) == 0 {
		names = textfile.GetSortedKeys(in.root.outputs.values)
	}
	for _, name := range names {
		if _, err := in.root.findValueOutput(name); err != nil {
			return nil, err
		}
	}
	r := &Readback{instance: in, snapshot: Snapshot{Steps: in.stepCount, Values: map[string][]float64{}}}
	in.evaluateDirtyNodes(false)
	for _, name := range names {
		v, time := in.root.outputs.values[name], in.getTime().time
		if v.curve != nil {
			sampled := v.curve(time)
			r.snapshot.Values[name] = sampled[:v.componentCount]
			continue
		}
		evaluator := in.valueOutputs.evaluators[v]
		evaluator.record(in.queue, time)
		r.columns = append(r.columns, column{name, v.columnType})
		r.stageBuffer(evaluator.result, 0, valueBytes, valueBytes)
	}
	return r.submit()
}

// stageBuffer copies size bytes of source, from offset on, to a staging buffer of stagingSize bytes.
func (r *Readback) stageBuffer(source *gpu.Buffer, offset, size, stagingSize int) {
	q := r.instance.queue
	staging := r.instance.staging.acquireBuffer(q, max(stagingSize, 4))
	if size > 0 {
		q.copyBufferSection(staging, 0, source, offset, size)
	}
	r.staging = append(r.staging, staging)
}

func (r *Readback) submit() (*Readback, error) {
	err := r.instance.queue.submit()
	for _, staging := range r.staging {
		if err == nil {
			err = staging.Map()
		}
	}
	if err != nil {
		return nil, err
	}
	return r, nil
}

// Wait returns the snapshot. It waits for the GPU, so it is for tools and tests.
func (r *Readback) Wait() (*Snapshot, error) {
	for {
		if err := r.instance.queue.device.Wait(); err != nil {
			return nil, err
		}
		if snapshot, err := r.Poll(); snapshot != nil || err != nil {
			return snapshot, err
		}
	}
}

// Poll returns the snapshot once the copy is complete, and nil until then. It does not block.
func (r *Readback) Poll() (*Snapshot, error) {
	if r.staging == nil {
		return &r.snapshot, nil
	}
	if r.instance.closed {
		return nil, ErrClosed
	}
	if err := r.instance.queue.device.Poll(); err != nil {
		return nil, err
	}
	mapped := make([][]byte, len(r.staging))
	for i, staging := range r.staging {
		var err error
		if mapped[i], err = staging.Mapped(); mapped[i] == nil {
			return nil, err
		}
	}
	if len(mapped) > len(r.columns) {
		liveCount := int(gpu.Slice[uint32](mapped[len(r.columns)])[0])
		r.snapshot.Count = min(r.snapshot.Count, max(liveCount-r.first, 0))
	}
	for i, c := range r.columns {
		if r.snapshot.Values != nil {
			r.snapshot.Values[c.name] = (&numericArray{scalar: c.scalar, words: gpu.Slice[uint32](mapped[i])[:c.componentCount]}).toFloats()
		} else {
			r.snapshot.Columns = append(r.snapshot.Columns, newColumn(c, mapped[i][:4*c.componentCount*r.snapshot.Count]))
		}
	}
	staging := r.staging
	r.staging = nil
	return &r.snapshot, r.instance.staging.releaseBuffers(staging)
}

func newColumn(c column, memory []byte) Column {
	out := Column{Name: c.name, Lanes: c.componentCount}
	switch c.scalar {
	case f32:
		out.Floats = slices.Clone(gpu.Slice[float32](memory))
	case u32:
		out.Uints = slices.Clone(gpu.Slice[uint32](memory))
	case i32:
		out.Ints = slices.Clone(gpu.Slice[int32](memory))
	}
	return out
}

// A stagingPool reuses an instance's staging buffers, so that a readback in every frame allocates none.
type stagingPool struct{ busy, idle []*gpu.Buffer }

func (p *stagingPool) acquireBuffer(q *queue, size int) *gpu.Buffer {
	var b *gpu.Buffer
	if i := slices.IndexFunc(p.idle, func(b *gpu.Buffer) bool { return b.Size() == size }); i >= 0 {
		b = p.idle[i]
		p.idle = slices.Delete(p.idle, i, i+1)
	} else {
		b = (&resourceScope{queue: q}).newBuffer("readback", size, gpu.BufferMapRead)
	}
	p.busy = append(p.busy, b)
	return b
}

func (p *stagingPool) releaseBuffers(buffers []*gpu.Buffer) error {
	for _, b := range buffers {
		if err := b.Unmap(); err != nil {
			return err
		}
		p.busy, p.idle = slices.DeleteFunc(p.busy, func(busy *gpu.Buffer) bool { return busy == b }), append(p.idle, b)
	}
	return nil
}

func (p *stagingPool) trim() {
	for _, b := range p.idle {
		b.Release()
	}
	p.idle = nil
}

func (p *stagingPool) close() {
	p.idle, p.busy = append(p.idle, p.busy...), nil
	p.trim()
}

// Triangles returns three point indices for each triangle, counterclockwise from the front, if the result's points are
// the vertices of a mesh, from mesh.vertices or mesh.grid. Otherwise it returns nil.
func (in *Instance) Triangles() []uint32 {
	if in.result == nil || in.result.surface == nil {
		return nil
	}
	return slices.Clone(in.result.surface.geometry().Indices)
}
