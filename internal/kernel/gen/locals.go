package main

// These kernels work on eight nodes at once, each row being one number of all eight.
const (
	laneBytes   = 32
	localsBytes = 10 * laneBytes

	translationRow, rotationRow, scaleRow = 0, 3, 7
)

var vectorRows = []int{translationRow, translationRow + 1, translationRow + 2, scaleRow, scaleRow + 1, scaleRow + 2}

func row(p address, r int) address { return p.Offset(r * laneBytes) }

// A quaternion is x, y, z and w, in registers or in memory.
type quaternion = []value

func getRotationRows(locals address) quaternion {
	return quaternion{row(locals, rotationRow), row(locals, rotationRow+1), row(locals, rotationRow+2), row(locals, rotationRow+3)}
}

func loadAll(m machine, from quaternion) (loaded quaternion) {
	for _, component := range from {
		loaded = append(loaded, m.load(component))
	}
	return loaded
}

func squaredLength(m machine, q quaternion) value {
	sum := dot(m, q, q)
	m.addTo(m.float(epsilon), sum)
	return sum
}

// normalize scales q, in registers, to unit length.
func normalize(m machine, q quaternion) {
	scale := squaredLength(m, q)
	m.sqrt(scale)
	m.divide(1, scale)
	for _, component := range q {
		m.scale(scale, component)
	}
}

// addDifference sets dst to dst + weight·(to − from). to is a register, and is overwritten.
func addDifference(m machine, dst, to, from, weight value) {
	m.subtractFrom(from, to)
	m.store(m.mulAdd(to, weight, dst), dst)
}

func lerp(m machine) {
	m.beginFunction("lerpVector", "dst, from, to *byte, groups int, t float32")
	dst, from, to, t := pointer(m, "dst"), pointer(m, "from"), pointer(m, "to"), m.splatParameter("t")
	m.repeat(m.integer("groups"), func() {
		forEachVector(m, localsBytes, func(offset int) {
			a, b := m.load(from.Offset(offset)), m.load(to.Offset(offset))
			m.subtractFrom(a, b)
			m.store(m.mulAdd(b, t, a), dst.Offset(offset))
		})
		for _, p := range []address{dst, from, to} {
			m.advance(p, localsBytes)
		}
	})
	m.endFunction()
}

// layer writes a kernel that moves dst by a fraction of the way from base to src. Vectors always add that difference;
// rotate handles the rotations.
func layer(m machine, name string, rotate func(dst, src, base quaternion, fraction value)) {
	m.beginFunction(name, "dst, src, base, mask *byte, groups int, weight float32")
	dst, src, base, mask, weight := pointer(m, "dst"), pointer(m, "src"), pointer(m, "base"), pointer(m, "mask"), m.splatParameter("weight")
	m.repeat(m.integer("groups"), func() {
		forEachVector(m, laneBytes, func(offset int) {
			dst, src, base := dst.Offset(offset), src.Offset(offset), base.Offset(offset)
			fraction := m.mul(mask.Offset(offset), weight)
			for _, r := range vectorRows {
				addDifference(m, row(dst, r), m.load(row(src, r)), row(base, r), fraction)
			}
			rotate(getRotationRows(dst), loadAll(m, getRotationRows(src)), getRotationRows(base), fraction)
		})
		for _, p := range []address{dst, src, base} {
			m.advance(p, localsBytes)
		}
		m.advance(mask, laneBytes)
	})
	m.endFunction()
}

func mix(m machine) {
	layer(m, "mixVector", func(dst, src, base quaternion, fraction value) {
		normalize(m, src)
		m.flipWhereNegative(dot(m, base, src), src)
		for i := range dst {
			addDifference(m, dst[i], src[i], base[i], fraction)
		}
	})
}

func add(m machine) {
	layer(m, "addVector", func(dst, src, base quaternion, fraction value) {
		delta := product(m, base, src, true)
		normalize(m, delta)
		m.flipWhereNegative(delta[3], delta)
		one := m.load(m.float(1))
		m.subtractFrom(one, delta[3])
		delta[3] = m.mulAdd(delta[3], fraction, one)
		for _, component := range delta[:3] {
			m.scale(fraction, component)
		}
		for i, component := range product(m, dst, delta, false) {
			m.store(component, dst[i])
		}
	})
}

// product returns a·b, or with conjugate a⁻¹·b times a's squared length. b must be registers.
func product(m machine, a, b quaternion, conjugate bool) (result quaternion) {
	const w = 3
	// For each component of the result, which component of b goes with a's x, y and z, and with which sign.
	terms := [4][3]struct {
		b        int
		negative bool
	}{
		{{w, false}, {2, false}, {1, true}},
		{{2, true}, {w, false}, {0, false}},
		{{1, false}, {0, true}, {w, false}},
		{{0, true}, {1, true}, {2, true}},
	}
	for i := range terms {
		sum := m.mul(a[w], b[i])
		for k, term := range terms[i] {
			if term.negative != conjugate {
				m.subtractProduct(a[k], b[term.b], sum)
			} else {
				m.accumulate(a[k], b[term.b], sum)
			}
		}
		result = append(result, sum)
	}
	return result
}

// compose converts translation, rotation and scale (TRS) to matrices.
func compose(m machine) {
	eachGroup := func(body func(dst, locals address)) {
		dst, locals := pointer(m, "affines"), pointer(m, "locals")
		m.repeat(m.integer("groups"), func() {
			forEachVector(m, laneBytes, func(offset int) { body(dst.Offset(offset/4*matrixBytes), locals.Offset(offset)) })
			m.advance(dst, 8*matrixBytes)
			m.advance(locals, localsBytes)
		})
	}
	// The divisions come first, in a loop short enough for them to overlap. Each result is stored at the start of its nodes' matrices.
	eachGroup(func(dst, locals address) {
		k := squaredLength(m, loadAll(m, getRotationRows(locals)))
		m.divide(2, k)
		m.store(k, dst)
	})
	eachGroup(func(dst, locals address) {
		q, k := loadAll(m, getRotationRows(locals)), m.load(dst)
		qk := quaternion{m.mul(k, q[0]), m.mul(k, q[1]), m.mul(k, q[2])}
		m.storeMatrices(dst, func(column int) [4]value {
			if column < 3 {
				return axis(m, column, q, qk, row(locals, scaleRow+column))
			}
			x, y, z := row(locals, translationRow), row(locals, translationRow+1), row(locals, translationRow+2)
			return [4]value{m.load(x), y, m.load(z), m.float(1)}
		})
	})
}

// axis returns a scaled column of q's matrix. qk is q's x, y and z, times 2 over its squared length.
func axis(m machine, column int, q, qk quaternion, scale value) (rows [4]value) {
	next, last := (column+1)%3, (column+2)%3
	diagonal, below, above := m.load(m.float(1)), m.mul(q[column], qk[next]), m.mul(q[column], qk[last])
	m.subtractProduct(q[next], qk[next], diagonal)
	m.subtractProduct(q[last], qk[last], diagonal)
	m.accumulate(q[3], qk[last], below)
	m.subtractProduct(q[3], qk[next], above)
	for i, element := range []value{diagonal, below, above} {
		rows[(column+i)%3] = m.mul(scale, element)
	}
	rows[3] = m.float(0)
	return rows
}
