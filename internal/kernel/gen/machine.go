package main

import (
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

type (
	// A value is a vector of floats: a register, a constant, an [address] or a [broadcast].
	value = operand.Op
	// An address is a general register, perhaps a second one, and an offset.
	address = operand.Mem
	// A broadcast is one float in memory that is replicated to every lane. It can be the first factor of mul and accumulate.
	broadcast struct{ address }
)

// A machine is an instruction set, as far as the kernels tell one from another.
type machine interface {
	control
	arithmetic
	routines
}

// control is functions, loops and addresses.
type control interface {
	// beginFunction starts a function. Its parameters are pointers to untyped memory, counts and floats.
	beginFunction(name, parameters string)
	endFunction()
	// releaseRegisters declares that no value so far is used again.
	releaseRegisters()
	// runScoped runs body, and declares that the values that it defines are not used again.
	runScoped(body func())
	integer(parameter string) reg.Register
	splatParameter(name string) value
	// local reserves stack.
	local(bytes int) address

	// repeat runs body count times, which may be 0, and clobbers count.
	repeat(count reg.Register, body func())
	decrement(count reg.Register)
	loadUint32(from address) reg.Register
	advance(p address, bytes int)
	clone(p address) address
	// flatten adds up an address of two registers, and may clobber the second.
	flatten(p address) address
	// hasCacheControl reports whether prefetch and stream are more than nothing and a store.
	hasCacheControl() bool
	// prefetch requests a cache line that will soon be written. The address need not be valid.
	prefetch(p address)
	// element returns the address in an array for the 32-bit index that is stored at index.
	element(array, index address, elementBytes int) address
}

// arithmetic works lane by lane. Operands called v or sum are registers that take the result, and of two factors the
// second is a register.
type arithmetic interface {
	vectorBytes() int
	float(x float32) value
	// load returns a copy in a register.
	load(from value) value
	store(from, to value)
	// stream is a non-temporal store.
	stream(from, to value)

	mul(a, b value) value
	scale(by, v value)
	addTo(by, v value)
	subtractFrom(by, v value)
	sqrt(v value)
	// divide sets v to numerator / v.
	divide(numerator float32, v value)
	// accumulate adds a·b to sum, and deduct subtracts it.
	accumulate(a, b, sum value)
	subtractProduct(a, b, sum value)
	// mulAdd returns a·b + c. It may clobber a, and c if that is a register.
	mulAdd(a, b, c value) value
	// flipWhereNegative negates each of vs in the lanes where sign is negative.
	flipWhereNegative(sign value, vs []value)
}

// routines are the steps that each instruction set implements separately.
type routines interface {
	// packNormal normalizes x, y and z, and packs them in 10 bits each. It clobbers them.
	packNormal(normal [3]value) value
	// storeMatrices writes a matrix for each lane. It requests each column's four rows in order, of which the
	// first and third must be registers.
	storeMatrices(dst address, column func(int) [4]value)
	// multiply sets the matrix dst to a × b, where b is affine.
	multiply(dst, a, b address)
	// extendBounds extends a low and a high corner around each transformed box that boxes passes to grow.
	extendBounds(corners address, boxes func(grow func(matrix, box address)))
}

func pointer(m machine, parameter string) address { return address{Base: m.integer(parameter)} }

// forEachVector calls body with the byte offset of each vector in a row of rowSize bytes.
func forEachVector(m machine, rowSize int, body func(offset int)) {
	for offset := 0; offset < rowSize; offset += m.vectorBytes() {
		m.runScoped(func() { body(offset) })
	}
}

// index returns base plus the 32-bit byte offset that is stored at offset.
func index(m machine, base, offset address) address {
	return address{Base: base.Base, Index: m.loadUint32(offset), Scale: 1}
}

// dot returns the sum of the products of a and b. b must be registers.
func dot(m machine, a, b []value) value {
	sum := m.mul(a[0], b[0])
	for i := 1; i < len(a); i++ {
		m.accumulate(a[i], b[i], sum)
	}
	return sum
}

const (
	signBit = 1 << 31
	// epsilon is added to squared lengths, so that a zero vector stays zero when it is normalised.
	epsilon = 1e-36
)
