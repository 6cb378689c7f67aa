package procgen

import (
	"fmt"
	"math"
	"slices"
	"strings"
)

const componentNames = "xyzw"

// An expression applies an operation to two vectors, a and b, that it gathers from the components of its operands.
type expression struct {
	// operation indexes mathOperations.
	operation int
	operands  []*value
	// selectors contains, for each component of a and b, 4 times the index of an operand plus that of its component.
	selectors [2][]int
}

type mathOperation struct {
	name         string
	operandCount int
	// isScalar is true if the result has one component.
	isScalar bool
	apply    func(a, b valueComponents) valueComponents
}

// mathOperations are in the order of expression.wgsl.
var mathOperations = []mathOperation{
	{"copy", 1, false, func(a, _ valueComponents) valueComponents { return a }},
	newBinaryOperation("add", func(a, b float64) float64 { return a + b }),
	newBinaryOperation("subtract", func(a, b float64) float64 { return a - b }),
	newBinaryOperation("multiply", func(a, b float64) float64 { return a * b }),
	newBinaryOperation("divide", func(a, b float64) float64 { return a / b }),
	newBinaryOperation("modulo", func(a, b float64) float64 { return a - math.Floor(a/b)*b }),
	newBinaryOperation("power", math.Pow),
	newBinaryOperation("min", math.Min),
	newBinaryOperation("max", math.Max),
	newUnaryOperation("abs", math.Abs),
	newUnaryOperation("floor", math.Floor),
	newUnaryOperation("sqrt", math.Sqrt),
	newUnaryOperation("sin", math.Sin),
	newUnaryOperation("cos", math.Cos),
	{"dot", 2, true, func(a, b valueComponents) valueComponents { return valueComponents{computeDotProduct(a, b)} }},
	{"length", 1, true, func(a, _ valueComponents) valueComponents { return valueComponents{math.Sqrt(computeDotProduct(a, a))} }},
	{"normalize", 1, false, func(a, _ valueComponents) valueComponents {
		length := math.Sqrt(computeDotProduct(a, a))
		return valueComponents{a[0] / length, a[1] / length, a[2] / length, a[3] / length}
	}},
}

func getMathOperationNames() []string {
	return collectNames(mathOperations[1:], func(o mathOperation) string { return o.name })
}

func newBinaryOperation(name string, apply func(a, b float64) float64) mathOperation {
	return mathOperation{name, 2, false, func(a, b valueComponents) valueComponents {
		for k := range a {
			a[k] = apply(a[k], b[k])
		}
		return a
	}}
}

func newUnaryOperation(name string, apply func(float64) float64) mathOperation {
	operation := newBinaryOperation(name, func(a, _ float64) float64 { return apply(a) })
	operation.operandCount = 1
	return operation
}

func computeDotProduct(a, b valueComponents) float64 {
	return a[0]*b[0] + a[1]*b[1] + a[2]*b[2] + a[3]*b[3]
}

// newExpressionValue returns the value of e, which the CPU computes unless an operand is on the GPU.
func newExpressionValue(e *expression, componentCount int) *value {
	v := &value{columnType: columnType{f32, componentCount}, expression: e}
	for _, operand := range e.operands {
		v.usesClock = v.usesClock || operand.usesClock
		for _, input := range operand.inputs {
			if !slices.Contains(v.inputs, input) {
				v.inputs = append(v.inputs, input)
			}
		}
	}
	if len(v.inputs) > 0 {
		return v
	}
	// The cache keeps the cost linear in the node count when operands share nodes.
	cachedTime, cached := math.NaN(), valueComponents{}
	return newCurveValue(componentCount, v.usesClock, func(time float64) valueComponents {
		if time != cachedTime {
			cachedTime, cached = time, e.evaluate(time)
		}
		return cached
	})
}

// evaluate requires every operand to have a curve.
func (e *expression) evaluate(time float64) valueComponents {
	var vectors [2]valueComponents
	for i, selectors := range e.selectors {
		for k, selector := range selectors {
			vectors[i][k] = e.operands[selector/maxValueComponents].curve(time)[selector%maxValueComponents]
		}
	}
	result := mathOperations[e.operation].apply(vectors[0], vectors[1])
	for k, x := range result {
		if !(math.Abs(x) <= math.MaxFloat32) {
			result[k] = 0
		}
	}
	return result
}

// selectComponents returns count selectors for v, the operand at index. A scalar is repeated.
func selectComponents(index int, v *value, count int) (selectors []int) {
	for k := range count {
		selectors = append(selectors, index*maxValueComponents+min(k, v.componentCount-1))
	}
	return selectors
}

// defineExpression makes n the expression that build completes from the given inputs among names.
func (n *node) defineExpression(a arguments, names []string, build func(e *expression) (componentCount int, err error)) error {
	return n.defineValue(func(r *valueResolver) (*value, error) {
		e := new(expression)
		for _, name := range names {
			if input := getArgument[*node](a, name); input != nil {
				operand, err := r.resolve(input)
				if err != nil {
					return nil, err
				}
				e.operands = append(e.operands, operand)
			}
		}
		componentCount, err := build(e)
		if err != nil {
			return nil, err
		}
		return newExpressionValue(e, componentCount), nil
	})
}

func planMath(n *node, a arguments) error {
	index := slices.IndexFunc(mathOperations, func(o mathOperation) bool { return o.name == a["operation"] })
	operation := &mathOperations[index]
	if hasB := a["b"] != nil; hasB != (operation.operandCount == 2) {
		return fmt.Errorf(`operation %q takes %s`, operation.name, map[bool]string{true: `only input "a"; remove "b"`, false: `inputs "a" and "b"; add "b"`}[hasB])
	}
	return n.defineExpression(a, []string{"a", "b"}, func(e *expression) (int, error) {
		first, last := e.operands[0].componentCount, e.operands[len(e.operands)-1].componentCount
		if first != last && min(first, last) > 1 {
			return 0, fmt.Errorf("the operands of %s have %d and %d components, expected equal counts or a scalar", operation.name, first, last)
		}
		e.operation = index
		for i, operand := range e.operands {
			e.selectors[i] = selectComponents(i, operand, max(first, last))
		}
		if operation.isScalar {
			return 1, nil
		}
		return max(first, last), nil
	})
}

func planVector(n *node, a arguments) error {
	names := strings.Split(componentNames, "")
	for i := 1; i < len(names); i++ {
		if a[names[i]] != nil && a[names[i-1]] == nil {
			return fmt.Errorf("input %q is required with input %q", names[i-1], names[i])
		}
	}
	return n.defineExpression(a, names, func(e *expression) (int, error) {
		for i, operand := range e.operands {
			e.selectors[0] = append(e.selectors[0], selectComponents(i, operand, operand.componentCount)...)
		}
		if count := len(e.selectors[0]); count > maxValueComponents {
			return 0, fmt.Errorf("the vector has %d components, expected at most %d", count, maxValueComponents)
		}
		return len(e.selectors[0]), nil
	})
}

func planSwizzle(n *node, a arguments) error {
	components := getArgument[string](a, "components")
	if len(components) > maxValueComponents || strings.Trim(components, componentNames) != "" {
		return fmt.Errorf(`input "components" is %q, expected 1 to 4 of the letters x, y, z and w`, components)
	}
	return n.defineExpression(a, []string{"value"}, func(e *expression) (int, error) {
		for _, letter := range components {
			k := strings.IndexRune(componentNames, letter)
			if count := e.operands[0].componentCount; k >= count {
				return 0, fmt.Errorf("the value has %d component(s), so it has no %c", count, letter)
			}
			e.selectors[0] = append(e.selectors[0], k)
		}
		return len(components), nil
	})
}
