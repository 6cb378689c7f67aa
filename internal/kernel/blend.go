package kernel

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
)

// A Mask contains a weight, from 0 to 1, for each node of a [Locals].
type Mask [Lanes]float32

// Mix adds weight × mask × (src − base) to dst, after normalizing src's rotations and flipping them into base's hemisphere.
// With unit rotations in base, and dst starting as base or being it, that builds a weighted mean of poses.
// Mixing a pose into itself at weight 1 normalizes its rotations.
func (s *Set) Mix(dst, src, base []Locals, mask []Mask, weight float32) {
	s.mix(dst, src[:len(dst)], base[:len(dst)], mask[:len(dst)], weight)
}

// Add applies weight × mask of the change from base to src on top of dst: an offset for translation and scale,
// and a rotation about each node's own axes.
func (s *Set) Add(dst, src, base []Locals, mask []Mask, weight float32) {
	s.add(dst, src[:len(dst)], base[:len(dst)], mask[:len(dst)], weight)
}

func mixGo(dst, src, base []Locals, mask []Mask, weight float32) {
	layerGo(dst, src, base, mask, weight, func(dst, src, base mgl32.Quat, fraction float32) mgl32.Quat {
		return dst.Add(normalizeToward(src, base).Sub(base).Scale(fraction))
	})
}

func addGo(dst, src, base []Locals, mask []Mask, weight float32) {
	layerGo(dst, src, base, mask, weight, func(dst, src, base mgl32.Quat, fraction float32) mgl32.Quat {
		identityQuat := mgl32.QuatIdent()
		return dst.Mul(mgl32.QuatLerp(identityQuat, normalizeToward(base.Conjugate().Mul(src), identityQuat), fraction))
	})
}

// normalizeToward returns q at unit length, in the hemisphere of other.
func normalizeToward(q, other mgl32.Quat) mgl32.Quat {
	return q.Scale(float32(math.Copysign(1/math.Sqrt(float64(q.Dot(q)+1e-36)), float64(q.Dot(other)))))
}

func layerGo(dst, src, base []Locals, mask []Mask, weight float32, rotate func(dst, src, base mgl32.Quat, fraction float32) mgl32.Quat) {
	for node := range len(dst) * Lanes {
		fraction := weight * mask[node/Lanes][node%Lanes]
		if fraction == 0 {
			continue
		}
		d, s, b := get(dst, node), get(src, node), get(base, node)
		Put(dst, node, Local{
			Translation: d.Translation.Add(s.Translation.Sub(b.Translation).Mul(fraction)),
			Rotation:    rotate(d.Rotation, s.Rotation, b.Rotation, fraction),
			Scale:       d.Scale.Add(s.Scale.Sub(b.Scale).Mul(fraction)),
		})
	}
}
