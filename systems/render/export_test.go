package render

import (
	"cmp"

	"github.com/sinew/sinew/gpu"
)

// ReleaseShapeBuffer releases the shape buffer, so that the next frame allocates a new one.
func (r *Renderer) ReleaseShapeBuffer() { r.resources.instances.shapes.release() }

// ActTileBased makes the renderer clear and resolve as it does on an integrated GPU.
func (r *Renderer) ActTileBased(tileBased bool) { r.context.actsTileBased = tileBased }

// GetMaterialRowCount returns the length of the material table, with its free rows.
func (r *Renderer) GetMaterialRowCount() int { return len(r.resources.instances.materials.entries) }

// UseComputeRaster turns the compute rasterizer on or off, even on a software adapter.
func (r *Renderer) UseComputeRaster(enabled bool) {
	r.context.usesComputeRaster, r.selector = enabled, nil
}

// StartRasterTrial chooses the rasterizer by timing, as for a window. isDone reports whether it has, and its choice.
func (r *Renderer) StartRasterTrial() (isDone func() (done, usesCompute bool)) {
	r.context.usesComputeRaster, r.selector = true, new(rasterSelector)
	return func() (bool, bool) { return r.selector.state > timingHardware, r.selector.allowsCompute() }
}

// CountRasterItems returns the clusters that the compute rasterizer had for the first camera and its shadows in the last frame.
func (r *Renderer) CountRasterItems() (cameraCount, shadowCount int, err error) {
	count := func(dispatches []rasterDispatch) (total int) {
		for _, d := range dispatches {
			var work rasterWork
			err = cmp.Or(err, d.work.Read(d.workOffset, gpu.BytesOf(&work)))
			total += int(work.itemCount)
		}
		return total
	}
	cameraCount, shadowCount = count(r.resources.rasterizer.depthDispatches), count(r.resources.rasterizer.shadowDispatches)
	return cameraCount, shadowCount, err
}
