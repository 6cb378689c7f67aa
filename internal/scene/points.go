package scene

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/posetable"
)

// The indices of [PointColumns.Buffers]. The first four are in the order of points.wgsl, and only sprites read the others.
const (
	ColorColumn = iota
	ScaleColumn // or uv, for a deformed mesh
	IDColumn    // the index of each point's interpolation state, if that is not its own
	StateColumn
	VelocityColumn
	AngleColumn
	AgeColumn
	LifetimeColumn
	FrameColumn
	ColumnCount
)

// InterpolationStateBytes is the size of an InterpolationState in interpolation_state.wgsl.
const InterpolationStateBytes = 48

// PointBufferCount is the number of bindings in points.wgsl.
const PointBufferCount = 5

// PointColumns contains the buffers that drawing reads. It is immutable.
type PointColumns struct {
	// A component count is 0 for a missing column.
	ColorComponents, ScaleComponents, UVComponents uint32
	// Mask has a bit for each of Buffers that is not nil.
	Mask uint32
	// IsShared is true for the columns of a pool, of which each emitter has a range.
	IsShared bool
	// Buffers contains a *gpu.Buffer for each column that the domain has. They are untyped so that the systems that need no GPU
	// do not import it.
	Buffers [ColumnCount]any
}

// Points is a domain that is ready to draw: Count instances of a model. Other buffers come in another Points.
type Points struct {
	Columns *PointColumns
	// First is the index of its first point in Columns.
	First, Count int
	// Revision changes with any field, and with the contents of the buffers. No two domains have the same.
	Revision int
	// Model is the mesh whose vertices the points are, in which case Count is 1. When nil, the item's own is drawn.
	Model *asset.Model
	// Blend is 0 at the step before the last and 1 at the last, which are StepSeconds apart.
	Blend, StepSeconds float32
	// ColorComponents is that of Columns, or 0 while the colours are not drawn.
	ColorComponents uint32
	// Pivot is the origin, in model space, of an instance's rotation and scale.
	Pivot mgl32.Vec3
	// World takes the points to world space.
	World mgl32.Mat4
	// HasDeadPoints is true if Count is a capacity. The interpolation state of a dead point has a NaN position.
	HasDeadPoints bool
	// PoseTable is the instance's. If it is set, VariantStates contains positions among its frames.
	PoseTable *posetable.Table
	// VariantStates, unless it is nil, is a *gpu.Buffer of interpolated states that replaces the StateColumn for meshes.
	VariantStates any
}

// PointUniforms is PointsUniforms in points.wgsl.
type PointUniforms struct {
	world, normals                                           mgl32.Mat4
	blend                                                    float32
	deformed, colorComponents, scaleComponents, idComponents uint32
	uvComponents                                             uint32
	_                                                        [2]uint32
	pivot                                                    mgl32.Vec3
	_                                                        uint32
}

// GetUniforms returns the first binding of points.wgsl.
func (p *Points) GetUniforms() PointUniforms {
	u := PointUniforms{
		world: p.World, normals: ComputeNormalMatrix(p.World), pivot: p.Pivot,
		colorComponents: p.ColorComponents, scaleComponents: p.Columns.ScaleComponents, idComponents: p.Columns.Mask >> IDColumn & 1, uvComponents: p.Columns.UVComponents,
	}
	if p.Model != nil {
		u.deformed = 1
	}
	if p.VariantStates == nil {
		u.blend = p.Blend
	}
	return u
}

// ComputeNormalMatrix returns the inverse transpose of m up to a positive factor, which exists even if m is singular.
func ComputeNormalMatrix(m mgl32.Mat4) mgl32.Mat4 {
	x, y, z := m.Col(0).Vec3(), m.Col(1).Vec3(), m.Col(2).Vec3()
	cofactors := mgl32.Mat3FromCols(y.Cross(z), z.Cross(x), x.Cross(y))
	if x.Dot(y.Cross(z)) < 0 {
		cofactors = cofactors.Mul(-1)
	}
	return cofactors.Mat4()
}
