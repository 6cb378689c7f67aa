package components

import "slices"

// An Animator plays the clips of the entity's [Mesh]. The zero value loops the first one.
// The system only reads its slices and its Blend, so many entities may share those.
type Animator struct {
	// Clip is a clip's name, or its index in decimal. The empty name is the first clip.
	Clip string
	// Time is the playback position in seconds. Each frame advances it; set it to seek. In the reverse half of [PingPong] it
	// continues to twice the clip's duration. With a Blend it is the normalized phase, from 0 to 1.
	Time float64
	// Speed is the playback rate, and plays backwards when negative. The default is 1.
	// At 0 the clip holds its pose, while fades and layers continue.
	Speed Optional[float32]
	Mode  Mode
	// Paused stops the clip, its fades and its layers.
	Paused bool
	// Finished is true while a clip played [Once] is at its end.
	Finished bool
	// Edited enables the pose callback: the engine's OnPose receives the pose between sampling and skinning.
	Edited bool

	// Blend, if set, is a 1D blend space that replaces Clip, evaluated at BlendAt.
	Blend   *Blend
	BlendAt float32
	// Blending is the blend state, which the system maintains.
	Blending Blending

	Root RootMotion
	// Events lists the animation events to report. The engine's Events method returns those that fired in a frame.
	Events []Event
	// IK is applied in order, after the layers.
	IK []IK
	// Fades contains the motions that are fading out, with unused entries last. The CrossFade methods fill it.
	// If a seventh motion is displaced while six are fading, the one with the lowest weight is dropped.
	Fades [6]Fade
	// Layers are applied in order, on top of the clip.
	Layers [4]Layer
}

// Mode is the wrap mode: what happens at the end of a clip.
type Mode uint8

// The modes of playback.
const (
	Loop     Mode = iota
	Once          // hold the last pose; played backwards from time 0, start at the end
	PingPong      // reverse direction
)

// A Blend is a 1D blend space of cyclic clips, such as idle, walk and run by speed. The two points adjacent to the value play
// with synchronized phase, at an interpolated cycle rate.
type Blend struct {
	// Points are in ascending order of At.
	Points []BlendPoint
}

// A BlendPoint is a clip and the value at which it plays alone.
type BlendPoint struct {
	Clip string
	At   float32
	// Idle marks a clip that is not a gait cycle. It has its own clock and does not affect the cycle rate, so that a slow walk
	// takes shorter steps and its feet do not slide.
	Idle bool
}

// Blending is the state of a playing [Blend] between frames.
type Blending struct {
	// IdleTime is the clock of the Idle points, in seconds.
	IdleTime float64
	// At is the last evaluated value, and Leader the sync leader: the point whose events fire.
	At     float32
	Leader int32
}

// equal reports whether two blends, either of which may be nil, have the same points.
func (b *Blend) equal(other *Blend) bool {
	return b == other || b != nil && other != nil && slices.Equal(b.Points, other.Points)
}

// A Fade is a clip or blend that is fading out. It keeps playing while its weight decreases.
type Fade struct {
	Weight float32
	// Rate is the weight lost per second.
	Rate     float32
	Clip     string
	Blend    *Blend
	Blending Blending
	Time     float64
	Speed    Optional[float32]
	Mode     Mode
}

// An Event is a named time in a clip, such as a footstep. It fires each time that playback crosses it, in either direction. To
// avoid duplicates, a clip that is fading out fires none, and only one clip of a [Blend] does.
type Event struct {
	Clip string
	// Time is in seconds, from 0 to the clip's length.
	Time float64
	Name string
}

// Play switches to looping a clip immediately, from its start. It does nothing if that clip is already playing.
func (a *Animator) Play(clip string) { a.CrossFade(clip, 0) }

// CrossFade fades from the current mix to a looping clip. It does nothing if that clip is already looping, so it is safe to
// call every frame. A clip that is still fading out resumes at its current time; any other starts at 0.
func (a *Animator) CrossFade(clip string, seconds float32) { a.switchTo(clip, nil, Loop, seconds) }

// CrossFadeOnce is [Animator.CrossFade] for a clip that plays once, from its start, and then sets Finished.
// A clip that is looping plays to its end.
func (a *Animator) CrossFadeOnce(clip string, seconds float32) { a.switchTo(clip, nil, Once, seconds) }

// CrossFadeBlend is [Animator.CrossFade] for a blend.
func (a *Animator) CrossFadeBlend(blend *Blend, seconds float32) {
	a.switchTo("", blend, Loop, seconds)
}

// Restart fades the current clip into its own start.
func (a *Animator) Restart(seconds float32) {
	a.fadeOut(a.current(), seconds)
	a.Time, a.Finished = 0, false
}

func (a *Animator) switchTo(clip string, blend *Blend, mode Mode, seconds float32) {
	if a.Blend.equal(blend) && (blend != nil || a.Clip == clip) && a.tryContinue(mode) {
		return
	}
	outgoing := a.current()
	if a.Clip == "" && a.Blend == nil && a.Time == 0 {
		seconds = 0 // a new animator has no pose to fade from
	}
	a.Clip, a.Blend, a.Mode, a.Time, a.Finished, a.Blending = clip, blend, mode, 0, false, Blending{}
	for i, fade := range a.Fades {
		if seconds > 0 && fade.Weight > 0 && fade.Clip == clip && fade.Blend.equal(blend) && fade.Mode == Loop && mode == Loop {
			a.Time, a.Blending = fade.Time, fade.Blending
			_ = slices.Delete(a.Fades[:], i, i+1)
			break
		}
	}
	a.fadeOut(outgoing, seconds)
}

// tryContinue changes the current motion's mode, and reports whether it can continue without a restart.
func (a *Animator) tryContinue(mode Mode) bool {
	switch {
	case a.Mode == PingPong:
		return mode == Loop
	case a.Finished:
		return mode == Once
	}
	a.Mode = mode
	return true
}

// current returns the playing motion, with weight 1 minus the fades' weights.
func (a *Animator) current() Fade {
	weight := float32(1)
	for i := range a.Fades {
		weight -= a.Fades[i].Weight
	}
	return Fade{Weight: weight, Clip: a.Clip, Blend: a.Blend, Blending: a.Blending, Time: a.Time, Speed: a.Speed, Mode: a.Mode}
}

// fadeOut adds a fade, and ensures that all end within seconds.
func (a *Animator) fadeOut(outgoing Fade, seconds float32) {
	if !(seconds > 0) {
		clear(a.Fades[:])
		return
	}
	weakest := &a.Fades[0]
	for i := range a.Fades {
		if a.Fades[i].Weight < weakest.Weight {
			weakest = &a.Fades[i]
		}
	}
	if outgoing.Weight > weakest.Weight {
		*weakest = outgoing
	}
	for i := range a.Fades {
		fade := &a.Fades[i]
		fade.Rate = max(fade.Rate, fade.Weight/seconds)
	}
}
