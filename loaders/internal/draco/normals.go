package draco

import (
	"math"
	"math/bits"

	"github.com/sinew/sinew/internal/core/slicecast"
)

// An octahedron maps directions to two coordinates in [0, 2 × center]. The hemisphere of +X is the inner diamond.
type octahedron struct{ center int32 }

func newOctahedron(bitCount int) octahedron {
	if bitCount < 2 || bitCount > maxQuantizationBits {
		failf("the normals are quantized to %d bits, expected 2 to %d", bitCount, maxQuantizationBits)
	}
	return octahedron{1<<(bitCount-1) - 1}
}

// predictNormals predicts each normal from the one before it or, for normalPrediction, from the faces around it.
func (d *Decoder) predictNormals(a *attribute, method int) {
	o, normals := newOctahedron(bits.Len32(d.input.readUint32())), slicecast.Cast[[2]int32](a.values)
	d.input.readUint32() // the center, which the maximum implies
	if method == differencePrediction {
		var s, t int32
		for i := range normals {
			s, t = o.applyCorrection(s, t, &normals[i])
			normals[i] = [2]int32{s, t}
		}
		return
	}
	isFlipped := d.decodeFlags(len(normals))
	for i, sum := range d.sumFaceNormals(a.traversal) {
		s, t := o.convertToCoordinates(sum, isFlipped[i])
		normals[i][0], normals[i][1] = o.applyCorrection(s, t, &normals[i])
	}
}

// sumFaceNormals returns, by value, the sum of the area-weighted normals of its faces.
func (d *Decoder) sumFaceNormals(t *traversal) []vector {
	sums := slicecast.Cast[vector](d.allocateZeroed(len(t.valueCorners), 6))
	positions, cornerPositions := slicecast.Cast[[3]int32](d.positions.values), d.positions.traversal.cornerValues
	for corner := firstCorner; corner < len(cornerPositions); corner += 4 {
		face := (*[3]uint32)(cornerPositions[corner:])
		origin := &positions[face[0]]
		a, b := subtractPositions(&positions[face[1]], origin), subtractPositions(&positions[face[2]], origin)
		x, y, z := a.y*b.z-a.z*b.y, a.z*b.x-a.x*b.z, a.x*b.y-a.y*b.x
		for _, value := range t.cornerValues[corner : corner+3] {
			sum := &sums[value]
			sum.x, sum.y, sum.z = sum.x+x, sum.y+y, sum.z+z
		}
	}
	return sums
}

func abs[T int32 | int64](value T) T { return max(value, -value) }

// convertToCoordinates quantizes a direction, or its negation if isFlipped.
func (o octahedron) convertToCoordinates(v vector, isFlipped bool) (s, t int32) {
	const maxLength = 1 << 29
	length := abs(v.x) + abs(v.y) + abs(v.z)
	if length > maxLength {
		divisor := length / maxLength
		v = vector{v.x / divisor, v.y / divisor, v.z / divisor}
		length = abs(v.x) + abs(v.y) + abs(v.z)
	}
	center, limit := o.center, 2*o.center
	x, y, z := center, int32(0), int32(0)
	if length != 0 {
		x, y = int32(v.x*int64(center)/length), int32(v.y*int64(center)/length)
		if z = center - abs(x) - abs(y); v.z < 0 {
			z = -z
		}
	}
	if isFlipped {
		x, y, z = -x, -y, -z
	}
	if s, t = y+center, z+center; x < 0 {
		if s = abs(z); y >= 0 {
			s = limit - s
		}
		if t = abs(y); z >= 0 {
			t = limit - t
		}
	}
	// Each direction on the border of the square has several coordinates, of which one is canonical.
	switch {
	case s != 0 && s != limit && t != 0 && t != limit:
	case s == 0 && (t == 0 || t == limit), s == limit && t == 0:
		s, t = limit, limit
	case s == 0 && t > center, s == limit && t < center:
		t = limit - t
	case t == limit && s < center, t == 0 && s > center:
		s = limit - s
	}
	return s, t
}

// applyCorrection corrects the prediction (s, t). A correction is in the frame in which the prediction is inside the
// diamond, and in its bottom left quadrant.
func (o octahedron) applyCorrection(s, t int32, correction *[2]int32) (int32, int32) {
	s, t = s-o.center, t-o.center
	isOutside := abs(s)+abs(t) > o.center
	if isOutside {
		s, t = o.reflectInDiamond(s, t)
	}
	// Wrapping is symmetric, so rotating the correction equals rotating the prediction there and back.
	deltaS, deltaT := correction[0], correction[1]
	switch {
	case s >= 0 && t < 0:
		deltaS, deltaT = -deltaT, deltaS
	case s > 0:
		deltaS, deltaT = -deltaS, -deltaT
	case t > 0:
		deltaS, deltaT = deltaT, -deltaS
	}
	if s, t = o.wrapCoordinate(s+deltaS), o.wrapCoordinate(t+deltaT); isOutside {
		s, t = o.reflectInDiamond(s, t)
	}
	return s + o.center, t + o.center
}

func (o octahedron) wrapCoordinate(value int32) int32 {
	period, wrapped := 2*o.center+1, value
	if value > o.center {
		wrapped = value - period
	}
	if value < -o.center {
		wrapped = value + period
	}
	return wrapped
}

// reflectInDiamond reflects coordinates, relative to the center, in the diamond's edge in their quadrant.
func (o octahedron) reflectInDiamond(s, t int32) (int32, int32) {
	switch {
	case s >= 0 && t >= 0:
		return o.center - t, o.center - s
	case s <= 0 && t <= 0:
		return -o.center - t, -o.center - s
	case s > 0:
		return t + o.center, s - o.center
	}
	return t - o.center, s + o.center
}

// convertToVectors sets each of normals to the unit vector for the coordinates that pointValues selects.
func (o octahedron) convertToVectors(normals [][3]float32, coordinates [][2]int32, pointValues []uint32) {
	const signBit = 1 << 31
	scale := 2 / float32(2*o.center)
	// The conversions to float32 prevent fused multiply-adds.
	for point, value := range pointValues {
		y, z := float32(float32(coordinates[value][0])*scale)-1, float32(float32(coordinates[value][1])*scale)-1
		yBits, zBits := math.Float32bits(y), math.Float32bits(z)
		x := 1 - math.Float32frombits(yBits&^signBit) - math.Float32frombits(zBits&^signBit)
		// Outside the diamond x is negative, and y and z move towards 0 by its magnitude.
		xBits := math.Float32bits(x)
		fold := xBits &^ signBit & uint32(int32(xBits)>>31)
		y, z = y-math.Float32frombits(fold|yBits&signBit), z-math.Float32frombits(fold|zBits&signBit)
		inverseLength := 1 / float32(math.Sqrt(float64(float32(x*x)+float32(y*y)+float32(z*z))))
		normal := &normals[point]
		normal[0], normal[1], normal[2] = x*inverseLength, y*inverseLength, z*inverseLength
	}
}
