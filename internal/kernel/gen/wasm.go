package main

import (
	"fmt"
	"math"
	"strings"

	"github.com/mmcloughlin/avo/reg"
)

// wasm is the WebAssembly machine, with 128-bit SIMD. Its registers are the local variables that Go's assembler declares.
//
// That assembler cannot encode the immediates of shuffles and splatting loads, so neither is used. Nor is the fused
// multiply-add of relaxed SIMD, without which a browser would reject the whole program.
type wasm struct{ *listing }

var wasmDialect = dialect{
	generalIndices: []reg.Index{0, 1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11, 12, 13, 14, 15},
	quadCount:      16,
	note:           "Each line is one statement in postfix order, and leaves the operand stack empty.",
}

type (
	// A vectorConstant has these bits in every lane.
	vectorConstant uint32
	// An expression is operands and mnemonics in postfix order. It is evaluated by the statement that uses it.
	expression []any
)

// Asm implements [value], but is never printed. Nor are the others.
func (vectorConstant) Asm() string { return "constant" }
func (expression) Asm() string     { return "expression" }
func (*quad) Asm() string          { return "quad" }

// emitStatement emits one line. Each term is a value or a general register to push, or an instruction. A destination pops.
func (m wasm) emitStatement(terms ...any) {
	var instructions []string
	var operands []any
	var appendTerm func(term any)
	appendTerm = func(term any) {
		var format string
		switch typed := term.(type) {
		case string:
			instructions = append(instructions, typed)
			return
		case expression:
			for _, inner := range typed {
				appendTerm(inner)
			}
			return
		case vectorConstant:
			instructions = append(instructions, fmt.Sprintf("V128Const $0x%08x%08[1]x, $0x%08[1]x%08[1]x", uint32(typed)))
			return
		case *quad:
			format = "Get V%v"
		case reg.Register:
			format = "Get %v"
		case address:
			format = "V128Load %v"
		case broadcast:
			format, term = "F32Load %v; F32x4Splat", typed.address
		case destination:
			format, term = "Set %v", typed.register
			if _, isVector := term.(*quad); isVector {
				format = "Set V%v"
			}
		}
		instructions, operands = append(instructions, format), append(operands, term)
	}
	appendTerm(expression(terms))
	m.emit(strings.Join(instructions, "; "), operands...)
}

// A destination is a quad or a general register that receives the top of the stack.
type destination struct{ register any }

// assign evaluates terms into register, and returns that.
func (m wasm) assign[R any](register R, terms ...any) R {
	m.emitStatement(expression(terms), destination{register})
	return register
}

func formatInteger(x int) string { return fmt.Sprint("I64Const $", x) }

// formatImmediate returns an instruction with an offset or a lane. The assembler reads that from the second operand, and
// for a vector instruction it takes a single operand as the first.
func formatImmediate(mnemonic string, immediate int) string {
	return fmt.Sprintf("%s $0, $%d", mnemonic, immediate)
}

func (m wasm) runScoped(body func()) {
	generalCount := m.generals
	body()
	m.generals = generalCount
}

func (m wasm) integer(parameter string) reg.Register {
	return m.assign(m.general(), "I64Load "+m.parameter(parameter))
}

func (m wasm) splatParameter(name string) value {
	return m.assign(m.quad(), "F32Load "+m.parameter(name), "F32x4Splat")
}

func (wasm) local(int) address { panic("the wasm machine has no stack frame") }

func (m wasm) repeat(count reg.Register, body func()) {
	m.emitStatement(count, "I64Eqz", "I32Eqz", "If")
	start := len(m.body)
	m.emit("Loop")
	body()
	m.decrement(count)
	m.emitStatement(count, formatInteger(0), "I64Ne", "BrIf $0")
	m.extendLiveRanges(start)
	m.emit("End; End")
}

func (m wasm) decrement(count reg.Register) { m.assign(count, count, formatInteger(1), "I64Sub") }
func (m wasm) advance(p address, bytes int) { m.assign(p.Base, p.Base, formatInteger(bytes), "I64Add") }
func (m wasm) clone(p address) address      { return address{Base: m.assign(m.general(), p.Base)} }
func (wasm) hasCacheControl() bool          { return false }
func (wasm) prefetch(address)               {}

func (m wasm) loadUint32(from address) reg.Register {
	r := m.general()
	m.emit("I64Load32U %v; Set %v", from, r)
	return r
}

// flatten also removes a negative offset, which a load cannot have.
func (m wasm) flatten(p address) address {
	if p.Index == nil {
		return p
	}
	sum := expression{p.Base, p.Index, "I64Add"}
	if p.Disp < 0 {
		sum = append(sum, formatInteger(p.Disp), "I64Add")
	}
	return address{Base: m.assign(m.general(), sum), Disp: max(p.Disp, 0)}
}

func (m wasm) element(array, index address, elementBytes int) address {
	r := m.loadUint32(index)
	return address{Base: m.assign(r, r, formatInteger(elementBytes), "I64Mul", array.Base, "I64Add")}
}

func (wasm) vectorBytes() int        { return columnBytes }
func (wasm) float(x float32) value   { return vectorConstant(math.Float32bits(x)) }
func (m wasm) load(from value) value { return m.assign(m.quad(), from) }
func (m wasm) stream(from, to value) { m.store(from, to) }

func (m wasm) store(from, to value) { m.storeAs("V128Store", from, to.(address)) }

func (m wasm) storeAs(mnemonic string, from value, to address) {
	m.emitStatement(to.Base, "I32WrapI64", from, formatImmediate(mnemonic, to.Disp))
}

func (m wasm) mul(a, b value) value              { return m.assign(m.quad(), a, b, "F32x4Mul") }
func (m wasm) scale(by, v value)                 { m.assign(v, v, by, "F32x4Mul") }
func (m wasm) addTo(by, v value)                 { m.assign(v, v, by, "F32x4Add") }
func (m wasm) subtractFrom(by, v value)          { m.assign(v, v, by, "F32x4Sub") }
func (m wasm) sqrt(v value)                      { m.assign(v, v, "F32x4Sqrt") }
func (m wasm) divide(numerator float32, v value) { m.assign(v, m.float(numerator), v, "F32x4Div") }
func (m wasm) accumulate(a, b, sum value)        { m.addTo(expression{a, b, "F32x4Mul"}, sum) }
func (m wasm) subtractProduct(a, b, sum value)   { m.subtractFrom(expression{a, b, "F32x4Mul"}, sum) }
func (m wasm) mulAdd(a, b, c value) value        { return m.assign(a, a, b, "F32x4Mul", c, "F32x4Add") }

func (m wasm) flipWhereNegative(sign value, vs []value) {
	flip := m.assign(m.quad(), sign, vectorConstant(signBit), "V128And")
	for _, v := range vs {
		m.assign(v, v, flip, "V128Xor")
	}
}
