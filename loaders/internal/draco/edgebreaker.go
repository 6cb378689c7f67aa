package draco

import "errors"

// The Edgebreaker symbols, numbered as in the valence encoding. Each adds a face to the active edge.
const (
	symbolC = iota // closes the fan of a vertex
	symbolS        // joins two active edges, and merges a vertex of each
	symbolL        // adds a vertex, and leaves the left edge open
	symbolR        // adds a vertex, and leaves the right edge open
	symbolE        // starts a new region
)

const minValence, maxValence = 2, 7

// A topologySplit makes an edge of one face active for a later symbolS, which closes a handle or a hole.
type topologySplit struct {
	sourceFace, splitFace uint32
	isRightEdge           bool
}

// An edgebreaker rebuilds the faces, in the reverse of the encoder's order.
type edgebreaker struct {
	connectivity
	symbolCount int
	splits      []topologySplit // the next is last

	symbolBits     []byte                                // in the standard encoding
	valenceSymbols [maxValence - minValence + 1][]uint32 // in the valence encoding, by context; the next is last
	valences       []uint32                              // by vertex, in the valence encoding

	activeCorners []uint32 // a stack; each is opposite an open edge
	merges        []uint32 // pairs of a vertex and the one that replaced it
}

func (d *Decoder) decodeEdgebreaker() {
	in := &d.input
	const standardEncoding, valenceEncoding = 0, 2
	encoding := in.readByte()
	if encoding != standardEncoding && encoding != valenceEncoding {
		failf("the Edgebreaker encoding is %d, expected 0 (standard) or 2 (valence)", encoding)
	}
	vertexCount, faceCount := in.readCount("the vertex count", maxElementCount), in.readCount("the face count", maxElementCount)
	seamStreams := make([]bitStream, in.readByte())
	e := &edgebreaker{symbolCount: in.readCount("the symbol count", faceCount)}
	checkCount("the face count", uint64(faceCount), 2*e.symbolCount)
	mergeCount := in.readCount("the split symbol count", e.symbolCount)
	vertexCount = checkCount("the vertex count", uint64(vertexCount), 3*faceCount) + mergeCount
	e.splits = d.readTopologySplits(e.symbolCount)
	if encoding == standardEncoding {
		e.symbolBits = in.readBytes(in.readVarint())
		checkCount("the symbol count", uint64(e.symbolCount), 8*min(len(e.symbolBits), maxElementCount/8))
	}
	startFaces := in.readBitStream()
	for i := range seamStreams {
		seamStreams[i] = in.readBitStream()
	}
	if encoding == valenceEncoding {
		for i := range e.valenceSymbols {
			e.valenceSymbols[i] = d.allocateUninitialized(in.readCount("a valence's symbol count", e.symbolCount), 1)
			d.decodeSymbols(e.valenceSymbols[i], 1)
		}
		e.valences = d.allocateZeroed(vertexCount, 1)
	}
	e.vertices, e.opposites = d.allocateZeroed(faceCount+1, 4), d.allocateZeroed(faceCount+1, 4)
	e.leftmostCorners, e.isInterior = d.allocateUninitialized(vertexCount, 1), d.allocateFlags(vertexCount)
	e.activeCorners, e.merges = d.allocateUninitialized(e.symbolCount, 1)[:0], d.allocateUninitialized(mergeCount, 2)[:0]
	var splitCorners []uint32
	if len(e.splits) > 0 {
		splitCorners = d.allocateZeroed(e.symbolCount+1, 1)
	}
	e.addSymbolFaces(splitCorners)
	e.addStartFaces(&startFaces)
	e.applyMerges(d)
	d.connectivity = &e.connectivity
	if len(seamStreams) == 0 {
		d.assignPoints(e.compactVertices(d), nil)
	} else {
		d.assignPoints(e.listVertices(d), d.decodeSeams(seamStreams))
	}
}

func (d *Decoder) readTopologySplits(symbolCount int) []topologySplit {
	in := &d.input
	count := in.readCount("the topology split count", symbolCount)
	in.requireBytes(2 * uint64(count))
	d.reserveMemory(int64(count), 12)
	splits, source := make([]topologySplit, count), 0
	for i := range splits {
		source += in.readCount("a topology split's source offset", symbolCount-1-source)
		split := source - in.readCount("a topology split's distance", source)
		splits[i] = topologySplit{sourceFace: uint32(symbolCount - source), splitFace: uint32(symbolCount - split)}
	}
	edgeBits := in.readBytes(uint64(count+7) / 8)
	for i := range splits {
		splits[i].isRightEdge = edgeBits[i/8]>>(i%8)&1 != 0
	}
	return splits
}

var errClosedEdge = errors.New("the connectivity is inconsistent: a face is attached to an edge that is not open")

func failConnectivity(corner uint32, cause string) {
	failf("the connectivity is inconsistent at face %d: %s", corner/4-1, cause)
}

// connect makes a corner of a new face the opposite of an existing one. Since no edge gets a third face, every
// walk around a vertex ends.
func (e *edgebreaker) connect(corner, existing uint32) {
	if e.opposites[existing] != 0 || existing < firstCorner {
		panic(decodeError{errClosedEdge})
	}
	e.opposites[corner], e.opposites[existing] = existing, corner
}

// addSymbolFaces adds a face for each symbol. splitCorners is zeroed memory for a corner by face, if there are splits.
func (e *edgebreaker) addSymbolFaces(splitCorners []uint32) {
	vertices, leftmost, valences := e.vertices, e.leftmostCorners, e.valences
	var vertexCount, active uint32 // active is the top of the stack, and is not in activeCorners
	var bitOffset uint64
	for corner := uint32(firstCorner); corner <= 4*uint32(e.symbolCount); corner += 4 {
		symbol := uint32(symbolE)
		if valences == nil {
			// A 0 bit is symbolC, and a 1 bit is followed by two that select among the rest.
			code := uint32(loadBits(e.symbolBits, bitOffset))
			symbol, bitOffset = (code>>1&3+1)&-(code&1), bitOffset+uint64(1+code&1*2)
		} else if active != 0 {
			context := &e.valenceSymbols[min(max(valences[vertices[active+1]], minValence), maxValence)-minValence]
			if len(*context) == 0 {
				failConnectivity(corner, "its valence has no symbol left")
			}
			symbol, *context = (*context)[len(*context)-1], (*context)[:len(*context)-1]
		}
		face := (*[3]uint32)(vertices[corner:])
		next, previous := vertices[getNextCorner(active)], vertices[getPreviousCorner(active)]
		var addedEdges [3]uint32 // by corner of face
		switch symbol {
		case symbolC:
			e.connect(corner+1, active)
			other := getNextCorner(leftmost[next])
			e.connect(corner+2, other)
			face[0], face[1], face[2] = next, vertices[getNextCorner(other)], previous
			if next == face[1] || next == previous {
				failConnectivity(corner, "it is degenerate")
			}
			leftmost[previous], e.isInterior[next] = corner+2, true
			addedEdges = [3]uint32{0, 1, 1}
		case symbolS:
			var other uint32
			if splitCorners != nil {
				other = splitCorners[corner/4]
			}
			if last := len(e.activeCorners) - 1; other == 0 && last >= 0 {
				other, e.activeCorners = e.activeCorners[last], e.activeCorners[:last]
			}
			e.connect(corner+1, active)
			e.connect(corner+2, other)
			kept := vertices[getPreviousCorner(other)]
			if kept == next || len(e.merges) == cap(e.merges) {
				failConnectivity(corner, "it merges a vertex with itself, or exceeds the split symbol count")
			}
			face[0], face[1], face[2] = kept, vertices[getNextCorner(other)], previous
			leftmost[previous] = corner + 2
			// Only the corners at the ends of a fan are read until applyMerges, so the rest keep the old vertex.
			leftmost[kept], leftmost[next] = leftmost[next], 0
			vertices[leftmost[kept]], e.merges = kept, append(e.merges, next, kept)
			if valences != nil {
				valences[kept] += valences[next]
			}
			addedEdges = [3]uint32{0, 1, 1}
		case symbolL, symbolR:
			if int(vertexCount) >= len(leftmost) {
				failConnectivity(corner, "it exceeds the vertex count")
			}
			tip := corner + 1
			if symbol == symbolL {
				face[0], face[1], face[2] = next, vertexCount, previous
				leftmost[previous], addedEdges = corner+2, [3]uint32{1, 2, 1}
			} else {
				face[0], face[1], face[2] = previous, next, vertexCount
				leftmost[previous], addedEdges, tip = corner, [3]uint32{1, 1, 2}, corner+2
			}
			e.connect(tip, active)
			leftmost[vertexCount] = tip
			vertexCount++
		case symbolE:
			if int(vertexCount)+3 > len(leftmost) {
				failConnectivity(corner, "it exceeds the vertex count")
			}
			for i := range uint32(3) {
				face[i], leftmost[vertexCount+i] = vertexCount+i, corner+i
			}
			if vertexCount += 3; active != 0 {
				e.activeCorners = append(e.activeCorners, active)
			}
			addedEdges = [3]uint32{2, 2, 2}
		default:
			failConnectivity(corner, "its symbol is unknown")
		}
		if active = corner; valences != nil {
			valences[face[0]] += addedEdges[0]
			valences[face[1]] += addedEdges[1]
			valences[face[2]] += addedEdges[2]
		}
		for last := len(e.splits) - 1; last >= 0 && e.splits[last].sourceFace == corner/4; last-- {
			split := e.splits[last]
			if splitCorners[split.splitFace], e.splits = corner+2, e.splits[:last]; split.isRightEdge {
				splitCorners[split.splitFace] = corner + 1
			}
		}
	}
	if bitOffset > 8*uint64(len(e.symbolBits)) {
		failf("the Edgebreaker symbols take %d bits, expected at most %d", bitOffset, 8*len(e.symbolBits))
	}
	if active != 0 {
		e.activeCorners = append(e.activeCorners, active)
	}
	e.leftmostCorners, e.isInterior = leftmost[:vertexCount], e.isInterior[:vertexCount]
}

// addStartFaces closes each connected component for which the encoder started at an interior face.
func (e *edgebreaker) addStartFaces(isInteriorFace *bitStream) {
	corner := 4 * uint32(e.symbolCount+1)
	for i := len(e.activeCorners) - 1; i >= 0; i-- {
		if !isInteriorFace.readBit() {
			continue
		}
		if int(corner) == len(e.vertices) {
			failConnectivity(corner, "it exceeds the face count")
		}
		edge := e.activeCorners[i]
		for side := range uint32(3) {
			e.connect(corner+side, edge)
			vertex := e.vertices[getNextCorner(edge)]
			e.vertices[getPreviousCorner(corner+side)], e.isInterior[vertex] = vertex, true
			edge = getNextCorner(e.leftmostCorners[vertex])
		}
		if edge != e.activeCorners[i] {
			failConnectivity(corner, "the hole that it fills is not a triangle")
		}
		corner += 4
	}
	if isInteriorFace.checkEnd(); int(corner) != len(e.vertices) {
		failf("the connectivity has %d faces, expected %d", corner/4-1, len(e.vertices)/4-1)
	}
}

// applyMerges replaces each merged vertex in every corner.
func (e *edgebreaker) applyMerges(d *Decoder) {
	if len(e.merges) == 0 {
		return
	}
	replacements := d.allocateSequence(len(e.leftmostCorners))
	for i := len(e.merges) - 2; i >= 0; i -= 2 {
		replacements[e.merges[i]] = replacements[e.merges[i+1]]
	}
	for corner, vertex := range e.vertices {
		e.vertices[corner] = replacements[vertex]
	}
}

// listVertices returns the vertices that were not merged, in ascending order.
func (e *edgebreaker) listVertices(d *Decoder) []uint32 {
	order := d.allocateUninitialized(len(e.leftmostCorners), 1)[:0]
	for vertex, corner := range e.leftmostCorners {
		if corner != 0 {
			order = append(order, uint32(vertex))
		}
	}
	return order
}

// compactVertices is listVertices in the order for a mesh without attribute data: each merged vertex is replaced by the last.
func (e *edgebreaker) compactVertices(d *Decoder) []uint32 {
	order := d.allocateSequence(len(e.leftmostCorners))
	for i := 0; i < len(e.merges); i += 2 {
		for e.leftmostCorners[order[len(order)-1]] == 0 {
			order = order[:len(order)-1]
		}
		if last := len(order) - 1; int(e.merges[i]) < last {
			order[e.merges[i]], order = order[last], order[:last]
		}
	}
	return order
}
