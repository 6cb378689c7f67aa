package animation

import (
	"fmt"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/rig"
)

// A weightedClip is one clip's contribution to a pose.
type weightedClip struct {
	*clip
	root         rootRemoval
	time, weight float32
}

// findCachedClip returns a recently used clip, or nil. A crowd mostly uses the same few.
func (p *poseEvaluator) findCachedClip(name string) *clip {
	for i := range p.recent {
		if r := &p.recent[i]; r.model == p.model && r.name == name {
			return r.clip
		}
	}
	return nil
}

// findClip returns the baked clip with this name, or nil after reporting the error.
func (p *poseEvaluator) findClip(name string) *clip {
	if c := p.findCachedClip(name); c != nil {
		return c
	}
	source, err := p.model.Clip(name)
	if err != nil {
		p.fail(err)
		return nil
	}
	c := rig.Derive(p.model.Rig, source, func() *clip { return bake(p.model, source) })
	if c.err != nil {
		p.fail(c.err)
		return nil
	}
	copy(p.recent[1:], p.recent[:])
	p.recent[0] = recentClip{p.model, name, c}
	return c
}

type recentClip struct {
	model *asset.Model
	name  string
	clip  *clip
}

func isFinite(x float64) bool { return x-x == 0 }

// validateRate returns the playback rate. It resets a time that is not finite, so that the next frame is valid.
func (p *poseEvaluator) validateRate(time *float64, optionalSpeed components.Optional[float32]) float64 {
	speed := optionalSpeed.Or(1)
	if !isFinite(*time) || !isFinite(float64(speed)) {
		p.fail(fmt.Errorf("its Animator has the time %v and the speed %v", *time, speed))
		if !isFinite(*time) {
			*time = 0
		}
		return 0
	}
	return float64(speed)
}

// advanceAnimator advances an animator's clip and fades, and stores their clips in p.clips, with weights that sum to 1.
func (p *poseEvaluator) advanceAnimator(a *components.Animator, seconds float64) {
	if p.tryAdvanceLoop(a, seconds) {
		return
	}
	weight := float32(1)
	for i := 0; i < len(a.Fades) && a.Fades[i].Weight > 0; {
		fade := &a.Fades[i]
		if fade.Weight -= fade.Rate * float32(seconds); !(fade.Weight > 0) || !p.canPlay(fade) {
			_ = slices.Delete(a.Fades[:], i, i+1)
			continue
		}
		// finished is true so that a reversed clip stays at its start.
		p.advanceMotion(fade.Clip, fade.Blend, &fade.Blending, &fade.Time, fade.Speed, fade.Mode, true, seconds, min(fade.Weight, weight))
		weight -= min(fade.Weight, weight)
		i++
	}
	if a.Clip == "" && a.Blend == nil && len(p.model.Clips) == 0 {
		return
	}
	if a.Blend != nil {
		a.Blending.At = a.BlendAt
	}
	p.interval.finished = a.Finished
	leader := p.advanceMotion(a.Clip, a.Blend, &a.Blending, &a.Time, a.Speed, a.Mode, a.Finished, seconds, weight)
	if a.Finished = p.interval.finished; leader != nil && len(a.Events) > 0 {
		p.emitEvents(leader, &p.interval)
	}
}

// tryAdvanceLoop is advanceAnimator for most of a crowd: a single, recently used clip that stays within its loop in this frame.
// For anything else it changes nothing, and returns false.
func (p *poseEvaluator) tryAdvanceLoop(a *components.Animator, seconds float64) bool {
	if a.Fades[0].Weight > 0 || a.Blend != nil || a.Mode != components.Loop || a.Root.Mode != components.RootInPose || p.item.ClockModel != nil {
		return false
	}
	c, rate := p.findCachedClip(a.Clip), float64(a.Speed.Or(1))
	if c == nil {
		return false
	}
	from, to, duration := a.Time, a.Time+rate*seconds, float64(c.Duration)
	if !(from >= 0 && from < duration && to >= 0 && to < duration) {
		return false
	}
	a.Time, a.Finished, p.clips = to, false, append(p.clips, weightedClip{})
	p.clips[0].clip, p.clips[0].time, p.clips[0].weight = c, p.quantizeTime(c, to), 1
	if len(a.Events) > 0 && seconds > 0 {
		p.emitEvents(c, &playbackInterval{from: from, to: to, length: duration, rate: rate})
	}
	return true
}

// canPlay reports whether the model has a fade's clips. It may not, if the game has just swapped it for another.
func (p *poseEvaluator) canPlay(fade *components.Fade) bool {
	if fade.Blend != nil {
		return !slices.ContainsFunc(fade.Blend.Points, func(point components.BlendPoint) bool { return !p.hasClip(point.Clip) })
	}
	return p.hasClip(fade.Clip)
}

func (p *poseEvaluator) hasClip(clip string) bool {
	if p.findCachedClip(clip) != nil {
		return true
	}
	_, err := p.model.Clip(clip)
	return err == nil
}

// advanceMotion advances a clip or a blend, and stores the interval in p.interval. It returns the clip whose events fire, or nil.
func (p *poseEvaluator) advanceMotion(name string, blend *components.Blend, state *components.Blending,
	time *float64, speed components.Optional[float32], mode components.Mode, finished bool, seconds float64, weight float32,
) *clip {
	rate := p.validateRate(time, speed)
	if blend == nil {
		c := p.findClip(name)
		if c != nil {
			p.addWeightedClip(c, &p.interval, 1, p.advanceClip(c, name, time, rate, seconds, mode, finished), weight)
		}
		return c
	}
	if !p.findPoints(blend) {
		return nil
	}
	pair, weights := p.findAdjacentPoints(blend.Points, state.At)
	// The cycle duration is the weighted mean of the pair's clips that are not Idle.
	var cycle, cyclicWeight float64
	for i, point := range pair {
		if weight := float64(weights[i]); !blend.Points[point].Idle {
			cycle, cyclicWeight = cycle+weight*p.getClockDuration(p.points[point], blend.Points[point].Clip), cyclicWeight+weight
		}
	}
	if cycle > 0 {
		p.interval.advance(time, rate*cyclicWeight/cycle, seconds, 1, mode, finished)
	} else {
		p.interval.advance(time, rate, 0, 1, mode, finished)
	}
	for i, point := range pair {
		c := p.points[point]
		if !blend.Points[point].Idle {
			p.addWeightedClip(c, &p.interval, float64(c.Duration), p.interval.mirrorPingPongTime(p.interval.to), weight*weights[i])
			continue
		}
		var idleInterval playbackInterval
		clock := state.IdleTime
		idleInterval.advance(&clock, rate, seconds, float64(c.Duration), components.Loop, false)
		p.addWeightedClip(c, &idleInterval, 1, idleInterval.to, weight*weights[i])
	}
	state.IdleTime += rate * seconds
	return p.selectSyncLeader(blend, state, pair, weights)
}

// getClockDuration returns the duration that times clip c: that of the clip with this name in the model that owns a
// shared Animator, or else its own.
func (p *poseEvaluator) getClockDuration(c *clip, name string) float64 {
	if owner := p.item.ClockModel; owner != nil {
		if source, err := owner.Clip(name); err == nil {
			return float64(source.Duration)
		}
	}
	return float64(c.Duration)
}

// advanceClip advances time over clip c, stores the interval in p.interval, and returns the time at which to sample c.
// With a shared Animator that follows from the time that its owner stores, so that the next frame continues from it.
func (p *poseEvaluator) advanceClip(c *clip, name string, time *float64, rate, seconds float64, mode components.Mode, finished bool) float64 {
	ownerTime := *time
	p.interval.advance(time, rate, seconds, float64(c.Duration), mode, finished)
	if p.item.ClockModel == nil {
		return p.interval.mirrorPingPongTime(p.interval.to)
	}
	var interval playbackInterval
	interval.advance(&ownerTime, rate, seconds, p.getClockDuration(c, name), mode, finished)
	interval.advance(&ownerTime, 0, 0, float64(c.Duration), mode, finished)
	return interval.mirrorPingPongTime(interval.to)
}

// addWeightedClip adds a clip to the pose at time, after the interval s. The unit of both is scale seconds.
func (p *poseEvaluator) addWeightedClip(c *clip, s *playbackInterval, scale, time float64, weight float32) {
	if weight <= 0 {
		return
	}
	root := p.findRootRemoval(c)
	if root.path != nil {
		p.accumulateRootMotion(c, root.path, s, scale, weight)
	}
	p.clips = append(p.clips, weightedClip{c, root, p.quantizeTime(c, time*scale), weight})
}
