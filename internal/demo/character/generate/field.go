package main

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"
)

type (
	vec  = mgl64.Vec3
	quat = mgl64.Quat
)

var axisX, axisY, axisZ = vec{1, 0, 0}, vec{0, 1, 0}, vec{0, 0, 1}

// field is an approximate signed distance field (SDF), negative inside the surface.
type field func(p vec) float64

// normal returns the normalized gradient, by central differences over radius.
func (f field) normal(p vec, radius float64) vec {
	var gradient vec
	for i, axis := range []vec{axisX, axisY, axisZ} {
		gradient[i] = f(p.Add(axis.Mul(radius))) - f(p.Sub(axis.Mul(radius)))
	}
	return normalizeOrZero(gradient)
}

func normalizeOrZero(v vec) vec { return v.Mul(1 / max(v.Len(), 1e-30)) }

func mix(a, b, t float64) float64 { return a + (b-a)*t }

func mixVec(a, b vec, t float64) vec { return a.Add(b.Sub(a).Mul(t)) }

// smoothstep is 0 where x is from, and 1 where x is to.
func smoothstep(from, to, x float64) float64 {
	t := mgl64.Clamp((x-from)/(to-from), 0, 1)
	return t * t * (3 - 2*t)
}

func length(x, y float64) float64 { return math.Sqrt(x*x + y*y) }

// mirrored folds the right side onto the left, which is +X.
func mirrored(p vec) vec { return vec{math.Abs(p[0]), p[1], p[2]} }

// smoothUnion is the smooth union of shapes, with a fillet of the given width.
func smoothUnion(width, distance float64, others ...float64) float64 {
	for _, other := range others {
		overlap := max(width-math.Abs(distance-other), 0) / width
		distance = min(distance, other) - overlap*overlap*width/4
	}
	return distance
}

func smoothIntersect(width, a, b float64) float64 { return -smoothUnion(width, -a, -b) }

func ellipsoid(p, centre, radii vec) float64 {
	var once, twice vec
	for i := range p {
		once[i] = (p[i] - centre[i]) / radii[i]
		twice[i] = once[i] / radii[i]
	}
	return once.Len() * (once.Len() - 1) / max(twice.Len(), 1e-30)
}

// taper is a capsule whose radius changes along it.
func taper(p, from, to vec, fromRadius, toRadius float64) float64 {
	axis := to.Sub(from)
	t := mgl64.Clamp(p.Sub(from).Dot(axis)/axis.Dot(axis), 0, 1)
	return p.Sub(mixVec(from, to, t)).Len() - mix(fromRadius, toRadius, t)
}

// band is a cylinder around Y with rounded rims.
func band(p vec, radius, bottom, top float64) float64 {
	return smoothIntersect(0.014, length(p[0], p[2])-radius, max(bottom-p[1], p[1]-top))
}
