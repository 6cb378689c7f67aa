package main

import "math"

// figure is the whole character: its parts, joined by creases just smooth enough to mesh.
func figure(p vec) float64 {
	return smoothUnion(0.004, skin(p), hair(p), shirt(p), trousers(p), shoes(p))
}

func skin(p vec) float64 {
	throat := taper(p, vec{0, 1.28, -0.012}, vec{0, 1.42, -0.004}, 0.05, 0.046)
	return min(smoothUnion(0.02, face(p), throat), hands(inHand(p)))
}

func face(p vec) float64 {
	skull := ellipsoid(p, vec{0, 1.52, 0.004}, vec{0.132, 0.138, 0.136})
	jaw := ellipsoid(p, vec{0, 1.452, 0.03}, vec{0.108, 0.088, 0.102})
	nose := ellipsoid(p, vec{0, 1.468, 0.141}, vec{0.018, 0.015, 0.019})
	ear := ellipsoid(mirrored(p), vec{0.13, 1.484, 0.002}, vec{0.018, 0.03, 0.019})
	return smoothUnion(0.014, smoothUnion(0.04, skull, jaw), nose, ear)
}

// hands are loosely curled, so that one shape waves, runs and grips an object. The palm faces -X.
func hands(p vec) float64 {
	wrist := taper(p, vec{0, 0.07, 0}, vec{0, -0.015, 0}, 0.033, 0.028)
	palm := ellipsoid(p, vec{0.002, -0.055, 0}, vec{0.026, 0.052, 0.046})
	thumb := taper(p, vec{-0.008, -0.04, 0.03}, vec{-0.03, -0.082, 0.064}, 0.02, 0.0145)
	fingers := math.Inf(1)
	for i, fingerLength := range []float64{0.13, 0.144, 0.149, 0.142} {
		z := 0.0235 * (float64(i) - 1.5)
		base, knuckle, tip := vec{0.004, -0.07, z * 0.85}, vec{0.001, 0.03 - fingerLength, z}, vec{-0.02, -fingerLength, z * 1.04}
		fingers = smoothUnion(0.004, fingers, min(taper(p, base, knuckle, 0.016, 0.015), taper(p, knuckle, tip, 0.015, 0.0135)))
	}
	return smoothUnion(0.014, wrist, palm, thumb, fingers)
}

// locks are the tufts of hair, each bent through three points and thinning towards its tip.
var locks = []struct {
	base, middle, tip vec
	radius            float64
}{
	{vec{0.055, 1.635, 0.075}, vec{-0.015, 1.62, 0.112}, vec{-0.078, 1.568, 0.106}, 0.043},
	{vec{0.045, 1.655, 0.035}, vec{-0.055, 1.642, 0.075}, vec{-0.122, 1.562, 0.078}, 0.045},
	{vec{0.068, 1.628, 0.07}, vec{0.105, 1.6, 0.08}, vec{0.122, 1.55, 0.072}, 0.034},
	{vec{0.04, 1.655, -0.02}, vec{-0.062, 1.638, 0}, vec{-0.136, 1.58, 0.005}, 0.044},
	{vec{0.01, 1.64, -0.07}, vec{0.012, 1.672, -0.098}, vec{0.02, 1.688, -0.14}, 0.028},
	{vec{0, 1.57, -0.115}, vec{0, 1.49, -0.122}, vec{0, 1.418, -0.108}, 0.044},
	{vec{0.06, 1.57, -0.09}, vec{0.072, 1.5, -0.098}, vec{0.068, 1.43, -0.088}, 0.042},
	{vec{-0.06, 1.57, -0.09}, vec{-0.072, 1.5, -0.098}, vec{-0.068, 1.43, -0.088}, 0.042},
	{vec{0.118, 1.57, 0.03}, vec{0.124, 1.535, 0.04}, vec{0.122, 1.492, 0.046}, 0.024},
	{vec{-0.118, 1.57, 0.03}, vec{-0.124, 1.535, 0.04}, vec{-0.122, 1.492, 0.046}, 0.024},
}

func hair(p vec) float64 {
	crown := ellipsoid(p, vec{0, 1.538, -0.008}, vec{0.149, 0.146, 0.152})
	if crown > 0.15 {
		return crown // too far from any lock for it to matter
	}
	hairline := mix(1.44, 1.53, smoothstep(-0.08, -0.01, p[2])) + 0.075*smoothstep(0.03, 0.11, p[2])
	distance := smoothIntersect(0.02, crown, 0.8*(hairline-p[1]))
	for _, l := range locks {
		thick, thin := taper(p, l.base, l.middle, l.radius, 0.88*l.radius), taper(p, l.middle, l.tip, 0.88*l.radius, 0.014)
		distance = smoothUnion(0.012, distance, min(thick, thin))
	}
	return distance
}

func shirt(p vec) float64 {
	return smoothUnion(0.012, smoothUnion(0.03, torso(p), sleeve(inArm(p))), hood(p))
}

func torso(p vec) float64 {
	const flattening = 1.32 // its width over its depth
	deep := vec{p[0], p[1], p[2] * flattening}
	trunk := taper(deep, vec{0, 0.96, 0.004}, vec{0, 1.17, 0}, 0.158, 0.148)
	yoke := taper(mirrored(p), vec{0, 1.258, -0.012}, vec{0.125, 1.236, -0.01}, 0.066, 0.052)
	return smoothUnion(0.01, smoothIntersect(0.04, smoothUnion(0.05, trunk, yoke), 0.91-p[1]), band(deep, 0.152, 0.882, 0.94))
}

func sleeve(p vec) float64 {
	elbow := vec{0, -upperArmLength, -0.003}
	arm := min(taper(p, vec{-0.008, -0.012, 0}, elbow, 0.057, 0.051), taper(p, elbow, vec{0, -0.385, 0}, 0.051, 0.048))
	return smoothUnion(0.008, arm, band(p, 0.04, -0.452, -0.4))
}

// hood is a collar that thickens towards the back, where it hangs between the shoulder blades.
func hood(p vec) float64 {
	q := p.Sub(vec{0, 1.322, -0.014})
	back := smoothstep(0.08, -0.1, q[2])
	collar := length(length(q[0], q[2])-mix(0.068, 0.082, back), q[1]+0.26*q[2]) - mix(0.021, 0.034, back)
	return smoothUnion(0.03, collar, taper(mirrored(p), vec{0, 1.245, -0.105}, vec{0.06, 1.3, -0.082}, 0.04, 0.04))
}

func trousers(p vec) float64 {
	seat := ellipsoid(p, vec{0, 0.87, -0.006}, vec{0.132, 0.105, 0.102})
	q, knee := inLeg(p), vec{0, -thighLength, 0.004}
	thigh := taper(q, vec{-0.012, -0.01, 0}, knee, 0.077, 0.061)
	shin := taper(q, knee, vec{0, -0.655, -0.002}, 0.061, 0.052)
	return min(smoothUnion(0.03, seat, min(thigh, shin)), band(q, 0.059, -0.712, -0.668))
}

// shoes stand on the ground, with the ankle at x = z = 0.
func shoes(p vec) float64 {
	q := inFoot(p)
	q[1] = p[1]
	heel := taper(q, vec{0, 0.025, -0.012}, vec{0, 0.135, -0.002}, 0.056, 0.043)
	toe := ellipsoid(q, vec{0.002, 0.022, 0.112}, vec{0.06, 0.052, 0.082})
	instep := taper(q, vec{0, 0.055, 0.01}, vec{0, 0.028, 0.09}, 0.048, 0.044)
	return smoothIntersect(0.012, smoothUnion(0.025, heel, instep, toe), -q[1])
}
