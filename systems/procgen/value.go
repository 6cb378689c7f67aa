package procgen

import (
	"errors"
	"fmt"
	"slices"
)

// maxValueComponents is the largest component count of a value.
const maxValueComponents = 4

type valueComponents = [maxValueComponents]float64

// A value is a value node whose type is known. It has a curve if the CPU computes it, and otherwise a reduction or an expression.
type value struct {
	columnType
	curve      curve
	reduction  *reduction
	expression *expression
	usesClock  bool
	// inputs contains the columns that it reduces.
	inputs []columnReference
}

// A curve returns the components of a value at a time in seconds.
type curve func(time float64) valueComponents

// A columnReference names a column of source or, if source is nil, of the node that uses the reference.
type columnReference struct {
	source *node
	name   string
}

// A valueResolver types value nodes for the node that uses them, since a reduction without a domain reads that node's columns.
type valueResolver struct {
	// owner is nil while the value node itself is planned.
	owner    *node
	resolved map[*node]*value
}

var errValueNeedsOwner = errors.New("the type of the value depends on the node that uses it")

// defineValue makes n a value node. It is resolved at once if possible, so that an error has the origin of n.
func (n *node) defineValue(resolve func(*valueResolver) (*value, error)) (err error) {
	n.resolveValue = resolve
	if n.value, err = resolve(&valueResolver{}); errors.Is(err, errValueNeedsOwner) {
		return nil
	}
	return err
}

func (r *valueResolver) resolve(n *node) (v *value, err error) {
	switch {
	case n.value != nil:
		return n.value, nil
	case r.owner == nil:
		return nil, errValueNeedsOwner
	case r.resolved[n] == nil:
		r.resolved[n], err = n.resolveValue(r)
	}
	return r.resolved[n], err
}

// resolveValueNode returns the value of valueNode as n uses it.
func (n *node) resolveValueNode(valueNode *node) (*value, error) {
	return (&valueResolver{n, map[*node]*value{}}).resolve(valueNode)
}

func newCurveValue(componentCount int, usesClock bool, sample curve) *value {
	return &value{columnType: columnType{f32, componentCount}, curve: sample, usesClock: usesClock}
}

// getSources returns the domains that v reduces, with nil for that of the node that uses it.
func (v *value) getSources() (sources []*node) {
	for _, input := range v.inputs {
		sources = append(sources, input.source)
	}
	return sources
}

// wireUniform makes valueNode the source of u.
func (n *node) wireUniform(u *uniform, valueNode *node) error {
	v, err := n.resolveValueNode(valueNode)
	if err != nil {
		return fmt.Errorf("%q: %w", u.Name, err)
	}
	// If a color receives three components, the constant supplies its alpha.
	if u.constant, err = u.ConvertValue(make([]float64, v.componentCount)); err != nil {
		return err
	}
	if scalar := getParamType(&u.ShaderParam).scalar; v.curve == nil && v.scalar != scalar {
		v = newExpressionValue(&expression{operands: []*value{v}, selectors: [2][]int{selectComponents(0, v, v.componentCount)}}, v.componentCount)
		v.scalar = scalar
	}
	u.wired = v
	return nil
}

// checkValue plans an input of type value: a value node, numbers, or a list of both, which is their concatenation.
func (c *Checker) checkValue(input any) (*node, error) {
	if parts, isList := input.([]any); isList && slices.ContainsFunc(parts, isGraph) {
		return c.planVectorList(parts)
	}
	if isGraph(input) {
		return c.planUpstream(input, outputValue)
	}
	numbers, err := checkNumbers(input)
	if err != nil {
		return nil, err
	}
	var constant valueComponents
	componentCount := copy(constant[:], numbers.toFloats())
	return &node{key: computeKey(numbers), value: newCurveValue(componentCount, false, func(float64) valueComponents { return constant })}, nil
}

// containsGraph reports whether input is a node or a list with one.
func containsGraph(input any) bool {
	parts, _ := input.([]any)
	return isGraph(input) || slices.ContainsFunc(parts, isGraph)
}

func (c *Checker) planVectorList(parts []any) (*node, error) {
	if len(parts) > maxValueComponents {
		return nil, fmt.Errorf("the list has %d entries, expected at most %d in a list with a value node", len(parts), maxValueComponents)
	}
	args := arguments{}
	for i, part := range parts {
		if !isGraph(part) && containsGraph(part) {
			return nil, fmt.Errorf("entry %d of the list is a list with a node, expected a value node or numbers", i+1)
		}
		var err error
		if args[componentNames[i:i+1]], err = c.checkValue(part); err != nil {
			return nil, fmt.Errorf("entry %d of the list: %w", i+1, err)
		}
	}
	n := &node{key: computeKey("value.vector", Inputs(args))}
	return n, planVector(n, args)
}
