package procgen

import (
	"fmt"
	"math"
	"slices"
	"sort"

	"github.com/sinew/sinew/asset"
)

// planModelScatter scatters on the CPU.
func planModelScatter(n *node, a arguments) error {
	s := getArgument[*surface](a, "model")
	g := s.geometry()
	var areas []float64 // cumulative
	total := 0.0
	for t := range slices.Chunk(g.Indices, 3) {
		p := g.Positions[t[0]]
		total += float64(g.Positions[t[1]].Sub(p).Cross(g.Positions[t[2]].Sub(p)).Len())
		areas = append(areas, total)
	}
	if !(total > 0) || math.IsInf(total, 0) {
		return fmt.Errorf("the model's area is %v, expected a positive and finite value", total/2)
	}
	return n.defineGeometryColumns(getArgument[float64](a, "count"), s.hasUVs, func() *asset.Geometry {
		points, random := &asset.Geometry{}, newSeededRandom(a, "scatter")
		for range n.count {
			t := g.Indices[3*sort.SearchFloat64s(areas, total*(1-random.Float64())):]
			u, v := random.Float32(), random.Float32()
			if u+v > 1 {
				u, v = 1-u, 1-v
			}
			points.Positions = append(points.Positions, interpolateBarycentric(g.Positions, t, u, v))
			points.Normals = append(points.Normals, normalizeOrUp(interpolateBarycentric(g.Normals, t, u, v)))
			if s.hasUVs {
				points.UVs = append(points.UVs, interpolateBarycentric(g.UVs, t, u, v))
			}
		}
		return points
	})
}

type vector[V any] interface {
	Add(V) V
	Sub(V) V
	Mul(float32) V
}

func interpolateBarycentric[V vector[V]](stream []V, triangle []uint32, u, v float32) V {
	corner := stream[triangle[0]]
	return corner.Add(stream[triangle[1]].Sub(corner).Mul(u)).Add(stream[triangle[2]].Sub(corner).Mul(v))
}
