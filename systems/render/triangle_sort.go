package render

import (
	"math/bits"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
)

// A camera sorts the triangles of at most this many parts, each of which takes its own draw call, and this many triangles.
const maxSortedParts, maxSortedTriangles = 64, 1 << 18

// triangleJobStride is the alignment of a uniform's dynamic offset.
const triangleJobStride = 256

// triangleUniform is TriangleJob in triangle_sort.wgsl.
type triangleUniform struct {
	toDepth                                           mgl32.Vec4
	firstIndex, triangleCount, baseVertex, firstBlock uint32
	firstEntry, index                                 uint32
	// These tell a part from another that has since been allocated the same ranges.
	batchSerial, level uint32
}

// A triangleSource is the buffers that a part's triangles are read from.
type triangleSource struct{ indices, vertices *gpu.Buffer }

// A triangleJob sorts one part of one instance.
type triangleJob struct {
	triangleUniform
	triangleSource
}

// triangleKernels contains the pipelines of triangle_sort.wgsl.
type triangleKernels struct {
	layout                *gpu.BindGroupLayout
	keys, sortedTriangles *gpu.ComputePipeline
}

func (k *triangleKernels) build(cache *pipelineCache) {
	if k.layout != nil {
		return
	}
	k.layout = cache.newLayout("triangle sort",
		gpu.LayoutEntry{Type: gpu.BindUniform, Stages: gpu.StageCompute, DynamicOffset: true},
		gpu.LayoutEntry{Binding: 1, Type: gpu.BindReadOnlyStorage, Stages: gpu.StageCompute},
		gpu.LayoutEntry{Binding: 2, Type: gpu.BindReadOnlyStorage, Stages: gpu.StageCompute},
		gpu.LayoutEntry{Binding: 3, Type: gpu.BindStorage, Stages: gpu.StageCompute},
		gpu.LayoutEntry{Binding: sortBinding, Type: gpu.BindStorage, Stages: gpu.StageCompute})
	k.keys = cache.newComputePipeline("triangle_sort", "write_triangle_keys", k.layout)
	k.sortedTriangles = cache.newComputePipeline("triangle_sort", "write_sorted_triangles", k.layout)
}

// A triangleSorter writes an index buffer in which the triangles of blended parts are in order from far to near. It runs
// on the GPU, which alone has the skinned vertices, and only when a part or the camera has changed.
type triangleSorter struct {
	// The scope contains the buffers, which are for capacity triangles.
	resourceScope
	capacity          int
	entries           sortBuffer
	uniforms, indices *gpu.Buffer
	groups            map[triangleSource]*gpu.BindGroup
	// jobs contains this frame's, and sortedJobs those whose result is in indices.
	jobs, sortedJobs []triangleJob
	triangleCount    int
	// readsSkinnedVertices is true if a job's vertices are in a vertex pool.
	readsSkinnedVertices bool
}

func (s *triangleSorter) reset() {
	if len(s.jobs) == 0 {
		// They would keep the buffers of released models alive.
		s.sortedJobs = resize.Zeroed(s.sortedJobs, 0)
		s.releaseUnusedGroups()
	}
	s.jobs, s.triangleCount, s.readsSkinnedVertices = resize.Zeroed(s.jobs, 0), 0, false
}

// add makes item draw from the sorted indices, unless it exceeds the limits. toDepth takes its vertices to view depth.
func (s *triangleSorter) add(item *drawItem, toDepth mgl32.Vec4) {
	m, p := item.getGeometry()
	count := p.indexCount / 3
	if count < 2 || len(s.jobs) == maxSortedParts || s.triangleCount+count > maxSortedTriangles || m.buffer.indices.Size() > m.context.getBindingLimit() {
		return
	}
	s.jobs = append(s.jobs, triangleJob{triangleUniform{
		toDepth: toDepth, firstIndex: uint32(m.indices.start + p.firstIndex), triangleCount: uint32(count),
		baseVertex: uint32(m.getFirstVertex()), firstBlock: item.firstBlock, firstEntry: uint32(s.triangleCount), index: uint32(len(s.jobs)),
		batchSerial: uint32(item.batch.serial), level: uint32(item.level),
	}, triangleSource{m.buffer.indices, m.sources[item.source].vertices}})
	s.triangleCount, s.readsSkinnedVertices = s.triangleCount+count, s.readsSkinnedVertices || item.source != 0
	item.sortedIndexEnd = int32(3 * s.triangleCount)
}

// isStale reports whether the indices must be sorted. hasNewPoses is true if the frame skins any vertices.
func (s *triangleSorter) isStale(hasNewPoses bool) bool {
	return len(s.jobs) > 0 && (hasNewPoses && s.readsSkinnedVertices || !slices.Equal(s.jobs, s.sortedJobs))
}

// prepare allocates what the jobs need, and uploads them.
func (s *triangleSorter) prepare(c *passContext) {
	kernels := &c.domains.kernels.triangles
	kernels.build(c.pipelines)
	if s.triangleCount > s.capacity {
		s.release()
		s.context, s.capacity, s.groups = c.gpuContext, min(2*s.triangleCount, maxSortedTriangles), map[triangleSource]*gpu.BindGroup{}
		s.entries = c.domains.kernels.depthSort.newBuffer(c.pipelines, &s.resourceScope, s.capacity)
		s.uniforms = s.newBuffer(gpu.BufferDesc{Label: "triangle jobs", Size: maxSortedParts * triangleJobStride, Usage: gpu.BufferUniform})
		s.indices = s.newBuffer(gpu.BufferDesc{Label: "sorted indices", Size: 3 * indexSize * s.capacity, Usage: gpu.BufferStorage | gpu.BufferIndex})
	}
	s.releaseUnusedGroups()
	memory := c.upload(s.uniforms, 0, len(s.jobs)*triangleJobStride)
	for i := 0; i < len(s.jobs) && memory != nil; i++ {
		job := &s.jobs[i]
		if copy(memory[i*triangleJobStride:], gpu.BytesOf(&job.triangleUniform)); s.groups[job.triangleSource] == nil {
			group, err := c.device.NewBindGroup("triangle sort", kernels.layout,
				gpu.Entry{Buffer: s.uniforms, Size: int(unsafe.Sizeof(triangleUniform{}))}, gpu.Entry{Binding: 1, Buffer: job.indices},
				gpu.Entry{Binding: 2, Buffer: job.vertices}, gpu.Entry{Binding: 3, Buffer: s.indices}, gpu.Entry{Binding: sortBinding, Buffer: s.entries.buffer})
			c.check(err)
			s.groups[job.triangleSource] = group
		}
	}
}

func (s *triangleSorter) encode(c *passContext) {
	s.prepare(c)
	kernels, pass := &c.domains.kernels.triangles, c.beginCullingPass("triangle sort")
	dispatchJobs := func(pipeline *gpu.ComputePipeline) {
		pass.SetPipeline(pipeline)
		for i := range s.jobs {
			pass.SetBindGroup(2, s.groups[s.jobs[i].triangleSource], i*triangleJobStride)
			pass.Dispatch(divideRoundingUp(int(s.jobs[i].triangleCount), pointsPerWorkgroup), 1, 1)
		}
	}
	dispatchJobs(kernels.keys)
	c.domains.kernels.depthSort.encode(pass, s.entries, s.triangleCount, depthBits+bits.Len(uint(len(s.jobs)-1)))
	dispatchJobs(kernels.sortedTriangles)
	pass.End()
	s.sortedJobs = append(resize.Zeroed(s.sortedJobs, 0), s.jobs...)
}

func (s *triangleSorter) releaseUnusedGroups() {
	for source, group := range s.groups {
		if !slices.ContainsFunc(s.jobs, func(job triangleJob) bool { return job.triangleSource == source }) {
			group.Release()
			delete(s.groups, source)
		}
	}
}

func (s *triangleSorter) release() {
	for _, group := range s.groups {
		group.Release()
	}
	s.resourceScope.release()
	s.capacity, s.groups, s.sortedJobs = 0, nil, nil
}

// A triangleSortPass runs the camera's triangleSorter.
type triangleSortPass struct{}

func (triangleSortPass) declare(c *passContext) (inputs, outputs targetSet) {
	if !c.transparent.triangles.isStale(len(c.frame.Uploads) > 0) {
		return 0, 0
	}
	return 0, pointListTarget
}

func (triangleSortPass) encode(c *passContext) { c.transparent.triangles.encode(c) }
