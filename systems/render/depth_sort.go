package render

import "github.com/sinew/sinew/gpu"

// These must match sort_buffer.wgsl and depth_sort.wgsl.
const (
	digitBits, digitCount, depthBits = 4, 1 << digitBits, 24
	entriesPerSortBlock              = 32
	sortHeaderSize, sortEntrySize    = 4 * (2 + digitCount), 8
	sortBinding                      = 6
)

var depthSortStages = [...]string{"count_digits", "scan_digits", "scatter_digits"}

// depthSortKernels contains the pipelines of a stable radix sort, which triangles and points share.
type depthSortKernels struct {
	layout    *gpu.BindGroupLayout
	pipelines [len(depthSortStages)]*gpu.ComputePipeline
}

// A sortBuffer is SortBuffer in sort_buffer.wgsl, and the bind group that sorts it.
type sortBuffer struct {
	buffer *gpu.Buffer
	group  *gpu.BindGroup
}

// newBuffer creates a buffer for capacity entries in scope, and the pipelines unless they exist.
func (k *depthSortKernels) newBuffer(cache *pipelineCache, scope *resourceScope, capacity int) sortBuffer {
	if k.layout == nil {
		k.layout = cache.newLayout("depth sort", gpu.LayoutEntry{Binding: sortBinding, Type: gpu.BindStorage, Stages: gpu.StageCompute})
		for i, entry := range depthSortStages {
			k.pipelines[i] = cache.newComputePipeline("depth_sort", entry, k.layout)
		}
	}
	size := sortHeaderSize + sortEntrySize*(2*capacity+digitCount*divideRoundingUp(capacity, entriesPerSortBlock))
	buffer := scope.newBuffer(gpu.BufferDesc{Label: "depth sort", Size: size, Usage: gpu.BufferStorage})
	return sortBuffer{buffer, scope.newGroup("depth sort", k.layout, gpu.Entry{Binding: sortBinding, Buffer: buffer})}
}

// encode sorts the entries of buffer, of which there are at most maxCount, by the low keyBits of their keys.
func (k *depthSortKernels) encode(pass *gpu.ComputePass, buffer sortBuffer, maxCount, keyBits int) {
	blockWorkgroupCount := divideRoundingUp(maxCount, entriesPerSortBlock*blocksPerWorkgroup)
	pass.SetBindGroup(2, buffer.group)
	for range divideRoundingUp(keyBits, digitBits) {
		for i, workgroupCount := range [...]int{blockWorkgroupCount, digitCount, blockWorkgroupCount} {
			pass.SetPipeline(k.pipelines[i])
			pass.Dispatch(workgroupCount, 1, 1)
		}
	}
}
