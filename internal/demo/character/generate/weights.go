package main

import (
	"cmp"
	"math"
	"slices"
)

// weights specifies how much each joint moves a point.
type weights [jointCount]float64

func (w *weights) transfer(from, to int, fraction float64) {
	w[to] += w[from] * fraction
	w[from] *= 1 - fraction
}

// weightsAt starts with all weight on the hips and transfers it down the skeleton, smoothly across each joint. It depends only
// on the position, so duplicated vertices on a colour boundary never separate.
func weightsAt(p vec) weights {
	s, y := side(math.Copysign(1, p[0])), p[1]
	arm, leg := inArm(p), inLeg(p)
	w := weights{hips: 1}

	w.transfer(hips, s.joint(upperArm), smoothstep(-0.045, 0.05, torso(p)-min(sleeve(arm), hands(inHand(p))))*smoothstep(0.1, 0.18, math.Abs(p[0]))*smoothstep(0.7, 0.72, y))
	w.transfer(s.joint(upperArm), s.joint(lowerArm), smoothstep(0.055, -0.055, arm[1]+upperArmLength))
	w.transfer(s.joint(lowerArm), s.joint(hand), smoothstep(0.025, -0.025, inHand(p)[1]))

	// The crease of the groin rises outwards, and the seat follows the leg less than the front does.
	w.transfer(hips, s.joint(upperLeg), smoothstep(0.9, 0.74, y-0.35*(math.Abs(p[0])-0.08)-0.2*p[2]))
	w.transfer(s.joint(upperLeg), (-s).joint(upperLeg), 0.5*smoothstep(0.04, 0, math.Abs(p[0]))*smoothstep(0.68, 0.76, y))
	w.transfer(s.joint(upperLeg), s.joint(lowerLeg), smoothstep(0.065, -0.065, leg[1]+thighLength))
	w.transfer(s.joint(lowerLeg), s.joint(foot), smoothstep(0.145, 0.085, y-0.3*max(p[2]-0.05, 0)))
	w.transfer(s.joint(foot), s.joint(toes), smoothstep(0.08, 0.135, p[2]))

	w.transfer(hips, spine, smoothstep(0.92, 1.05, y))
	w.transfer(spine, chest, smoothstep(1.04, 1.19, y))
	w.transfer(chest, head, smoothstep(-0.02, 0.02, shirt(p)-min(face(p), hair(p)))*smoothstep(1.33, 1.37, y))
	w.transfer(chest, neck, smoothstep(1.3, 1.36, y)*smoothstep(0.09, 0.05, length(p[0], p[2]+0.01)))
	w.transfer(chest, s.joint(shoulder), smoothstep(0.05, 0.15, math.Abs(p[0]))*smoothstep(1.13, 1.25, y))
	return w
}

// quantizeTopFour returns the four heaviest joints, with weights in 255ths that add up exactly.
func (w weights) quantizeTopFour() (joints, quantized [4]uint8) {
	order := make([]int, jointCount)
	for i := range order {
		order[i] = i
	}
	slices.SortStableFunc(order, func(a, b int) int { return cmp.Compare(w[b], w[a]) })
	total := w[order[0]] + w[order[1]] + w[order[2]] + w[order[3]]
	joints[0], quantized[0] = uint8(order[0]), 255
	for i := 1; i < 4; i++ {
		if quantized[i] = uint8(255 * w[order[i]] / total); quantized[i] > 0 {
			joints[i] = uint8(order[i])
			quantized[0] -= quantized[i]
		}
	}
	return joints, quantized
}
