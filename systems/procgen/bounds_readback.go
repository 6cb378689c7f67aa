package procgen

import (
	"bytes"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
)

var boundsKernel = builtinKernel{"bounds", []gpu.BindingType{readBuffer, readBuffer, readBuffer, readBuffer, readBuffer, writeBuffer}, []string{"main"}}

const (
	// boundsLatencyFrames is one more than the renderer's frames in flight, so a result is complete when it is read.
	boundsLatencyFrames = 3

	// boundsResultWords is RESULT_WORDS in bounds.wgsl.
	boundsResultWords = 8
	boundsResultBytes = 4 * boundsResultWords

	// Each invocation reduces several points, which keeps the atomic operations few.
	boundsPointsPerInvocation = 32
	maxBoundsWorkgroups       = 512
)

// boundsJob is BoundsJob in bounds.wgsl.
type boundsJob struct {
	center          mgl32.Vec3
	count           uint32
	halfSize        mgl32.Vec3
	scaleComponents uint32
	hasID           uint32
	// velocityDT is the length of a step, or 0 if the domain has no column v or has been stepped.
	velocityDT  float32
	firstRow, _ uint32
}

// A boundsReduction contains the GPU objects that measure the domains in one set of buffers.
type boundsReduction struct {
	kernel            *kernel
	bindings          *gpu.BindGroup
	jobBuffer, result *gpu.Buffer
	// instances is empty except while a batch is built.
	instances      []*Instance
	jobs, uploaded []boundsJob
}

func (o *resourceScope) newBoundsReduction(maxJobCount int, scale, velocity, ids, interpolationStates *gpu.Buffer) *boundsReduction {
	r := &boundsReduction{
		kernel: o.getBuiltinKernel(&boundsKernel), jobBuffer: o.newStorageBuffer("bounds jobs", maxJobCount*len(gpu.BytesOf(&boundsJob{}))),
		result: o.newStorageBuffer("bounds", maxJobCount*boundsResultBytes),
	}
	r.bindings = o.bindBuffers(r.kernel.layout, r.jobBuffer, scale, velocity, ids, interpolationStates, r.result)
	return r
}

// record measures the last request of each of its instances.
func (r *boundsReduction) record(q *queue) {
	r.jobs = r.jobs[:0]
	maxCount := 0
	for _, in := range r.instances {
		r.jobs = append(r.jobs, in.drawing.boundsJob)
		job, request := &r.jobs[len(r.jobs)-1], &in.bounds.requested
		for axis := range 3 {
			low, high := request.modelBox.Min[axis], request.modelBox.Max[axis]
			job.center[axis], job.halfSize[axis] = (low+high)*0.5-request.pivot[axis], (high-low)*0.5
		}
		if maxCount = max(maxCount, int(job.count)); request.steps != 0 {
			job.velocityDT = 0
		}
	}
	if !bytes.Equal(gpu.Bytes(r.jobs), gpu.Bytes(r.uploaded)) {
		r.uploaded = append(r.uploaded[:0], r.jobs...)
		q.writeBuffer(r.jobBuffer, 0, gpu.Bytes(r.jobs))
	}
	q.recordGrid(r.kernel, r.bindings, "main", min(divideRoundingUp(maxCount, workgroupSize*boundsPointsPerInvocation), maxBoundsWorkgroups), len(r.jobs))
}

// A pendingMeasurement is a request whose result has not been read. It does not keep its Instance alive.
type pendingMeasurement struct {
	bounds  *boundsState
	request boundsRequest
}

// A boundsBatch is one readback, with the results of all the instances that were measured in a frame.
type boundsBatch struct {
	staging *gpu.Buffer
	pending []pendingMeasurement
	// reductions is empty except during submit.
	reductions []*boundsReduction
}

// A boundsReader measures instances, and delivers the results after boundsLatencyFrames.
type boundsReader struct {
	enqueued []*Instance
	ring     [boundsLatencyFrames]boundsBatch
	blocking boundsBatch
}

func (r *boundsReader) enqueue(in *Instance) {
	if in.drawing.boundsJob.count > 0 && in.bounds.needsMeasurement() {
		r.enqueued = append(r.enqueued, in)
	}
}

func (r *boundsReader) clearQueue() { r.enqueued = resize.Zeroed(r.enqueued, 0) }

// measureAsync starts to measure the enqueued instances. The result is for frame + boundsLatencyFrames.
func (r *boundsReader) measureAsync(q *queue, frame int) error {
	defer r.clearQueue()
	if batch := &r.ring[frame%boundsLatencyFrames]; len(batch.pending) == 0 {
		return batch.submit(q, r.enqueued, frame)
	}
	return nil // Update has run twice since UpdateBounds.
}

func (r *boundsReader) measureNow(q *queue, frame int) error {
	defer r.clearQueue()
	if err := r.blocking.submit(q, r.enqueued, frame); err != nil {
		return err
	}
	for _, in := range r.enqueued {
		in.bounds.latest.box = asset.EmptyBounds() // the difference from another graph's bounds is not motion
	}
	return r.blocking.receive()
}

func (r *boundsReader) receive(frame int) error { return r.ring[frame%boundsLatencyFrames].receive() }

func (r *boundsReader) release() {
	for i := range r.ring {
		r.ring[i].staging.Release()
	}
	r.blocking.staging.Release()
	*r = boundsReader{}
}

func (b *boundsBatch) submit(q *queue, instances []*Instance, frame int) error {
	// There is room for every shared pool, since they are measured in different frames.
	pooledCount := 0
	for _, pool := range q.sharedPools {
		pooledCount += pool.emitterCount
	}
	if size := max(len(instances), pooledCount) * boundsResultBytes; size > 0 && (b.staging == nil || b.staging.Size() < size) {
		b.staging.Release()
		b.staging = (&resourceScope{queue: q}).newBuffer("bounds readback", 2*size, gpu.BufferMapRead)
	}
	if len(instances) == 0 {
		return nil
	}
	for _, in := range instances {
		in.bounds.requested = boundsRequest{revision: in.bounds.revision, instancedModel: in.bounds.instancedModel, frame: frame, steps: in.stepCount}
		r := in.drawing.reduction
		if r.instances = append(r.instances, in); len(r.instances) == 1 {
			b.reductions = append(b.reductions, r)
			q.clearBuffer(r.result)
		}
	}
	for _, r := range b.reductions {
		r.record(q)
	}
	for _, r := range b.reductions {
		q.copyBufferRange(b.staging, len(b.pending)*boundsResultBytes, r.result, len(r.instances)*boundsResultBytes)
		for _, in := range r.instances {
			b.pending = append(b.pending, pendingMeasurement{in.bounds, in.bounds.requested})
		}
		r.instances = resize.Zeroed(r.instances, 0)
	}
	b.reductions = resize.Zeroed(b.reductions, 0)
	err := q.submit()
	if err == nil {
		err = b.staging.Map()
	}
	if err != nil {
		b.cancel()
	}
	return err
}

// cancel discards the batch after an error, so that its instances are measured again.
func (b *boundsBatch) cancel() {
	for _, p := range b.pending {
		p.bounds.requested = boundsRequest{}
	}
	b.staging.Release()
	*b = boundsBatch{}
}

func (b *boundsBatch) receive() error {
	if len(b.pending) == 0 {
		return nil
	}
	memory, err := b.staging.WaitMapped()
	if err != nil {
		b.cancel()
		return err
	}
	results := gpu.Slice[[boundsResultWords]uint32](memory)
	for i := range b.pending {
		b.pending[i].bounds.store(&b.pending[i].request, &results[i])
	}
	b.pending = resize.Zeroed(b.pending, 0)
	return b.staging.Unmap()
}

// decodeSortKey is the inverse of encode_sort_keys in bounds.wgsl.
func decodeSortKey(key uint32) float32 {
	const signBit = 1 << 31
	return math.Float32frombits(key ^ (uint32(int32(^key)>>31) | signBit))
}
