package main

import "math"

// neon is the arm64 machine. Its vectors are pairs of registers: one instruction loads or stores a pair, each joint
// that is loaded serves eight vertices, and the two halves give the processor independent work.
type neon struct{ *listing }

// A pair is eight floats.
type pair [2]*quad

const pairBytes = 32

// Asm implements [value]. Only its halves are ever printed.
func (pair) Asm() string { return "pair" }

func (neon) vectorBytes() int { return pairBytes }

func (m neon) float(x float32) value {
	q := m.constant(math.Float32bits(x))
	return pair{q, q}
}

func (m neon) splatParameter(name string) value {
	q := m.quad()
	m.emit("FMOVS %s, F%v", m.parameter(name), q)
	m.emit("VDUP V%v.S[0], V%v.S4", q, q)
	return pair{q, q}
}

func (m neon) loadPair(from address) pair {
	v := pair{m.quad(), m.quad()}
	m.emit("FLDPQ %v, (F%v, F%v)", from, v[0], v[1])
	return v
}

func (m neon) load(from value) value {
	if p, ok := from.(address); ok {
		return m.loadPair(p)
	}
	var v pair
	for half, q := range from.(pair) {
		v[half] = m.quad()
		m.emit("VMOV V%v.B16, V%v.B16", q, v[half])
	}
	return v
}

// read returns registers that hold v and must not be changed.
func (m neon) read(v value) pair {
	p, ok := v.(address)
	if !ok {
		return v.(pair)
	}
	if _, ok := m.loaded[p]; !ok {
		m.loaded[p] = m.loadPair(p)
	}
	return m.loaded[p]
}

func (m neon) store(from, to value) {
	v := from.(pair)
	m.emit("FSTPQ (F%v, F%v), %v", v[0], v[1], to)
	clear(m.loaded)
}

func (m neon) stream(from, to value) {
	m.storeNonTemporal(from.(pair), to.(address))
	clear(m.loaded)
}

// fence orders earlier stores before later ones for the whole system, since the reader may be a GPU.
func (m neon) fence() {
	m.beginFunction("storeFence", "")
	m.emit("DMB $14 // st")
	m.endFunction()
}

// apply runs an instruction on both halves, into dst or, if that is nil, into new registers. b is nil for an instruction
// with one source, and can be a broadcast.
func (m neon) apply(code opcode, dst, a, b value) value {
	result, _ := dst.(pair)
	first := m.read(a)
	var emit func(half int)
	switch b := b.(type) {
	case nil:
		emit = func(half int) { m.op(code, result[half], first[half]) }
	case broadcast:
		within := b.Disp % pairBytes
		holder := m.read(b.Offset(-within))[within/16]
		emit = func(half int) { m.opByElement(code, result[half], first[half], holder, within%16/4) }
	default:
		second := m.read(b)
		emit = func(half int) { m.op(code, result[half], first[half], second[half]) }
	}
	for half := range result {
		if dst == nil {
			result[half] = m.quad()
		}
		emit(half)
	}
	return result
}

func (m neon) mul(a, b value) value              { return m.apply(fmul, nil, b, a) }
func (m neon) scale(by, v value)                 { m.apply(fmul, v, v, by) }
func (m neon) addTo(by, v value)                 { m.apply(fadd, v, v, by) }
func (m neon) subtractFrom(by, v value)          { m.apply(fsub, v, v, by) }
func (m neon) sqrt(v value)                      { m.apply(fsqrt, v, v, nil) }
func (m neon) divide(numerator float32, v value) { m.apply(fdiv, v, m.float(numerator), v) }
func (m neon) accumulate(a, b, sum value)        { m.apply(fmla, sum, b, a) }
func (m neon) subtractProduct(a, b, sum value)   { m.apply(fmls, sum, b, a) }

func (m neon) mulAdd(a, b, c value) value {
	if p, ok := c.(address); ok {
		c = m.loadPair(p)
	}
	m.accumulate(a, b, c)
	return c
}

func (m neon) flipWhereNegative(sign value, vs []value) {
	for half, q := range sign.(pair) {
		flip := m.quad()
		m.emit("VAND V%v.B16, V%v.B16, V%v.B16", m.constant(signBit), q, flip)
		for _, v := range vs {
			m.emit("VEOR V%v.B16, V%[2]v.B16, V%[2]v.B16", flip, v.(pair)[half])
		}
	}
}
