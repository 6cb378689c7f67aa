package simplify

import (
	"math"
	"math/bits"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/timeslice"
)

// The layers of attributes. Each has its own seams, so a flat-shaded mesh still has continuous UVs.
const (
	surfaceLayer = iota // colour, UV and second UV
	normalLayer
	layerCount
)

// A wedge is the value of one layer that some corners at a vertex share.
type wedge struct {
	value  wedgeValue
	source uint32
}

type wedgeValue [8]float32

func (v *wedgeValue) getColor() mgl32.Vec4 { return mgl32.Vec4(v[:4]) }

func (v *wedgeValue) getUVs() (uv, uv1 mgl32.Vec2) { return mgl32.Vec2(v[4:6]), mgl32.Vec2(v[6:]) }

func (v *wedgeValue) getNormal() vector { return vector{float64(v[0]), float64(v[1]), float64(v[2])} }

func (v *wedgeValue) interpolate(other *wedgeValue, t float32) {
	for i := range v {
		v[i] += (other[i] - v[i]) * t
	}
}

// getShadedColor returns the product of the vertex colour and the texture.
func (m *Mesh) getShadedColor(surface *wedgeValue) mgl32.Vec4 {
	if m.SampleTexture == nil {
		return surface.getColor()
	}
	texel := m.SampleTexture(surface.getUVs())
	return mgl32.Vec4{texel[0] * surface[0], texel[1] * surface[1], texel[2] * surface[2], texel[3] * surface[3]}
}

func (m *Mesh) getWedgeValues(source int) (values [layerCount]wedgeValue) {
	values[surfaceLayer] = wedgeValue{1, 1, 1, 1}
	if len(m.Colors) > 0 {
		*(*mgl32.Vec4)(values[surfaceLayer][:]) = m.Colors[source]
	}
	if len(m.UVs) > 0 {
		*(*mgl32.Vec2)(values[surfaceLayer][4:]) = m.UVs[source]
	}
	if len(m.UVs1) > 0 {
		*(*mgl32.Vec2)(values[surfaceLayer][6:]) = m.UVs1[source]
	}
	if len(m.Normals) > 0 {
		*(*mgl32.Vec3)(values[normalLayer][:]) = m.Normals[source]
	}
	return values
}

func (m *Mesh) getDeformation(source uint32) Deformation {
	if len(m.Deformations) == 0 {
		return Deformation{}
	}
	return m.Deformations[source]
}

// weldPositions returns, for each vertex, the previous one with the same position and deformation, or itself.
func (m *Mesh) weldPositions() []uint32 {
	// Past maxProbes a vertex stays unwelded, which bounds the time for many deformations at one position.
	const maxProbes = 64
	previous, table := make([]uint32, len(m.Positions)), make([]uint32, 2<<bits.Len(uint(len(m.Positions))))
	for i, p := range m.Positions {
		timeslice.Yield()
		// Adding 0 turns -0 into 0.
		hash := mixBits(mixBits(uint64(math.Float32bits(p[0]+0))<<32|uint64(math.Float32bits(p[1]+0))) + uint64(math.Float32bits(p[2]+0)))
		previous[i] = uint32(i)
		for probe := range uint64(maxProbes) {
			slot := &table[(hash+probe)&uint64(len(table)-1)]
			if *slot != 0 {
				if m.Positions[*slot-1] != p || len(m.Deformations) > 0 && !areDeformationsEqual(&m.Deformations[*slot-1], &m.Deformations[i]) {
					continue
				}
				previous[i] = *slot - 1
			}
			*slot = uint32(i) + 1
			break
		}
	}
	return previous
}

// areDeformationsEqual allows for the rounding of weights that were summed in another order.
func areDeformationsEqual(a, b *Deformation) bool {
	return getDistanceSquared(a.Skin[:], b.Skin[:]) < 1e-6 && a.Morph == b.Morph
}

// weld fills in the positions, wedges and triangles. It drops the triangles with two corners at one position.
func (s *simplifier) weld() {
	const maxComparisons = 12
	toleranceSquared := [layerCount]float64{surfaceLayer: 1e-11, normalLayer: 1e-4}
	type weldedVertex struct {
		vertex uint32
		wedges [layerCount]uint32
	}
	previous, welded := s.mesh.weldPositions(), make([]weldedVertex, len(s.mesh.Positions))
	count := 0
	for i, other := range previous {
		if int(other) == i {
			count++
		}
	}
	s.positions, s.clusters = make([]vector, count), make([]cluster, count)
	for layer := range s.layers {
		s.layers[layer] = make([]wedge, 0, count+count/2)
	}
	count = 0
	for i := range welded {
		timeslice.Yield()
		source := uint32(i)
		if welded[i].vertex = welded[previous[i]].vertex; previous[i] == source {
			welded[i].vertex, s.positions[count], s.clusters[count].source = uint32(count), s.getSourcePosition(source), source
			count++
		}
		values := s.mesh.getWedgeValues(i)
	layers:
		for layer, wedges := range s.layers {
			for other, n := source, 0; previous[other] != other && n < maxComparisons; n++ {
				other = previous[other]
				if index := welded[other].wedges[layer]; getDistanceSquared(wedges[index].value[:], values[layer][:]) <= toleranceSquared[layer] {
					welded[i].wedges[layer] = index
					continue layers
				}
			}
			welded[i].wedges[layer], s.layers[layer] = uint32(len(wedges)), append(wedges, wedge{values[layer], source})
		}
	}
	s.triangles = make([]triangle, 0, len(s.mesh.Indices)/3)
	for indices := s.mesh.Indices; len(indices) >= 3; indices = indices[3:] {
		timeslice.Yield()
		var t triangle
		for corner, source := range indices[:3] {
			w := &welded[source]
			t.vertices[corner], t.wedges[surfaceLayer][corner], t.wedges[normalLayer][corner] = w.vertex, w.wedges[surfaceLayer], w.wedges[normalLayer]
		}
		if t.vertices[0] != t.vertices[1] && t.vertices[1] != t.vertices[2] && t.vertices[0] != t.vertices[2] {
			s.triangles = append(s.triangles, t)
		}
	}
}
