package render

import (
	"cmp"
	"fmt"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/hashindex"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// A faceID is the index of a map in the frame's LocalShadows, above faceBits bits for one of its faces.
type faceID int16

const noFace faceID = -1

const (
	faceBits = 3
	// faceShift is the position of the faceID in the instance index of a caster, as in local_casters.wgsl.
	faceShift = 21
)

// A localCasterList contains the draws of the dirty faces of the point and spot lights' shadow maps. The casters that
// lie within one face share a draw with those of every other face and light. The rest need a scissor rectangle, and
// share one with those of the same face.
type localCasterList struct {
	// The first faceCount instance indices of drawList are the faces to clear.
	drawList
	faceCount int
	// clippedFaces is parallel to draws, and contains the face to clip each to.
	clippedFaces []faceID
	bindings     localShadowBindings
	// culledDomains contains the lists that the draws need, and lights is scratch memory for their jobs.
	culledDomains []*faceLists
	lights        []cullingLight
	// states contains, by slot, how each caster was drawn. hasStates is false if all are zero.
	states    []casterState
	hasStates bool

	// The rest is scratch memory for a counting sort of items into buckets.
	items   []bucketItem
	buckets []casterBucket
	sorted  []*casterBucket
	byKey   hashindex.Table
}

// A casterState is what may change a caster's texels without setting a dirty bit.
type casterState struct {
	level    uint8
	points   *scene.Points
	revision int
}

type bucketItem struct {
	drawItem
	clippedFace faceID
	bucket      int32
}

type casterBucket struct {
	draw
	clippedFace faceID
}

// build lists the draws, and uploads what they need.
func (l *localCasterList) build(r *resources, frame *scene.Frame) {
	shadows := &frame.LocalShadows
	if l.draws, l.faceCount, l.length = resize.Zeroed(l.draws, 0), 0, 0; l.hasStates || len(shadows.Maps) > 0 {
		l.invalidateChangedCasters(frame)
	}
	l.instances, l.culledDomains = &r.instances, resize.Zeroed(l.culledDomains, 0)
	for i, m := range shadows.Maps {
		dirtyFaces := m.DirtyFaces.Load()
		for face := range scene.Slots(0, uint64(dirtyFaces)) {
			l.rows.set(l.faceCount, new(uint32(i<<faceBits|face)<<faceShift))
			l.faceCount++
		}
		for c := 0; c < len(m.Casters) && dirtyFaces != 0; c++ {
			var slots uint64
			for face := range scene.Slots(0, uint64(dirtyFaces)) {
				slots |= m.Casters[c][face]
			}
			for slot := range scene.Slots(c, slots) {
				l.addCaster(frame, i, slot)
			}
		}
	}
	if l.faceCount > 0 {
		for _, slot := range frame.Domains {
			if frame.Instances[slot].Points != nil {
				l.addDomain(r, frame, slot)
			}
		}
		l.sortItems()
		l.rows.flush(r.gpuContext)
		l.firstBlocks.flush(r.gpuContext)
		l.bindings.update(r, shadows)
	}
}

// invalidateChangedCasters marks the faces of the casters whose state has changed.
func (l *localCasterList) invalidateChangedCasters(frame *scene.Frame) {
	view := &frame.Views[scene.LocalShadowView]
	l.states, l.hasStates = resize.Zeroed(l.states, len(frame.Chunks)*scene.ChunkSize), len(frame.LocalShadows.Maps) > 0
	for c := range view.Chunks {
		if !view.Chunks[c].Dirty && frame.Chunks[c].Domains == 0 {
			continue
		}
		var changed uint64
		for slot := c * scene.ChunkSize; slot < (c+1)*scene.ChunkSize; slot++ {
			var state casterState
			if view.IsVisible(slot) {
				if state.level, state.points = view.Details[slot].Level, frame.Instances[slot].Points; state.points != nil {
					state.revision = state.points.Revision
				}
			}
			if l.states[slot] != state {
				l.states[slot], changed = state, changed|scene.Bit(slot)
			}
		}
		if view.Chunks[c].Dirty = false; changed != 0 {
			for _, m := range frame.LocalShadows.Maps {
				m.InvalidateCasters(c, changed)
			}
		}
	}
}

// addCaster adds an item for each part of the instance in slot, in each dirty face of the map with this index that it covers.
// It leaves a domain's parts to addDomain.
func (l *localCasterList) addCaster(frame *scene.Frame, mapIndex, slot int) {
	m, instance, allocation := frame.LocalShadows.Maps[mapIndex], &frame.Instances[slot], &l.instances.allocations[slot]
	item, faces := drawItem{drawState: drawState{scissor: scene.LocalShadowView}}, getDirtyFaces(m, slot)
	if row := allocation.shapeRow(); row >= 0 && l.instances.shapeEntries[row].flags&castsShadow != 0 {
		item.batch, item.row = l.instances.shapeEntries[row].batch, uint32(row)
		_, containing := m.FindFaces(new(padBounds(instance.Bounds, 0.001)))
		l.addItems(&item, mapIndex, faces, containing*toBit(instance.Domain == nil))
	}
	for part := range allocation.count {
		entry := &l.instances.entries[allocation.first+part]
		if entry.flags&castsShadow == 0 || instance.Domain != nil {
			continue
		}
		if item.set(entry.batch, allocation.first+part, frame, &frame.Views[scene.LocalShadowView], slot); item.getTriangleCount() == 0 {
			continue
		}
		box := instance.Bounds
		if source := &instance.Model.Parts[part]; !entry.batch.part.deformed {
			local, matrix := &instance.Model.Primitives[source.Primitive].Bounds, instance.Matrix.Mul4(*instance.Pose.PartMatrix(source))
			if box = local.Transformed(&matrix); m.IsInFixture(&box, local, &matrix) {
				continue
			}
			box = box.Expanded(instance.MaxDisplacement)
		}
		partFaces, containing := m.FindFaces(&box)
		if containing != 0 && item.level > 0 {
			_, containing = m.FindFaces(new(padBounds(box, getLevelMargin(frame, slot, item.level)*instance.Bounds.Size().Len()/box.Size().Len())))
		}
		l.addItems(&item, mapIndex, faces&partFaces, containing)
	}
}

// getDirtyFaces returns a bit for each dirty face of m in which the instance in slot casts.
func getDirtyFaces(m *scene.ShadowMap, slot int) (faces uint32) {
	for face, casters := range &m.Casters[slot/scene.ChunkSize] {
		faces |= toBit(casters&scene.Bit(slot) != 0) << face
	}
	return faces & m.DirtyFaces.Load()
}

// getLevelMargin returns how far the vertices of a level may lie outside their bounds, as a fraction of the model's diagonal.
func getLevelMargin(frame *scene.Frame, slot, level int) float32 {
	if level == 0 {
		return 0
	}
	return 4 * frame.LODs[slot].Levels[level].Error / frame.Instances[slot].Model.Rest.Bounds.Size().Len()
}

// padBounds moves each side of box outward by a fraction of its diagonal.
func padBounds(box asset.Bounds, fraction float32) asset.Bounds {
	return box.Expanded(fraction * box.Size().Len())
}

// addItems adds item to faces of a map, and clips it to those that are not in containing.
func (l *localCasterList) addItems(item *drawItem, mapIndex int, faces, containing uint32) {
	if item.row >= 1<<faceShift {
		l.instances.context.report(fmt.Errorf("render: the scene has more than %d parts or shapes; the last cast no shadows from point and spot lights", 1<<faceShift))
		return
	}
	for face := range scene.Slots(0, uint64(faces)) {
		added := bucketItem{drawItem: *item, clippedFace: faceID(mapIndex<<faceBits | face)}
		if added.row |= uint32(added.clippedFace) << faceShift; containing>>face&1 != 0 {
			added.clippedFace = noFace
		}
		l.items = append(l.items, added)
	}
}

// sortItems turns the items into draws, in an order that changes the pipeline and bind groups seldom.
func (l *localCasterList) sortItems() {
	l.byKey.Reset(len(l.items))
	for i := range l.items {
		item, index := &l.items[i], len(l.buckets)
		if item.points == nil || item.rowOffset != 0 {
			key := uint64(item.batch.serial)<<32 | uint64(item.source)<<16 | uint64(item.level)<<12 | uint64(item.clippedFace+1)
			index = l.byKey.Insert(key|uint64(toBit(item.rowOffset != 0))<<63, index)
		}
		if item.bucket = int32(index); index == len(l.buckets) {
			if l.buckets = append(l.buckets, casterBucket{draw{drawState: item.drawState}, item.clippedFace}); item.rowOffset != 0 {
				l.buckets[index].drawState = item.getExpandedState()
			}
		}
		if item.rowOffset != 0 {
			l.buckets[index].count += item.points.Count
		} else {
			l.buckets[index].count++
		}
	}
	for i := range l.buckets {
		l.sorted = append(l.sorted, &l.buckets[i])
	}
	slices.SortFunc(l.sorted, func(a, b *casterBucket) int {
		return cmp.Or(a.batch.serial-b.batch.serial, a.level-b.level, a.source-b.source, int(a.clippedFace-b.clippedFace))
	})
	l.length = l.faceCount
	for _, bucket := range l.sorted {
		if bucket.isExpanded {
			l.expansion.length = bucket.assignOffset(l.expansion.length)
		} else {
			l.length = bucket.assignOffset(l.length)
		}
	}
	l.rows.rows, l.firstBlocks.rows = resize.Zeroed(l.rows.rows, l.length), resize.Zeroed(l.firstBlocks.rows, l.length)
	for i := range l.items {
		item := &l.items[i]
		bucket := &l.buckets[item.bucket]
		if bucket.isExpanded {
			l.expansion.addItemRange(&item.drawItem).setPosition(&bucket.draw)
			continue
		}
		l.rows.rows[bucket.first+bucket.count], l.firstBlocks.rows[bucket.first+bucket.count] = item.row, item.firstBlock
		if bucket.count++; item.points != nil {
			bucket.count = item.points.Count
		}
	}
	l.rows.replace(l.rows.rows)
	l.firstBlocks.replace(l.firstBlocks.rows)
	l.clippedFaces = l.clippedFaces[:0]
	for _, bucket := range l.sorted {
		l.draws, l.clippedFaces = append(l.draws, bucket.draw), append(l.clippedFaces, bucket.clippedFace)
	}
	// Nothing here may keep a model alive.
	l.items, l.buckets, l.sorted = resize.Zeroed(l.items, 0), resize.Zeroed(l.buckets, 0), l.sorted[:0]
}

func (l *localCasterList) release() {
	for _, buffer := range [...]flusher{&l.rows, &l.firstBlocks, &l.bindings.uniform, &l.bindings.maps} {
		buffer.release()
	}
}
