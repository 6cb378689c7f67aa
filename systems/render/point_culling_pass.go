package render

import (
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/shaders"
)

// colorBinding is that of points_color in points.wgsl.
const colorBinding = 1

// cullingStages lists the entry points of point_culling.wgsl, and the workgroups that each needs for a domain.
var cullingStages = [...]struct {
	entry             string
	getWorkgroupCount func(pointCount, viewCount int) (x, y int)
}{
	{"classify_points", getPointWorkgroups},
	{"count_blocks", getBlockWorkgroups},
	{"scan_blocks", getBinWorkgroups},
	{"write_draws", getListWorkgroups},
	{"scatter_blocks", getBlockWorkgroups},
	{"orient_lists", getCameraListWorkgroups},
}

func getPointWorkgroups(pointCount, _ int) (x, y int) {
	return shaders.SplitDispatch(divideRoundingUp(pointCount, pointsPerWorkgroup))
}

func getBlockWorkgroups(pointCount, viewCount int) (x, y int) {
	return divideRoundingUp(pointCount, pointsPerBlock*blocksPerWorkgroup), viewCount
}

func getBinWorkgroups(_, viewCount int) (x, y int) { return binsPerView, viewCount }

func getListWorkgroups(_, viewCount int) (x, y int) { return levelsPerView, viewCount }

func getCameraListWorkgroups(_, _ int) (x, y int) { return levelsPerView, 1 }

// cullingKernels contains a pipeline for each of cullingStages and faceStages.
type cullingKernels struct {
	layout        *gpu.BindGroupLayout
	pipelines     [len(cullingStages)]*gpu.ComputePipeline
	facePipelines [len(faceStages)]*gpu.ComputePipeline
	// The rest order blended points and triangles.
	depthSort               depthSortKernels
	pointKeys, sortedPoints *gpu.ComputePipeline
	triangles               triangleKernels
}

// build creates the pipelines of cullingStages, unless they exist.
func (k *cullingKernels) build(cache *pipelineCache) {
	for i := 0; i < len(cullingStages) && k.pipelines[i] == nil; i++ {
		k.pipelines[i] = k.newPipeline(cache, "point_culling", cullingStages[i].entry)
	}
}

func (k *cullingKernels) newPipeline(cache *pipelineCache, file, entry string) *gpu.ComputePipeline {
	k.buildLayout(cache)
	return cache.newComputePipeline(file, entry, k.layout)
}

// newComputePipeline creates a pipeline of three groups. layouts contains the last ones, and the others are empty.
func (c *pipelineCache) newComputePipeline(file, entry string, layouts ...*gpu.BindGroupLayout) *gpu.ComputePipeline {
	pipeline, err := c.context.device.NewComputePipeline(gpu.ComputePipelineDesc{
		Label: entry, Layouts: append(groupLayouts{c.layouts.empty, c.layouts.empty}[len(layouts)-1:], layouts...), Shader: c.getShader(file), Entry: entry,
	})
	return track(&c.resourceScope, pipeline, err)
}

func (k *cullingKernels) buildLayout(cache *pipelineCache) {
	if k.layout != nil {
		return
	}
	const jobBinding, bindingCount = scene.PointBufferCount, scene.PointBufferCount + 5
	entries := []gpu.LayoutEntry{{Type: gpu.BindUniform, Stages: gpu.StageCompute}}
	for binding := colorBinding + 1; binding < bindingCount; binding++ {
		entry := gpu.LayoutEntry{Binding: binding, Type: gpu.BindReadOnlyStorage, Stages: gpu.StageCompute}
		if binding > jobBinding {
			entry.Type = gpu.BindStorage
		}
		entries = append(entries, entry)
	}
	k.layout = cache.newLayout("point culling", entries...)
}

func (c *passContext) beginCullingPass(label string) *gpu.ComputePass {
	pass := c.encoder.BeginComputePass(label)
	pass.SetBindGroup(0, c.pipelines.layouts.emptyGroup)
	pass.SetBindGroup(1, c.pipelines.layouts.emptyGroup)
	return pass
}

// A pointCullingPass fills the point lists of the domains whose points or views have changed.
type pointCullingPass struct{}

func (pointCullingPass) declare(c *passContext) (inputs, outputs targetSet) {
	if len(c.domains.pending) == 0 {
		return 0, 0
	}
	return 0, pointListTarget
}

func (pointCullingPass) encode(c *passContext) {
	pass := c.beginCullingPass("point culling")
	for i, stage := range cullingStages {
		pass.SetPipeline(c.domains.kernels.pipelines[i])
		for _, d := range c.domains.pending {
			x, y := stage.getWorkgroupCount(d.points.Count, d.getViewCount())
			pass.SetBindGroup(2, d.lists.group)
			pass.Dispatch(x, y, 1)
		}
	}
	for _, d := range c.domains.pending {
		if d.job.sortsPoints() {
			c.domains.kernels.sortPoints(pass, d.lists.sort, d.points.Count)
		}
	}
	pass.End()
	for _, d := range c.domains.pending {
		d.lists.dirty, d.lists.hasNewLengths = false, d.job.views[0].levelCount > 0
	}
}
