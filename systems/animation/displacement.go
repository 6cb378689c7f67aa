package animation

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// A displacementTree bounds how far any vertex moves during parts of a clip, in model space.
type displacementTree struct {
	// distances is a binary heap: element 1 covers the whole clip, and 2i and 2i+1 cover the two halves of i.
	// A leaf covers half an interval of the cache, so each other node has a cached pose at both ends.
	distances []float32
	// radius is that of a sphere about the centre of the model's bounds that contains every pose.
	radius float32
}

// measureDisplacements sums the distances between consecutive samples of the clip of cache, which has intervalCount intervals.
func (p *poseEvaluator) measureDisplacements(cache *poseCache, intervalCount int) (tree displacementTree) {
	// safetyFactor allows for the curvature of the path between two samples, and roundingError for float32 matrices.
	const safetyFactor, roundingError = 1.01, 1e-6
	leafCount, keyTimes, center := 2*intervalCount, cache.clip.collectKeyTimes(), p.model.Bounds.Center()
	tree.distances = make([]float32, 2*leafCount)
	previous, next, scratch, previousTime := newPose(p.model), newPose(p.model), newPose(p.model), float32(-1)
	advanceTo := func(time float32) (distance float32) {
		if time <= previousTime {
			return 0
		}
		if p.evaluateClip(next, cache, time) != nil {
			distance = float32(math.Inf(1))
		} else if previousTime >= 0 {
			distance = computeMaxDisplacement(p.model, previous, next, scratch)
		}
		if box := &next.Bounds; !box.Empty() {
			tree.radius = max(tree.radius, box.Center().Sub(center).Len()+box.Size().Len()/2)
		}
		previous, next, previousTime = next, previous, time
		return distance
	}
	advanceTo(0)
	for leaf := range leafCount {
		end, distance := min(float32(float64(leaf+1)/(2*cache.rate)), cache.clip.Duration), float32(0)
		for ; len(keyTimes) > 0 && keyTimes[0] < end; keyTimes = keyTimes[1:] {
			distance += advanceTo(max(keyTimes[0], 0))
		}
		tree.distances[leafCount+leaf] = safetyFactor * (distance + advanceTo(end))
	}
	for node := leafCount - 1; node > 0; node-- {
		tree.distances[node] = tree.distances[2*node] + tree.distances[2*node+1]
	}
	for node := range tree.distances {
		tree.distances[node] += roundingError * (tree.radius + center.Len())
	}
	return tree
}

// collectKeyTimes returns ascending times between which the clip's motion is nearly linear. A jump has a time on each side.
func (c *clip) collectKeyTimes() (times []float32) {
	add := func(keyTimes []float32, isCubic, isStep bool) {
		const cubicSegmentCount = 8
		for i, time := range keyTimes {
			if times = append(times, time); i == 0 {
				continue
			}
			start := keyTimes[i-1]
			if isStep || start == time {
				times = append(times, math.Nextafter32(time, float32(math.Inf(-1))))
			}
			for segment := 1; isCubic && segment < cubicSegmentCount; segment++ {
				times = append(times, start+(time-start)*float32(segment)/cubicSegmentCount)
			}
		}
	}
	for i := range c.sections {
		add(c.sections[i].times, c.sections[i].stride > 1, false)
	}
	for _, morph := range c.morphs {
		add(morph.Times, morph.Interpolation == asset.CubicSpline, morph.Interpolation == asset.Step)
	}
	slices.Sort(times)
	return times
}

// computeMaxDisplacement bounds the distance between the positions of any vertex in two poses. It overwrites difference.
//
// A vertex is a convex combination of points in its joints' boxes, so it moves no further than a corner of one does. Its morph
// offset adds two terms: the change of the matrices times the offset, and the matrices times the change of the offset.
func computeMaxDisplacement(model *asset.Model, from, to, difference *asset.Pose) float32 {
	subtract := func(dst, a, b []mgl32.Mat4) {
		for i := range dst {
			dst, a, b := &dst[i], &a[i], &b[i]
			for e := range dst {
				dst[e] = a[e] - b[e]
			}
		}
	}
	subtract(difference.Nodes, to.Nodes, from.Nodes)
	distance := model.Rig.Tree.Boxes.ComputeMaxDistance(getWorldMatrices(difference))
	if len(model.Rig.Morphed) == 0 {
		return distance
	}
	subtract(difference.Palette, to.Palette, from.Palette)
	for i := range difference.MorphWeights {
		difference.MorphWeights[i] = to.MorphWeights[i] - from.MorphWeights[i]
	}
	perAxis := model.Rig.ComputeMorphMargin(difference.Nodes, difference.Palette, from.MorphWeights) +
		model.Rig.ComputeMorphMargin(to.Nodes, to.Palette, difference.MorphWeights)
	return distance + float32(math.Sqrt(3))*perAxis
}

// selectPose returns the index of the cached pose nearest to time on the coarsest grid of 2^k intervals on which no vertex is
// further than tolerance from its exact position, and a bound on that distance. ok is false if there is no such grid.
func (c *poseCache) selectPose(time, tolerance float32) (index int, distance float32, ok bool) {
	distances := c.displacements.distances
	leafCount := len(distances) / 2
	if time >= c.clip.Duration {
		return len(c.poses) - 1, 0, true
	}
	leaf := min(int(2*float64(time)*c.rate), leafCount-1)
	// Distances grow toward the root, so counting those in range finds the height without an unpredictable branch.
	height := -1
	for node := leafCount + leaf; node > 1; node /= 2 {
		if distances[node] <= tolerance {
			height++
		}
	}
	if height < 0 {
		return 0, 0, false
	}
	// The node is half of an interval of the grid, and its outer end is the nearest time.
	return (leaf>>height + 1) / 2 << height, distances[(leafCount+leaf)>>height], true
}
