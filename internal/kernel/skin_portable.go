package kernel

import "github.com/go-gl/mathgl/mgl32"

// skinGo blends each vertex's joint matrices, then transforms its position and normal by the result.
func skinGo(dst []Posed, vertices []Block, weights []Row, joints []uint32, palette []mgl32.Mat4) {
	var transformed Block
	for i := range dst {
		offsets, rows, in := joints[1:1+joints[0]], weights[:joints[0]], &vertices[i]
		joints, weights = joints[1+len(offsets):], weights[len(offsets):]
		switch len(offsets) {
		case 1:
			transformFixedCount[[1]int](&transformed, in, rows, offsets, palette)
		case 2:
			transformFixedCount[[2]int](&transformed, in, rows, offsets, palette)
		case 3:
			transformFixedCount[[3]int](&transformed, in, rows, offsets, palette)
		case 4:
			transformFixedCount[[4]int](&transformed, in, rows, offsets, palette)
		default:
			transformVariableCount(&transformed, in, rows, offsets, palette)
		}
		dst[i].Pack(&transformed)
	}
}

// skinNormalsGo blends each vertex's normal matrices, and replaces its packed normal.
func skinNormalsGo(dst []Posed, vertices []Block, weights []Row, joints []uint32, normalPalette []mgl32.Mat4) {
	var transformed Block
	for i := range dst {
		offsets, rows, out := joints[1:1+joints[0]], weights[:joints[0]], &dst[i]
		joints, weights = joints[1+len(offsets):], weights[len(offsets):]
		transformVariableCount(&transformed, &vertices[i], rows, offsets, normalPalette)
		for lane := range BlockSize {
			out.put(lane, out.X[lane], out.Y[lane], out.Z[lane], transformed[3][lane], transformed[4][lane], transformed[5][lane])
			var handedness float32
			for j, offset := range offsets {
				handedness += rows[j][lane] * normalPalette[offset/matrixBytes][handednessElement]
			}
			if handedness < 0 {
				out.Normals[lane] |= mirroredBit
			}
		}
	}
}

// transformFixedCount works one axis at a time, so that what it needs of the matrices stays in registers for the whole block.
// The number of joints is the length of an array type: Go compiles a copy for each, with the branches on it eliminated.
func transformFixedCount[Count [1]int | [2]int | [3]int | [4]int](out, in *Block, weights []Row, offsets []uint32, palette []mgl32.Mat4) {
	var count Count
	weights, offsets = weights[:len(count)], offsets[:len(count)]
	for axis := range 3 {
		row := func(joint int) matrixRow {
			if joint >= len(count) {
				return matrixRow{}
			}
			return getMatrixRow(&palette[offsets[joint]/matrixBytes], axis)
		}
		a, b, c, d := row(0), row(1), row(2), row(3)
		positions, normals := &out[axis], &out[3+axis]
		for lane := range BlockSize {
			blend := func(a, b, c, d float32) float32 {
				sum := weights[0][lane] * a
				if len(count) > 1 {
					sum += weights[1][lane] * b
				}
				if len(count) > 2 {
					sum += weights[2][lane] * c
				}
				if len(count) > 3 {
					sum += weights[3][lane] * d
				}
				return sum
			}
			sum := matrixRow{blend(a.x, b.x, c.x, d.x), blend(a.y, b.y, c.y, d.y), blend(a.z, b.z, c.z, d.z), blend(a.w, b.w, c.w, d.w)}
			positions[lane], normals[lane] = sum.transform(in, lane)
		}
	}
}

// transformVariableCount works one vertex at a time, and skips the joints that have no weight on it.
func transformVariableCount(out, in *Block, weights []Row, offsets []uint32, palette []mgl32.Mat4) {
	weights = weights[:len(offsets)]
	for lane := range BlockSize {
		var x, y, z matrixRow
		for j, offset := range offsets {
			if w := weights[j][lane]; w != 0 {
				m := &palette[offset/matrixBytes]
				x, y, z = x.plus(getMatrixRow(m, 0), w), y.plus(getMatrixRow(m, 1), w), z.plus(getMatrixRow(m, 2), w)
			}
		}
		out[0][lane], out[3][lane] = x.transform(in, lane)
		out[1][lane], out[4][lane] = y.transform(in, lane)
		out[2][lane], out[5][lane] = z.transform(in, lane)
	}
}

// A matrixRow is a struct because Go keeps those in registers, and arrays in memory.
type matrixRow struct{ x, y, z, w float32 }

func getMatrixRow(m *mgl32.Mat4, r int) matrixRow { return matrixRow{m[r], m[4+r], m[8+r], m[12+r]} }

// plus returns r + k·other.
func (r matrixRow) plus(other matrixRow, k float32) matrixRow {
	return matrixRow{r.x + k*other.x, r.y + k*other.y, r.z + k*other.z, r.w + k*other.w}
}

// transform returns one coordinate of a vertex's position and of its normal.
func (r matrixRow) transform(in *Block, lane int) (position, normal float32) {
	return r.w + r.x*in[0][lane] + r.y*in[1][lane] + r.z*in[2][lane], r.x*in[3][lane] + r.y*in[4][lane] + r.z*in[5][lane]
}
