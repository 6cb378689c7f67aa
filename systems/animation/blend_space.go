package animation

import (
	"errors"
	"fmt"
	"math"

	"github.com/sinew/sinew/components"
)

// findPoints validates a blend, and stores its clips in p.points.
func (p *poseEvaluator) findPoints(blend *components.Blend) bool {
	if p.points = p.points[:0]; len(blend.Points) == 0 {
		p.fail(errors.New("its Blend has no points"))
	}
	for i, point := range blend.Points {
		if i > 0 && !(point.At > blend.Points[i-1].At) {
			p.fail(fmt.Errorf("its Blend has %q at %v after %q at %v: the points must rise",
				point.Clip, point.At, blend.Points[i-1].Clip, blend.Points[i-1].At))
			return false
		}
		if p.points = append(p.points, p.findClip(point.Clip)); p.points[i] == nil {
			return false
		}
	}
	return len(p.points) > 0
}

// findAdjacentPoints returns the points on either side of a value, and their weights.
func (p *poseEvaluator) findAdjacentPoints(points []components.BlendPoint, at float32) (pair [2]int, weights [2]float32) {
	if math.IsNaN(float64(at)) {
		p.fail(errors.New("its Animator's BlendAt is NaN"))
	}
	below := 0
	for below+1 < len(points) && at >= points[below+1].At {
		below++
	}
	if below+1 == len(points) {
		return [2]int{below, below}, [2]float32{1, 0}
	}
	weight := clamp((at-points[below].At)/(points[below+1].At-points[below].At), 1)
	return [2]int{below, below + 1}, [2]float32{1 - weight, weight}
}

// minEventWeight is the weight below which a clip fires no events.
const minEventWeight = 0.1

// selectSyncLeader returns the clip of a blend whose events fire over p.interval: the one with more weight that has any. The leader
// changes only at a phase where both clips have the same last event, so that none is duplicated or lost.
func (p *poseEvaluator) selectSyncLeader(blend *components.Blend, state *components.Blending, pair [2]int, weights [2]float32) *clip {
	candidate, maxWeight := -1, float32(minEventWeight)
	for i, point := range pair {
		if weights[i] >= maxWeight && !blend.Points[point].Idle && p.findLastEvent(p.points[point], 0) != nil {
			candidate, maxWeight = point, weights[i]
		}
	}
	if candidate < 0 {
		return nil
	}
	if old := int(state.Leader); old < 0 || old >= len(p.points) || old == candidate || p.canSwitchLeader(p.points[old], p.points[candidate]) {
		state.Leader = int32(candidate)
	}
	return p.points[state.Leader]
}

func (p *poseEvaluator) canSwitchLeader(from, to *clip) bool {
	matches := func(phase float64) bool {
		last := p.findLastEvent(from, phase)
		return last == nil || last.Name == p.findLastEvent(to, phase).Name
	}
	if matches(p.interval.mirrorPingPongTime(p.interval.from)) {
		return true
	}
	// If the clips match at no phase, switch immediately.
	for _, event := range p.item.Animator.Events {
		for _, c := range [...]*clip{from, to} {
			if p.isEventInClip(event, c) && matches(math.Nextafter(computeEventPhase(event, c), 2)) {
				return false
			}
		}
	}
	return true
}

// findLastEvent returns a clip's latest event before a phase, wrapping around the loop, or nil if it has none.
func (p *poseEvaluator) findLastEvent(c *clip, phase float64) (last *components.Event) {
	events, minAgo := p.item.Animator.Events, math.Inf(1)
	for i := range events {
		if !p.isEventInClip(events[i], c) {
			continue
		}
		ago := phase - computeEventPhase(events[i], c)
		if ago <= 0 {
			ago++
		}
		if ago < minAgo {
			last, minAgo = &events[i], ago
		}
	}
	return last
}

func computeEventPhase(event components.Event, c *clip) float64 {
	return clamp(event.Time/float64(c.Duration), 1)
}
