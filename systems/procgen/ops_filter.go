package procgen

import (
	"fmt"
	"math"
	"slices"

	"github.com/sinew/sinew/gpu"
)

var filterKernel = builtinKernel{"filter", []gpu.BindingType{readBuffer, readBuffer, writeBuffer, writeBuffer}, []string{"classify_points", "count_points", "write_permutation"}}

// filterJob is FilterJob in filter.wgsl.
type filterJob struct {
	low, high                       [4]uint32
	count, capacity, componentCount uint32
	scalar                          scalarType
}

const filterCountOffset = 32

func planFilter(n *node, a arguments) error {
	name := getArgument[string](a, "attribute")
	if err := n.requireColumn(name); err != nil {
		return fmt.Errorf(`input "attribute": %w`, err)
	}
	s := n.getColumnType(name)
	var limits [2][]float64
	for i, input := range []string{"min", "max"} {
		limits[i] = []float64{math.Inf(2*i - 1)}
		if given := getArgument[*numericArray](a, input); given != nil {
			limits[i] = given.toFloats()
		}
		if len(limits[i]) == 1 {
			limits[i] = slices.Repeat(limits[i], s.componentCount)
		}
		if len(limits[i]) != s.componentCount {
			return fmt.Errorf("input %q has %d numbers, expected a scalar or one for each component of the %v column %q", input, len(limits[i]), s, name)
		}
	}
	for k, low := range limits[0] {
		if high := limits[1][k]; low > high {
			return fmt.Errorf(`input "min" is %v, expected at most "max", %v`, low, high)
		}
	}
	n.planRangeFilter(name, limits[0], limits[1])
	return nil
}

// planRangeFilter makes n keep the points of its domain at which each component of column is in [low, high].
func (n *node) planRangeFilter(column string, low, high []float64) {
	s := n.getColumnType(column)
	job := filterJob{count: uint32(n.count), capacity: uint32(n.count), componentCount: uint32(s.componentCount), scalar: s.scalar}
	for k := range low {
		job.low[k], job.high[k] = s.scalar.encodeKeyRange(low[k], high[k])
	}
	n.hasLiveCount, n.surface, n.ownedColumns = true, nil, n.columnNames()
	n.prepare = func(s *nodeState) func() { return prepareFilter(s, column, &job) }
}

// encodeKeyRange returns the sort keys of the first and last values of this type in [low, high].
func (s scalarType) encodeKeyRange(low, high float64) (lowKey, highKey uint32) {
	if s == f32 {
		return s.encodeSortKey(low), s.encodeSortKey(high)
	}
	if low, high = math.Ceil(low), math.Floor(high); s.decodeWord(s.encodeWord(low)) < low || s.decodeWord(s.encodeWord(high)) > high {
		return 1, 0 // The type has no such value.
	}
	return s.encodeSortKey(low), s.encodeSortKey(high)
}

// encodeSortKey returns an integer that is ordered as x is. Both zeros have one key.
func (s scalarType) encodeSortKey(x float64) uint32 {
	const signBit = 1 << 31
	switch word := s.encodeWord(x); {
	case s == u32:
		return word
	case s == i32:
		return word ^ signBit
	case word > signBit:
		return ^word
	default:
		return word | signBit
	}
}

// prepareFilter partitions every column, so that one that is a permutation over the capacity remains one.
func prepareFilter(s *nodeState, column string, job *filterJob) (record func()) {
	blockCount := divideRoundingUp(s.count, workgroupSize)
	work, permutation := s.allocateLiveCount(blockCount*blockRecordWords), s.newStorageBuffer("filter permutation", 4*s.count)
	jobBuffer := s.newDataBuffer("filter", gpu.BytesOf(job))
	partition := s.getBuiltinKernel(&filterKernel)
	bindings := s.bindBuffers(partition.layout, jobBuffer, s.input.buffers[column], work, permutation)

	var gathers []boundDispatch
	for _, c := range s.columns {
		gathers = append(gathers, s.bindGather(s.buffers[c.name], s.input.buffers[c.name], permutation, c.componentCount))
	}
	s.buffers[stateIndexColumn] = permutation
	if indices := s.input.getStateIndices(); indices != nil {
		s.buffers[stateIndexColumn] = s.newStorageBuffer(stateIndexColumn, 4*s.count)
		gathers = append(gathers, s.bindGather(s.buffers[stateIndexColumn], indices, permutation, 1))
	}
	return func() {
		s.input.copyLiveCount(jobBuffer, filterCountOffset)
		s.recordDispatches(partition, bindings, dispatch{"classify_points", blockCount}, dispatch{"count_points", 1}, dispatch{"write_permutation", blockCount})
		s.recordBoundDispatches(gathers...)
		s.live.table.version++
	}
}
