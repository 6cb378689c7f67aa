package procgen

import (
	"cmp"
	"crypto/sha256"
	"errors"
	"fmt"
	"math/rand/v2"
	"slices"
)

func planSet(n *node, a arguments) error {
	constant := getArgument[*numericArray](a, "value").toFloats()
	return n.generateColumn(getArgument[string](a, "name"), len(constant), newStatelessGenerator(func(_ int, value []float64) { copy(value, constant) }))
}

// broadcastInputs returns two inputs with equal component counts, by repeating one that is a scalar.
func broadcastInputs(a arguments, first, second string) (x, y []float64, err error) {
	x, y = getArgument[*numericArray](a, first).toFloats(), getArgument[*numericArray](a, second).toFloats()
	if len(x) == 1 {
		x = slices.Repeat(x, len(y))
	} else if len(y) == 1 {
		y = slices.Repeat(y, len(x))
	}
	if len(x) != len(y) {
		return nil, nil, fmt.Errorf("%s has %d components and %s has %d, expected equal counts or a scalar", first, len(x), second, len(y))
	}
	return x, y, nil
}

// newSeededRandom returns a generator that is seeded by the node's seed and by purpose.
func newSeededRandom(a arguments, purpose string) *rand.Rand {
	// The values of stored graphs depend on this text.
	return rand.New(rand.NewChaCha8(sha256.Sum256(fmt.Appendf(nil, "%#v;%#v;", a["seed"], purpose))))
}

func planRandom(n *node, a arguments) error {
	low, high, err := broadcastInputs(a, "min", "max")
	if err != nil {
		return err
	}
	if n.reordered {
		return errors.New("the points are reordered at every step, so the values would not stay with their points; put this node before the solver with cellOrder")
	}
	if n.hasParticles {
		return errors.New("points appear and disappear between steps, so the values would not stay with their points; put this node before the sim.particles")
	}
	name := getArgument[string](a, "name")
	generator := n
	if n.hasLiveCount {
		generator = n.planStableColumn(name)
	}
	err = generator.generateColumn(name, len(low), func() func(int, []float64) {
		random := newSeededRandom(a, name)
		return func(_ int, value []float64) {
			for k := range value {
				value[k] = low[k] + (high[k]-low[k])*random.Float64()
			}
		}
	})
	return cmp.Or(err, n.defineColumn(name, generator.getColumnType(name)))
}

// planStableColumn makes n gather the column name by state index, which a point keeps when others appear and disappear.
// It returns the node that must generate the column, for every state index.
func (n *node) planStableColumn(name string) *node {
	generator := n.newHiddenNode("stable column", nil)
	generator.count, n.sources = n.count, []*node{generator}
	n.prepare = func(s *nodeState) func() {
		gather := s.bindGather(s.buffers[name], s.upstream[generator.key].buffers[name], s.getStateIndices(), s.getColumnType(name).componentCount)
		return func() { s.recordBoundDispatches(gather) }
	}
	return generator
}
