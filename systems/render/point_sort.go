package render

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
)

// A pointSort orders the camera's list of a domain's points from far to near.
type pointSort struct {
	sortBuffer
	// draws has two arguments for each level and part: with one instance for each point, and with one for each of its sides.
	draws       *gpu.Buffer
	pointsGroup *gpu.BindGroup
}

// dependsOnOrder reports whether the image depends on the order of the instances of the model in slot.
func (b *instanceBuffer) dependsOnOrder(slot int) bool {
	a := &b.allocations[slot]
	return slices.ContainsFunc(b.entries[a.first:][:a.count], drawEntry.dependsOnOrder)
}

func (e drawEntry) dependsOnOrder() bool {
	return e.flags&isBlended != 0 && !e.batch.variant.equation.isCommutative()
}

// newPointSort allocates in the scope of d, which has lists.
func (k *cullingKernels) newPointSort(d *domain, cache *pipelineCache) *pointSort {
	if k.pointKeys == nil {
		k.pointKeys = k.newPipeline(cache, "point_sort", "write_point_keys")
		k.sortedPoints = k.newPipeline(cache, "point_sort", "write_sorted_points")
	}
	var arguments []drawArguments
	for _, level := range d.lists.model.levels {
		for i := range level.parts {
			arguments = append(arguments, getDrawArguments(level, i), getDrawArguments(level, i))
		}
	}
	s := &pointSort{
		sortBuffer: k.depthSort.newBuffer(cache, &d.resourceScope, d.points.Count),
		draws:      d.newBuffer(gpu.BufferDesc{Label: "sorted point draws", Data: gpu.Bytes(arguments), Usage: gpu.BufferStorage | gpu.BufferIndirect}),
	}
	s.pointsGroup = d.newGroup("point sort", k.layout, d.getCullingEntries(d.lists.job, s.buffer, d.lists.directory, d.lists.indices, s.draws)...)
	return s
}

func (j *cullingJob) sortsPoints() bool { return j.sortAxis != mgl32.Vec3{} }

// sortPoints follows the culling of the domain's pointCount points.
func (k *cullingKernels) sortPoints(pass *gpu.ComputePass, s *pointSort, pointCount int) {
	dispatchPoints := func(pipeline *gpu.ComputePipeline) {
		x, y := getPointWorkgroups(pointCount, 1)
		pass.SetPipeline(pipeline)
		pass.SetBindGroup(2, s.pointsGroup)
		pass.Dispatch(x, y, 1)
	}
	dispatchPoints(k.pointKeys)
	k.depthSort.encode(pass, s.sortBuffer, pointCount, depthBits)
	dispatchPoints(k.sortedPoints)
}

// draw encodes the camera's draw of a part of a model that has partCount parts.
func (s *pointSort) draw(pass *gpu.RenderPass, state *drawState, partCount int) {
	pass.DrawIndexedIndirect(s.draws, (2*(state.level*partCount+state.batch.part.index)+int(toBit(state.interleavesSides)))*drawArgumentsSize)
}
