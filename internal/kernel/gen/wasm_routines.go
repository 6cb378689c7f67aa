package main

import "fmt"

func (m wasm) packNormal(normal [3]value) value {
	scale := squaredLength(m, normal[:])
	m.sqrt(scale)
	m.divide(normalScale, scale)
	// Floats from 2²³ up are integers, so adding that leaves each field, rounded, in the low bits. The exponent is
	// shifted out of y and z, and cleared in x.
	bias := m.load(m.float(1<<23 + normalBias))
	packed := expression{m.mulAdd(normal[0], scale, bias), m.float(1 << 23), "V128Xor"}
	for axis := 1; axis < len(normal); axis++ {
		packed = append(packed, m.mulAdd(normal[axis], scale, bias), fmt.Sprint("I32Const $", normalBits*axis), "I32x4Shl", "V128Or")
	}
	return m.load(packed)
}

// storeMatrices transposes by storing one float at a time, which is also how multiply reads them.
func (m wasm) storeMatrices(dst address, column func(int) [4]value) {
	for c := range 4 {
		for r, elements := range column(c) {
			if _, isLoaded := elements.(*quad); !isLoaded {
				elements = m.load(elements)
			}
			for node := range 4 {
				element := expression{elements, formatImmediate("F32x4ExtractLane", node)}
				m.storeAs("F32Store", element, dst.Offset(node*matrixBytes+c*columnBytes+4*r))
			}
		}
	}
}

// loadAxes returns the first three columns of a matrix.
func (m wasm) loadAxes(matrix address) []value {
	return loadAll(m, []value{matrix, matrix.Offset(columnBytes), matrix.Offset(2 * columnBytes)})
}

// multiplyAxes multiplies three columns by a vector's x, y and z.
func (m wasm) multiplyAxes(axes []value, vector address) value {
	return dot(m, []value{broadcast{vector}, broadcast{vector.Offset(4)}, broadcast{vector.Offset(8)}}, axes)
}

func (m wasm) multiply(dst, a, b address) {
	dst, a, b = m.flatten(dst), m.flatten(a), m.flatten(b)
	axes := m.loadAxes(a)
	for c := range 4 {
		column := m.multiplyAxes(axes, b.Offset(c*columnBytes))
		if c == 3 {
			m.addTo(a.Offset(c*columnBytes), column)
		}
		m.store(column, dst.Offset(c*columnBytes))
	}
}

func (m wasm) extendBounds(corners address, boxes func(grow func(matrix, box address))) {
	low, high := m.load(corners), m.load(corners.Offset(columnBytes))
	boxes(func(matrix, box address) {
		matrix = m.flatten(matrix)
		axes := m.loadAxes(matrix)
		center := m.multiplyAxes(axes, box)
		m.addTo(matrix.Offset(3*columnBytes), center)
		for _, axis := range axes {
			m.assign(axis, axis, "F32x4Abs")
		}
		extent := m.multiplyAxes(axes, box.Offset(columnBytes))
		m.assign(low, center, extent, "F32x4Sub", low, "F32x4Pmin")
		m.assign(high, center, extent, "F32x4Add", high, "F32x4Pmax")
	})
	m.store(low, corners)
	m.store(high, corners.Offset(columnBytes))
}
