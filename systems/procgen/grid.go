package procgen

import (
	"math"
	"math/bits"

	"github.com/sinew/sinew/gpu"
)

var sortKernel = builtinKernel{
	"sort", []gpu.BindingType{writeBuffer, readBuffer, writeBuffer, writeBuffer, writeBuffer, writeBuffer, writeBuffer, writeBuffer},
	[]string{"choose_strides", "count_points", "sum_blocks", "scan", "scatter", "sort_dense_cells", "write_order"},
}

// These must match sort.wgsl, cells.wgsl and grid.wgsl.
const (
	scanBlockSize         = 4096
	denseCellThreshold    = 128
	gridBytes             = 32
	gridCountOffset       = 4
	iteratorBytesPerPoint = 20
	iteratorPaddingBytes  = 160
)

// A grid is a spatial hash grid: it sorts a node's points by cell.
type grid struct {
	kernel                                    *kernel
	bindings                                  *gpu.BindGroup
	dispatches                                []dispatch
	sortState, starts, order, points, scratch *gpu.Buffer
}

// computeIteratorBytes returns the size of zero_grid_points.
func computeIteratorBytes(count int) int {
	return 16 * divideRoundingUp(count*iteratorBytesPerPoint+iteratorPaddingBytes, 16)
}

func newGrid(s *nodeState) *grid {
	o, n, positions := &s.resourceScope, s.node, s.buffers["P"]
	tableBits := bits.Len(uint(max(n.count, scanBlockSize) - 1))
	bucketCount, maxDenseCells := 1<<tableBits, n.count/denseCellThreshold+1
	pointBytes := 4
	if n.program.readsGridPoints() {
		pointBytes = computeIteratorBytes(n.count)
	}
	g := &grid{
		kernel:    o.getBuiltinKernel(&sortKernel),
		sortState: o.newBuffer("grid", gridBytes+4*(MaxPoints/scanBlockSize+maxDenseCells+4), gpu.BufferStorage|gpu.BufferUniform),
		starts:    s.allocateShared("grid starts", 4*(bucketCount+4)),
		order:     s.allocateShared("grid order", 4*n.count),
		points:    s.allocateShared("grid points", pointBytes),
		scratch:   s.allocateShared("grid scratch", 4*n.count),
	}
	counts, unsorted := s.allocateShared("grid counts", 4*(bucketCount+4)), s.allocateShared("grid unsorted", 4*n.count)
	g.bindings = o.bindBuffers(g.kernel.layout, g.sortState, positions, counts, g.starts, g.scratch, unsorted, g.order, g.points)
	o.writeBuffer(g.sortState, gridCountOffset, gpu.Bytes([]uint32{uint32(n.count), uint32(tableBits), boolToUint(n.program.cellOrder)}))
	perPoint, perBlock := divideRoundingUp(n.count, workgroupSize), bucketCount/scanBlockSize
	denseCellWorkgroups := max(min(maxDenseCells, 128), divideRoundingUp(maxDenseCells, 32)) // few, since dense cells are rare
	for i, groups := range []int{1, perPoint, perBlock, perBlock, perPoint, denseCellWorkgroups, perPoint} {
		g.dispatches = append(g.dispatches, dispatch{sortKernel.entries[i], groups})
	}
	return g
}

func (g *grid) setRadius(q *queue, radius float64) {
	word := math.Float32bits(float32(radius))
	q.writeBuffer(g.sortState, 0, gpu.BytesOf(&word))
}

func (g *grid) build(q *queue) { q.recordDispatches(g.kernel, g.bindings, g.dispatches...) }
