package main

import (
	"fmt"
	"log"
)

// An opcode is an instruction on four floats, with zeros in its register fields.
type opcode struct {
	mnemonic string
	bits     uint32
	// byElement is the form whose last operand is one lane, if there is one.
	byElement uint32
}

// These are from the "Advanced SIMD" classes of the Arm Architecture Reference Manual, with Q = 1 and sz = 0.
var (
	fadd    = opcode{"fadd", 0x4e20d400, 0}
	fsub    = opcode{"fsub", 0x4ea0d400, 0}
	fmul    = opcode{"fmul", 0x6e20dc00, 0x4f809000}
	fdiv    = opcode{"fdiv", 0x6e20fc00, 0}
	fmla    = opcode{"fmla", 0x4e20cc00, 0x4f801000}
	fmls    = opcode{"fmls", 0x4ea0cc00, 0}
	fmin    = opcode{"fmin", 0x4ea0f400, 0}
	fmax    = opcode{"fmax", 0x4e20f400, 0}
	frsqrts = opcode{"frsqrts", 0x4ea0fc00, 0}

	fabs    = opcode{"fabs", 0x4ea0f800, 0}
	fsqrt   = opcode{"fsqrt", 0x6ea1f800, 0}
	frsqrte = opcode{"frsqrte", 0x6ea1d800, 0}
)

// word emits an instruction as a number. Its quads fill register fields that start at these bits, and format spells them.
func (l *listing) word(bits uint32, fields []int, format string, quads ...*quad) {
	l.put(instruction{quads, func() string {
		word, operands := bits, make([]any, len(quads))
		for i, q := range quads {
			word |= uint32(q.number) << fields[i]
			operands[i] = q
		}
		return fmt.Sprintf("WORD $0x%08x // %s", word, fmt.Sprintf(format, operands...))
	}})
}

// Where the destination and the two sources go.
var arithmeticFields = []int{0, 5, 16}

// op emits an instruction with its operands in Arm's order, the destination first, and returns that.
func (l *listing) op(code opcode, quads ...*quad) *quad {
	format := code.mnemonic + " v%v.4s"
	for range quads[1:] {
		format += ", v%v.4s"
	}
	l.word(code.bits, arithmeticFields, format, quads...)
	return quads[0]
}

// opByElement is op with one lane of b instead of all four.
func (l *listing) opByElement(code opcode, dst, a, b *quad, lane int) *quad {
	bits := code.byElement | uint32(lane&1)<<21 | uint32(lane>>1)<<11
	l.word(bits, arithmeticFields, fmt.Sprintf("%s v%%v.4s, v%%v.4s, v%%v.s[%d]", code.mnemonic, lane), dst, a, b)
	return dst
}

// storeNonTemporal stores a pair, with the hint that it will not be read soon.
func (l *listing) storeNonTemporal(from pair, to address) {
	if to.Disp%16 != 0 || to.Disp < 0 || to.Disp/16 > 63 {
		log.Fatalf("%s: stnp cannot reach offset %d", l.name, to.Disp)
	}
	base := uint32(to.Base.ID().Index())
	bits := 0xac000000 | uint32(to.Disp/16)<<15 | base<<5
	l.word(bits, []int{0, 10}, fmt.Sprintf("stnp q%%v, q%%v, [x%d, #%d]", base, to.Disp), from[0], from[1])
}
