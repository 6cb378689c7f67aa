package procgen

import (
	"fmt"
	"slices"

	"github.com/sinew/sinew/internal/core/textfile"
)

// namedOutputs contains the results of a graph other than its main one.
type namedOutputs struct {
	domains map[string]*node
	values  map[string]*value
}

func planOutputs(n *node, a arguments) (err error) {
	outputs := getArgument[Inputs](a, "outputs")
	n.outputs = namedOutputs{map[string]*node{}, map[string]*value{}}
	for _, name := range textfile.GetSortedKeys(outputs) {
		if _, err = checkName(name); err != nil {
			return fmt.Errorf(`input "outputs": %w`, err)
		}
		if output := outputs[name].(*node); output.op != nil && output.op.output == outputDomain {
			n.outputs.domains[name] = output
		} else if n.outputs.values[name], err = n.domain.resolveValueNode(output); err != nil {
			return fmt.Errorf(`input "outputs": %q: %w`, name, err)
		}
	}
	return nil
}

// checkOutput plans an entry of graph.outputs: a domain or a value.
func (c *Checker) checkOutput(entry any) (*node, error) {
	if n, err := c.planUpstream(entry, outputDomain); err == nil {
		return n, nil
	}
	return c.checkValue(entry)
}

// getRoots returns the domain nodes that the graph which ends in n must keep up to date. The first is its main result.
func (n *node) getRoots() []*node {
	if n.op.output != outputGraph {
		return []*node{n}
	}
	roots := []*node{n.domain}
	for _, name := range textfile.GetSortedKeys(n.outputs.domains) {
		roots = append(roots, n.outputs.domains[name])
	}
	for _, name := range textfile.GetSortedKeys(n.outputs.values) {
		roots = append(roots, n.outputs.values[name].getSources()...)
	}
	return slices.DeleteFunc(roots, func(root *node) bool { return root == nil })
}

// findDomainOutput returns the output called name of the graph that ends in n, or its main result if name is empty.
func (n *node) findDomainOutput(name string) (*node, error) {
	switch {
	case name == "":
		return n.getRoots()[0], nil
	case n.outputs.domains[name] != nil:
		return n.outputs.domains[name], nil
	case n.outputs.values[name] != nil:
		return nil, n.wrapNodeError(fmt.Errorf("output %q is a value, expected a domain; read it with ReadValuesAsync", name))
	}
	return nil, n.newUnknownOutputError(outputDomain, name, textfile.GetSortedKeys(n.outputs.domains))
}

func (n *node) findValueOutput(name string) (*value, error) {
	switch {
	case n.outputs.values[name] != nil:
		return n.outputs.values[name], nil
	case n.outputs.domains[name] != nil:
		return nil, n.wrapNodeError(fmt.Errorf("output %q is a domain, expected a value; read it through Instance.Output", name))
	}
	return nil, n.newUnknownOutputError(outputValue, name, textfile.GetSortedKeys(n.outputs.values))
}

func (n *node) newUnknownOutputError(kind, name string, known []string) error {
	if len(known) == 0 {
		return n.wrapNodeError(fmt.Errorf("the graph has no %s output %q; end it in graph.outputs, with that name in \"outputs\"", kind, name))
	}
	return n.wrapNodeError(textfile.NewUnknownNameError(kind+" output", name, known))
}
