package render

import (
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// minBatchTriangleCount is the fewest triangles that repay a batch's dispatches.
const minBatchTriangleCount = 1 << 15

// A rasterEntityList takes the draws of small entities from the draw lists, and gives them to the rasterizer.
type rasterEntityList struct {
	batches []entityBatch
	// byKey contains the index of the last batch with each key.
	byKey map[entityBatchKey]int
	// works has a row for each batch that is drawn, of which workCount are in use.
	works     trackedBuffer[rasterWork]
	workCount int
}

// An entityBatchKey is what the draws of a batch share. In a shadow map that is only the model and the vertices.
type entityBatchKey struct {
	model            *model
	vertices         *gpu.Buffer
	maps             int
	culled, mirrored bool
}

type entityBatch struct {
	entityBatchKey
	draws                    [rasterRangeCount]*draw
	drawCount, triangleCount int
}

// update sets isRasterized in the cached draws of both lists. If isEnabled is false, it takes none.
func (l *rasterEntityList) update(r *resources, frame *scene.Frame, isEnabled bool) {
	if !isEnabled {
		return
	}
	r.rasterKernels.build(r, entitySource)
	z := &r.rasterizer
	l.workCount = 0
	l.takeDraws(r, &r.cameraDraws, frame, 0)
	if frame.Shadows.Count > 0 {
		l.takeDraws(r, &r.shadowDraws, frame, 1)
	}
	if l.workCount == 0 {
		return
	}
	l.works.flush(r.gpuContext)
	for _, list := range [...][]rasterDispatch{z.shadowDispatches, z.depthDispatches, z.shadingDispatches} {
		for i := range list {
			list[i].work = l.works.buffer
		}
	}
}

func (l *rasterEntityList) takeDraws(r *resources, list *drawList, frame *scene.Frame, view uint32) {
	if l.byKey == nil {
		l.byKey = map[entityBatchKey]int{}
	}
	for i := range list.draws[:list.cachedDrawCount] {
		if d := &list.draws[i]; d.isSmall && canRasterizePart(d.batch, d.flags) && d.batch.model.canCluster() {
			l.addDraw(d, view == 0)
		}
	}
	triangleCount := 0
	for i := range l.batches {
		triangleCount += l.batches[i].triangleCount * int(toBit(l.batches[i].triangleCount >= minBatchTriangleCount))
	}
	for i := 0; i < len(l.batches) && float32(triangleCount) > getMinRasterTriangleCount(&frame.Views[view]); i++ {
		if b := &l.batches[i]; b.triangleCount >= minBatchTriangleCount && b.model.buildClusters(nil) {
			l.addBatch(r, b, list, view)
		}
	}
	l.batches = resize.Zeroed(l.batches, 0)
	clear(l.byKey)
}

func (l *rasterEntityList) addDraw(d *draw, isCamera bool) {
	level, _ := d.getGeometry()
	key := entityBatchKey{model: d.batch.model, vertices: level.sources[d.source].vertices}
	if isCamera {
		key.maps, key.culled, key.mirrored = getMapsKey(d.batch), d.batch.culled, d.batch.variant.mirrored
	}
	index, known := l.byKey[key]
	if !known || l.batches[index].drawCount == rasterRangeCount {
		index, l.batches = len(l.batches), append(l.batches, entityBatch{entityBatchKey: key})
		l.byKey[key] = index
	}
	b := &l.batches[index]
	b.draws[b.drawCount], b.drawCount, b.triangleCount = d, b.drawCount+1, b.triangleCount+d.count*d.getTriangleCount()
}

func (l *rasterEntityList) addBatch(r *resources, b *entityBatch, list *drawList, view uint32) {
	var work rasterWork
	itemCount := 0
	for i := range work.ranges {
		if work.ranges[i].firstItem = uint32(itemCount); i < b.drawCount {
			d := b.draws[i]
			level, part := d.getGeometry()
			clusters := b.model.clusters.levels[d.level].parts[part.index]
			work.ranges[i] = rasterRange{
				firstItem: uint32(itemCount), firstEntry: uint32(d.first), entryStride: 1,
				firstCluster: uint32(clusters.start), clusterCount: uint32(clusters.end - clusters.start), firstBlock: uint32(level.blocks.start), parts: 1 << part.index,
			}
			itemCount += d.count * (clusters.end - clusters.start)
		}
	}
	if itemCount > maxRasterItemCount {
		return
	}
	for _, d := range b.draws[:b.drawCount] {
		d.rasterizedFrame = r.frameNumber
	}
	work.itemCount = uint32(itemCount)
	l.works.set(l.workCount, &work)
	const allParts = 1<<maxClusteredPartCount - 1
	dispatch := rasterDispatch{
		clusters: b.model.clusters.buffer, vertices: b.vertices, entries: list.rows.buffer, instances: list.firstBlocks.buffer,
		batch: b.draws[0].batch, workOffset: l.workCount * rasterWorkSize, itemCount: itemCount,
	}
	l.workCount++
	params := r.rasterizer.addBatch(dispatch, rasterParams{view: view, drawnParts: allParts, culledParts: allParts * toBit(b.culled), mirroredParts: allParts * toBit(b.mirrored)})
	if view == 0 {
		r.rasterizer.addShading(dispatch, params)
		r.stats.Triangles += b.triangleCount
	}
}
