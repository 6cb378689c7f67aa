package render

import (
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// streamRange is StreamRange in mesh_expansion.wgsl: the elements of the instance streams for one part of one emitter in one view.
type streamRange struct {
	first, count, firstRow, firstBlock uint32
	interleavesSides                   uint32
}

// setPosition puts the range at the end of d, which it extends.
func (r *streamRange) setPosition(d *draw) {
	r.first, d.count = uint32(d.first+d.count), d.count+int(r.count)
}

// getRowOffset returns the drawItem.rowOffset of the part of slot that has this index and row.
func (x *meshExpansion) getRowOffset(slot int, part, row int32) uint32 {
	if slot >= len(x.emitterEnds) || x.emitterEnds[slot] == 0 {
		return 0
	}
	return x.emitters[x.emitterEnds[slot]-1].getFirstRow(part) - uint32(row)
}

func (e *expandedEmitter) getFirstRow(part int32) uint32 {
	return e.firstRow + uint32(part)*e.pointCount
}

// getExpandedState returns the state that draws an item that has a rowOffset.
func (item *drawItem) getExpandedState() drawState {
	return drawState{batch: item.batch, level: item.level, source: item.source, scissor: item.scissor, isExpanded: true}
}

// addItemRange appends the range of an item that has a rowOffset. The caller sets its position.
func (x *meshExpansion) addItemRange(item *drawItem) *streamRange {
	// Unlike a domain's, its draw has a base vertex.
	firstBlock := item.firstBlock - uint32(item.batch.model.levels[item.level].blocks.start)
	r := x.addRange(item.row+item.rowOffset, uint32(item.points.Count)<<toBit(item.interleavesSides), firstBlock)
	r.interleavesSides = toBit(item.interleavesSides)
	return r
}

// addRange sets the fields in place, since copying a new value would stall on store forwarding.
func (x *meshExpansion) addRange(firstRow, count, firstBlock uint32) *streamRange {
	x.ranges = append(x.ranges, streamRange{})
	r := &x.ranges[len(x.ranges)-1]
	r.firstRow, r.count, r.firstBlock = firstRow, count, firstBlock
	return r
}

// appendItem is drawList.appendItem for an item of the camera that has a rowOffset.
func (x *meshExpansion) appendItem(draws []draw, item *drawItem) []draw {
	n := len(draws) - 1
	if n < 0 || !draws[n].isExpanded || draws[n].first+draws[n].count != x.length || draws[n].batch != item.batch || draws[n].level != item.level || draws[n].source != item.source {
		draws, n = append(draws, draw{drawState: item.getExpandedState(), first: x.length}), n+1
	}
	x.addItemRange(item).setPosition(&draws[n])
	x.length = draws[n].first + draws[n].count
	return draws
}

// A partKey determines the draw and the first block of an emitter's part in a view.
type partKey struct {
	batch      *batch
	flags      materialFlags
	level      uint8
	vertexSlot scene.VertexSlot
}

// appendDraws adds to l the parts that it requires of the emitters in views, with one draw for each state. It returns a hash
// of those emitters' revisions.
func (x *meshExpansion) appendDraws(l *drawList, frame *scene.Frame, views []scene.View) (hash int) {
	if len(x.emitters) == 0 {
		return 0
	}
	s, firstRange := &x.sorter, len(x.ranges)
	s.byKey.Reset(s.byKey.Capacity() / 2)
	s.drawIndices = s.drawIndices[:0]
	for v := range views[:min(len(views), max(frame.Shadows.Count, 1))] {
		view, lastKey := &views[v], partKey{}
		for i := range x.emitters {
			e := &x.emitters[i]
			allocation := &l.instances.allocations[e.slot]
			for part := int32(0); part < allocation.count && view.IsVisible(e.slot); part++ {
				entry, firstRow := &l.instances.entries[allocation.first+part], e.getFirstRow(part)|uint32(v)<<cascadeShift
				if entry.flags&l.required == 0 {
					continue
				}
				hash = hash*0x1000193 + e.revision
				if key := (partKey{entry.batch, entry.flags, view.Details[e.slot].Level, view.VertexSlots[e.slot]}); key == lastKey {
					x.repeatPart(firstRow, e.pointCount)
				} else if x.countPart(frame, view, e.slot, entry, firstRow, getScissor(views, v)) {
					lastKey = key
				}
			}
		}
	}
	for i := range x.draws {
		x.length = x.draws[i].assignOffset(x.length)
	}
	for i, drawIndex := range s.drawIndices {
		x.ranges[firstRange+i].setPosition(&x.draws[drawIndex])
	}
	l.draws, x.draws = append(l.draws, x.draws...), resize.Zeroed(x.draws, 0)
	return hash
}

// countPart adds the range of a part of the emitter in slot to its draw, and reports whether its level has anything to draw.
func (x *meshExpansion) countPart(frame *scene.Frame, view *scene.View, slot int, entry *drawEntry, firstRow uint32, scissor int) bool {
	item := drawItem{drawState: drawState{scissor: scissor}, rowOffset: firstRow}
	if item.set(entry.batch, 0, frame, view, slot); !item.hasIndices() {
		return false
	}
	x.draws = x.sorter.count(x.draws, &draw{drawState: item.getExpandedState(), count: int(x.addItemRange(&item).count), flags: entry.flags})
	return true
}

// repeatPart is countPart for a part with the partKey of the last.
func (x *meshExpansion) repeatPart(firstRow, count uint32) {
	drawIndex := x.sorter.drawIndices[len(x.sorter.drawIndices)-1]
	x.addRange(firstRow, count, x.ranges[len(x.ranges)-1].firstBlock)
	x.sorter.drawIndices = append(x.sorter.drawIndices, drawIndex)
	x.draws[drawIndex].count += int(count)
}
