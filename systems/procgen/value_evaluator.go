package procgen

import (
	"cmp"
	"slices"

	"github.com/sinew/sinew/gpu"
)

var (
	reduceKernel = builtinKernel{
		"reduce", []gpu.BindingType{uniformBuffer, readBuffer, readBuffer, writeBuffer, writeBuffer}, []string{"reduce_points", "reduce_partials"},
	}
	expressionKernel = builtinKernel{"expression", []gpu.BindingType{uniformBuffer, readBuffer, readBuffer, readBuffer, readBuffer, writeBuffer}, []string{"main"}}
)

const (
	valueBytes = 4 * maxValueComponents
	// partialBytes is the size of Partial in reduce.wgsl.
	partialBytes = 48
	// These must match expression.wgsl.
	constantOperand = 3
	zeroSelector    = maxValueComponents * maxValueComponents
)

// expressionJob is Job in expression.wgsl.
type expressionJob struct {
	operation    uint32
	resultScalar scalarType
	_            [2]uint32
	operandTypes [maxValueComponents]scalarType
	selectors    [2][maxValueComponents]uint32
	constants    [maxValueComponents][maxValueComponents]float32
}

// A valueEvaluator computes a value on the GPU, with a step for each reduction and expression in dependency order.
type valueEvaluator struct {
	steps  []*valueStep
	result *gpu.Buffer
}

type valueStep struct {
	kernel     *kernel
	bindings   *gpu.BindGroup
	dispatches []dispatch
	result     *gpu.Buffer

	// A step has either the source of a reduction, or an expression.
	source     *nodeState
	expression *expression
	job        expressionJob
	jobUniform uniformBlock
}

// newValueEvaluator requires a value without a curve. getState returns the state of a reduction's source.
func (o *resourceScope) newValueEvaluator(root *value, getState func(source *node) *nodeState) *valueEvaluator {
	e, results := new(valueEvaluator), map[*value]*gpu.Buffer{}
	var visit func(v *value)
	visit = func(v *value) {
		if v.curve != nil || results[v] != nil || o.err != nil {
			return
		}
		step := &valueStep{result: o.newStorageBuffer("value", valueBytes), expression: v.expression}
		if v.reduction != nil {
			step.bindReduction(o, v.reduction, getState(v.reduction.source))
		} else {
			for _, operand := range v.expression.operands {
				visit(operand)
			}
			step.bindExpression(o, v, results)
		}
		e.steps, results[v] = append(e.steps, step), step.result
	}
	visit(root)
	e.result = results[root]
	return e
}

func (s *valueStep) bindReduction(o *resourceScope, r *reduction, source *nodeState) {
	reduced := source.getColumnType(r.name)
	s.source = source
	s.jobUniform.buffer = o.newConstantBuffer("reduction", uint32(source.count), uint32(reduced.componentCount), uint32(reduced.scalar),
		uint32(slices.Index(reduceModes, r.mode)), uint32(source.getColumnType(r.selected).componentCount))
	s.kernel = o.getBuiltinKernel(&reduceKernel)
	// P is the placeholder for a column that is not read.
	s.bindings = o.bindBuffers(s.kernel.layout, s.jobUniform.buffer, source.buffers[cmp.Or(r.name, "P")], source.buffers[cmp.Or(r.selected, "P")],
		o.newStorageBuffer("reduction", workgroupSize*partialBytes), s.result)
	s.dispatches = []dispatch{{"reduce_points", min(divideRoundingUp(source.count, workgroupSize), workgroupSize)}, {"reduce_partials", 1}}
}

func (s *valueStep) bindExpression(o *resourceScope, v *value, results map[*value]*gpu.Buffer) {
	e := v.expression
	s.job.operation, s.job.resultScalar = uint32(e.operation), v.scalar
	for i, selectors := range e.selectors {
		s.job.selectors[i] = [...]uint32{zeroSelector, zeroSelector, zeroSelector, zeroSelector}
		for k, selector := range selectors {
			s.job.selectors[i][k] = uint32(selector)
		}
	}
	var operands [maxValueComponents]*gpu.Buffer
	for i, operand := range e.operands {
		if operands[i], s.job.operandTypes[i] = results[operand], operand.scalar; operand.curve != nil {
			s.job.operandTypes[i] = constantOperand
		}
	}
	placeholder := cmp.Or(operands[:]...)
	for i := range operands {
		operands[i] = cmp.Or(operands[i], placeholder)
	}
	s.kernel, s.jobUniform = o.getBuiltinKernel(&expressionKernel), o.newUniformBlock("expression", len(gpu.BytesOf(&s.job))/4)
	s.bindings = o.bindBuffers(s.kernel.layout, s.jobUniform.buffer, operands[0], operands[1], operands[2], operands[3], s.result)
	s.dispatches = []dispatch{{"main", 1}}
}

// record records the commands that leave the value at time in e.result.
func (e *valueEvaluator) record(q *queue, time float64) {
	for _, s := range e.steps {
		if s.source != nil {
			s.source.copyLiveCount(s.jobUniform.buffer, 0)
		} else {
			for i, operand := range s.expression.operands {
				if operand.curve != nil {
					x := operand.curve(time)
					s.job.constants[i] = [...]float32{float32(x[0]), float32(x[1]), float32(x[2]), float32(x[3])}
				}
			}
			q.updateUniforms(&s.jobUniform, gpu.Slice[uint32](gpu.BytesOf(&s.job)))
		}
		q.recordDispatches(s.kernel, s.bindings, s.dispatches...)
	}
}
