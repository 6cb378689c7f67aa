package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sinew/sinew/internal/core/textfile"
)

// generateColumn defines a column of floats. start returns a generator, which is called for each point in order.
func (n *node) generateColumn(name string, componentCount int, start func() func(i int, value []float64)) error {
	n.generateColumns = func() [][]uint32 {
		words, value, next := make([]uint32, n.count*componentCount), make([]float64, componentCount), start()
		for i := range n.count {
			next(i, value)
			for k, x := range value {
				words[i*componentCount+k] = math.Float32bits(float32(x))
			}
		}
		return [][]uint32{words}
	}
	return n.defineColumn(name, columnType{f32, componentCount})
}

func newStatelessGenerator(next func(i int, value []float64)) func() func(int, []float64) {
	return func() func(int, []float64) { return next }
}

// computeCenteredOffset returns the coordinate of point i of count along an axis.
func computeCenteredOffset(i, count int, spacing float64) float64 {
	return (float64(i) - float64(count-1)/2) * spacing
}

func planGrid(n *node, a arguments) error {
	if err := n.setCount(getArgument[float64](a, "countX") * getArgument[float64](a, "countY") * getArgument[float64](a, "countZ")); err != nil {
		return err
	}
	nx, ny, nz, spacing := a.getCount("countX"), a.getCount("countY"), a.getCount("countZ"), getArgument[float64](a, "spacing")
	return n.generateColumn("P", 3, newStatelessGenerator(func(i int, p []float64) {
		p[0], p[1], p[2] = computeCenteredOffset(i%nx, nx, spacing), computeCenteredOffset(i/nx%ny, ny, spacing), computeCenteredOffset(i/(nx*ny), nz, spacing)
	}))
}

// planSphere distributes the points on a Fibonacci spiral: equal steps in height are equal areas.
func planSphere(n *node, a arguments) error {
	if err := n.setCount(getArgument[float64](a, "count")); err != nil {
		return err
	}
	radius := getArgument[float64](a, "radius")
	return n.generateColumn("P", 3, newStatelessGenerator(func(i int, p []float64) {
		y := 1 - (2*float64(i)+1)/float64(n.count)
		_, revolutions := math.Modf(float64(i) * math.Phi)
		sin, cos := math.Sincos(2 * math.Pi * revolutions)
		ring := radius * math.Sqrt(1-y*y)
		p[0], p[1], p[2] = ring*cos, radius*y, ring*sin
	}))
}

func planData(n *node, a arguments) error {
	columns := getArgument[Inputs](a, "columns")
	positions, _ := columns["P"].(*numericArray)
	if positions == nil || positions.len()%3 != 0 || (positions.rowCount != positions.len() && positions.rowCount*3 != positions.len()) {
		return errors.New(`input "columns" needs a P with three numbers for each point`)
	}
	if err := n.setCount(float64(positions.len() / 3)); err != nil {
		return err
	}
	names := slices.DeleteFunc(textfile.GetSortedKeys(columns), func(name string) bool { return name == "P" })
	var columnWords [][]uint32
	for _, name := range slices.Insert(names, 0, "P") {
		words, err := n.defineData(name, columns[name].(*numericArray))
		if err != nil {
			return fmt.Errorf("column %q: %w", name, err)
		}
		columnWords = append(columnWords, words)
	}
	n.generateColumns = func() [][]uint32 { return columnWords }
	return nil
}

func (n *node) defineData(name string, d *numericArray) ([]uint32, error) {
	if _, err := checkName(name); err != nil {
		return nil, err
	}
	s := columnType{d.scalar, cmp.Or(d.len()/max(n.count, 1), getDefaultComponentCount(name))}
	if s.componentCount*n.count != d.len() || s.componentCount > 4 || (d.rowCount != n.count && d.rowCount != d.len()) {
		return nil, fmt.Errorf("it has %d entries, expected 1 to 4 numbers for each of the %d points of P", d.rowCount, n.count)
	}
	if s.componentCount > 1 {
		s.scalar = f32
	}
	if err := n.defineColumn(name, s); err != nil {
		return nil, err
	}
	return d.toWords(s.scalar)
}

// getDefaultComponentCount returns the component count of an f32 column that does not specify one.
func getDefaultComponentCount(name string) int {
	if name == "P" || name == "v" || name == "N" || name == "Cd" {
		return 3
	}
	return 1
}
