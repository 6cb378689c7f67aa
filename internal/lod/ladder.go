package lod

import (
	"cmp"
	"math"
	"slices"

	"github.com/sinew/sinew/internal/geometry/simplify"
)

const (
	// minTriangleCount ends the ladder: with fewer, a figure loses its limbs, and an instance costs more than its triangles.
	minTriangleCount = 16
	// maxTriangleRatio is the most triangles that a level may have, relative to the one before.
	maxTriangleRatio = 0.75
	// maxRemovedArea is the fraction of a model's area that may be in empty primitives. It keeps a model that is made of
	// many small primitives from vanishing.
	maxRemovedArea = 0.15
)

// A selection holds, for each chain, the number of its levels that are within a common error. 0 is the original.
type selection []int

// A step is the point of the ladder at which a chain moves to its next level.
type step struct {
	chainIndex int
	// modelError is the level's error in model space, and triangleCount what the model draws after the step.
	modelError    float32
	triangleCount int
}

// getTriangleCount returns the triangles that all the chain's parts draw when levelCount levels are selected.
func (c *primitiveChain) getTriangleCount(levelCount int) int {
	if levelCount == 0 {
		return c.partCount * c.primitive.IndexCount / 3
	}
	return c.partCount * len(c.levels[levelCount-1].Indices) / 3
}

func (c *primitiveChain) getModelArea() float64 {
	return float64(c.partCount) * c.area * float64(c.scale) * float64(c.scale)
}

// addEmptyLevels ends the chains of the smallest primitives with an empty level, at the error at which each would
// cover about half a pixel.
func addEmptyLevels(chains []primitiveChain) {
	sorted := make([]*primitiveChain, len(chains))
	var budget float64
	for i := range chains {
		sorted[i], budget = &chains[i], budget+maxRemovedArea*chains[i].getModelArea()
	}
	slices.SortStableFunc(sorted, func(a, b *primitiveChain) int { return cmp.Compare(a.getModelArea(), b.getModelArea()) })
	for _, c := range sorted {
		if budget -= c.getModelArea(); !(budget > 0) {
			return
		}
		// A primitive that is scaled to nothing at rest may be shown by a clip.
		if c.getModelArea() > 0 {
			empty := simplify.Level{Error: float32(math.Sqrt(c.area / 2))}
			c.levels = append(slices.DeleteFunc(c.levels, func(level simplify.Level) bool { return level.Error >= empty.Error }), empty)
		}
	}
}

// listSteps merges the chains in order of error. It ends where the model would be less than about 3 pixels across.
func listSteps(chains []primitiveChain) (steps []step, originalCount int) {
	var modelArea float64
	for i := range chains {
		c := &chains[i]
		originalCount, modelArea = originalCount+c.getTriangleCount(0), modelArea+c.getModelArea()
		// Without a scale at rest, the error in model space is unknown, and the primitive keeps its detail.
		for k := 0; k < len(c.levels) && c.getModelArea() > 0; k++ {
			steps = append(steps, step{i, c.levels[k].Error * c.scale, c.getTriangleCount(k+1) - c.getTriangleCount(k)})
		}
	}
	slices.SortStableFunc(steps, func(a, b step) int { return cmp.Compare(a.modelError, b.modelError) })
	count := originalCount
	for i := range steps {
		count += steps[i].triangleCount
		isLossless := float64(steps[i].modelError) <= 1e-4*math.Sqrt(modelArea)
		if count < minTriangleCount && !isLossless || !(steps[i].modelError <= chains[0].model.Bounds.Size().Len()/4) {
			return steps[:i], originalCount
		}
		steps[i].triangleCount = count
	}
	return steps, originalCount
}

// selectLevels returns the levels after level 0.
func selectLevels(chains []primitiveChain) []selection {
	addEmptyLevels(chains)
	steps, originalCount := listSteps(chains)
	if originalCount <= minTriangleCount {
		return nil
	}
	var selections []selection
	current, next := make(selection, len(chains)), 0
	for _, end := range chooseSteps(steps, originalCount) {
		for ; next <= end; next++ {
			current[steps[next].chainIndex]++
		}
		selections = append(selections, slices.Clone(current))
	}
	return selections
}

// chooseSteps returns the indices of the steps that become levels: the last, and others at an even ratio of triangle
// counts before it.
func chooseSteps(steps []step, originalCount int) (chosen []int) {
	const minTriangleGrowth, minErrorGrowth = 1.4, 1.1
	for i := len(steps) - 1; i >= 0 && len(chosen) < MaxLevelCount-1; i-- {
		count := float64(steps[i].triangleCount)
		if count > maxTriangleRatio*float64(originalCount) {
			break
		}
		if len(chosen) > 0 {
			// Each choice divides what remains of the range among the levels that remain.
			coarser := steps[chosen[len(chosen)-1]]
			coarserCount := float64(coarser.triangleCount)
			target := coarserCount * math.Pow(float64(originalCount)/coarserCount, 1/float64(MaxLevelCount-len(chosen)))
			isFinerStepCloser := i > 0 && count*float64(steps[i-1].triangleCount) < target*target
			// A later step of equal error saves triangles at no cost.
			if isFinerStepCloser || steps[i+1].modelError == steps[i].modelError ||
				count < minTriangleGrowth*coarserCount || minErrorGrowth*steps[i].modelError >= coarser.modelError {
				continue
			}
		}
		chosen = append(chosen, i)
	}
	slices.Reverse(chosen)
	return chosen
}
