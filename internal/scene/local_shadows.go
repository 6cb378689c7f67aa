package scene

import (
	"image"
	"sync/atomic"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

const (
	// LocalShadowView indexes the view whose visible set is the casters of all point and spot lights. It has no camera.
	LocalShadowView = 1 + MaxCascades
	// MaxLocalShadows is the largest number of point and spot lights that have shadows in one frame.
	MaxLocalShadows = 256
	// CubeFaceCount is the number of faces of a shadow map. Face 2 × axis looks along that axis, and the next against it.
	CubeFaceCount = 6
	// PlanarFace is the only face of a planar shadow map.
	PlanarFace = 4
)

// LocalShadows describes the shadow maps of point and spot lights. The zero value is no shadows.
type LocalShadows struct {
	// AtlasSize is the number of texels along a side of their atlas, or 0 without Maps.
	AtlasSize int
	// Maps is in order of decreasing size on screen. A map keeps its address while its projection is unchanged.
	Maps []*ShadowMap
	// FadedCount is the number of lights in view whose shadows are faded or absent for lack of Maps.
	FadedCount int
	// TexelSizes contains, by slot, the width in metres of the smallest texel that a caster is drawn to.
	TexelSizes []float32
}

// A ShadowMap is the cached depth around one point or spot light.
type ShadowMap struct {
	ShadowProjection
	// Strength is 1, or less for a shadow that is fading out.
	Strength float32
	// Casters contains, by chunk and then by face, the slots that cast.
	Casters [][CubeFaceCount]uint64
	// DirtyFaces has a bit for each face whose texels are out of date. The renderer clears it.
	DirtyFaces atomic.Uint32
}

// A ShadowProjection is all that the texels of a shadow map depend on, besides its casters.
type ShadowProjection struct {
	Position mgl32.Vec3
	Range    float32
	// Axes takes an offset from Position to light space. It is the identity for a cube map. For a planar map it
	// takes the light's axis to +Z, and its cone to 45°.
	Axes     mgl32.Mat3
	IsPlanar bool
	// Block is a square of the atlas. The faces of a cube map divide it into three columns and two rows.
	Block image.Rectangle
	// Fixture is the light's.
	Fixture int
}

// GetFaceMask returns a bit for each face.
func (p *ShadowProjection) GetFaceMask() uint32 {
	if p.IsPlanar {
		return 1 << PlanarFace
	}
	return 1<<CubeFaceCount - 1
}

// GetFaceSize returns the size of a face in texels. That includes a border of one texel, for the filter.
func (p *ShadowProjection) GetFaceSize() image.Point {
	if p.IsPlanar {
		return p.Block.Size()
	}
	return image.Pt(p.Block.Dx()/3, p.Block.Dy()/2)
}

// GetFaceRect returns the texels of a face.
func (p *ShadowProjection) GetFaceRect(face int) image.Rectangle {
	if p.IsPlanar {
		return p.Block
	}
	size := p.GetFaceSize()
	return image.Rectangle{Max: size}.Add(p.Block.Min).Add(image.Pt(face/2*size.X, face%2*size.Y))
}

// GetBorderSlope returns the tangent of half the angle that a face covers in light space, with its border.
func (p *ShadowProjection) GetBorderSlope() float32 {
	width := float32(p.GetFaceSize().X)
	return width / (width - 2)
}

// GetTexelSize returns the longer side of a texel in metres, at a depth of 1.
func (p *ShadowProjection) GetTexelSize() float32 {
	return 2 / (float32(p.GetFaceSize().X-2) * p.Axes.Row(0).Len())
}

// GetSquaredDistance returns the square of the distance from the light to box.
func (p *ShadowProjection) GetSquaredDistance(box *asset.Bounds) (sum float32) {
	for axis, position := range &p.Position {
		if below := box.Min[axis] - position; below > 0 {
			sum += below * below
		} else if above := position - box.Max[axis]; above > 0 {
			sum += above * above
		}
	}
	return sum
}

// FindFaces returns a bit for each face that box may cover texels of, and for the one, if any, that contains all of it.
// A box that is empty or NaN covers none.
func (p *ShadowProjection) FindFaces(box *asset.Bounds) (faces, containing uint32) {
	if p.GetSquaredDistance(box) > p.Range*p.Range || !(box.Min[0] <= box.Max[0]) {
		return 0, 0
	}
	var center, half mgl32.Vec3
	for axis := range 3 { // The methods of Bounds would copy each vector several times.
		center[axis], half[axis] = (box.Min[axis]+box.Max[axis])*0.5-p.Position[axis], (box.Max[axis]-box.Min[axis])*0.5
	}
	if p.IsPlanar {
		center, half = p.Axes.Mul3x1(center), p.Axes.Abs().Mul3x1(half)
	}
	borderSlope := p.GetBorderSlope()
	for axis, u, v := 0, 1, 2; axis < 3; axis, u, v = axis+1, v, axis {
		offsetU, offsetV := mgl32.Abs(center[u]), mgl32.Abs(center[v])
		for side, depth := range [...]float32{center[axis], -center[axis]} {
			if reach := (depth + half[axis]) * borderSlope; reach > 0 && offsetU-half[u] <= reach && offsetV-half[v] <= reach {
				faces |= 1 << (2*axis + side)
				if nearest := depth - half[axis]; offsetU+half[u] < nearest && offsetV+half[v] < nearest {
					containing = 1 << (2*axis + side)
				}
			}
		}
	}
	return faces & p.GetFaceMask(), containing
}

// IsInFixture reports whether a rigid object, which has box before matrix and worldBox after it, is a bulb, flame or lamp
// around the light: it contains the light, and at most one of its sides is longer than a metre.
func (p *ShadowProjection) IsInFixture(worldBox, box *asset.Bounds, matrix *mgl32.Mat4) bool {
	const maxSide, tolerance = 1, 0.02
	if p.GetSquaredDistance(worldBox) > 3*tolerance*tolerance {
		return false
	}
	linear, size, center := matrix.Mat3(), box.Size(), box.Center()
	local := linear.Inv().Mul3x1(p.Position.Sub(matrix.Col(3).Vec3()))
	for axis := range size {
		scale := linear.Col(axis).Len()
		if size[axis] *= scale; !(mgl32.Abs(local[axis]-center[axis])*scale <= size[axis]/2+tolerance) {
			return false
		}
	}
	return GetMedianSide(size) <= maxSide
}

// GetMedianSide returns the second longest side of a box, which is short for a pole and long for a wall or a room.
func GetMedianSide(size mgl32.Vec3) float32 {
	return max(min(size[0], size[1]), min(max(size[0], size[1]), size[2]))
}

// InvalidateCasters marks as dirty the faces that contain any of slots, a mask of the chunk with this index.
func (m *ShadowMap) InvalidateCasters(chunk int, slots uint64) {
	for face, casters := range &m.Casters[chunk] {
		if casters&slots != 0 {
			m.DirtyFaces.Or(1 << face)
		}
	}
}
