package main

import (
	"fmt"
	"math"

	"github.com/mmcloughlin/avo/build"
	"github.com/mmcloughlin/avo/operand"
	"github.com/mmcloughlin/avo/reg"
)

// An avx is an amd64 machine.
type avx struct {
	bytes  int
	vector func() reg.VecVirtual
	rsqrt  func(...operand.Op)
}

var (
	avx2   = avx{32, build.YMM, func(ops ...operand.Op) { build.VRSQRTPS(ops[0], ops[1]) }}
	avx512 = avx{64, build.ZMM, build.VRSQRT14PS}
)

func (avx) beginFunction(name, parameters string) {
	build.TEXT(name, build.NOSPLIT, "func("+parameters+")")
	build.Pragma("noescape")
}

func (avx) endFunction() {
	build.VZEROUPPER()
	build.RET()
}

// releaseRegisters is unnecessary with avo, which analyses liveness.
func (avx) releaseRegisters() {}

func (avx) runScoped(body func()) { body() }
func (avx) hasCacheControl() bool { return true }

func (avx) fence() {
	build.TEXT("storeFence", build.NOSPLIT, "func()")
	build.SFENCE()
	build.RET()
}

func (avx) integer(parameter string) reg.Register {
	return build.Load(build.Param(parameter), build.GP64())
}

func (m avx) splatParameter(name string) value {
	return m.splat(build.Load(build.Param(name), build.XMM()))
}

var labels int

func (m avx) repeat(count reg.Register, body func()) {
	labels++
	top, test := fmt.Sprint("loop", labels), fmt.Sprint("test", labels)
	build.JMP(operand.LabelRef(test))
	build.Label(top)
	body()
	build.Label(test)
	m.decrement(count)
	build.JGE(operand.LabelRef(top))
}

func (avx) local(bytes int) address      { return build.AllocLocal(bytes) }
func (avx) decrement(count reg.Register) { build.DECQ(count) }
func (avx) advance(p address, bytes int) { build.ADDQ(operand.U32(bytes), p.Base) }

func (avx) prefetch(p address) { build.PREFETCHT0(p) }

func (avx) loadUint32(from address) reg.Register {
	r := build.GP64()
	build.MOVL(from, r.As32())
	return r
}

func (avx) clone(p address) address {
	r := build.GP64()
	build.MOVQ(p.Base, r)
	return address{Base: r}
}

func (avx) flatten(p address) address {
	build.ADDQ(p.Base, p.Index)
	return address{Base: p.Index, Disp: p.Disp}
}

func (m avx) element(array, index address, elementBytes int) address {
	offset := m.loadUint32(index)
	build.IMUL3Q(operand.U32(elementBytes), offset, offset)
	return m.flatten(array.Idx(offset, 1))
}

var constants = map[uint32]address{}

// bits returns the address of a constant of the widest vector size, with this value in every lane.
func (avx) bits(lane uint32) address {
	if _, exists := constants[lane]; !exists {
		constants[lane] = build.GLOBL(fmt.Sprintf("x%08x", lane), build.RODATA|build.NOPTR)
		for offset := 0; offset < avx512.bytes; offset += 8 {
			build.DATA(offset, operand.U64(uint64(lane)<<32|uint64(lane)))
		}
	}
	return constants[lane]
}

func (m avx) load(from value) value {
	v := m.vector()
	build.VMOVUPS(from, v)
	return v
}

func (m avx) splat(from operand.Op) value {
	v := m.vector()
	build.VBROADCASTSS(from, v)
	return v
}

// materialize returns v, in a register if it is a broadcast.
func (m avx) materialize(v value) value {
	if one, ok := v.(broadcast); ok {
		return m.splat(one.address)
	}
	return v
}

func (m avx) vectorBytes() int                  { return m.bytes }
func (m avx) float(x float32) value             { return m.bits(math.Float32bits(x)) }
func (avx) store(from, to value)                { build.VMOVUPS(from, to) }
func (avx) stream(from, to value)               { build.VMOVNTPS(from, to) }
func (avx) scale(by, v value)                   { build.VMULPS(by, v, v) }
func (avx) addTo(by, v value)                   { build.VADDPS(by, v, v) }
func (avx) subtractFrom(by, v value)            { build.VSUBPS(by, v, v) }
func (avx) sqrt(v value)                        { build.VSQRTPS(v, v) }
func (m avx) divide(numerator float32, v value) { build.VDIVPS(v, m.load(m.float(numerator)), v) }
func (avx) subtractProduct(a, b, sum value)     { build.VFNMADD231PS(a, b, sum) }

func (m avx) mul(a, b value) value {
	a, v := m.materialize(a), m.vector()
	build.VMULPS(a, b, v)
	return v
}

func (m avx) accumulate(a, b, sum value) {
	if one, ok := a.(broadcast); ok && m.bytes == avx512.bytes {
		build.VFMADD231PS_BCST(one.address, b, sum)
		return
	}
	build.VFMADD231PS(m.materialize(a), b, sum)
}

func (avx) mulAdd(a, b, c value) value {
	build.VFMADD213PS(c, b, a)
	return a
}

func (m avx) flipWhereNegative(sign value, vs []value) {
	flip := m.vector()
	build.VANDPS(m.bits(signBit), sign, flip)
	for _, v := range vs {
		build.VXORPS(flip, v, v)
	}
}
