package kernel

import (
	"math"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"
)

// A node is one lane of a [Locals], in float64.
type node [10]float64

func nodeAt(pose []Locals, i int) (n node) {
	for r := range n {
		n[r] = float64(pose[i/Lanes][r][i%Lanes])
	}
	return n
}

func (n node) rotation() mgl64.Quat {
	return mgl64.Quat{V: mgl64.Vec3(n[RotationRow:]), W: n[RotationRow+3]}
}

func (t trial) checkNode(pose []Locals, i int, expected node) {
	t.Helper()
	var got [len(expected)]float32
	for r := range got {
		got[r] = pose[i/Lanes][r][i%Lanes]
	}
	t.expectNear(got[:], expected[:], roundingTolerance, "node", i)
}

func TestLerp(t *testing.T) {
	runTrials(t, func(t trial) {
		from, to := allocateGuarded[Locals](t, t.count), allocateGuarded[Locals](t, t.count)
		for _, dst := range [][]Locals{allocateGuarded[Locals](t, t.count), from, to} {
			a, b, fraction := slices.Clone(from), slices.Clone(to), t.Float32()
			t.Lerp(dst, from, to, fraction)
			for i := range t.count * Lanes {
				expected := nodeAt(a, i)
				for r, x := range nodeAt(b, i) {
					expected[r] = (1-float64(fraction))*expected[r] + float64(fraction)*x
				}
				t.checkNode(dst, i, expected)
			}
		}
	})
}

func TestMix(t *testing.T) {
	runTrials(t, func(t trial) {
		testLayer(t, t.Mix, func(dst, src, base mgl64.Quat, fraction float64) mgl64.Quat {
			src = src.Scale(math.Copysign(1/src.Len(), src.Dot(base)))
			return dst.Add(src.Sub(base).Scale(fraction))
		})
	})
}

func TestAdd(t *testing.T) {
	runTrials(t, func(t trial) {
		testLayer(t, t.Add, func(dst, src, base mgl64.Quat, fraction float64) mgl64.Quat {
			delta := base.Inverse().Mul(src)
			delta = delta.Scale(math.Copysign(1/delta.Len(), delta.W))
			return dst.Mul(mgl64.QuatIdent().Scale(1 - fraction).Add(delta.Scale(fraction)))
		})
	})
}

func testLayer(t trial, layer layerFunc, rotate func(dst, src, base mgl64.Quat, fraction float64) mgl64.Quat) {
	a, b, c, mask := allocateGuarded[Locals](t, t.count), allocateGuarded[Locals](t, t.count), allocateGuarded[Locals](t, t.count), allocateGuarded[Mask](t, t.count)
	for i := range t.count * Lanes {
		mask[i/Lanes][i%Lanes] = max(0, min(1, 2*t.signed()))
	}
	// The last two are in place: onto the base, and a pose into itself.
	for _, poses := range [][3][]Locals{{a, b, c}, {c, b, c}, {b, b, b}} {
		dst, src, base, weight := slices.Clone(poses[0]), slices.Clone(poses[1]), slices.Clone(poses[2]), t.Float32()
		layer(poses[0], poses[1], poses[2], mask, weight)
		for i := range t.count * Lanes {
			expected, to, from := nodeAt(dst, i), nodeAt(src, i), nodeAt(base, i)
			fraction := float64(weight) * float64(mask[i/Lanes][i%Lanes])
			q := rotate(expected.rotation(), to.rotation(), from.rotation(), fraction)
			for r := range expected {
				expected[r] += fraction * (to[r] - from[r])
			}
			copy(expected[RotationRow:], append(q.V[:], q.W))
			t.checkNode(poses[0], i, expected)
		}
	}
}

func TestCompose(t *testing.T) {
	runTrials(t, func(t trial) {
		dst, locals := allocateGuarded[mgl32.Mat4](t, t.count*Lanes), allocateGuarded[Locals](t, t.count)
		for i := range locals {
			for r := RotationRow; r < ScaleRow; r++ {
				locals[i][r][i%Lanes] = 0 // which Normalize, too, treats as no rotation
			}
		}
		t.compose(dst, locals)
		for i := range dst {
			n := nodeAt(locals, i)
			expected := mgl64.Translate3D(n[0], n[1], n[2]).Mul4(n.rotation().Normalize().Mat4()).Mul4(mgl64.Scale3D(n[7], n[8], n[9]))
			t.expectNear(dst[i][:], expected[:], roundingTolerance, "matrix", i)
		}
	})
}

func TestChain(t *testing.T) {
	runTrials(t, func(t trial) {
		world, locals, parents := allocateGuarded[mgl32.Mat4](t, t.count+1), t.affine(t.count), make([]int, t.count)
		for i := range parents {
			parents[i] = t.IntN(i+1) - 1
		}
		root := t.affine(1)[0]
		world[0] = root
		t.chain(world, locals, NewTree(parents).links)
		if world[0] != root {
			t.Error("the root's matrix was written")
		}
		for i, parent := range parents {
			expected := widenMatrix(world[parent+1]).Mul4(widenMatrix(locals[i]))
			t.expectNear(world[i+1][:], expected[:], roundingTolerance, "matrix", i)
		}
	})
}

func TestPose(t *testing.T) {
	runTrials(t, func(t trial) {
		parents := make([]int, 1+t.IntN(20))
		for i := range parents {
			parents[i] = t.IntN(i+1) - 1
		}
		tree, locals := NewTree(parents), allocateGuarded[Locals](t, GroupCount(len(parents)))
		for _, inverseBind := range t.affine(t.count) {
			node := t.IntN(len(parents))
			tree.AddJoint(node, inverseBind)
			tree.AddBox(node, mgl32.Vec3{-1, -t.Float32(), 0}, mgl32.Vec3{t.Float32(), 1, 2})
		}
		palette, world, expectedWorld := allocateGuarded[mgl32.Mat4](t, t.count), allocateGuarded[mgl32.Mat4](t, len(parents)+1), make([]mgl32.Mat4, len(parents)+1)
		var bounds, expectedBounds Box
		t.Pose(palette, world, &bounds, tree, locals, &Scratch{affines: allocateGuarded[mgl32.Mat4](t, len(locals)*Lanes)})
		for i, joint := range tree.joints {
			expected := widenMatrix(world[joint/matrixBytes]).Mul4(widenMatrix(tree.inverseBinds[i]))
			t.expectNear(palette[i][:], expected[:], roundingTolerance, "matrix", i)
		}
		t.World(expectedWorld, tree, locals, &Scratch{})
		if t.Bounds(&expectedBounds, &tree.Boxes, world, new([2]mgl32.Vec4)); !slices.Equal(world, expectedWorld) || bounds != expectedBounds {
			t.Errorf("the matrices are %v and the bounds %v, expected the %v and %v of the separate kernels", world, bounds, expectedWorld, expectedBounds)
		}
	})
}

func TestEnclose(t *testing.T) {
	runTrials(t, func(t trial) {
		var boxes Boxes
		world, points := t.affine(9), [3][]float64{}
		for range t.count {
			matrix, low := t.IntN(len(world)), mgl32.Vec3{t.signed(), t.signed(), t.signed()}
			ends := [2]mgl32.Vec3{low, low.Add(mgl32.Vec3{t.Float32(), t.Float32(), t.Float32()})}
			boxes.Add(matrix, ends[0], ends[1])
			for corner := range 8 {
				p := widenVector(mgl32.Vec3{ends[corner&1][0], ends[corner>>1&1][1], ends[corner>>2][2]})
				for axis, x := range mgl64.TransformCoordinate(p, widenMatrix(world[matrix])) {
					points[axis] = append(points[axis], x)
				}
			}
		}
		var got Box
		t.Bounds(&got, &boxes, world, &allocateGuarded[[2]mgl32.Vec4](t, 1)[0])
		for axis, xs := range points {
			if low, high := got.Min[axis], got.Max[axis]; t.count > 0 {
				t.expectNear([]float32{low, high}, []float64{slices.Min(xs), slices.Max(xs)}, roundingTolerance, "the range on axis", axis)
			} else if low <= high {
				t.Fatalf("the union of no boxes is %v, expected it empty", got)
			}
		}
	})
}
