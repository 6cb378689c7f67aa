package render

import (
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

const (
	// columnBindingCount is the size of group 2 in the shaders that expand points. noColumn pads a shorter list.
	columnBindingCount, noColumn = 5, -1
	// maxDispatchRows is WebGPU's limit on the workgroups in one dimension.
	maxDispatchRows = 65535
)

// columnBindings contains the index in scene.PointColumns of each binding of a group.
type columnBindings [columnBindingCount]int

// An expansionJob is the uniform of one dispatch, at a dynamic offset.
type expansionJob [listAlignment / 4]uint32

// An emitterSource is a set of columns, and this frame's rows for the emitters that share it.
type emitterSource[Row any] struct {
	resourceScope
	// groups is parallel to the table's bindings.
	groups        []*gpu.BindGroup
	rows          []Row
	maxPointCount int
}

// An emitterTable contains a Row for each emitter that a compute shader expands into sprites or instances. The emitters
// that share columns take one dispatch, in which each has a row of workgroups.
type emitterTable[Row any] struct {
	bindings []columnBindings
	// sources is in the order of the first use, and byColumns indexes it. The key is nil for the entities without points.
	sources     []*emitterSource[Row]
	byColumns   map[*scene.PointColumns]*emitterSource[Row]
	lastColumns *scene.PointColumns
	lastSource  *emitterSource[Row]
	// jobs contains the index of each dispatch's first row, after one job that is left to the owner.
	jobs trackedBuffer[expansionJob]
	rows trackedBuffer[Row]
}

func newEmitterTable[Row any](bindings ...columnBindings) emitterTable[Row] {
	return emitterTable[Row]{
		bindings: bindings, byColumns: map[*scene.PointColumns]*emitterSource[Row]{},
		jobs: trackedBuffer[expansionJob]{label: "expansion jobs", usage: gpu.BufferUniform | gpu.BufferStorage},
		rows: trackedBuffer[Row]{label: "emitters", usage: gpu.BufferStorage},
	}
}

func (t *emitterTable[Row]) reset() {
	for _, source := range t.sources {
		source.rows, source.maxPointCount = source.rows[:0], 0
	}
	t.sources, t.lastColumns, t.lastSource = resize.Zeroed(t.sources, 0), nil, nil
}

// add appends a zero row to the source of columns, which it returns, for an emitter of pointCount points.
func (t *emitterTable[Row]) add(r *resources, columns *scene.PointColumns, pointCount int) *emitterSource[Row] {
	source := t.lastSource
	if source == nil || columns != t.lastColumns {
		if source = t.byColumns[columns]; source == nil {
			source = t.newSource(r, columns)
			t.byColumns[columns] = source
		}
		if t.lastColumns, t.lastSource = columns, source; len(source.rows) == 0 {
			t.sources = append(t.sources, source)
		}
	}
	source.rows, source.maxPointCount = append(source.rows, *new(Row)), max(source.maxPointCount, pointCount)
	return source
}

func (t *emitterTable[Row]) newSource(r *resources, columns *scene.PointColumns) *emitterSource[Row] {
	source := &emitterSource[Row]{resourceScope: resourceScope{context: r.gpuContext}}
	for _, bindings := range t.bindings {
		var entries [columnBindingCount]gpu.Entry
		for binding, column := range bindings {
			if entries[binding].Buffer = r.expansionKernels.placeholder; columns != nil && column != noColumn && columns.Buffers[column] != nil {
				entries[binding].Buffer = columns.Buffers[column].(*gpu.Buffer)
			}
		}
		source.groups = append(source.groups, source.newGroup("point columns", r.expansionKernels.columnLayout, entries[:]...))
	}
	return source
}

// upload frees the sources that have no rows, and writes the buffers unless the table is empty. ownerJob is the first job.
func (t *emitterTable[Row]) upload(c *gpuContext, ownerJob *expansionJob) {
	if len(t.byColumns) > len(t.sources) {
		for columns, source := range t.byColumns {
			if len(source.rows) == 0 {
				source.release()
				delete(t.byColumns, columns)
			}
		}
	}
	if len(t.sources) == 0 {
		return
	}
	t.jobs.set(0, ownerJob)
	jobCount, rowCount := 1, 0
	for _, source := range t.sources {
		for first := 0; first < len(source.rows); first, jobCount = first+maxDispatchRows, jobCount+1 {
			t.jobs.set(jobCount, &expansionJob{uint32(rowCount + first)})
		}
		t.rows.write(rowCount, source.rows)
		rowCount += len(source.rows)
	}
	t.jobs.flush(c)
	t.rows.flush(c)
}

// encodeDispatches runs the pass's pipeline on every point, with jobGroup as group 1 and the bindings at groupIndex as group 2.
func (t *emitterTable[Row]) encodeDispatches(pass *gpu.ComputePass, jobGroup *gpu.BindGroup, groupIndex int) {
	job := 1
	for _, source := range t.sources {
		pass.SetBindGroup(2, source.groups[groupIndex])
		for first := 0; first < len(source.rows); first, job = first+maxDispatchRows, job+1 {
			pass.SetBindGroup(1, jobGroup, job*listAlignment)
			pass.Dispatch(divideRoundingUp(source.maxPointCount, pointsPerWorkgroup), min(len(source.rows)-first, maxDispatchRows), 1)
		}
	}
}

func (t *emitterTable[Row]) release() {
	for _, source := range t.byColumns {
		source.release()
	}
	t.jobs.release()
	t.rows.release()
}

// expansionKernels contains the compute pipelines of sprite_expansion.wgsl, sprite_sort.wgsl and mesh_expansion.wgsl.
type expansionKernels struct {
	// jobLayout is their group 1, and columnLayout is group 2 of those that read points.
	jobLayout, columnLayout *gpu.BindGroupLayout
	// placeholder replaces a missing column.
	placeholder                      *gpu.Buffer
	spriteGeometry, spriteAppearance *gpu.ComputePipeline
	spriteKeys, sortedSprites        *gpu.ComputePipeline
	instanceRows, instanceStreams    *gpu.ComputePipeline
}

func (k *expansionKernels) buildLayouts(cache *pipelineCache) {
	if k.jobLayout != nil {
		return
	}
	describe := func(types ...gpu.BindingType) (entries []gpu.LayoutEntry) {
		for binding, bindingType := range types {
			entries = append(entries, gpu.LayoutEntry{Binding: binding, Type: bindingType, Stages: gpu.StageCompute, DynamicOffset: bindingType == gpu.BindUniform})
		}
		return entries
	}
	const read = gpu.BindReadOnlyStorage
	k.jobLayout = cache.newLayout("expansion job", describe(gpu.BindUniform, read, gpu.BindStorage, read)...)
	k.columnLayout = cache.newLayout("point columns", describe(read, read, read, read, read)...)
	k.placeholder = cache.newBuffer(gpu.BufferDesc{Label: "no column", Size: 64, Usage: gpu.BufferStorage})
}

// newJobGroup returns a group 1. Its shader reads input and lookup, and writes output.
func (k *expansionKernels) newJobGroup(scope *resourceScope, jobs, input, output, lookup *gpu.Buffer) *gpu.BindGroup {
	return scope.newGroup("expansion job", k.jobLayout, gpu.Entry{Buffer: jobs, Size: 16}, gpu.Entry{Buffer: input}, gpu.Entry{Buffer: output}, gpu.Entry{Buffer: lookup})
}
