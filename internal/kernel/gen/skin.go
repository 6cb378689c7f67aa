package main

const (
	rowBytes   = 64
	blockBytes = 6 * rowBytes
	posedBytes = 4 * rowBytes

	// Each field of a packed normal contains normalBias + normalScale·component.
	normalBits, normalScale, normalBias = 10, 511, 512
)

// A vertexTransform returns the last rows of a posed block from a blended matrix. It may overwrite the matrix.
type vertexTransform func(m machine, matrix [4][3]value, vertices address) []value

// skin blends each block's joint matrices lane by lane, and stores the rows that computeRows returns for the result.
func skin(m machine, name string, store func(from, to value), computeRows vertexTransform) {
	m.beginFunction(name, "dst, vertices, weights, joints, palette *byte, blocks int")
	dst, vertices, weights := pointer(m, "dst"), pointer(m, "vertices"), pointer(m, "weights")
	joints, palette, step := pointer(m, "joints"), pointer(m, "palette"), m.vectorBytes()
	// A narrow vector buffers its results until whole cache lines can be written, as non-temporal stores need.
	var buffered address
	isBuffered := step < rowBytes && m.hasCacheControl()
	if isBuffered {
		buffered = m.local(posedBytes)
	}
	m.repeat(m.integer("blocks"), func() {
		forEachVector(m, rowBytes, func(lane int) {
			last := lane+step == rowBytes
			joint, weight := joints, weights
			if !last {
				joint, weight = m.clone(joints), m.clone(weights)
			}
			matrix := blend(m, joint, weight, lane, palette)
			results := computeRows(m, matrix, vertices.Offset(lane))
			for i, result := range results {
				row := posedBytes/rowBytes - len(results) + i
				if isBuffered && !last {
					m.store(result, buffered.Offset(row*rowBytes+lane))
					continue
				}
				for at := row * rowBytes; isBuffered && at < row*rowBytes+lane; at += step {
					store(m.load(buffered.Offset(at)), dst.Offset(at))
				}
				store(result, dst.Offset(row*rowBytes+lane))
			}
		})
		m.advance(dst, posedBytes)
		m.advance(vertices, blockBytes)
	})
	m.endFunction()
}

// blend returns the weighted sum of one block's joints, as four columns of three rows, and steps joints and weights past them.
func blend(m machine, joints, weights address, lane int, palette address) (matrix [4][3]value) {
	count := m.loadUint32(joints)
	m.advance(joints, 4)
	addJoint := func() {
		// Twelve reads from one register are cheaper than from two.
		joint, weight := m.flatten(index(m, palette, joints)), m.load(weights.Offset(lane))
		for column := range matrix {
			for row, sum := range matrix[column] {
				element := broadcast{joint.Offset(columnBytes*column + 4*row)}
				if sum == nil {
					matrix[column][row] = m.mul(element, weight)
				} else {
					m.accumulate(element, weight, sum)
				}
			}
		}
		m.advance(joints, 4)
		m.advance(weights, rowBytes)
	}
	addJoint()
	m.decrement(count)
	m.repeat(count, addJoint)
	return matrix
}

// transform returns x, y, z and the packed normal. It works in the matrix's own registers, since few are free.
func transform(m machine, matrix [4][3]value, vertices address) []value {
	position, normal := matrix[3], matrix[0]
	for column := range 3 {
		p, n := m.load(vertices.Offset(column*rowBytes)), m.load(vertices.Offset((3+column)*rowBytes))
		for row := range 3 {
			m.accumulate(p, matrix[column][row], position[row])
			accumulateNormal(m, matrix, column, row, n)
		}
	}
	return []value{position[0], position[1], position[2], m.packNormal(normal)}
}

// transformNormal returns the packed normal alone, from a blend of normal matrices. Its highest bit is the sign of the
// first element of the last column, which is the blended handedness.
func transformNormal(m machine, matrix [4][3]value, vertices address) []value {
	for column := range 3 {
		component := m.load(vertices.Offset((3 + column) * rowBytes))
		for row := range 3 {
			accumulateNormal(m, matrix, column, row, component)
		}
	}
	packed := []value{m.packNormal(matrix[0])}
	m.flipWhereNegative(matrix[3][0], packed)
	return packed
}

// accumulateNormal adds the product of one element of matrix and a component of the input normal to column 0, which
// becomes the output normal.
func accumulateNormal(m machine, matrix [4][3]value, column, row int, component value) {
	if column == 0 {
		m.scale(component, matrix[0][row])
	} else {
		m.accumulate(component, matrix[column][row], matrix[0][row])
	}
}

// morph adds weighted offsets to the listed blocks.
func morph(m machine, name string) {
	m.beginFunction(name, "vertices, deltas, blocks *byte, count int, weight float32")
	vertices, deltas, blocks, weight := pointer(m, "vertices"), pointer(m, "deltas"), pointer(m, "blocks"), m.splatParameter("weight")
	m.repeat(m.integer("count"), func() {
		block := m.element(vertices, blocks, blockBytes)
		for at := 0; at < blockBytes; at += m.vectorBytes() {
			sum := m.load(block.Offset(at))
			m.accumulate(deltas.Offset(at), weight, sum)
			m.store(sum, block.Offset(at))
		}
		m.advance(deltas, blockBytes)
		m.advance(blocks, 4)
	})
	m.endFunction()
}
