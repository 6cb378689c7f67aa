package main

import (
	"fmt"

	"github.com/mmcloughlin/avo/reg"
)

var arm64Dialect = dialect{
	// These are free on every system. That leaves out the linker's R16 and R17, R18, which darwin and windows reserve,
	// and R26 to R30, which are Go's.
	generalIndices: []reg.Index{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15, 19, 20, 21, 22, 23, 24, 25},
	quadCount:      32,
	note:           "Each WORD is an instruction that Go's assembler lacks, and is followed by its spelling in Arm's syntax.",
}

func (neon) runScoped(body func()) { body() }
func (neon) hasCacheControl() bool { return true }

// constant returns a register that has these bits in every lane from the start of the function.
func (m neon) constant(bits uint32) *quad {
	if m.constants[bits] == nil {
		q, r := &quad{first: -1}, m.general()
		m.setup = append(m.setup, newInstruction("MOVW $0x%08x, %v", bits, r), newInstruction("VDUP %v, V%v.S4", r, q))
		m.constants[bits] = q
	}
	return m.constants[bits]
}

// compute runs an instruction whose last operand is a new general register, and returns that.
func (m neon) compute(format string, operands ...any) reg.Register {
	r := m.general()
	m.emit(format+", %v", append(operands, r)...)
	return r
}

func (m neon) integer(parameter string) reg.Register {
	return m.compute("MOVD %s", m.parameter(parameter))
}

func (m neon) local(bytes int) address {
	// The link register is saved in the 8 bytes at RSP, and the frame follows. 8 more keep the vectors aligned.
	p := address{Base: stackPointer, Disp: 16 + m.frame}
	m.frame += 8 + bytes
	return p
}

func (m neon) repeat(count reg.Register, body func()) {
	m.labels++
	top, end := fmt.Sprint("loop", m.labels), fmt.Sprint("end", m.labels)
	m.decrement(count)
	m.emit("BLT %s", end)
	start := len(m.body)
	m.label(top)
	body()
	m.decrement(count)
	m.emit("BGE %s", top)
	m.extendLiveRanges(start)
	m.label(end)
}

func (m neon) label(name string) {
	m.emit("%s:", name)
	clear(m.loaded)
}

func (m neon) advance(p address, bytes int) {
	m.emit("ADD $%d, %v", bytes, p.Base)
	clear(m.loaded)
}

func (m neon) prefetch(p address)                   { m.emit("PRFM %v, PSTL1KEEP", m.flatten(p)) }
func (m neon) decrement(count reg.Register)         { m.emit("SUBS $1, %v", count) }
func (m neon) loadUint32(from address) reg.Register { return m.compute("MOVWU %v", from) }
func (m neon) clone(p address) address              { return address{Base: m.compute("MOVD %v", p.Base)} }

func (m neon) flatten(p address) address {
	if p.Index == nil {
		return p
	}
	return address{Base: m.compute("ADD %v, %v", p.Index, p.Base), Disp: p.Disp}
}

func (m neon) element(array, index address, elementBytes int) address {
	return address{Base: m.compute("MADD %v, %v, %v", m.loadUint32(index), array.Base, m.compute("MOVD $%d", elementBytes))}
}
