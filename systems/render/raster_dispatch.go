package render

import (
	"unsafe"

	"github.com/sinew/sinew/gpu"
)

// These must match raster_work.wgsl.
const (
	rasterRangeCount   = 16
	maxRasterItemCount = 0xfff00000 / clusterTriangleCount
	rasterWorkSize     = int(unsafe.Sizeof(rasterWork{}))
)

// rasterParams is RasterParams in raster_item.wgsl.
type rasterParams struct {
	view, writesTriangles, batch, firstRow uint32
	drawnParts, culledParts, mirroredParts uint32
	_                                      [listAlignment - 28]byte
}

// rasterWork is RasterWork in raster_work.wgsl, padded as in an AlignedWork.
type rasterWork struct {
	_         [3]uint32
	itemCount uint32
	ranges    [rasterRangeCount]rasterRange
	_         [listAlignment - 16]byte
}

type rasterRange struct {
	firstItem, firstEntry, entryStride, firstCluster, clusterCount, firstBlock, parts uint32
	_                                                                                 uint32
}

// A rasterSource is where a batch's instances and their vertices come from.
type rasterSource uint8

const (
	entitySource rasterSource = iota
	domainSource
	posedDomainSource
)

// A rasterDispatch rasterizes or shades one batch.
type rasterDispatch struct {
	rasterBindings
	source rasterSource
	shades bool
	// batch is that of one of its parts, and selects bind group 1.
	batch     *batch
	paramsRow int
	// workOffset is in bytes. itemCount is 0 for a domain, whose work has the arguments of the dispatch.
	workOffset, itemCount int
}

// rasterBindings contains what group 2 of raster_item.wgsl binds, in its order.
type rasterBindings struct {
	params, work, clusters, vertices, entries, instances, target *gpu.Buffer
	poses                                                        *gpu.TextureView // nil for entities
}

// A rasterGroupCache contains the bind groups that recent frames have used.
type rasterGroupCache map[rasterBindings]*rasterGroup

type rasterGroup struct {
	group     *gpu.BindGroup
	lastFrame uint64
}

func (cache *rasterGroupCache) get(r *resources, b rasterBindings) *gpu.BindGroup {
	if *cache == nil {
		*cache = rasterGroupCache{}
	}
	cached := (*cache)[b]
	if cached == nil {
		layouts := r.rasterKernels.getLayouts(r.pipelines)
		layout, entries := layouts.entityItems, []gpu.Entry{
			{Buffer: b.params, Size: listAlignment}, {Buffer: b.work, Size: rasterWorkSize},
			{Buffer: b.clusters}, {Buffer: b.vertices}, {Buffer: b.entries}, {Buffer: b.instances}, {Buffer: b.target},
		}
		if b.poses != nil {
			layout, entries = layouts.domainItems, append(entries, gpu.Entry{View: b.poses})
		}
		cached = &rasterGroup{group: (&resourceScope{context: r.gpuContext}).newGroup("raster items", layout, entries...)}
		(*cache)[b] = cached
	}
	cached.lastFrame = r.frameNumber
	return cached.group
}

// releaseUnused keeps a group for some frames, since a moving camera's batches come and go.
func (cache *rasterGroupCache) releaseUnused(frameNumber uint64) {
	const maxAge = 64
	for bindings, cached := range *cache {
		if frameNumber-cached.lastFrame > maxAge {
			cached.group.Release()
			delete(*cache, bindings)
		}
	}
}

// release must follow the replacement of a large buffer, since a group keeps the memory of those that it binds.
func (cache *rasterGroupCache) release() {
	for _, cached := range *cache {
		cached.group.Release()
	}
	clear(*cache)
}
