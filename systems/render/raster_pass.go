package render

import (
	"image"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/shaders"
)

// A rasterInstancePass writes the instances and vertices of the domains that the compute rasterizer draws.
type rasterInstancePass struct{}

func (rasterInstancePass) declare(c *passContext) (inputs, outputs targetSet) {
	if len(c.rasterizer.domains.domains) == 0 {
		return 0, 0
	}
	return pointListTarget, pointListTarget
}

func (rasterInstancePass) encode(c *passContext) {
	domains := c.rasterizer.domains.domains
	for i := range domains {
		if d := &domains[i]; d.pointCount > 0 && d.vertices != nil {
			d.copyVertices(c)
		}
	}
	pass := c.beginRasterPass("point culling")
	pass.SetPipeline(c.rasterKernels.get(c.resources, instanceStage, 0))
	pass.SetBindGroup(1, c.pipelines.layouts.emptyGroup)
	for i := range domains {
		if d := &domains[i]; d.pointCount > 0 {
			x, y := getPointWorkgroups(d.pointCount, 0)
			pass.SetBindGroup(2, d.instanceGroup)
			pass.Dispatch(x, y, 1)
		}
	}
	pass.End()
}

func (c *passContext) beginRasterPass(label string) *gpu.ComputePass {
	pass := c.encoder.BeginComputePass(label)
	pass.SetBindGroup(0, c.frameGroup)
	return pass
}

// rasterizeShadows draws the cascades' small casters into the rasterizer's target.
func (c *passContext) rasterizeShadows() {
	pass := c.beginRasterPass("compute shadows")
	c.encodeDispatches(pass, c.rasterizer.shadowDispatches)
	pass.End()
}

// rasterizeCamera draws and shades the small instances where the scene's depth does not hide them.
func (c *passContext) rasterizeCamera() {
	pass := c.beginRasterPass(computeDepthLabel)
	c.encodeDispatches(pass, c.rasterizer.depthDispatches)
	pass.SetBindGroup(2, c.targets.getDepthGroup(c.pipelines))
	c.dispatchTiles(pass, mergeDepthStage, c.rasterizer.target.size.camera)
	pass.End()
	pass = c.beginRasterPass(computeShadingLabel)
	pass.SetBindGroup(3, c.lighting.get(c.resources, false))
	c.encodeDispatches(pass, c.rasterizer.shadingDispatches)
	pass.End()
}

func (c *passContext) encodeDispatches(pass *gpu.ComputePass, dispatches []rasterDispatch) {
	const shadingWorkgroupSize = 8
	z := &c.rasterizer
	for _, d := range dispatches {
		d.params, d.target = z.params.buffer, z.target.buffer
		stage := clusterStage + rasterStage(toBit(d.shades))
		pass.SetPipeline(c.rasterKernels.get(c.resources, stage, d.source))
		pass.SetBindGroup(1, c.instances.getGroup(&draw{batch: d.batch}, opaquePhase, &c.pipelines.layouts))
		pass.SetBindGroup(2, z.groups.get(c.resources, d.rasterBindings), d.paramsRow*listAlignment, d.workOffset)
		switch size := z.target.size.camera; {
		case d.shades:
			pass.Dispatch(divideRoundingUp(size.X, shadingWorkgroupSize), divideRoundingUp(size.Y, shadingWorkgroupSize), 1)
		case d.source == entitySource:
			x, y := shaders.SplitDispatch(d.itemCount)
			pass.Dispatch(x, y, 1)
		default:
			pass.DispatchIndirect(d.work, d.workOffset)
		}
	}
}

func (c *passContext) dispatchTiles(pass *gpu.ComputePass, stage rasterStage, size image.Point) {
	columnCount, rowCount := getTileGrid(size)
	pass.SetPipeline(c.rasterKernels.get(c.resources, stage, 0))
	pass.SetBindGroup(1, c.rasterizer.target.tileGroup)
	pass.Dispatch(columnCount, rowCount, 1)
}

// drawTiles copies the rasterizer's target, which has this size, to that of pass.
func (c *passContext) drawTiles(pass *gpu.RenderPass, p program, size image.Point) {
	columnCount, rowCount := getTileGrid(size)
	pass.SetPipeline(c.pipelines.get(pipelineKey{program: p}))
	pass.SetBindGroup(0, c.frameGroup)
	pass.SetBindGroup(1, c.rasterizer.target.compositeGroup)
	pass.Draw(4, columnCount*rowCount, 0, 0)
	c.stats.DrawCalls++
}

// clearRasterTarget zeroes the rasterizer's target after drawTiles.
func (c *passContext) clearRasterTarget(stage rasterStage, size image.Point) {
	pass := c.beginRasterPass("compute clear")
	c.dispatchTiles(pass, stage, size)
	pass.End()
	c.encoder.ClearBuffer(c.rasterizer.target.buffer, 0, rasterSamplesOffset)
}
