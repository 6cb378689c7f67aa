package procgen

import (
	"cmp"

	"github.com/sinew/sinew/gpu"
)

var poseStepKernel = builtinKernel{"pose_step", []gpu.BindingType{uniformBuffer, readBuffer, readBuffer, readBuffer, readBuffer, readBuffer, writeBuffer}, []string{"main"}}

var (
	indexTypes     = []columnType{floatType, uintType, {i32, 1}} // in the order of pose_step.wgsl's constants
	clipColumn     = drawnColumn{"clip", indexTypes, "a Uint, Int or Float index in the model's clips"}
	clipTimeColumn = drawnColumn{"clipTime", []columnType{floatType}, "a Float, in seconds"}
	variantColumn  = drawnColumn{"variant", indexTypes, "a Uint, Int or Float: 0 for the Mesh, and from 1 for Domain.Variants"}
)

// poseStateBytes is the size of a PoseState in pose_state.wgsl.
const poseStateBytes = 32

// poseStepJob is PoseStepJob in pose_step.wgsl. The type of a column is 1 more than its index in indexTypes, or 0 if it is absent.
type poseStepJob struct {
	count, hasID                    uint32
	clipType, timeType, variantType uint32
	mode                            uint32
	dt, fadeDuration                float32
}

// pointPoses follows the columns clip, clipTime and variant from step to step, and draws the variants of a domain.
type pointPoses struct {
	resourceScope
	states   *gpu.Buffer
	kernel   *kernel
	bindings *gpu.BindGroup
	uniform  uniformBlock
	job      poseStepJob
	// revision counts the changes to states.
	revision int
	// variants is indexed by the column variant.
	variants []*variantState
}

// newPointPoses returns nil if the result s has none of the columns.
func newPointPoses(s *nodeState, interpolationStates *gpu.Buffer, dt float64) *pointPoses {
	p := &pointPoses{resourceScope: resourceScope{queue: s.queue}, job: poseStepJob{count: uint32(s.count), hasID: boolToUint(s.getStateIndices() != nil), dt: float32(dt)}}
	findColumn := func(column drawnColumn, typeCode *uint32) *gpu.Buffer {
		for i, expected := range column.types {
			if s.getColumnType(column.name) == expected {
				*typeCode = uint32(1 + i)
				return s.buffers[column.name]
			}
		}
		return s.buffers["P"] // a placeholder
	}
	clips, times, variants := findColumn(clipColumn, &p.job.clipType), findColumn(clipTimeColumn, &p.job.timeType), findColumn(variantColumn, &p.job.variantType)
	if cmp.Or(p.job.clipType, p.job.timeType, p.job.variantType) == 0 {
		return nil
	}
	p.states = p.newStorageBuffer("pose states", max(s.count, 1)*poseStateBytes)
	p.kernel, p.uniform = p.getBuiltinKernel(&poseStepKernel), p.newUniformBlock("pose step", len(gpu.BytesOf(&p.job))/4)
	p.bindings = p.bindBuffers(p.kernel.layout, p.uniform.buffer, clips, times, variants, cmp.Or(s.getStateIndices(), s.buffers["P"]), interpolationStates, p.states)
	return p
}

// playsClips reports whether p, which may be nil, has a column that poses a model.
func (p *pointPoses) playsClips() bool { return p != nil && p.job.clipType|p.job.timeType != 0 }

// inherit continues the cross-fades of old, which has the same points. Either may be nil.
func (p *pointPoses) inherit(old *pointPoses) {
	if p != nil && old != nil {
		p.copyBuffer(p.states, old.states)
		p.revision = 1
	}
}

// recordChange follows the interpolation of a change of the columns, whose kind is mode. p may be nil.
func (p *pointPoses) recordChange(mode uint32, fadeDuration float32) {
	if p == nil {
		return
	}
	if p.job.mode, p.job.fadeDuration = mode, fadeDuration; p.revision == 0 {
		p.job.mode = changeReset
	}
	p.revision++
	p.updateUniforms(&p.uniform, gpu.Slice[uint32](gpu.BytesOf(&p.job)))
	p.recordDispatches(p.kernel, p.bindings, dispatch{"main", divideRoundingUp(int(p.job.count), workgroupSize)})
}

// trimVariants releases the variants from count on.
func (p *pointPoses) trimVariants(count int) {
	for len(p.variants) > count {
		last := len(p.variants) - 1
		p.variants[last].release()
		p.variants[last], p.variants = nil, p.variants[:last]
	}
}

func (p *pointPoses) close() {
	p.trimVariants(0)
	p.release()
}
