package render

import (
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

const (
	// minRasterTriangleCount is the fewest triangles at full detail, in a domain or in all entities, that justify the
	// rasterizer's pipelines and buffers.
	minRasterTriangleCount = 1 << 21
	// rasterStorageBufferCount is the number that raster_shading.wgsl binds, two more than WebGPU guarantees.
	rasterStorageBufferCount = 10
)

// A rasterizer draws a camera's instances whose triangles are small in compute shaders. The GPU's own rasterizer has a
// fixed cost for each triangle, and shades four pixels for one that covers a sample.
//
// It works in batches: instances of one model that share their buffers. The depths of all batches are drawn first. Then each
// in turn finds its visible triangles and shades them.
type rasterizer struct {
	domains  rasterDomainList
	entities rasterEntityList
	// shadowDispatches and depthDispatches draw depths, and shadingDispatches do the rest.
	shadowDispatches, depthDispatches, shadingDispatches []rasterDispatch
	// params has a row for each dispatch, of which paramsCount are in use.
	params      trackedBuffer[rasterParams]
	paramsCount int
	groups      rasterGroupCache
	target      rasterTarget
}

func newRasterizer() rasterizer {
	// With storage usage they grow geometrically.
	const usage = gpu.BufferUniform | gpu.BufferStorage
	return rasterizer{
		params:   trackedBuffer[rasterParams]{label: "raster params", usage: usage},
		entities: rasterEntityList{works: trackedBuffer[rasterWork]{label: "raster work", usage: usage}},
	}
}

// canRasterize reports whether the renderer and the device allow the rasterizer for the frame's selected camera.
func (c *gpuContext) canRasterize(frame *scene.Frame) bool {
	return c.usesComputeRaster && c.device.Limits().MaxStorageBuffersPerShaderStage >= rasterStorageBufferCount &&
		getRasterSize(frame).getByteCount() <= min(c.getBindingLimit(), maxRasterByteCount)
}

// canRasterizePart reports whether a part is opaque triangles with the built-in shading, no layers and no outline.
func canRasterizePart(b *batch, flags materialFlags) bool {
	v := &b.variant
	return v.alpha == asset.AlphaOpaque && v.topology == asset.Triangles && v.layers == 0 && v.shader == nil &&
		v.features&hasMorphedAttributes == 0 && flags&(isTransmissive|isOutlined) == 0
}

// getMinRasterTriangleCount returns the fewest small triangles in a view that repay copying its tiles.
func getMinRasterTriangleCount(view *scene.View) float32 {
	pixelsPerTriangle := float32(8)
	if view.Target == scene.TargetShadowAtlas {
		pixelsPerTriangle = 16
	}
	return float32(view.Camera.Width*view.Camera.Height) / pixelsPerTriangle
}

// update lists the frame's dispatches, once the domains' lists and the draw lists have their buffers.
func (z *rasterizer) update(r *resources, frame *scene.Frame) {
	hasEntities := r.instances.indexCount >= 3*minRasterTriangleCount && r.canRasterize(frame)
	if !hasEntities && len(z.domains.slots) == 0 {
		z.release()
		return
	}
	z.shadowDispatches, z.depthDispatches, z.shadingDispatches = resize.Zeroed(z.shadowDispatches, 0), resize.Zeroed(z.depthDispatches, 0), resize.Zeroed(z.shadingDispatches, 0)
	z.paramsCount = 0
	z.entities.update(r, frame, hasEntities)
	z.domains.update(r, frame)
	if z.paramsCount > 0 {
		z.target.resize(r, getRasterSize(frame))
		z.params.flush(r.gpuContext)
		r.hasRasterized = true
	}
	z.groups.releaseUnused(r.frameNumber)
}

// addDispatch appends d, with a row of params, to a list.
func (z *rasterizer) addDispatch(list *[]rasterDispatch, d rasterDispatch, params rasterParams) {
	z.params.set(z.paramsCount, &params)
	d.paramsRow, z.paramsCount = z.paramsCount, z.paramsCount+1
	*list = append(*list, d)
}

// addBatch lists the dispatches that rasterize a batch in params.view. For the camera, addShading must follow with the
// params that it returns.
func (z *rasterizer) addBatch(d rasterDispatch, params rasterParams) rasterParams {
	if params.view > 0 {
		params.culledParts = 0
		z.addDispatch(&z.shadowDispatches, d, params)
		return params
	}
	params.batch = uint32(len(z.depthDispatches))
	z.addDispatch(&z.depthDispatches, d, params)
	params.writesTriangles = 1
	z.addDispatch(&z.shadingDispatches, d, params)
	return params
}

// addShading lists the dispatch that shades params.drawnParts of the last batch, which have the maps of d.batch.
func (z *rasterizer) addShading(d rasterDispatch, params rasterParams) {
	d.shades = true
	z.addDispatch(&z.shadingDispatches, d, params)
}

// getMapsKey returns the same value for the parts of a model that have the same bind group 1.
func getMapsKey(b *batch) int {
	if b.model.materials[b.part.material].entries == nil {
		return -1
	}
	return b.part.material
}

func (z *rasterizer) release() {
	if z.paramsCount == 0 && z.params.buffer == nil && z.domains.domains == nil && z.entities.batches == nil {
		return
	}
	z.domains.release()
	z.entities.works.release()
	z.params.release()
	z.groups.release()
	z.target.release()
	*z = newRasterizer()
}
