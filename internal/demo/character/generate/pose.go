package main

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

// wave is a cosine over one cycle of phase, which peaks at the given phase.
func wave(phase, peak float64) float64 { return math.Cos(2 * math.Pi * (phase - peak)) }

// key is a point that a curve passes through at some time.
type key struct {
	time  float64
	value vec
}

// spline is a cubic Hermite curve through keys, with the given end slopes. Each channel is monotone between keys, so it does
// not overshoot.
func spline(keys []key, startSlope, endSlope vec, time float64) vec {
	slope := func(i int) (s vec) {
		switch i {
		case 0:
			return startSlope
		case len(keys) - 1:
			return endSlope
		}
		for c := range s {
			before := (keys[i].value[c] - keys[i-1].value[c]) / (keys[i].time - keys[i-1].time)
			after := (keys[i+1].value[c] - keys[i].value[c]) / (keys[i+1].time - keys[i].time)
			if before*after > 0 {
				s[c] = 2 * before * after / (before + after)
			}
		}
		return s
	}
	i := 0
	for i < len(keys)-2 && time > keys[i+1].time {
		i++
	}
	span := keys[i+1].time - keys[i].time
	t := (time - keys[i].time) / span
	bend := slope(i).Mul(1 - t).Sub(slope(i + 1).Mul(t)).Mul(span * t * (1 - t))
	return mixVec(keys[i].value, keys[i+1].value, smoothstep(0, 1, t)).Add(bend)
}

// armPose is an arm's angles in degrees, from hanging straight down with the palm inwards.
type armPose struct {
	forward, out, twist             float64 // at the shoulder; twist turns the bent forearm outwards
	elbow                           float64
	pronation, deviation, extension float64 // at the wrist: about the forearm, towards the thumb, and towards the back of the hand
}

func (p *pose) setArm(s side, a armPose) {
	// The collarbone takes a fraction of a raised arm, which keeps the shoulder from pinching.
	shrug := 0.16*max(a.out, a.forward*0.7) - 6
	p[s.joint(shoulder)].rotation = s.eulerRotation(0, -0.1*a.forward, shrug)
	swung := s.eulerRotation(-a.forward, 0, a.out).Mul(s.eulerRotation(0, a.twist/2, 0))
	p[s.joint(upperArm)].rotation = p[s.joint(shoulder)].rotation.Conjugate().Mul(swung)
	p[s.joint(lowerArm)].rotation = s.eulerRotation(-a.elbow, a.twist/2, 0).Mul(s.eulerRotation(0, a.pronation/2, 0))
	p[s.joint(hand)].rotation = s.eulerRotation(-a.deviation, a.pronation/2, a.extension)
}

// setTrunk translates and rotates the hips, rotates the chest and head in the model's space, and spreads the difference over the
// joints between. The angles are those of eulerRotation.
func (p *pose) setTrunk(shift, hipsAngles, chestAngles, headAngles vec) {
	p[hips].position = skeleton[hips].offset.Add(shift)
	for i, a := range []vec{
		hipsAngles, mixVec(hipsAngles, chestAngles, 0.5), chestAngles, mixVec(chestAngles, headAngles, 0.5), headAngles,
	} {
		p.orient(hips+i, eulerRotation(a[0], a[1], a[2]))
	}
}

// footPose positions a foot in the model's space, as if it were the left.
type footPose struct {
	ankle           vec
	pitch, toePitch float64 // degrees, positive when pointing down
	splay           float64 // degrees outwards
}

var ankleHeight = restPose().world(left.joint(foot)).position[1]

// plant returns a foot that would stand flat with its ankle above position, rocked back on its heel or up on its toes.
func plant(position vec, pitch, splay float64) footPose {
	pivot := skeleton[left.joint(toes)].offset
	if pitch < 0 {
		pivot = vec{0, -ankleHeight, -0.051}
	}
	fixed := position.Add(vec{0, ankleHeight, 0}).Add(eulerRotation(0, splay, 0).Rotate(pivot))
	return footPose{fixed.Sub(eulerRotation(pitch, splay, 0).Rotate(pivot)), pitch, min(pitch, 0), splay}
}

// setLeg bends a leg so that it ends in the given foot, with the knee over the toes.
func (p *pose) setLeg(s side, f footPose) {
	hip := p.world(s.joint(upperLeg)).position
	hipToAnkle := s.point(f.ankle).Sub(hip)
	distance := min(hipToAnkle.Len(), thighLength+shinLength)
	up := normalizeOrZero(hipToAnkle.Mul(-1))
	hinge := normalizeOrZero(up.Cross(s.eulerRotation(0, f.splay/2, 0).Rotate(axisZ)))
	straight := mgl64.Mat4ToQuat(mgl64.Mat3FromCols(hinge, up, hinge.Cross(up)).Mat4())
	// By the law of cosines, the angle between a bone and the line from hip to ankle.
	angle := func(bone, other float64) float64 {
		return mgl64.RadToDeg(math.Acos(min(1, (bone*bone+distance*distance-other*other)/(2*bone*distance))))
	}
	p.orient(s.joint(upperLeg), straight.Mul(eulerRotation(-angle(thighLength, shinLength), 0, 0)))
	p.orient(s.joint(lowerLeg), straight.Mul(eulerRotation(angle(shinLength, thighLength), 0, 0)))
	p.orient(s.joint(foot), s.eulerRotation(f.pitch, f.splay, 0))
	p.orient(s.joint(toes), s.eulerRotation(f.toePitch, f.splay, 0))
}
