package main

import (
	"math"
	"slices"

	"github.com/sinew/sinew/internal/demo/character"
)

// gait is a cycle of two steps. Its times are fractions of the cycle from the left foot's landing, its angles degrees.
type gait struct {
	speed, seconds float64

	track, landing          float64 // X and Z of the position where the left foot lands
	flat, heelOff, toeOff   float64 // when the foot comes flat, starts to rise, and leaves the ground
	landingPitch, pushPitch float64
	swing                   []key // the ankle in the air
	swingPitch              []key // the pitch of the foot and of the toes in the air

	crouch, bob, highest, sway float64 // of the hips
	lean, twist, tilt          float64
	arm, armSwing              armPose // the middle of the swing, and what is added at its front
}

var walk = gait{
	speed: character.WalkSpeed, seconds: 1,
	track: 0.078, landing: 0.282, flat: 0.11, heelOff: 0.26, toeOff: 0.6, landingPitch: -20, pushPitch: 52,
	swing:      []key{{0.68, vec{0.082, 0.215, -0.255}}, {0.82, vec{0.088, 0.135, 0.03}}, {0.94, vec{0.08, 0.13, 0.268}}},
	swingPitch: []key{{0.66, vec{60, 40}}, {0.82, vec{10, 6}}, {0.97, vec{-21, -21}}},
	crouch:     0.0215, bob: 0.012, highest: 0.27, sway: 0.017,
	lean: 3, twist: 6, tilt: 3,
	arm:      armPose{forward: -2, out: 13, twist: -8, elbow: 22},
	armSwing: armPose{forward: 22, out: -1, elbow: 12, deviation: 6},
}

var run = gait{
	speed: character.RunSpeed, seconds: 0.7,
	track: 0.062, landing: 0.235, flat: 0.05, heelOff: 0.11, toeOff: 0.31, landingPitch: -9, pushPitch: 55,
	swing: []key{
		{0.41, vec{0.07, 0.33, -0.48}}, {0.56, vec{0.08, 0.44, -0.29}}, {0.74, vec{0.08, 0.3, 0.11}}, {0.9, vec{0.068, 0.2, 0.3}},
	},
	swingPitch: []key{{0.5, vec{108, 104}}, {0.74, vec{38, 38}}, {0.94, vec{-12, -12}}},
	crouch:     0.048, bob: 0.032, highest: 0.39, sway: 0.01,
	lean: 12, twist: 10, tilt: 3,
	arm:      armPose{forward: -6, out: 17, twist: -14, elbow: 90},
	armSwing: armPose{forward: 40, out: -3, twist: -10, elbow: 14, deviation: 5},
}

func (g gait) pose(phase float64) *pose {
	p := restPose()
	leftAhead, onLeft, bounce := wave(phase, 0.96), wave(phase, g.toeOff/2), wave(2*phase, 2*g.highest)
	p.setTrunk(
		vec{g.sway * onLeft, g.bob*bounce - g.crouch, 0},
		vec{g.lean * 0.7, -g.twist * leftAhead, g.tilt * wave(phase, 0.16)},
		vec{g.lean - 0.8*bounce, g.twist * leftAhead, -0.4 * g.tilt * onLeft},
		vec{g.lean*0.25 - wave(2*phase, 2*g.highest+0.15), 0.15 * g.twist * leftAhead, 0},
	)
	for i, s := range sides {
		own := math.Mod(phase+0.5*float64(i), 1)
		p.setLeg(s, g.foot(own))
		// An arm swings against its own leg, and each joint down it a little later.
		a, swing, ahead := g.arm, g.armSwing, func(lag float64) float64 { return wave(own, 0.47+lag) }
		p.setArm(s, armPose{
			forward: a.forward + swing.forward*ahead(0), out: a.out + swing.out*ahead(0), twist: a.twist + swing.twist*ahead(0),
			elbow: a.elbow + swing.elbow*ahead(0.05), deviation: swing.deviation * ahead(0.14),
		})
	}
	return p
}

// planted is the foot on the ground, which moves under the body at exactly the gait's speed.
func (g gait) planted(phase float64) footPose {
	rise := max(0, phase-g.heelOff) / (g.toeOff - g.heelOff)
	pitch := g.landingPitch*smoothstep(g.flat, 0, phase) + g.pushPitch*rise*rise
	return plant(vec{g.track, 0, g.landing - g.speed*g.seconds*phase}, pitch, 5)
}

// foot leaves the ground and meets it again with the velocity that it has there.
func (g gait) foot(phase float64) footPose {
	if phase <= g.toeOff {
		return g.planted(phase)
	}
	through := func(keys []key, channels func(footPose) vec) vec {
		const step = 1e-4
		at := func(t float64) vec { return channels(g.planted(t)) }
		slope := func(t float64) vec { return at(t + step).Sub(at(t)).Mul(1 / step) }
		keys = slices.Concat([]key{{g.toeOff, at(g.toeOff)}}, keys, []key{{1, at(0)}})
		return spline(keys, slope(g.toeOff), slope(0), phase)
	}
	pitches := through(g.swingPitch, func(f footPose) vec { return vec{f.pitch, f.toePitch} })
	ankle := through(g.swing, func(f footPose) vec { return f.ankle })
	return footPose{ankle, pitches[0], pitches[1], g.planted(0).splay}
}
