package procgen

import (
	"fmt"
	"slices"
)

// neighborCellScale widens the cells of points.neighbors, so that rounding loses no pair at exactly the radius.
const neighborCellScale = 1.001

func planNeighbors(n *node, a arguments) error {
	outputs := []column{{"neighborCount", floatType}, {"nearest", floatType}, {"nearestDistance", floatType}, {"neighborCentroid", vec3Type}}
	passes, inner := []string{"neighbors", "neighbors_unpack"}, arguments{"neighborRadius": a["radius"], "label": a["label"]}
	attribute := getArgument[string](a, "attribute")
	if attribute != "" {
		if err := n.requireColumn(attribute); err != nil {
			return fmt.Errorf(`input "attribute": %w`, err)
		}
		s := n.getColumnType(attribute)
		if s.scalar != f32 {
			return fmt.Errorf(`input "attribute": %q is a column of %v, but only floats are averaged`, attribute, s)
		}
		passes, outputs = []string{"neighbors_sort", "neighbors_mean", "neighbors_unpack", "neighbors_unpack_mean"}, append(outputs, column{"neighborMean", s})
		inner["bind"], inner["uniforms"] = Inputs{"averaged": attribute}, Inputs{"component_count": &numericArray{numbers: []float64{float64(s.componentCount)}}}
	}
	for _, c := range outputs {
		if c.name == attribute && c.columnType != n.getColumnType(attribute) {
			return fmt.Errorf(`input "attribute": %q would be replaced by an output of type %v; rename the column`, attribute, c.columnType)
		}
		if err := n.defineColumn(c.name, c.columnType); err != nil {
			return err
		}
	}
	return n.planBuiltin(inner, &program{cellScale: neighborCellScale, overwrites: !slices.Contains(n.ownedColumns, attribute)}, passes...)
}
