package simplify

import (
	"math"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// extractLevel copies the current mesh. Its corrections apply to the copy alone, so they do not accumulate.
func (s *simplifier) extractLevel(samples []sample, referenceCoverage int) Level {
	wedgeCounts := [layerCount]int{len(s.layers[surfaceLayer]), len(s.layers[normalLayer])}
	s.levelTriangles = append(s.levelTriangles[:0], s.triangles...)
	positions, offset := s.restoreCoverage(s.fitPositions(samples), referenceCoverage)
	s.projectSamples(samples, positions)
	s.restoreColors(samples, s.levelTriangles)
	s.restoreNormals(s.levelTriangles, positions)
	s.fitNormals(samples, s.levelTriangles)
	levelError := max(s.measureError(samples, s.levelTriangles, positions), offset/2)

	level := s.shareVertices(s.levelTriangles, positions, levelError)
	level.Error = float32(levelError * s.extent)
	if !s.mesh.KeepOrder {
		level.Indices = OptimizeVertexCache(level.Indices, len(level.Vertices))
	}
	level.sortVerticesByFirstUse()
	for layer, count := range wedgeCounts {
		s.layers[layer] = s.layers[layer][:count]
	}
	return level
}

// restoreNormals gives its face normal to each corner whose normal no longer fits it, such as that of a small facet
// that has grown and turned.
func (s *simplifier) restoreNormals(triangles []triangle, positions []vector) {
	const minCosine = 0.6
	if len(s.mesh.Normals) == 0 || !s.hasConsistentWinding {
		return
	}
	for i := range triangles {
		timeslice.Yield()
		t := &triangles[i]
		faceNormal, wedges := t.getAreaNormal(positions).normalize(), &t.wedges[normalLayer]
		for corner, index := range wedges {
			old := s.layers[normalLayer][index]
			if normal := old.value.getNormal(); normal.dot(faceNormal) < minCosine {
				old.value = wedgeValue{float32(faceNormal.x), float32(faceNormal.y), float32(faceNormal.z)}
				wedges[corner], s.layers[normalLayer] = uint32(len(s.layers[normalLayer])), append(s.layers[normalLayer], old)
			}
		}
	}
}

// shareVertices makes one vertex of the corners at a position whose attributes agree. Normals agree when their
// difference, converted to a distance, is within levelError.
func (s *simplifier) shareVertices(triangles []triangle, positions []vector, levelError float64) Level {
	const maxComparisons, surfaceToleranceSquared, maxNormalDifference = 16, 1e-7, 1.0
	type group struct {
		wedges            [layerCount]uint32
		normal, normalSum vector
	}
	level := Level{Indices: make([]uint32, 3*len(triangles)), Vertices: make([]Vertex, 0, len(s.liveVertices)*3/2)}
	surfaces, normals := s.layers[surfaceLayer], s.layers[normalLayer]
	areas := make([]float64, len(triangles))
	for i := range triangles {
		areas[i] = triangles[i].getAreaNormal(positions).length()/2 + tiny
	}
	var groups []group
	for _, vertex := range s.liveVertices {
		timeslice.Yield()
		groups = groups[:0]
		ring, ringArea := s.getRing(vertex), 0.0
		for _, index := range ring {
			ringArea += areas[index]
		}
		tolerance := min(levelError/(normalErrorScale*math.Sqrt(ringArea/float64(len(ring)))), maxNormalDifference)
		for _, index := range ring {
			t := &triangles[index]
			corner := t.findCorner(vertex)
			wedges := [layerCount]uint32{t.wedges[surfaceLayer][corner], t.wedges[normalLayer][corner]}
			normal, match := normals[wedges[normalLayer]].value.getNormal(), max(len(groups)-maxComparisons, 0)
			for ; match < len(groups); match++ {
				if g := &groups[match]; g.wedges == wedges || g.normal.sub(normal).lengthSquared() <= tolerance*tolerance &&
					getDistanceSquared(surfaces[g.wedges[surfaceLayer]].value[:], surfaces[wedges[surfaceLayer]].value[:]) <= surfaceToleranceSquared {
					break
				}
			}
			if match == len(groups) {
				groups = append(groups, group{wedges: wedges, normal: normal})
			}
			groups[match].normalSum = groups[match].normalSum.add(normal.scale(areas[index] / ringArea))
			level.Indices[3*int(index)+corner] = uint32(len(level.Vertices) + match)
		}
		position := positions[vertex].scale(s.extent).add(s.origin).toVec3()
		for i := range groups {
			g := &groups[i]
			surface := &surfaces[g.wedges[surfaceLayer]].value
			uv, uv1 := surface.getUVs()
			level.Vertices = append(level.Vertices, Vertex{
				Position: position, Normal: g.normalSum.normalize().toVec3(), Color: surface.getColor(), UV: uv, UV1: uv1,
				Source: s.clusters[vertex].source, NormalSource: normals[g.wedges[normalLayer]].source,
			})
		}
	}
	return level
}

func (l *Level) sortVerticesByFirstUse() {
	// newIndices holds 1 more than each vertex's new index, or 0.
	sorted, newIndices := make([]Vertex, 0, len(l.Vertices)), make([]uint32, len(l.Vertices))
	for i, vertex := range l.Indices {
		if newIndices[vertex] == 0 {
			sorted = append(sorted, l.Vertices[vertex])
			newIndices[vertex] = uint32(len(sorted))
		}
		l.Indices[i] = newIndices[vertex] - 1
	}
	l.Vertices = sorted
}
