package procgen

import (
	"errors"
	"fmt"
	"reflect"
	"slices"

	"github.com/sinew/sinew/gpu"
)

var mergeKernel = builtinKernel{"merge", []gpu.BindingType{readBuffer, readBuffer, writeBuffer, writeBuffer}, []string{"sum_counts", "append_column"}}

// The modes of merge.wgsl.
const (
	mergeColumn = iota
	mergeOffsetIndices
	mergeWriteIndices
)

// planDomains plans each graph in the list value.
func (c *Checker) planDomains(value any) ([]*node, error) {
	list := reflect.ValueOf(value)
	if list.Kind() != reflect.Slice {
		return nil, fmt.Errorf("expected a list of nodes, not %s", describeValue(value))
	}
	if list.Len() == 0 {
		return nil, errors.New("the list is empty, expected at least one node")
	}
	domains := make([]*node, list.Len())
	for i := range domains {
		var err error
		if domains[i], err = c.planUpstream(list.Index(i).Interface(), outputDomain); err != nil {
			return nil, fmt.Errorf("entry %d: %w", i+1, err)
		}
	}
	return domains, nil
}

func planMerge(n *node, a arguments) error {
	n.sources, n.prepare = getArgument[[]*node](a, "domains"), prepareMerge
	count := 0.0
	for i, source := range n.sources {
		count += float64(source.count)
		// Drawing needs state indices for a reordered input too.
		n.hasLiveCount = n.hasLiveCount || source.hasLiveCount || source.reordered
		n.hasParticles, n.isInWorldSpace = n.hasParticles || source.hasParticles, source.isInWorldSpace
		if source.isInWorldSpace != n.sources[0].isInWorldSpace {
			return fmt.Errorf(`input "domains": only one of entries 1 and %d is in world space, expected the same "worldSpace" for all`, i+1)
		}
		for _, c := range source.columns {
			if earlier := n.getColumnType(c.name); n.hasColumn(c.name) && earlier != c.columnType {
				return fmt.Errorf(`input "domains": column %q is a %v in entry %d, expected a %v as in an earlier entry`, c.name, c.columnType, i+1, earlier)
			}
			if err := n.defineColumn(c.name, c.columnType); err != nil {
				return err
			}
		}
	}
	return n.setCount(count)
}

func prepareMerge(s *nodeState) (record func()) {
	work := s.allocateLiveCount(2 * len(s.sources))
	if s.hasLiveCount {
		s.buffers[stateIndexColumn] = s.newStorageBuffer(stateIndexColumn, 4*s.count)
	} else {
		s.live = liveCount{}
	}
	var appends []boundDispatch
	var sparseColumns []*gpu.Buffer // those that an input lacks, whose zeros move when a count changes
	counts, capacityOffset := make([]uint32, 2*len(s.sources)), 0
	for i, source := range s.sources {
		input := s.upstream[source.key]
		addAppend := func(src, dst *gpu.Buffer, componentCount int, mode uint32) {
			job := s.newDataBuffer("merge", gpu.Bytes([]uint32{uint32(i), uint32(input.count), uint32(capacityOffset), uint32(componentCount), mode}))
			appends = append(appends, s.bindDispatch(&mergeKernel, "append_column", input.count, job, src, dst, work))
		}
		for _, c := range input.columns {
			addAppend(input.buffers[c.name], s.buffers[c.name], c.componentCount, mergeColumn)
		}
		if indices := input.getStateIndices(); indices != nil {
			addAppend(indices, s.buffers[stateIndexColumn], 1, mergeOffsetIndices)
		} else if s.hasLiveCount {
			addAppend(input.buffers["P"], s.buffers[stateIndexColumn], 1, mergeWriteIndices)
		}
		counts[2*i], capacityOffset = uint32(input.count), capacityOffset+input.count
	}
	for _, c := range s.columns {
		if slices.ContainsFunc(s.sources, func(source *node) bool { return !source.hasColumn(c.name) }) {
			sparseColumns = append(sparseColumns, s.buffers[c.name])
		}
	}
	s.writeBuffer(work, countRecordBytes, gpu.Bytes(counts))
	return func() {
		for i, source := range s.sources {
			s.upstream[source.key].copyLiveCount(work, countRecordBytes+8*i)
		}
		for _, column := range sparseColumns {
			s.clearBuffer(column)
		}
		s.recordDispatches(appends[0].kernel, appends[0].bindings, dispatch{"sum_counts", 1})
		s.recordBoundDispatches(appends...)
		if s.hasLiveCount {
			s.live.table.version++
		}
	}
}
