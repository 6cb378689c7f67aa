package draco

import "slices"

// decodeSeams builds a corner table from each stream, which has a bit for each interior edge. It returns, by vertex,
// whether any seam touches it.
func (d *Decoder) decodeSeams(streams []bitStream) (isOnSeam []bool) {
	mesh := d.connectivity
	edges, edgeCount := d.allocateUninitialized(len(mesh.opposites)/4*3/2+1, 1), 0
	for corner, opposite := range mesh.opposites {
		if edges[edgeCount] = uint32(corner); opposite > uint32(corner) {
			edgeCount++
		}
	}
	isOnSeam = d.allocateFlags(len(mesh.isInterior))
	isSeam := d.allocateFlags(edgeCount)
	for i := range streams {
		stream := streams[i]
		// Attributes with the same seams, such as normals and tangents, share a table and its traversal.
		same := slices.IndexFunc(streams[:i], func(other bitStream) bool { return other.isEqual(&stream) })
		if same >= 0 {
			mesh.attributeTables = append(mesh.attributeTables, mesh.attributeTables[same])
			continue
		}
		stream.readBits(isSeam)
		stream.checkEnd()
		table := &mesh.cornerTable
		if slices.Contains(isSeam, true) {
			table = d.cutSeams(edges, isSeam, isOnSeam)
		}
		mesh.attributeTables = append(mesh.attributeTables, table)
	}
	return isOnSeam
}

// cutSeams returns a copy of the mesh without the edges for which isSeam is true, and marks their vertices in isOnSeam.
func (d *Decoder) cutSeams(edges []uint32, isSeam, isOnSeam []bool) *cornerTable {
	mesh := d.connectivity
	table := &cornerTable{vertices: d.allocateCopy(mesh.vertices), opposites: d.allocateCopy(mesh.opposites)}
	isCut, seamCount := d.allocateFlags(len(mesh.isInterior)), 0
	for i, isSeam := range isSeam {
		if isSeam {
			corner := edges[i]
			table.opposites[corner], table.opposites[mesh.opposites[corner]] = 0, 0
			isCut[mesh.vertices[getNextCorner(corner)]], isCut[mesh.vertices[getPreviousCorner(corner)]] = true, true
			seamCount++
		}
	}
	// Each seam adds at most one vertex at either end.
	table.isInterior = d.allocateFlags(len(isCut) + 2*seamCount)
	copy(table.isInterior, mesh.isInterior)
	vertexCount := uint32(len(isCut))
	for vertex, isCut := range isCut {
		if !isCut {
			continue
		}
		isOnSeam[vertex], table.isInterior[vertex] = true, false
		// Going right, each seam starts a vertex. In a closed fan, the last one continues into the first.
		first, current := mesh.leftmostCorners[vertex], uint32(vertex)
		corner, lastStart := first, first
		for {
			table.vertices[corner] = current
			edge := getPreviousCorner(corner)
			if corner = getPreviousCorner(mesh.opposites[edge]); corner < firstCorner {
				break
			}
			isSeam := table.opposites[edge] == 0
			if corner == first {
				for ; !isSeam && lastStart != first; lastStart = mesh.swingRight(lastStart) {
					table.vertices[lastStart] = uint32(vertex)
				}
				break
			}
			if isSeam {
				current, lastStart = vertexCount, corner
				vertexCount++
			}
		}
	}
	table.isInterior = table.isInterior[:vertexCount]
	return table
}

// assignPoints gives each of vertices, in order, a point for each run of its corners that no attribute separates, and
// writes the indices. isOnSeam is nil if there are no seams.
func (d *Decoder) assignPoints(vertices []uint32, isOnSeam []bool) {
	mesh := d.connectivity
	var tables [][]uint32 // the vertices by corner of each table that has seams
	pointLimit := len(vertices)
	for i, table := range mesh.attributeTables {
		if table != &mesh.cornerTable && !slices.Contains(mesh.attributeTables[:i], table) {
			tables, pointLimit = append(tables, table.vertices), len(mesh.vertices)/4*3
		}
	}
	// Until the last loop, indices contains each corner's offset from its vertex's first point.
	indices := allocateResult[uint32](d, len(mesh.vertices)/4-1, 3)
	firstPoints, pointCorners := d.allocateUninitialized(len(mesh.isInterior), 1), d.allocateUninitialized(pointLimit, 1)[:0]
	for _, vertex := range vertices {
		first := mesh.leftmostCorners[vertex]
		firstPoints[vertex] = uint32(len(pointCorners))
		if isOnSeam == nil || !isOnSeam[vertex] {
			pointCorners = append(pointCorners, first)
			continue
		}
		if mesh.isInterior[vertex] {
			first = mesh.findFirstSeam(tables, first)
		}
		pointCorners = append(pointCorners, first)
		var offset uint32
		for previous, corner := first, mesh.swingRight(first); corner >= firstCorner && corner != first; previous, corner = corner, mesh.swingRight(corner) {
			for _, table := range tables {
				if table[corner] != table[previous] {
					pointCorners, offset = append(pointCorners, corner), offset+1
					break
				}
			}
			indices[corner-corner/4-3] = offset
		}
	}
	for face := range len(indices) / 3 {
		triangle, corners := (*[3]uint32)(indices[3*face:]), (*[3]uint32)(mesh.vertices[4*face+firstCorner:])
		triangle[0] += firstPoints[corners[0]]
		triangle[1] += firstPoints[corners[1]]
		triangle[2] += firstPoints[corners[2]]
	}
	mesh.pointCorners, d.geometry.PointCount, d.geometry.Indices = pointCorners, len(pointCorners), indices
}

// findFirstSeam returns the first corner to the right of start that has another vertex in the first of tables in which
// any does, or else start.
func (c *connectivity) findFirstSeam(tables [][]uint32, start uint32) uint32 {
	for _, table := range tables {
		for corner := c.swingRight(start); corner >= firstCorner && corner != start; corner = c.swingRight(corner) {
			if table[corner] != table[start] {
				return corner
			}
		}
	}
	return start
}
