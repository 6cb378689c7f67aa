package extract

import (
	"cmp"
	"errors"
	"sort"
	"sync/atomic"

	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// An Extractor fills one frame, again and again. The zero value is ready.
type Extractor struct {
	// The items of tables are submitted first, and then the added ones.
	tables     []table
	tableCount int
	added      []systems.Item
	addedIDs   []uint64
	idSegments [][]uint64
	// addedDomains contains the indices of the added items that have a Domain.
	addedDomains []int
	variants     []variantItem

	frame     *scene.Frame
	slots     slotMap
	snapshots []snapshot // by slot
	animators sharedAnimators
	// animatorsMoved is true if an added item may have another Animator than in the last frame.
	animatorsMoved atomic.Bool
}

// Add submits an item for the next [Extractor.Extract].
func (e *Extractor) Add(item systems.Item) {
	if item.Domain != nil {
		e.addedDomains = append(e.addedDomains, len(e.added))
	}
	e.added, e.addedIDs = append(e.added, item), append(e.addedIDs, item.ID)
}

// Reset drops the items that have been submitted.
func (e *Extractor) Reset() {
	e.tables, e.tableCount, e.added, e.addedIDs = resize.Zeroed(e.tables, 0), 0, resize.Zeroed(e.added, 0), e.addedIDs[:0]
	e.idSegments, e.addedDomains = resize.Zeroed(e.idSegments, 0), e.addedDomains[:0]
}

// Extract makes frame contain the submitted items, and drops them. An error names a repeated ID or a misused Animator.
func (e *Extractor) Extract(frame *scene.Frame) error {
	defer e.Reset()
	e.frame = frame
	e.addVariants()
	e.idSegments = append(e.idSegments, e.addedIDs)
	idErr := e.slots.update(&frame.Store, e.idSegments)
	e.snapshots = resize.Zeroed(e.snapshots, len(frame.Instances))
	frame.SetCameraCount(frame.GetCameraCount())
	frame.LODs = resize.Zeroed(frame.LODs, len(frame.Instances))
	const chunksPerTask = 8
	frame.Workers.RunShortJob((*compareJob)(e), len(frame.Chunks), chunksPerTask)
	frame.Domains = frame.AppendInOrder(frame.Domains[:0], func(c int) uint64 { return frame.Chunks[c].Domains })
	idErr = cmp.Or(idErr, e.listVariants(frame))
	if e.animatorsMoved.Swap(false) || e.animators.active {
		return errors.Join(idErr, e.animators.resolve(&frame.Store, e.added, frame.Slots[e.tableCount:]))
	}
	return idErr
}

// A compareJob updates chunks, so that each mask is written by one thread.
type compareJob Extractor

func (e *compareJob) Do(_, firstChunk, endChunk int) {
	store, source := &e.frame.Store, &table{}
	var row systems.Item
	for c := firstChunk; c < endChunk; c++ {
		chunk := &store.Chunks[c]
		for slot := range scene.Slots(c, chunk.Dirty.Mesh&^chunk.Occupied) {
			e.snapshots[slot], store.Instances[slot] = snapshot{}, scene.Instance{}
			setKinds(chunk, scene.Bit(slot), &store.Instances[slot], 0)
		}
		for slot := range scene.Slots(c, chunk.Occupied) {
			item, index := &row, int(store.Order[slot])
			var address uint64
			var components flags
			if index >= e.tableCount {
				item = &e.added[index-e.tableCount]
				address, components = describeComponents(item)
			} else {
				if uint(index-source.first) >= uint(len(source.ids)) {
					source, row = &e.tables[sort.Search(len(e.tables), func(i int) bool { return e.tables[i].first > index })-1], systems.Item{}
				}
				source.read(index-source.first, &row)
				address, components = source.address+uint64(index-source.first), source.components
			}
			previous := &e.snapshots[slot]
			if previous.address != address || previous.flags&allComponents != components {
				previous.address, store.Instances[slot].Item, store.Instances[slot].ClockModel = address, *item, nil
				if item.Animator != nil && index >= e.tableCount && !e.animatorsMoved.Load() {
					e.animatorsMoved.Store(true)
				}
			}
			previous.update(store, slot, item, components)
		}
		if chunk.AnimatedShadows != 0 && e.frame.Delta > 0 {
			chunk.Dirty.Pose |= chunk.AnimatedShadows
		}
	}
}
