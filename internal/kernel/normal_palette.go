package kernel

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

// ScaleTolerance is the relative difference between axes up to which a scale is uniform. It absorbs the rounding of
// exporters, and tilts a normal by less than its packing does.
const ScaleTolerance = 1e-3

// handednessElement is the index, in a matrix of a normal palette, of the sign of the joint's determinant: 1, -1 or 0.
const handednessElement = 12

// IsSimilarity reports whether m has only rotation, translation and a uniform scale that is not negative. Such a matrix
// transforms normals as it does directions, and keeps the winding.
func IsSimilarity(m *mgl32.Mat4) bool {
	xx, yy, zz := m[0]*m[0]+m[1]*m[1]+m[2]*m[2], m[4]*m[4]+m[5]*m[5]+m[6]*m[6], m[8]*m[8]+m[9]*m[9]+m[10]*m[10]
	xy, xz, yz := m[0]*m[4]+m[1]*m[5]+m[2]*m[6], m[0]*m[8]+m[1]*m[9]+m[2]*m[10], m[4]*m[8]+m[5]*m[9]+m[6]*m[10]
	determinant := m[0]*(m[5]*m[10]-m[6]*m[9]) + m[1]*(m[6]*m[8]-m[4]*m[10]) + m[2]*(m[4]*m[9]-m[5]*m[8])
	limit := 2 * ScaleTolerance * xx // Squaring doubles a relative difference.
	return Abs(xx-yy) <= limit && Abs(xx-zz) <= limit && 2*(Abs(xy)+Abs(xz)+Abs(yz)) <= limit && determinant >= 0
}

// AppendNormalPalette appends the normal matrix of every entry of palette to dst, or nothing if all are similarities.
//
// A normal matrix is the inverse transpose, scaled so that it equals the entry where that is a similarity. The blended
// normals are therefore continuous when a pose starts to need the normal palette.
func AppendNormalPalette(dst, palette []mgl32.Mat4) []mgl32.Mat4 {
	first := 0
	for first < len(palette) && IsSimilarity(&palette[first]) {
		first++
	}
	if first == len(palette) {
		return dst
	}
	result := slices.Grow(dst, len(palette))[:len(dst)+len(palette)]
	for i := range palette {
		storeNormalMatrix(&result[len(dst)+i], &palette[i])
	}
	return result
}

func storeNormalMatrix(dst, m *mgl32.Mat4) {
	var c mgl32.Mat3
	determinant := computeCofactors(&c, m)
	var squaredNorm float64
	for _, element := range &c {
		squaredNorm += float64(element) * float64(element)
	}
	// The cofactors of a similarity of scale s are s² times its rotation.
	var factor, handedness float32
	if squaredNorm > 0 {
		factor = float32(1 / math.Sqrt(math.Sqrt(squaredNorm/3)))
	}
	if determinant < 0 {
		factor, handedness = -factor, -1
	} else if determinant > 0 {
		handedness = 1
	}
	*dst = mgl32.Mat4{}
	for column := range 3 {
		dst[4*column], dst[4*column+1], dst[4*column+2] = factor*c[3*column], factor*c[3*column+1], factor*c[3*column+2]
	}
	dst[handednessElement] = handedness
}

// FindHandedness reports whether any of these entries of a normal palette mirrors, and whether any keeps the winding.
// An entry that is singular does neither.
func FindHandedness(normalPalette []mgl32.Mat4, entries []uint32) (mirrors, keepsWinding bool) {
	for _, entry := range entries {
		handedness := normalPalette[entry][handednessElement]
		mirrors, keepsWinding = mirrors || handedness < 0, keepsWinding || handedness > 0
	}
	return mirrors, keepsWinding
}
