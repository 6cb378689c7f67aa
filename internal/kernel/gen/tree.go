package main

// These kernels work on one matrix at a time, with a column in each 128 bits.
const (
	columnBytes = 16
	matrixBytes = 4 * columnBytes
	linkBytes   = 8
	boxBytes    = 2*columnBytes + 4

	// Poses are contiguous, so the memory at this offset from a matrix is written a pose or two later.
	prefetchBytes = 4096
)

// chain multiplies each node's matrix by its parent's.
func chain(m machine) {
	world, locals, links := pointer(m, "world"), pointer(m, "affines"), pointer(m, "links")
	m.repeat(m.integer("linkCount"), func() {
		node := index(m, world, links)
		m.prefetch(node.Offset(prefetchBytes))
		m.multiply(node, index(m, world, links.Offset(4)), locals.Idx(node.Index, 1).Offset(-matrixBytes))
		m.advance(links, linkBytes)
	})
}

// bind multiplies each joint's matrix by its inverse bind matrix.
func bind(m machine) {
	palette, world, inverseBinds, joints := pointer(m, "palette"), pointer(m, "world"), pointer(m, "inverseBinds"), pointer(m, "joints")
	m.repeat(m.integer("jointCount"), func() {
		m.prefetch(palette.Offset(prefetchBytes))
		m.multiply(palette, index(m, world, joints), inverseBinds)
		m.advance(palette, matrixBytes)
		m.advance(inverseBinds, matrixBytes)
		m.advance(joints, 4)
	})
}

// enclose transforms each box, which is a centre, an extent and its matrix's offset, and extends corners around it.
func enclose(m machine) {
	corners, world, boxes := pointer(m, "corners"), pointer(m, "world"), pointer(m, "boxes")
	m.extendBounds(corners, func(grow func(matrix, box address)) {
		m.repeat(m.integer("boxCount"), func() {
			grow(index(m, world, boxes.Offset(2*columnBytes)), boxes)
			m.advance(boxes, boxBytes)
		})
	})
}
