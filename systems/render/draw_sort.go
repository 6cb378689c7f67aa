package render

import (
	"slices"

	"github.com/sinew/sinew/internal/core/hashindex"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// assignOffset starts the draw at first, resets its count for filling, and returns where it will end.
func (d *draw) assignOffset(first int) (end int) {
	d.first, d.count, end = first, 0, first+d.count
	return end
}

// A batchSorter is one thread's scratch memory for a counting sort by draw state.
type batchSorter struct {
	byKey hashindex.Table
	// drawIndices, rows and firstBlocks have an element for each instance or piece that was counted.
	drawIndices       []int32
	slots             []int32
	rows, firstBlocks []uint32
	pieces            []piece
	sorted            []sortedDraw
	_                 [64]byte // against false sharing
}

// A piece is one partition's part of a draw.
type piece struct {
	partition *partition
	draw      *draw
}

// count adds the instances of added to the draw with its key, and records that draw's index.
func (s *batchSorter) count(draws []draw, added *draw) []draw {
	if len(draws) >= s.byKey.Capacity() {
		s.byKey.Reset(2*len(draws) + 8)
		for i := range draws {
			s.byKey.Insert(draws[i].getKey(), i)
		}
	}
	index := s.byKey.Insert(added.getKey(), len(draws))
	if s.drawIndices = append(s.drawIndices, int32(index)); index == len(draws) {
		return append(draws, *added)
	}
	draws[index].count, draws[index].flags = draws[index].count+added.count, draws[index].flags|added.flags
	return draws
}

type sortJob drawList

func (l *sortJob) Do(worker, first, end int) {
	s, slots := &l.sorters[worker], l.instances.frame.Slots
	for index := first; index < end; index++ {
		p, dirty := &l.partitions[index], false
		s.slots = s.slots[:0]
		for _, slot := range slots[index*l.partitionSize : min((index+1)*l.partitionSize, len(slots))] {
			if l.visible[uint32(slot)/scene.ChunkSize]&scene.Bit(int(slot)) != 0 {
				s.slots, dirty = append(s.slots, slot), dirty || l.dirty[uint32(slot)/scene.ChunkSize]
			}
		}
		if !dirty && slices.Equal(s.slots, p.slots) {
			continue
		}
		p.slots = append(p.slots[:0], s.slots...)
		s.byKey.Reset(len(p.draws))
		p.draws, s.drawIndices, s.rows, s.firstBlocks = resize.Zeroed(p.draws, 0), s.drawIndices[:0], s.rows[:0], s.firstBlocks[:0]
		for v := range l.views[:min(len(l.views), max(l.instances.frame.Shadows.Count, 1))] {
			p.draws = (*drawList)(l).countView(s, p.draws, v)
		}
		total := 0
		for i := range p.draws {
			total = p.draws[i].assignOffset(total)
		}
		p.rows, p.firstBlocks = resize.Uninitialized(p.rows, total), resize.Uninitialized(p.firstBlocks, total)
		for i, drawIndex := range s.drawIndices {
			d := &p.draws[drawIndex]
			p.rows[d.first+d.count], p.firstBlocks[d.first+d.count] = s.rows[i], s.firstBlocks[i]
			d.count++
		}
	}
}

// countView counts the parts that a view draws of the sorter's slots. Those on domains are left to build.
func (l *drawList) countView(s *batchSorter, draws []draw, viewIndex int) []draw {
	view, b, cascade := &l.views[viewIndex], l.instances, uint32(viewIndex)<<cascadeShift
	var item drawItem
	for _, each := range s.slots {
		slot := int(each)
		chunk, bit, allocation := &view.Chunks[slot/scene.ChunkSize], scene.Bit(slot), &b.allocations[slot]
		if item.scissor = 0; chunk.Visible&bit == 0 {
			continue
		} else if chunk.Clipped&bit != 0 {
			item.scissor = getScissor(l.views, viewIndex)
		}
		if row := allocation.shapeRow(); row >= 0 && b.shapeEntries[row].flags&l.required != 0 {
			draws = s.count(draws, &draw{drawState: drawState{batch: b.shapeEntries[row].batch, scissor: item.scissor}, count: 1})
			s.rows, s.firstBlocks = append(s.rows, uint32(row)|cascade), append(s.firstBlocks, 0)
		}
		for row := allocation.first; row < allocation.first+allocation.count && b.frame.Chunks[slot/scene.ChunkSize].Domains&bit == 0; row++ {
			if entry := &b.entries[row]; entry.flags&l.required != 0 {
				item.set(entry.batch, row, b.frame, view, slot)
				item.isSmall = view.Details[slot].IsSmall && entry.flags&isOutlined == 0 && b.chunks[slot/scene.ChunkSize].sorted&bit == 0
				if item.level > 0 && item.getTriangleCount() == 0 {
					continue
				}
				draws = s.count(draws, &draw{drawState: item.drawState, count: 1, order: view.Details[slot].Order, flags: entry.flags})
				s.rows, s.firstBlocks = append(s.rows, item.row|cascade), append(s.firstBlocks, item.firstBlock)
			}
		}
	}
	return draws
}
