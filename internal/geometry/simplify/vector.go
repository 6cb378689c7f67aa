package simplify

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// A vector is a struct because the compiler keeps fields in registers, and array elements in memory.
type vector struct{ x, y, z float64 }

func newVector(v mgl32.Vec3) vector { return vector{float64(v[0]), float64(v[1]), float64(v[2])} }

func (a vector) toVec3() mgl32.Vec3 { return mgl32.Vec3{float32(a.x), float32(a.y), float32(a.z)} }

func (a vector) add(b vector) vector { return vector{a.x + b.x, a.y + b.y, a.z + b.z} }

func (a vector) sub(b vector) vector { return vector{a.x - b.x, a.y - b.y, a.z - b.z} }

func (a vector) scale(s float64) vector { return vector{a.x * s, a.y * s, a.z * s} }

func (a vector) dot(b vector) float64 { return a.x*b.x + a.y*b.y + a.z*b.z }

func (a vector) cross(b vector) vector {
	return vector{a.y*b.z - a.z*b.y, a.z*b.x - a.x*b.z, a.x*b.y - a.y*b.x}
}

func (a vector) lengthSquared() float64 { return a.dot(a) }

func (a vector) length() float64 { return math.Sqrt(a.dot(a)) }

// normalize returns the zero vector unchanged.
func (a vector) normalize() vector { return a.scale(1 / math.Sqrt(a.dot(a)+tiny)) }

// tiny keeps a denominator above zero.
const tiny = 1e-100

func clamp01(value float64) float64 {
	if value > 1 {
		return 1
	}
	if value > 0 {
		return value
	}
	return 0
}

// getAreaNormal returns the normal of a triangle, with twice its area as the length.
func getAreaNormal(a, b, c vector) vector { return b.sub(a).cross(c.sub(a)) }

// findClosestPoint returns the squared distance from p to triangle abc, and the barycentric weights of the closest point.
func findClosestPoint(p, a, b, c vector) (distanceSquared float64, weights vector) {
	ab, ac, ap := b.sub(a), c.sub(a), p.sub(a)
	abab, abac, acac, abap, acap := ab.dot(ab), ab.dot(ac), ac.dot(ac), ab.dot(ap), ac.dot(ap)
	determinant := abab*acac - abac*abac
	s, t := acac*abap-abac*acap, abab*acap-abac*abap
	switch {
	case s >= 0 && t >= 0 && s+t < determinant:
		s, t = s/determinant, t/determinant
	case t < 0 && abap > 0 && (s+t < determinant || abap < abab):
		s, t = clamp01(abap/(abab+tiny)), 0
	case s < 0 && (s+t < determinant || acap < acac):
		s, t = 0, clamp01(acap/(acac+tiny))
	case t < 0 && abap <= 0:
		s, t = 0, 0
	default:
		t = clamp01((acap - abap - abac + abab) / (abab - 2*abac + acac + tiny))
		s = 1 - t
	}
	return ap.sub(ab.scale(s)).sub(ac.scale(t)).lengthSquared(), vector{1 - s - t, s, t}
}

// getDistanceSquared returns the squared Euclidean distance between two attribute values.
func getDistanceSquared(a, b []float32) float64 {
	var sum float32
	for i, value := range b[:len(a)] {
		sum += (a[i] - value) * (a[i] - value)
	}
	return float64(sum)
}

// mixBits is the SplitMix64 finaliser.
func mixBits(bits uint64) uint64 {
	bits = (bits ^ bits>>30) * 0xbf58476d1ce4e5b9
	bits = (bits ^ bits>>27) * 0x94d049bb133111eb
	return bits ^ bits>>31
}
