package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sinew/sinew/gpu"
)

var scatterKernel = builtinKernel{
	"scatter", []gpu.BindingType{readBuffer, readBuffer, readBuffer, readBuffer, writeBuffer, writeBuffer, writeBuffer},
	[]string{"weigh_triangles", "sum_level", "sample_points", "interpolate_column"},
}

// scatterJob is Job in scatter.wgsl.
type scatterJob struct {
	triangleCount, pointCount, seed, hasDensity, levelCount uint32
	levelOffset, levelSize, childrenEnd                     uint32
	componentCount, columnMode                              uint32
}

// These must match scatter.wgsl and thinning.wgsl.
const (
	columnNormalize, columnNearest = 1, 2
	stateUndecided, stateAccepted  = 1, 2
	treeNodeBytes, sampleBytes     = 16, 16
)

const (
	// thinningColumn contains each candidate's state. It is not an identifier, so no column of the mesh has its name.
	thinningColumn = "thinning state"
	// thinningRounds decide all but a negligible fraction of the candidates. The rest are dropped.
	thinningRounds = 8
)

func planScatter(n *node, a arguments) error {
	model, density, isThinned := getArgument[*surface](a, "model"), getArgument[string](a, "density"), a["minDistance"] != nil
	if (model == nil) == (n.domain == nil) {
		return errors.New(`expected exactly one of the inputs "model" and "domain"`)
	}
	mesh := n.domain
	switch {
	case model != nil && density != "":
		return errors.New(`input "density" names a column, so it needs "domain" in place of "model"; start from mesh.vertices`)
	case model != nil && !isThinned:
		return planModelScatter(n, a)
	case model != nil:
		mesh = n.newHiddenNode("vertices", nil)
		if err := planVertices(mesh, a); err != nil {
			return err
		}
	case mesh.surface == nil:
		return fmt.Errorf(`input "domain": %w`, errNotMesh)
	case mesh.staleNormals:
		mesh = n.newHiddenNode("normals", mesh)
		if err := n.planHiddenNode(mesh, func() error { return planNormals(mesh, nil) }); err != nil {
			return err
		}
	}
	*n = node{op: n.op, origin: n.origin, key: n.key, checker: n.checker}
	if density == "" && !isThinned {
		return n.planCandidates(mesh, a)
	}
	return n.planThinnedScatter(mesh, a)
}

// planThinnedScatter makes n a filter of the candidates, since none remain where the density is 0 everywhere.
func (n *node) planThinnedScatter(mesh *node, a arguments) error {
	candidates, keptState := n.newHiddenNode("candidates", nil), float64(stateUndecided)
	if err := errors.Join(candidates.planCandidates(mesh, a), candidates.defineColumn(thinningColumn, uintType)); err != nil {
		return err
	}
	if a["minDistance"] != nil {
		candidates, keptState = n.newHiddenNode("thinning", candidates), stateAccepted
		inner := arguments{"neighborRadius": a["minDistance"], "bind": Inputs{"state": thinningColumn}}
		passes := slices.Repeat([]string{"thinning_reject", "thinning_accept"}, thinningRounds)[1:]
		p := &program{cellScale: neighborCellScale, isHidden: true}
		if err := n.planHiddenNode(candidates, func() error { return candidates.planBuiltin(inner, p, passes...) }); err != nil {
			return err
		}
	}
	n.inheritDomain(candidates)
	n.planRangeFilter(thinningColumn, []float64{keptState}, []float64{keptState})
	n.columns = slices.DeleteFunc(n.columns, func(c column) bool { return c.name == thinningColumn })
	n.ownedColumns = n.columnNames()
	return nil
}

// planCandidates makes n count points on mesh, with its columns.
func (n *node) planCandidates(mesh *node, a arguments) error {
	density := getArgument[string](a, "density")
	if density != "" {
		if err := mesh.requireColumn(density); err != nil {
			return fmt.Errorf(`input "density": %w`, err)
		}
		if actual := mesh.getColumnType(density); actual != floatType {
			return fmt.Errorf(`input "density": column %q is a %v, expected a Float`, density, actual)
		}
	}
	seed := newSeededRandom(a, "scatter").Uint32()
	n.sources, n.columns = []*node{mesh}, slices.Clone(mesh.columns)
	n.ownedColumns = n.columnNames()
	n.prepare = func(s *nodeState) func() { return prepareScatter(s, s.upstream[mesh.key], density, seed) }
	return n.setCount(getArgument[float64](a, "count"))
}

// computeLevelSizes returns the node count of each level of the tree of weights, from the root down.
func computeLevelSizes(triangleCount int) []int {
	sizes := []int{divideRoundingUp(triangleCount, 4)}
	for sizes[0] > 1 {
		sizes = slices.Insert(sizes, 0, divideRoundingUp(sizes[0], 4))
	}
	return sizes
}

func prepareScatter(s, mesh *nodeState, density string, seed uint32) (record func()) {
	indices := mesh.surface.geometry().Indices
	s.fail(checkPointBytes(s.device, s.count, sampleBytes, "scattering"))
	if limit := getMaxBindingBytes(s.device) / 12; len(indices)/3 > limit {
		s.fail(fmt.Errorf("the mesh has %d triangles, over this adapter's limit of %d for scattering", len(indices)/3, limit))
	}
	levelSizes, nodeCount := computeLevelSizes(len(indices)/3), 0
	for _, size := range levelSizes {
		nodeCount += size
	}
	indexBuffer := s.newDataBuffer("scatter indices", gpu.Bytes(indices))
	tree, samples := s.newStorageBuffer("scatter weights", nodeCount*treeNodeBytes), s.newStorageBuffer("scatter samples", max(s.count, 1)*sampleBytes)
	job := scatterJob{
		triangleCount: uint32(len(indices) / 3), pointCount: uint32(s.count), seed: seed, hasDensity: boolToUint(density != ""), levelCount: uint32(len(levelSizes)),
	}
	var dispatches []boundDispatch
	addDispatch := func(entry string, invocationCount int, input string, output *gpu.Buffer) {
		dispatches = append(dispatches, s.bindDispatch(&scatterKernel, entry, invocationCount, s.newDataBuffer("scatter", gpu.BytesOf(&job)), indexBuffer,
			mesh.buffers[input], mesh.buffers[cmp.Or(density, "P")], tree, samples, output))
	}
	// Without thinning, P receives the states, and is then overwritten.
	states, entry := cmp.Or(s.buffers[thinningColumn], s.buffers["P"]), "weigh_triangles"
	job.levelOffset = uint32(nodeCount)
	for _, size := range slices.Backward(levelSizes) {
		job.childrenEnd = job.levelOffset + job.levelSize
		job.levelOffset, job.levelSize = job.levelOffset-uint32(size), uint32(size)
		addDispatch(entry, size, "P", states)
		entry = "sum_level"
	}
	addDispatch("sample_points", s.count, "P", states)
	for _, c := range mesh.columns {
		if job.componentCount, job.columnMode = uint32(c.componentCount), 0; c.scalar != f32 {
			job.columnMode = columnNearest
		} else if c == (column{"N", vec3Type}) {
			job.columnMode = columnNormalize
		}
		addDispatch("interpolate_column", s.count, c.name, s.buffers[c.name])
	}
	return func() { s.recordBoundDispatches(dispatches...) }
}
