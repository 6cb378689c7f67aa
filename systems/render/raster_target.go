package render

import (
	"image"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// These must match raster_target.wgsl. The offsets are in bytes.
const (
	rasterTileSize, rasterPlaneCount       = 32, 3
	rasterItemsOffset, rasterSamplesOffset = 4 << 19, 8 << 19
	// maxRasterByteCount keeps the tiles' words before rasterItemsOffset.
	maxRasterByteCount = 1 << 30
)

// A rasterSize is that of the camera's image and of its cascades' atlas, in pixels.
type rasterSize struct{ camera, atlas image.Point }

func getRasterSize(frame *scene.Frame) rasterSize {
	return rasterSize{image.Pt(frame.Camera().Width, frame.Camera().Height), image.Pt(2*frame.Shadows.Size, 2*frame.Shadows.Size)}
}

func (s rasterSize) getByteCount() int {
	return rasterSamplesOffset + 4*max(rasterPlaneCount*Samples*s.camera.X*s.camera.Y, s.atlas.X*s.atlas.Y)
}

func getTileGrid(size image.Point) (columnCount, rowCount int) {
	return divideRoundingUp(size.X, rasterTileSize), divideRoundingUp(size.Y, rasterTileSize)
}

// A rasterTarget is the buffer that raster_target.wgsl describes.
type rasterTarget struct {
	resourceScope
	size   rasterSize
	buffer *gpu.Buffer
	// tileGroup is for raster_tiles.wgsl, and compositeGroup for raster_composite.wgsl.
	tileGroup, compositeGroup *gpu.BindGroup
}

// resize creates the buffer unless it has the bytes for size already.
func (t *rasterTarget) resize(r *resources, size rasterSize) {
	if t.size = size; t.buffer != nil && t.buffer.Size() == size.getByteCount() {
		return
	}
	t.release()
	r.rasterizer.groups.release()
	t.context = r.gpuContext
	t.buffer = t.newBuffer(gpu.BufferDesc{Label: "raster target", Size: size.getByteCount(), Usage: gpu.BufferStorage})
	t.tileGroup = t.newGroup("raster tiles", r.rasterKernels.getLayouts(r.pipelines).tiles, gpu.Entry{Buffer: t.buffer})
	t.compositeGroup = t.newGroup("raster composite", r.pipelines.layouts.rasterComposite, gpu.Entry{Buffer: t.buffer})
}
