package skinning

import (
	"cmp"
	"fmt"
	"maps"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/hashindex"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// shrinkTimeoutFrames is how long a pool keeps capacity that it does not need, so that rotating the camera reallocates no buffers.
const shrinkTimeoutFrames = 300

// A vertexPool tracks which pose each vertex slot of one level of one model contains.
type vertexPool struct {
	scene.VertexPool
	keys  []uint64 // the pose in each vertex slot, or 0
	byKey hashindex.Table
	// occupied marks the vertex slots that this frame draws.
	occupied []atomic.Bool
	// underusedFrameCount counts the consecutive frames that needed under a quarter of the slots.
	underusedFrameCount int

	// The rest is scratch memory for one frame.
	requests, distinct []*request
	requiredCount      int
	distinctByKey      hashindex.Table
	freeRanges         []slotRange
	poses              []*asset.Pose
}

type slotRange struct{ first, count int }

// AllocateSlots sets the views' VertexSlots, and the frame's VertexPools and Uploads. Instances in the same pose and level
// share a vertex slot, and a pose that an earlier frame skinned is not uploaded again, so the caller must carry out every
// upload or call [System.InvalidateSlots].
func (s *System) AllocateSlots(frame *scene.Frame) error {
	l := &s.requests
	l.frame, l.pools, l.chunks = frame, s.byModel, l.chunks[:0]
	for c := range frame.Chunks {
		if frame.Chunks[c].Dynamic != 0 {
			l.chunks = append(l.chunks, c)
		}
	}
	for camera := 0; camera < frame.GetCameraCount() && len(l.chunks) > 0; camera++ {
		for v := range scene.ViewCount {
			view := &frame.GetViewSet(camera).Views[v]
			view.VertexSlots = resize.Zeroed(view.VertexSlots, (1+l.chunks[len(l.chunks)-1])*scene.ChunkSize)
		}
	}
	l.byChunk = resize.Zeroed(l.byChunk, len(l.chunks)+1)
	s.collectRequests()
	lostPoses := false
	for _, p := range s.pools {
		lostPoses = p.resize() || lostPoses
	}
	if lostPoses {
		s.collectRequests()
	}
	s.dropUnreferencedPools(frame)
	frame.VertexPools, frame.Uploads = resize.Zeroed(frame.VertexPools, 0), resize.Zeroed(frame.Uploads, 0)
	var err error
	for _, p := range s.pools {
		slotSize := p.Model.DeformedBlocks * int(unsafe.Sizeof(asset.VertexBlock{}))
		if p.SlotsPerBuffer = min(cmp.Or(s.MaxBufferSize, math.MaxInt)/slotSize, p.SlotCount); p.SlotsPerBuffer > 0 {
			frame.VertexPools = append(frame.VertexPools, p.VertexPool)
			p.assignFreeSlots(frame)
			continue
		}
		if delete(s.byModel, p.Model); p.SlotCount > 0 {
			err = fmt.Errorf("%s: one pose takes %d bytes, expected at most the %d that the GPU binds", p.Model.Name, slotSize, s.MaxBufferSize)
		}
	}
	s.pools = slices.DeleteFunc(s.pools, func(p *vertexPool) bool { return p.SlotsPerBuffer == 0 })
	frame.Workers.RunShortJob((*assignJob)(l), len(l.chunks), parallel.Grain(len(l.chunks), s.requestCount, requestsPerTask))
	l.assignDomainSlots()
	l.frame = nil
	return err
}

const requestsPerTask = 256

// collectRequests lists each distinct pose that is not cached in the pool of its level.
func (s *System) collectRequests() {
	const chunksPerTask = 2
	l := &s.requests
	for _, p := range s.pools {
		clear(p.occupied)
		p.requests = p.requests[:0]
	}
	l.frame.Workers.RunShortJob((*collectJob)(l), len(l.chunks), chunksPerTask)
	l.collectDomainRequests()
	var last *vertexPool
	s.requestCount = 0
	for _, requests := range l.byChunk {
		s.requestCount += len(requests)
		for i := range requests {
			if level := &requests[i].level; last == nil || last.Level != level.Level || last.Source != level.Source {
				model := level.GetModel()
				if last = s.byModel[model]; last == nil {
					last = &vertexPool{VertexPool: scene.VertexPool{ModelLevel: *level, Model: model}}
					s.byModel[model], s.pools = last, append(s.pools, last)
				}
			}
			last.requests = append(last.requests, &requests[i])
		}
	}
	for _, p := range s.pools {
		p.findDistinctPoses()
	}
}

// dropUnreferencedPools empties the pools whose model no dynamic instance has, visible or not, so that the game can unload it.
func (s *System) dropUnreferencedPools(frame *scene.Frame) {
	for _, p := range s.pools {
		if p.requiredCount == 0 {
			s.unreferenced[p.Source] = true
		}
	}
	for _, p := range s.pools {
		if p.requiredCount > 0 {
			delete(s.unreferenced, p.Source)
		}
	}
	var last *asset.Model
	for i := 0; i < len(s.requests.chunks) && len(s.unreferenced) > 0; i++ {
		for slot := range scene.Slots(s.requests.chunks[i], frame.Chunks[s.requests.chunks[i]].Dynamic) {
			if model := frame.Instances[slot].Model; model != last {
				last = model
				delete(s.unreferenced, model)
			}
		}
	}
	for _, p := range s.pools {
		if s.unreferenced[p.Source] {
			p.SlotCount = 0
		}
	}
	clear(s.unreferenced)
}

// ReleaseModel drops the pools of a model, whose vertices the renderer has released.
func (s *System) ReleaseModel(model *asset.Model) {
	maps.DeleteFunc(s.byModel, func(_ *asset.Model, p *vertexPool) bool { return p.Source == model })
	s.pools = slices.DeleteFunc(s.pools, func(p *vertexPool) bool { return p.Source == model })
}

// InvalidateSlots marks every vertex slot as empty, as after a frame whose uploads failed.
func (s *System) InvalidateSlots() {
	for _, p := range s.pools {
		clear(p.keys)
		p.indexKeys()
	}
}

// findCached returns the vertex slot that contains a pose and marks it occupied, or returns 0. It is safe for concurrent
// use, and on a nil pool.
func (p *vertexPool) findCached(key uint64) scene.VertexSlot {
	if p == nil {
		return 0
	}
	index, ok := p.byKey.Find(key)
	if !ok {
		return 0
	}
	// A flag that is only read stays in every core's cache.
	if !p.occupied[index].Load() {
		p.occupied[index].Store(true)
	}
	return scene.VertexSlot(index + 1)
}

func (p *vertexPool) indexKeys() {
	p.byKey.Reset(len(p.keys))
	for index, key := range p.keys {
		if key != 0 {
			p.byKey.Insert(key, index)
		}
	}
}

func (p *vertexPool) findDistinctPoses() {
	p.distinctByKey.Reset(len(p.requests))
	p.distinct = p.distinct[:0]
	for i, r := range p.requests {
		if r.first = p.requests[p.distinctByKey.Insert(r.key, i)]; r.first == r {
			p.distinct = append(p.distinct, r)
		}
	}
	p.requiredCount = len(p.distinct)
	for i := range p.occupied {
		if p.occupied[i].Load() {
			p.requiredCount++
		}
	}
}

// resize changes the number of vertex slots, emptying them all, if there are too few or have long been too many.
// It reports whether that lost a pose which the frame draws.
func (p *vertexPool) resize() (lostPoses bool) {
	if p.underusedFrameCount++; 4*p.requiredCount >= p.SlotCount {
		p.underusedFrameCount = 0
	}
	if p.requiredCount <= p.SlotCount && p.underusedFrameCount < shrinkTimeoutFrames {
		return false
	}
	// The extra half allows growth, and gives changing poses a long free range when constant ones are scattered.
	p.SlotCount, p.underusedFrameCount = p.requiredCount+p.requiredCount/2, 0
	p.keys, p.occupied = make([]uint64, p.SlotCount), make([]atomic.Bool, p.SlotCount)
	p.indexKeys()
	return p.requiredCount > len(p.distinct)
}

// assignFreeSlots puts the distinct poses in the longest free ranges, since each range is one copy on the GPU.
func (p *vertexPool) assignFreeSlots(frame *scene.Frame) {
	unassigned := p.distinct
	if len(unassigned) == 0 {
		return
	}
	defer p.indexKeys()
	p.freeRanges = p.freeRanges[:0]
	for index := 0; index < p.SlotCount; {
		first, bufferEnd := index, min(p.SlotCount, index-index%p.SlotsPerBuffer+p.SlotsPerBuffer)
		for index < bufferEnd && !p.occupied[index].Load() {
			index++
		}
		if index > first {
			p.freeRanges = append(p.freeRanges, slotRange{first, index - first})
		} else {
			index++
		}
	}
	slices.SortStableFunc(p.freeRanges, func(a, b slotRange) int { return cmp.Compare(b.count, a.count) })
	p.poses = slices.Grow(p.poses[:0], len(unassigned))
	for i := 0; len(unassigned) > 0; i++ {
		free, start := p.freeRanges[i], len(p.poses)
		count := min(free.count, len(unassigned))
		for k, r := range unassigned[:count] {
			r.vertexSlot, p.keys[free.first+k], p.poses = scene.VertexSlot(free.first+k+1), r.key, append(p.poses, r.pose)
		}
		frame.Uploads = append(frame.Uploads, scene.Upload{Pool: len(frame.VertexPools) - 1, FirstSlot: free.first, Poses: p.poses[start:]})
		unassigned = unassigned[count:]
	}
}
