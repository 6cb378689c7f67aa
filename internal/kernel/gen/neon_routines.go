package main

func (m neon) packNormal(normal [3]value) value {
	squared := m.load(m.float(epsilon))
	for _, n := range normal {
		m.accumulate(n, n, squared)
	}
	// The estimate is accurate to 8 bits, and a normal keeps 10. One step of Newton's method makes it 16.
	scale := m.apply(frsqrte, nil, squared, nil)
	step := m.apply(frsqrts, nil, squared, m.mul(scale, scale))
	m.scale(m.float(normalScale), scale)
	m.scale(step, scale)
	// Floats from 2²³ up are integers, so adding that leaves each field, rounded, in the low bits. What lies
	// above them is overwritten by the next field or shifted out.
	field := func(axis int) pair { return m.mulAdd(normal[axis], scale, m.load(m.float(1<<23+normalBias))).(pair) }
	packed := field(0)
	for axis := 1; axis < len(normal); axis++ {
		for half, q := range field(axis) {
			m.emit("VSLI $%d, V%v.S4, V%v.S4", normalBits*axis, q, packed[half])
		}
	}
	return packed
}

// storeMatrices writes one column at a time, since there are not the registers to transpose two.
func (m neon) storeMatrices(dst address, column func(int) [4]value) {
	// zip interleaves the low (part 0) or high (part 1) halves of a and b.
	zip := func(part int, lanes string, a, b *quad) *quad {
		q := m.quad()
		m.emit("VZIP%d V%v.%s, V%v.%[3]s, V%[5]v.%[3]s", part+1, b, lanes, a, q)
		return q
	}
	for c := range 4 {
		rows := column(c)
		x, y, z, w := m.read(rows[0]), m.read(rows[1]), m.read(rows[2]), m.read(rows[3])
		for node := 0; node < 8; node += 2 {
			half, part := node/4, node/2%2
			xy, zw := zip(part, "S4", x[half], y[half]), zip(part, "S4", z[half], w[half])
			for i := range 2 {
				m.emit("FMOVQ F%v, %v", zip(i, "D2", xy, zw), dst.Offset((node+i)*matrixBytes+c*columnBytes))
			}
		}
		clear(m.loaded)
	}
}

func (m neon) loadColumns(matrix address) [4]*quad {
	matrix = m.flatten(matrix)
	left, right := m.loadPair(matrix), m.loadPair(matrix.Offset(pairBytes))
	return [4]*quad{left[0], left[1], right[0], right[1]}
}

// multiplyColumns multiplies three columns by a vector's x, y and z. It adds the result to sum unless that is nil.
func (m neon) multiplyColumns(sum *quad, columns [4]*quad, vector *quad) *quad {
	for lane, column := range columns[:3] {
		if sum == nil {
			sum = m.opByElement(fmul, m.quad(), column, vector, lane)
		} else {
			m.opByElement(fmla, sum, column, vector, lane)
		}
	}
	return sum
}

func (m neon) multiply(dst, a, b address) {
	dst = m.flatten(dst)
	left, right := m.loadColumns(a), m.loadColumns(b)
	m.store(pair{m.multiplyColumns(nil, left, right[0]), m.multiplyColumns(nil, left, right[1])}, dst)
	m.store(pair{m.multiplyColumns(nil, left, right[2]), m.multiplyColumns(left[3], left, right[3])}, dst.Offset(pairBytes))
}

func (m neon) extendBounds(corners address, boxes func(grow func(matrix, box address))) {
	both := m.loadPair(corners)
	low, high := both[0], both[1]
	boxes(func(matrix, box address) {
		columns, localBox := m.loadColumns(matrix), m.loadPair(box)
		center := m.multiplyColumns(columns[3], columns, localBox[0])
		for _, column := range columns[:3] {
			m.op(fabs, column, column)
		}
		extent := m.multiplyColumns(nil, columns, localBox[1])
		m.op(fmin, low, low, m.op(fsub, m.quad(), center, extent))
		m.op(fmax, high, high, m.op(fadd, m.quad(), center, extent))
	})
	m.store(both, corners)
}
