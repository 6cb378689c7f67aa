package procgen

import (
	"cmp"
	"slices"

	"github.com/sinew/sinew/gpu"
)

// The columns of a node with hasLiveCount are sized for node.count, its capacity, and the live points are at their front.
// Dispatches cover the capacity, and a copy on the GPU puts the live count into each kernel's parameters.

// The words of a count record in live_count.wgsl, and the size of a block's record in compaction.wgsl.
const (
	liveCountWord = iota
	liveCountFloatWord
	liveVec3LengthWord
	overflowCountWord

	countRecordWords = 8
	countRecordBytes = 4 * countRecordWords
	blockRecordWords = workgroupSize/32 + 1
)

// stateIndexColumn is the key, in nodeState.buffers, of a permutation that gives each point its interpolation state. A point
// keeps its entry when its index changes. No shader can bind it, since it is not an identifier.
const stateIndexColumn = "state index"

// getStateIndices returns nil if each point's interpolation state is at its own index.
func (s *nodeState) getStateIndices() *gpu.Buffer {
	if s.reordered {
		return s.buffers[pointID]
	}
	return s.buffers[stateIndexColumn]
}

// A liveCount locates a count record. It is zero for a domain whose count is fixed.
type liveCount struct {
	table *countTable
	index int
	// firstVersion is the table's first that applies to this record, which may have had another owner.
	firstVersion int
}

// getWord returns a word of the record as last read back, which is 0 until it has been.
func (c liveCount) getWord(word int) int {
	if c.table.receivedVersion < max(c.firstVersion, 1) {
		return 0
	}
	return int(c.table.words[c.index*countRecordWords+word])
}

// copyLiveCount overwrites the u32 at offset in dst with the live count. It does nothing if the count is fixed.
func (s *nodeState) copyLiveCount(dst *gpu.Buffer, offset int) {
	s.copyCountWords(dst, offset, liveCountWord, 1)
}

func (s *nodeState) copyCountWords(dst *gpu.Buffer, offset, firstWord, wordCount int) {
	if s.live.table != nil {
		s.copyBufferSection(dst, offset, s.live.table.buffer, 4*(s.live.index*countRecordWords+firstWord), 4*wordCount)
	}
}

// allocateLiveCount gives s a count record of its own, at the start of a buffer that has extraWords after it.
func (s *nodeState) allocateLiveCount(extraWords int) *gpu.Buffer {
	s.live = liveCount{table: newCountTable(&s.resourceScope, 1, extraWords)}
	return s.live.table.buffer
}

// isolateLiveCount gives a solver its own count and state indices, as it has its own columns.
func (s *nodeState) isolateLiveCount() {
	s.allocateLiveCount(0)
	s.buffers[stateIndexColumn] = s.newStorageBuffer(stateIndexColumn, 4*s.count)
}

// copyLiveCountFrom sets the count and state indices of a solver that has hasLiveCount to those of other.
func (s *nodeState) copyLiveCountFrom(other *nodeState) {
	other.copyCountWords(s.live.table.buffer, 0, 0, overflowCountWord)
	s.live.table.version++
	s.copyBuffer(s.buffers[stateIndexColumn], other.getStateIndices())
	if g := s.executor.grid; s.program.cellOrder && g != nil {
		// The sort writes the permutation of the live points only. The rest must not move.
		identity := make([]uint32, s.count)
		for i := range identity {
			identity[i] = uint32(i)
		}
		s.flush() // A write precedes its whole batch.
		s.writeBuffer(g.scratch, 0, gpu.Bytes(identity))
	}
}

// copyLiveCounts updates the count and the array lengths that the next dispatch of p reads.
func (r *programExecutor) copyLiveCounts(p *passExecutor) {
	r.copyLiveCount(p.run, 4*runCountWord)
	for i := range p.values {
		if v := &p.values[i]; v.engineProvided && v.Name == "count" {
			r.copyCountWords(p.params.buffer, 4*v.offset, int(boolToUint(v.scalar == f32))*liveCountFloatWord, 1)
		}
	}
	word := runLengthsWord
	for i := range p.bindings {
		b := &p.bindings[i]
		if b.LengthFunction == "" {
			continue
		}
		if source := r.nodeState; b.words == nil {
			if b.source != nil {
				source = r.upstream[b.source.key]
			}
			source.copyCountWords(p.run, 4*word, int(boolToUint(source.getColumnType(b.column) == vec3Type))*liveVec3LengthWord, 1)
		}
		word++
	}
}

// A countTable is a buffer that starts with count records, and a copy of them that is read back without blocking.
type countTable struct {
	buffer, staging *gpu.Buffer
	words           []uint32
	// version counts the changes to the records. A readback is in flight while requestedVersion exceeds receivedVersion.
	version, requestedVersion, receivedVersion int
}

func newCountTable(o *resourceScope, recordCount, extraWords int) *countTable {
	return &countTable{
		buffer:  o.newBuffer("live counts", recordCount*countRecordBytes+4*extraWords, gpu.BufferStorage|gpu.BufferUniform),
		staging: o.newBuffer("live count readback", recordCount*countRecordBytes, gpu.BufferMapRead),
		words:   make([]uint32, recordCount*countRecordWords),
	}
}

// updateReadback receives the readback in flight if it is complete, and then records another if the records have changed.
func (t *countTable) updateReadback(q *queue) {
	if t.requestedVersion > t.receivedVersion {
		if q.isMapDeferred(t.staging) {
			return
		}
		memory, err := t.staging.Mapped()
		if memory == nil && err == nil {
			return
		}
		if err != nil { // The copy was discarded with the commands of a call that failed.
			t.requestedVersion = t.receivedVersion
		} else {
			copy(t.words, gpu.Slice[uint32](memory))
			t.receivedVersion = t.requestedVersion
			q.fail(t.staging.Unmap())
		}
	}
	if t.version > t.receivedVersion {
		t.requestedVersion = t.version
		q.copyBufferRange(t.staging, 0, t.buffer, t.staging.Size())
		q.deferMap(t.staging)
	}
}

// updateCounts advances the readbacks for Status, and reports whether it is up to date.
func (in *Instance) updateCounts() (isCurrent bool) {
	isCurrent = true
	for _, s := range in.states {
		if s.getSharedPool() != nil && in.queue.defersSharedPools {
			continue // recordSharedPools does it once for all.
		}
		if t := s.live.table; t != nil && (s == in.getResultState() || s.emitter != nil) {
			t.updateReadback(in.queue)
			isCurrent = isCurrent && t.receivedVersion == t.version
		}
	}
	return isCurrent
}

// waitForCounts brings Status up to date.
func (in *Instance) waitForCounts() error {
	for !in.updateCounts() {
		if err := cmp.Or(in.queue.submit(), in.queue.device.Wait()); err != nil {
			return err
		}
	}
	return in.queue.submit()
}

// fillCounts sets the counts of status.
func (in *Instance) fillCounts(status *Status) {
	status.Count = in.result.count
	if in.closed || !slices.ContainsFunc(in.states, func(s *nodeState) bool { return s.hasLiveCount }) {
		return
	}
	if !in.views[0].entity.submitted && in.queue.device.Poll() == nil { // Otherwise frames advance the readbacks.
		in.updateCounts()
		_ = in.queue.submit() // The next call that uses the device reports its loss.
	}
	for _, s := range in.states {
		if s.emitter != nil {
			status.Overflow += s.live.getWord(overflowCountWord)
		}
	}
	if in.result.hasLiveCount {
		status.Count, status.Capacity = in.getResultState().live.getWord(liveCountWord), in.result.count
	}
}
