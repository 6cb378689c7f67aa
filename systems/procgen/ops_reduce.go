package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"strings"
)

// reduceModes are in the order of reduce.wgsl.
var reduceModes = []string{"mean", "min", "max", "sum", "count", "argmin", "argmax"}

// A reduction computes a value from a column, whose name is empty for a count of all the points.
type reduction struct {
	columnReference
	mode string
	// selected names the column whose element replaces the index of argmin or argmax, or is empty.
	selected string
}

func planReduce(n *node, a arguments) error {
	r := &reduction{columnReference{n.domain, getArgument[string](a, "name")}, getArgument[string](a, "mode"), getArgument[string](a, "select")}
	switch {
	case r.name == "" && r.mode != "count":
		return errors.New(`input "name" is required, unless "mode" is count: the column`)
	case r.selected != "" && !strings.HasPrefix(r.mode, "arg"):
		return fmt.Errorf(`input "select" needs the mode argmin or argmax, not %s`, r.mode)
	}
	return n.defineValue(func(resolver *valueResolver) (*value, error) {
		if domain := cmp.Or(r.source, resolver.owner); domain != nil {
			return r.newValue(domain)
		}
		return nil, errValueNeedsOwner
	})
}

func (r *reduction) newValue(domain *node) (*value, error) {
	v := &value{columnType: floatType, reduction: r, inputs: []columnReference{r.columnReference}}
	if r.name == "" {
		return v, nil
	}
	if err := domain.requireColumn(r.name); err != nil {
		return nil, err
	}
	reduced := domain.getColumnType(r.name)
	if r.mode != "count" {
		v.componentCount = reduced.componentCount
	}
	if r.selected == "" {
		return v, nil
	}
	if err := domain.requireColumn(r.selected); err != nil {
		return nil, fmt.Errorf(`input "select": %w`, err)
	}
	if reduced.componentCount > 1 {
		return nil, fmt.Errorf(`input "select": column %q is a %v, expected a Float, Uint or Int, so that %s finds one point`, r.name, reduced, r.mode)
	}
	v.columnType, v.inputs = domain.getColumnType(r.selected), append(v.inputs, columnReference{r.source, r.selected})
	return v, nil
}
