package main

// mesh is a closed surface.
type mesh struct {
	points    []vec
	triangles []triangle
}

// triangle winds anticlockwise seen from outside.
type triangle struct {
	corners [3]int
	style   style
}

// edge joins two points, the lower index first.
type edge [2]int

func newEdge(a, b int) edge { return edge{min(a, b), max(a, b)} }

func (t triangle) edge(i int) edge { return newEdge(t.corners[i], t.corners[(i+1)%3]) }

// areaNormal is a triangle's normal, scaled by its area.
func areaNormal(a, b, c vec) vec { return b.Sub(a).Cross(c.Sub(a)).Mul(0.5) }

func (m *mesh) areaNormal(t triangle) vec {
	return areaNormal(m.points[t.corners[0]], m.points[t.corners[1]], m.points[t.corners[2]])
}

// findZeroCrossing returns where a field that is linear from a to b is zero. It avoids the endpoints, so no triangle is degenerate.
func findZeroCrossing(a, b vec, atA, atB float64) vec {
	return mixVec(a, b, min(max(atA/(atA-atB), 0.01), 0.99))
}

// polygoniser meshes a field by marching tetrahedra, which unlike marching cubes always gives a manifold.
type polygoniser struct {
	mesh
	origin  vec
	spacing float64
	nx, ny  int
	values  []float64
	pointOn map[edge]int
}

func polygonise(shape field, low, high vec, spacing float64) *mesh {
	size := high.Sub(low).Mul(1 / spacing)
	g := polygoniser{origin: low, spacing: spacing, nx: int(size[0]), ny: int(size[1]), pointOn: map[edge]int{}}
	g.values = make([]float64, g.nx*g.ny*int(size[2]))
	for i := range g.values {
		g.values[i] = shape(g.position(i))
	}
	// Each of a cell's six tetrahedra is a path along the three axes to the opposite corner. Cells that wrap round the
	// grid are all outside the shape.
	x, y, z := 1, g.nx, g.nx*g.ny
	for cell := range len(g.values) - (x + y + z) {
		for _, path := range [][2]int{{x, y}, {x, z}, {y, x}, {y, z}, {z, x}, {z, y}} {
			g.march([4]int{cell, cell + path[0], cell + path[0] + path[1], cell + x + y + z})
		}
	}
	return &g.mesh
}

func (g *polygoniser) position(node int) vec {
	return g.origin.Add(vec{float64(node % g.nx), float64(node / g.nx % g.ny), float64(node / (g.nx * g.ny))}.Mul(g.spacing))
}

func (g *polygoniser) march(nodes [4]int) {
	in, out := make([]int, 0, 4), make([]int, 0, 4)
	for _, node := range nodes {
		if g.values[node] < 0 {
			in = append(in, node)
		} else {
			out = append(out, node)
		}
	}
	switch len(in) {
	case 1:
		g.emit(edge{in[0], out[0]}, edge{in[0], out[1]}, edge{in[0], out[2]})
	case 2:
		g.emit(edge{in[0], out[0]}, edge{in[0], out[1]}, edge{in[1], out[1]})
		g.emit(edge{in[0], out[0]}, edge{in[1], out[1]}, edge{in[1], out[0]})
	case 3:
		g.emit(edge{in[0], out[0]}, edge{in[1], out[0]}, edge{in[2], out[0]})
	}
}

// emit adds the triangle across three grid edges, each of which leads from inside to outside.
func (g *polygoniser) emit(edges ...edge) {
	var t triangle
	for i, e := range edges {
		if _, ok := g.pointOn[e]; !ok {
			g.pointOn[e] = len(g.points)
			g.points = append(g.points, findZeroCrossing(g.position(e[0]), g.position(e[1]), g.values[e[0]], g.values[e[1]]))
		}
		t.corners[i] = g.pointOn[e]
	}
	if g.areaNormal(t).Dot(g.position(edges[0][1]).Sub(g.position(edges[0][0]))) < 0 {
		t.corners[1], t.corners[2] = t.corners[2], t.corners[1]
	}
	g.triangles = append(g.triangles, t)
}

// split puts a new point on every edge for which at gives one, and divides the triangles to match.
func (m *mesh) split(at func(e edge) (vec, bool)) {
	pointOn := map[edge]int{}
	for _, t := range m.triangles {
		for i := range 3 {
			if p, ok := at(t.edge(i)); ok && pointOn[t.edge(i)] == 0 {
				pointOn[t.edge(i)] = len(m.points)
				m.points = append(m.points, p)
			}
		}
	}
	for i := 0; i < len(m.triangles); i++ {
		t := m.triangles[i]
		for corner := range 3 {
			if middle, ok := pointOn[t.edge(corner)]; ok {
				m.triangles[i].corners[corner], t.corners[(corner+1)%3] = middle, middle
				m.triangles = append(m.triangles, t)
				i-- // its other edges may be split too
				break
			}
		}
	}
}

// refine halves the edges in a region.
func (m *mesh) refine(within func(vec) bool) {
	m.split(func(e edge) (vec, bool) {
		middle := mixVec(m.points[e[0]], m.points[e[1]], 0.5)
		return middle, within(middle)
	})
}

// applyStyle cuts the surface where area is zero, and assigns c to the triangles inside whose current style skips.
func (m *mesh) applyStyle(area field, c style, canReplace func(style) bool) {
	values := make([]float64, len(m.points))
	for i, p := range m.points {
		values[i] = area(p)
	}
	m.split(func(e edge) (vec, bool) {
		a, b := values[e[0]], values[e[1]]
		return findZeroCrossing(m.points[e[0]], m.points[e[1]], a, b), (a < 0) != (b < 0)
	})
	for i, t := range m.triangles {
		for _, corner := range t.corners {
			if corner < len(values) && values[corner] < 0 && canReplace(t.style) {
				m.triangles[i].style = c
			}
		}
	}
}
