package lighting

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/scene"
)

// GetPlanes returns the tests of [CasterVolume.Add] for one cascade as planes, for the GPU to cull the points of domains with.
func (v *CasterVolume) GetPlanes(cascade int) (planes scene.CullingPlanes) {
	s := &v.slices[cascade]
	for i, axis := range v.lightAxes {
		planes.Add(axis.getNormal().Vec4(-s.box.Min[i]), 0)
		if i < 2 { // A caster may be at any distance toward the light.
			planes.Add(axis.getNormal().Mul(-1).Vec4(s.box.Max[i]), 0)
		}
	}
	for _, plane := range v.planes[:v.planeCount] {
		planes.Add(plane.getNormal().Vec4(plane.offset), s.margin)
	}
	// A shadow spans the view depths from its caster's to the one at which it has descended to the lowest receiver.
	atCaster := v.forward.getNormal().Vec4(v.forward.offset)
	nearest, farthest := atCaster, atCaster.Add(mgl32.Vec4{0, 1, 0, -s.lowest}.Mul(v.depthPerHeight))
	if v.depthPerHeight < 0 {
		nearest, farthest = farthest, nearest
	}
	if v.descends {
		planes.Add(mgl32.Vec4{3: s.end}.Sub(nearest), s.margin)
		planes.Add(farthest.Sub(mgl32.Vec4{3: s.start}), s.margin)
	}
	return planes
}

func (p *axisProjection) getNormal() mgl32.Vec3 { return mgl32.Vec3{p.x, p.y, p.z}.Mul(2) }
