package animation

import (
	"math"
	"slices"

	"github.com/sinew/sinew/asset"
)

// maxKeyAngle is the maximum angle in radians between two baked rotation keys. A normalised lerp deviates from slerp by
// 0.004 times the cube of that, which is under 0.0001 rad.
const maxKeyAngle = 0.25

// A track reads an asset.Track exactly, one value at a time. Baking does so once; frames do it only for morph weights.
type track struct {
	*asset.Track
	width int // numbers in a value
}

func newTrack(t *asset.Track) track {
	width := len(t.Values) / len(t.Times)
	if t.Interpolation == asset.CubicSpline {
		width /= 3
	}
	return track{t, width}
}

// The three values of a cubic key.
const inTangent, keyValue, outTangent = 0, 1, 2

func (t track) part(key, part int) []float32 {
	if t.Interpolation == asset.CubicSpline {
		key = 3*key + part
	}
	return t.Values[key*t.width:][:t.width]
}

func (t track) value(key int) []float32 { return t.part(key, keyValue) }

func (t track) isConstant() bool {
	moves := func(slope float32) bool { return slope != 0 }
	for key := 1; key < len(t.Times); key++ {
		if !slices.Equal(t.value(key), t.value(0)) {
			return false
		}
		if t.Interpolation == asset.CubicSpline &&
			(slices.ContainsFunc(t.part(key-1, outTangent), moves) || slices.ContainsFunc(t.part(key, inTangent), moves)) {
			return false
		}
	}
	return true
}

// findKeyAt returns the last of times that is not after at, or -1.
func findKeyAt(times []float32, at float32) int {
	low, high := 0, len(times)
	for low < high {
		if middle := (low + high) / 2; times[middle] <= at {
			low = middle + 1
		} else {
			high = middle
		}
	}
	return low - 1
}

// evaluate stores the value at a time between key and the next. Key -1 and the last key hold their value.
// A cubic rotation is not normalised.
func (t track) evaluate(out []float32, key int, at float32) {
	if key < 0 || key == len(t.Times)-1 || t.Interpolation == asset.Step {
		copy(out, t.value(max(key, 0)))
		return
	}
	from, to, length := t.value(key), t.value(key+1), t.Times[key+1]-t.Times[key]
	u := (at - t.Times[key]) / length
	switch {
	case t.Interpolation == asset.CubicSpline:
		t.hermite(out, key, (2*u-3)*u*u+1, ((u-2)*u+1)*u*length, (3-2*u)*u*u, (u-1)*u*u*length)
	case u == 0:
		copy(out, from)
	case t.Path == asset.Rotation:
		slerp(out, from, to, float64(u))
	default:
		for i := range out {
			out[i] = from[i] + u*(to[i]-from[i])
		}
	}
}

// evaluateSlope stores a cubic track's change per second at a time between key and the next.
func (t track) evaluateSlope(out []float32, key int, at float32) {
	if key < 0 || key == len(t.Times)-1 {
		clear(out)
		return
	}
	length := t.Times[key+1] - t.Times[key]
	u := (at - t.Times[key]) / length
	t.hermite(out, key, 6*(u-1)*u/length, (3*u-4)*u+1, 6*(1-u)*u/length, (3*u-2)*u)
}

func (t track) hermite(out []float32, key int, from, outWeight, to, inWeight float32) {
	a, b, c, d := t.value(key), t.part(key, outTangent), t.value(key+1), t.part(key+1, inTangent)
	for i := range out {
		out[i] = from*a[i] + outWeight*b[i] + to*c[i] + inWeight*d[i]
	}
}

func dot(a, b []float32) (sum float64) {
	for i := range a {
		sum += float64(a[i]) * float64(b[i])
	}
	return sum
}

// inverseLength is 0 for a zero vector.
func inverseLength(v []float32) float64 {
	if squared := dot(v, v); squared > 0 {
		return 1 / math.Sqrt(squared)
	}
	return 0
}

// computeArc returns the angle between two quaternions on the shortest arc, which is half the rotation, and whether that arc leads to -b.
func computeArc(a, b []float32) (angle float64, negated bool) {
	cosine := dot(a, b) * inverseLength(a) * inverseLength(b)
	return math.Acos(min(math.Abs(cosine), 1)), cosine < 0
}

func slerp(out, a, b []float32, u float64) {
	angle, negated := computeArc(a, b)
	from, to := 1-u, u
	if angle > 1e-4 {
		from, to = math.Sin(from*angle)/math.Sin(angle), math.Sin(to*angle)/math.Sin(angle)
	}
	if from, to = from*inverseLength(a), to*inverseLength(b); negated {
		to = -to
	}
	for i := range out {
		out[i] = float32(from*float64(a[i]) + to*float64(b[i]))
	}
}

// computeBakeTimes returns the times at which a baked clip needs keys to follow the track, and those among them at which it jumps.
func (t track) computeBakeTimes() (times, jumps []float32) {
	times = slices.Clip(t.Times)
	for key := 1; key < len(t.Times); key++ {
		start, end := t.Times[key-1], t.Times[key]
		switch {
		case start == end || t.Interpolation == asset.Step:
			jumps = append(jumps, end)
		case t.Path == asset.Rotation && t.Interpolation == asset.Linear:
			// Powers of two align the subdivisions of different tracks.
			angle, _ := computeArc(t.value(key-1), t.value(key))
			segmentCount := 1
			for 2*angle > maxKeyAngle*float64(segmentCount) {
				segmentCount *= 2
			}
			for segment := 1; segment < segmentCount; segment++ {
				times = append(times, start+(end-start)*float32(segment)/float32(segmentCount))
			}
		}
	}
	return times, jumps
}
