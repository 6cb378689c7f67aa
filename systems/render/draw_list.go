package render

import (
	"cmp"
	"math/bits"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// rowsPerPartition is the number of instance rows that one thread sorts at a time.
const rowsPerPartition = 2048

// A partition is the sorted instances of consecutive items.
type partition struct {
	draws             []draw
	rows, firstBlocks []uint32
	// slots contains the visible instances that draws was sorted from.
	slots []int32
}

// A drawList sorts the visible instances of some views that share a target into instanced draws.
// Instances are drawn in the order of submission, so that the image does not depend on their slots. Its memory is reused, so that a steady frame allocates nothing.
type drawList struct {
	// required is the flag that a part needs to be listed.
	required materialFlags
	// rows and firstBlocks are the per-instance vertex streams, of which length elements are in use.
	rows, firstBlocks trackedBuffer[uint32]
	length            int
	draws, spareDraws []draw
	// occluders contains those of draws whose depth is drawn first.
	occluders []draw

	// The partitions' draws come first, and are cached until a view has a dirty chunk.
	partitions []partition
	// partitionSize is in submitted items.
	partitionSize int
	// visible is the union of the views' visible sets, and dirty that of their Dirty flags, by chunk.
	dirty                         []bool
	visible                       []uint64
	needsMerge                    bool
	cachedDrawCount, cachedLength int

	// expansionHash is the last result of the expansion's appendDraws.
	expansion     *meshExpansion
	expansionHash int

	instances *instanceBuffer
	views     []scene.View
	sorters   []batchSorter // by worker
}

func newDrawList(required materialFlags) drawList {
	stream := trackedBuffer[uint32]{label: "instance indices", usage: gpu.BufferVertex | gpu.BufferStorage}
	return drawList{required: required, rows: stream, firstBlocks: stream}
}

// sortPartitions sorts the partitions if reordered is true or a view has a dirty chunk.
func (l *drawList) sortPartitions(instances *instanceBuffer, views []scene.View, reordered bool, workers *parallel.Pool) {
	l.instances, l.views, l.visible = instances, views, resize.Uninitialized(l.visible, len(instances.chunks))
	l.dirty = resize.Uninitialized(l.dirty, len(l.visible))
	clear(l.visible)
	clear(l.dirty)
	dirty := reordered
	for v := range views {
		for c := range l.visible {
			chunk := &views[v].Chunks[c]
			if l.visible[c] |= chunk.Visible; chunk.Dirty {
				dirty, l.dirty[c], chunk.Dirty = true, true, false
			}
		}
	}
	if dirty {
		itemCount := len(instances.frame.Slots)
		l.partitionSize = rowsPerPartition >> min(bits.Len(uint(len(instances.entries)/max(itemCount, 1)/2)), 5)
		l.partitions = resize.Zeroed(l.partitions, (itemCount+l.partitionSize-1)/l.partitionSize)
		l.sorters, l.needsMerge = resize.Zeroed(l.sorters, max(len(l.sorters), workers.Count())), true
		workers.RunShortJob((*sortJob)(l), len(l.partitions), 1)
	}
}

// build completes the draws, and reports whether they may differ from the last frame's, other than in their domains' points.
func (l *drawList) build(instances *instanceBuffer, domains *domainCache, frame *scene.Frame, views []scene.View) (changed bool) {
	if len(frame.Domains) > 0 {
		l.sortPartitions(instances, views, false, nil)
	}
	if changed = l.needsMerge; changed {
		l.mergePartitions()
	}
	l.draws, l.length = resize.Zeroed(l.draws, l.cachedDrawCount), l.cachedLength
	for v := range views {
		for _, d := range domains.current {
			if views[v].IsVisible(frame.Domains[d.index]) {
				l.appendDomain(frame, views, v, d.index, d)
			}
		}
	}
	previousHash := l.expansionHash
	l.expansionHash = l.expansion.appendDraws(l, frame, views)
	return changed || l.expansionHash != previousHash
}

// appendDomain adds a draw for each part of frame.Domains[index], at each level that views[viewIndex] may select.
func (l *drawList) appendDomain(frame *scene.Frame, views []scene.View, viewIndex, index int, d *domain) {
	slot, item := frame.Domains[index], drawItem{drawState: drawState{scissor: getScissor(views, viewIndex)}}
	allocation, listed := &l.instances.allocations[slot], &d.job.views[item.scissor]
	for level := int(listed.firstLevel); level < max(int(listed.levelCount), 1); level++ {
		for row := allocation.first; row < allocation.first+allocation.count; row++ {
			entry := &l.instances.entries[row]
			if entry.flags&l.required == 0 {
				continue
			}
			if item.set(entry.batch, row, frame, &views[viewIndex], slot); level > 0 {
				item.setPointLevel(level)
				item.setVertexSlot(frame.DomainVertexSlots[index][level])
			}
			if item.row |= uint32(viewIndex) << cascadeShift; item.hasIndices() {
				l.draws = l.appendItem(l.draws, &item)
				l.draws[len(l.draws)-1].flags = entry.flags
			}
		}
	}
}

// splitOpaqueDraws returns the draws in the order that hides most: the entities, the domains, and then the occluders, such as the ground.
func (l *drawList) splitOpaqueDraws() [3][]draw {
	end := l.cachedDrawCount
	for end > 0 && l.draws[end-1].isOccluder() && len(l.draws) > l.cachedDrawCount {
		end--
	}
	return [...][]draw{l.draws[:end], l.draws[l.cachedDrawCount:], l.draws[end:l.cachedDrawCount]}
}

// getScissor returns the scissor of a clipped draw in views[index].
func getScissor(views []scene.View, index int) int {
	return (1 + index) * int(toBit(views[index].Target == scene.TargetShadowAtlas))
}

// appendItem adds an item to the instance streams, and to the last of draws if it can, or else as a new draw.
func (l *drawList) appendItem(draws []draw, item *drawItem) []draw {
	if item.rowOffset != 0 {
		return l.expansion.appendItem(draws, item)
	}
	l.rows.set(l.length, &item.row)
	l.firstBlocks.set(l.length, &item.firstBlock)
	l.length++
	if item.points != nil {
		return append(draws, draw{drawState: item.drawState, first: l.length - 1, count: item.points.Count})
	}
	if n := len(draws) - 1; n >= 0 && draws[n].drawState == item.drawState && draws[n].first+draws[n].count == l.length-1 {
		draws[n].count++
		return draws
	}
	return append(draws, draw{drawState: item.drawState, first: l.length - 1, count: 1})
}

// separateDraws keeps the next item from joining an earlier one's draw.
func (l *drawList) separateDraws() {
	l.length++
	if len(l.expansion.ranges) > 0 {
		l.expansion.length++
	}
}

// mergePartitions joins the partitions' draws that have the same state.
func (l *drawList) mergePartitions() {
	s := &l.sorters[0]
	s.pieces = s.pieces[:0]
	for p := range l.partitions {
		for i := range l.partitions[p].draws {
			s.pieces = append(s.pieces, piece{&l.partitions[p], &l.partitions[p].draws[i]})
		}
	}
	s.byKey.Reset(l.cachedDrawCount)
	l.draws, s.drawIndices = resize.Zeroed(l.draws, 0), s.drawIndices[:0]
	for _, each := range s.pieces {
		l.draws = s.count(l.draws, each.draw)
	}
	s.sorted = s.sorted[:0]
	for i := range l.draws {
		s.sorted = append(s.sorted, newSortedDraw(&l.draws[i], i))
	}
	slices.SortFunc(s.sorted, func(a, b sortedDraw) int {
		return cmp.Or(cmp.Compare(a.majorKey, b.majorKey), cmp.Compare(a.minorKey, b.minorKey))
	})
	l.cachedLength = 0
	for _, d := range s.sorted {
		l.cachedLength = d.assignOffset(l.cachedLength)
	}
	s.rows, s.firstBlocks = resize.Uninitialized(s.rows, l.cachedLength), resize.Uninitialized(s.firstBlocks, l.cachedLength)
	for i, each := range s.pieces {
		from, to := each.draw, &l.draws[s.drawIndices[i]]
		copy(s.rows[to.first+to.count:], each.partition.rows[from.first:][:from.count])
		to.count += copy(s.firstBlocks[to.first+to.count:], each.partition.firstBlocks[from.first:][:from.count])
	}
	l.rows.write(0, s.rows)
	l.firstBlocks.write(0, s.firstBlocks)
	merged := resize.Zeroed(l.spareDraws, 0)
	for _, d := range s.sorted {
		if n := len(merged) - 1; n >= 0 && merged[n].drawState == d.drawState && merged[n].isOccluder() == d.isOccluder() {
			merged[n].count, merged[n].flags = merged[n].count+d.count, merged[n].flags|d.flags
		} else {
			merged = append(merged, *d.draw)
		}
	}
	l.draws, l.spareDraws, l.cachedDrawCount, l.needsMerge = merged, resize.Zeroed(l.draws, 0), len(merged), false
	clear(s.pieces)
	l.listOccluders()
}

// listOccluders lists the draws of the depth prepass.
func (l *drawList) listOccluders() {
	triangleCount := 0
	l.occluders = resize.Zeroed(l.occluders, 0)
	for _, d := range l.draws {
		if d.isOccluder() && d.batch.variant.alpha == asset.AlphaOpaque && d.batch.variant.topology == asset.Triangles {
			l.occluders, triangleCount = append(l.occluders, d), triangleCount+d.count*d.getTriangleCount()
		}
	}
	// One plane or box is most often the ground, which hides nothing.
	if triangleCount <= 12 {
		l.occluders = resize.Zeroed(l.occluders, 0)
	}
}
