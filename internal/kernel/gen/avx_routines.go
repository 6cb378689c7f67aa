package main

import (
	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

func (m avx) packNormal(normal [3]value) value {
	scale, bias := m.load(m.float(epsilon)), m.load(m.float(normalBias))
	for _, n := range normal {
		m.accumulate(n, n, scale)
	}
	// The approximate rsqrt is accurate to 12 bits, and a normal keeps 10.
	m.rsqrt(scale, scale)
	m.scale(m.float(normalScale), scale)
	for axis, n := range normal {
		build.VCVTPS2DQ(m.mulAdd(n, scale, bias), n)
		if axis > 0 {
			build.VPSLLD(operand.U8(normalBits*axis), n, n)
			build.VORPS(n, normal[0], normal[0])
		}
	}
	return normal[0]
}

// storeMatrices writes columns two at a time, in the pairs that multiply reads back.
func (m avx) storeMatrices(dst address, column func(int) [4]value) {
	for c := 0; c < 4; c += 2 {
		left, right := m.transpose(column(c)), m.transpose(column(c+1))
		for i := range left {
			for half, selector := range []operand.U8{0x20, 0x31} {
				both := build.YMM()
				build.VPERM2F128(selector, right[i], left[i], both)
				m.store(both, dst.Offset((i+4*half)*matrixBytes+c*columnBytes))
			}
		}
	}
}

// transpose converts four rows to eight columns: those of nodes i and i+4 in register i.
func (avx) transpose(rows [4]value) (columns []value) {
	for _, unpack := range []func(...operand.Op){build.VUNPCKLPS, build.VUNPCKHPS} {
		xy, zw, first := build.YMM(), build.YMM(), build.YMM()
		unpack(rows[1], rows[0], xy)
		unpack(rows[3], rows[2], zw)
		build.VUNPCKLPD(zw, xy, first)
		build.VUNPCKHPD(zw, xy, xy)
		columns = append(columns, first, xy)
	}
	return columns
}

// loadColumns returns the first columns of a matrix, each in both halves of a vector.
func (m avx) loadColumns(matrix address, count int) (columns []value) {
	for column := range count {
		v := m.vector()
		build.VBROADCASTF128(matrix.Offset(column*columnBytes), v)
		columns = append(columns, v)
	}
	return columns
}

// multiplyColumns multiplies those columns by two four-float vectors at once.
func (m avx) multiplyColumns(columns []value, vectors address) reg.VecVirtual {
	var elements []value
	loaded := m.load(vectors)
	for r := range columns {
		v := m.vector()
		build.VPERMILPS(operand.U8(r*0b01010101), loaded, v)
		elements = append(elements, v)
	}
	// Summing in pairs shortens the dependency chain from parent to child.
	sum := dot(m, elements[:2], columns[:2])
	if len(columns) == 3 {
		m.accumulate(elements[2], columns[2], sum)
	} else {
		m.addTo(dot(m, elements[2:], columns[2:]), sum)
	}
	return sum.(reg.VecVirtual)
}

func (m avx) multiply(dst, a, b address) {
	columns := m.loadColumns(a, 4)
	for at := 0; at < matrixBytes; at += m.bytes {
		// Only b's last column has a fourth element.
		used := 3 + (at+m.bytes)/matrixBytes
		m.store(m.multiplyColumns(columns[:used], b.Offset(at)), dst.Offset(at))
	}
}

// extendBounds transforms a box's centre in the low half of a vector, and its extent in the high half.
func (m avx) extendBounds(corners address, boxes func(grow func(matrix, box address))) {
	oneColumn := avx{vector: build.XMM}
	low, high := oneColumn.load(corners), oneColumn.load(corners.Offset(columnBytes))
	absoluteHigh := m.load(m.bits(1<<32 - 1))
	build.VINSERTF128(operand.U8(1), m.bits(signBit-1), absoluteHigh, absoluteHigh)
	boxes(func(matrix, box address) {
		columns := m.loadColumns(matrix, 3)
		for _, column := range columns {
			build.VANDPS(absoluteHigh, column, column)
		}
		transformed, center, extent, corner := m.multiplyColumns(columns, box), build.XMM(), build.XMM(), build.XMM()
		build.VEXTRACTF128(operand.U8(1), transformed, extent)
		build.VADDPS(matrix.Offset(3*columnBytes), transformed.AsX(), center)
		build.VSUBPS(extent, center, corner)
		build.VMINPS(corner, low, low)
		build.VADDPS(extent, center, corner)
		build.VMAXPS(corner, high, high)
	})
	m.store(low, corners)
	m.store(high, corners.Offset(columnBytes))
}
