package procgen

import "github.com/sinew/sinew/gpu"

// Every node normally keeps its result, so that a change cooks only the nodes downstream of it. A chain of nodes whose results
// would take more than maxChainBytes, and more than minSegmentCount times its distinct buffers, is instead divided into
// segments. The nodes of a segment share their buffers, and only the last one's result is kept.
const (
	maxChainBytes   = 8 << 20
	minSegmentCount = 4
)

// A segmentLayout identifies a segment by its first and last nodes. It is zero for a node that is in no segment.
type segmentLayout struct {
	first, last nodeKey
	// timeDependent segments are cooked at every step, so their nodes that compute a column on the CPU do not share it.
	timeDependent bool
}

// A segment contains the buffers that consecutive nodes share. The first node's state owns them.
type segment struct {
	segmentLayout
	scope   *resourceScope
	buffers map[bufferID]*gpu.Buffer
	// current is the state whose result the buffers contain.
	current *nodeState
}

type bufferID struct {
	label string
	size  int
}

// allocateShared returns a storage buffer that the other nodes of the segment may overwrite.
func (s *nodeState) allocateShared(label string, size int) *gpu.Buffer {
	if s.segment == nil {
		return s.newStorageBuffer(label, size)
	}
	id := bufferID{label, size}
	if s.segment.buffers[id] == nil {
		s.segment.buffers[id] = s.segment.scope.newStorageBuffer(label, size)
	}
	return s.segment.buffers[id]
}

func (s *nodeState) sharesColumns() bool {
	return s.segment != nil && (s.program != nil || !s.segment.timeDependent)
}

func (n *node) getDependencies() []*node {
	if n.domain == nil {
		return n.getSources()
	}
	return append(n.getSources(), n.domain)
}

// estimateBuffers returns the buffers of n that are proportional to its point count.
func (n *node) estimateBuffers() map[bufferID]bool {
	const gridBytesPerPoint = 40
	buffers := map[bufferID]bool{}
	for _, name := range n.ownedColumns {
		buffers[bufferID{name, n.getColumnBytes(name)}] = true
	}
	if n.program == nil {
		return buffers
	}
	if n.program.needsGrid() {
		buffers[bufferID{"grid starts", gridBytesPerPoint * n.count}] = true
	}
	for _, p := range n.program.passes {
		for _, b := range p.bindings {
			if b.readsPreviousState {
				buffers[bufferID{"copy of " + b.column, n.getColumnBytes(b.column)}] = true
			}
		}
	}
	return buffers
}

// planSegments returns the layout of each node that is in a segment. nodes is in dependency order, and roots keep their results.
func planSegments(nodes, roots []*node) map[nodeKey]segmentLayout {
	consumerCounts, timeDependent := map[nodeKey]int{}, map[nodeKey]bool{}
	for _, root := range roots {
		consumerCounts[root.key]++
	}
	for _, n := range nodes {
		timeDependent[n.key] = n.isSolver() || n.program != nil && n.program.isTimeDependent()
		for _, dependency := range n.getDependencies() {
			consumerCounts[dependency.key]++
			timeDependent[n.key] = timeDependent[n.key] || timeDependent[dependency.key]
		}
	}
	chains := map[nodeKey][]*node{} // by last node
	for _, n := range nodes {
		if n.domain == nil || n.isSolver() || n.prepare != nil {
			continue
		}
		var chain []*node
		if input := n.domain.key; consumerCounts[input] == 1 && timeDependent[input] == timeDependent[n.key] {
			chain = chains[input]
			delete(chains, input)
		}
		chains[n.key] = append(chain, n)
	}
	layouts := map[nodeKey]segmentLayout{}
	for last, chain := range chains {
		length := computeSegmentLength(chain)
		for i := 0; i < len(chain) && length > 1; i++ {
			first := i - i%length
			layouts[chain[i].key] = segmentLayout{chain[first].key, chain[min(first+length, len(chain))-1].key, timeDependent[last]}
		}
	}
	return layouts
}

// computeSegmentLength returns the number of nodes in each segment of chain, which is 1 if it needs no segments.
func computeSegmentLength(chain []*node) int {
	totalBytes, distinctBytes, distinct := 0, 0, map[bufferID]bool{}
	for _, n := range chain {
		for id := range n.estimateBuffers() {
			totalBytes += id.size
			distinct[id] = true
		}
	}
	for id := range distinct {
		distinctBytes += id.size
	}
	if totalBytes <= max(maxChainBytes, minSegmentCount*distinctBytes) {
		return 1
	}
	return divideRoundingUp(len(chain), max(minSegmentCount, maxChainBytes/distinctBytes))
}

// findReusableStates returns the states that nodes can keep, by key. A state binds the buffers of its dependencies and of its
// segment, so it is reusable only if all of those are.
func findReusableStates(states []*nodeState, nodes []*node, layouts map[nodeKey]segmentLayout) map[nodeKey]*nodeState {
	existing, reusable := map[nodeKey]*nodeState{}, map[nodeKey]*nodeState{}
	for _, s := range states {
		existing[s.key] = s
	}
	for _, n := range nodes {
		if s := existing[n.key]; s != nil && s.getSegmentLayout() == layouts[n.key] {
			reusable[n.key] = s
		}
	}
	for previousCount := -1; previousCount != len(reusable); {
		previousCount = len(reusable)
		for _, n := range nodes {
			layout, inSegment := layouts[n.key]
			valid := !inSegment || reusable[layout.last] != nil
			for _, dependency := range n.getDependencies() {
				valid = valid && reusable[dependency.key] != nil
			}
			if !valid {
				delete(reusable, n.key)
			}
		}
	}
	return reusable
}

func (s *nodeState) getSegmentLayout() segmentLayout {
	if s.segment == nil {
		return segmentLayout{}
	}
	return s.segment.segmentLayout
}

func (s *nodeState) joinSegment(layout segmentLayout) {
	switch {
	case layout == segmentLayout{}:
	case layout.first == s.key:
		s.segment = &segment{segmentLayout: layout, scope: &s.resourceScope, buffers: map[bufferID]*gpu.Buffer{}}
	default:
		s.segment = s.input.segment
	}
}

// restoreInput cooks the preceding nodes of the segment again if a later one has overwritten their result.
func (s *nodeState) restoreInput(now simulationTime) {
	if s.segment == nil {
		return
	}
	if s.input.segment == s.segment && s.segment.current != s.input {
		s.input.cook(now, false)
	}
	s.segment.current = s
}
