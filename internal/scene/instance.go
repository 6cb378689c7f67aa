package scene

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/posetable"
	"github.com/sinew/sinew/systems"
)

// An Instance is an item, and what the systems have computed for it.
type Instance struct {
	systems.Item

	// Set by extraction.

	// Model is the Mesh's model, or nil if it has none that can be drawn.
	Model *asset.Model
	// ClockModel is set if another item, with this other model, advances the Animator that they share.
	ClockModel *asset.Model
	// ShapeCopy is a copy of the Shape, for rays that are cast after the frame.
	ShapeCopy *components.Shape
	// MaxDisplacement is how far its material shaders may move a vertex, in metres. Bounds includes it.
	MaxDisplacement float32

	// Set by animation.

	// Pose is the model's pose in this frame, which is its Rest without an Animator. PoseKey is its Key.
	// It may be shared and approximate; [Frame.GetExactPose] is not.
	Pose    *asset.Pose
	PoseKey uint64
	// Parts is nil, or has the Mesh's Part for each of the model's. Read it through [Instance.Part].
	Parts []components.Part
	// Matrix takes the entity, and its model, to world space.
	Matrix mgl32.Mat4
	// Bounds is the world-space box of what it draws.
	Bounds asset.Bounds
	// Hidden is true if the Mesh is hidden, the transform is NaN, or an ancestor is hidden or orphaned.
	// InheritedHidden is true in the last two cases.
	Hidden, InheritedHidden bool
	// Pending is true while the item waits for OnPose, its own or an ancestor's.
	Pending bool
	// Layer is the Mesh's.
	Layer uint8
	// InheritedFade is the combined Fade of the item's ancestors.
	InheritedFade float32

	// Set by procgen, for an item with a Domain.

	// BoundsUnknown is true if the points have not been measured, so that Bounds does not include them.
	// BoundsStale is true if the points may have changed since they were measured. Bounds is then extrapolated from
	// their motion, which does not predict a teleport or a new uniform value.
	BoundsUnknown, BoundsStale bool
	// HasWorldSpacePoints is true if Matrix does not apply to the points.
	HasWorldSpacePoints bool
	// PointCount is the number of points that Model is instanced on. Unlike Points, it is set before culling.
	// PointScale is the largest scale of those points, as last measured.
	PointCount uint32
	PointScale float32
	// FramingBounds, unless it is nil, replaces Bounds for the default camera. It contains the particles of every frame so
	// far, in the space of the points, so it does not oscillate as their extrapolated Bounds do.
	FramingBounds *asset.Bounds
	// VariantCount is the number of instances that divide those points among them, or 0 if this one draws all.
	VariantCount uint32
	Points       *Points
	// PoseTable is set if each point has a pose of its own. Pose is then its Envelope.
	PoseTable *posetable.Table

	// For casts. Extraction copies CollisionOnly from the Mesh, and ParentID from the Parent if there is one.

	CollisionOnly bool
	ParentID      uint64
	// HitBounds is Bounds with what is CollisionOnly. It is valid for a chunk's Colliders.
	HitBounds asset.Bounds

	// Set by animation, for the few models that need them.

	// Variant is the one that the Mesh names, or nil.
	Variant *asset.Variant
	// Properties contains the values of the model's rig.PropertyTable, or is nil at rest. It is valid only if the model has one.
	// PropertyKey is their hash, and a change to it marks the Pose as dirty.
	Properties  []float32
	PropertyKey uint64
}

// HasCostlyPoints reports whether a domain's instances have enough triangles to repay culling them on the GPU, which
// takes a compute pass and a draw for each part at each level.
func (i *Instance) HasCostlyPoints() bool {
	const trianglesPerPass, trianglesPerPart = 48 << 10, 16 << 10
	return i.Model != nil && int64(i.PointCount)*int64(len(i.Model.Indices)/3) >= trianglesPerPass+trianglesPerPart*int64(len(i.Model.Parts))
}

// Part returns the Material override, which may be nil, of the model's part with this index, and whether that part is drawn.
func (i *Instance) Part(index int) (override *components.Material, visible bool) {
	if i.Parts == nil {
		return nil, true
	}
	return i.Parts[index].Material, !i.Parts[index].Hidden
}

// MayCastShadow reports whether an entity with mesh and material may cast a shadow. Either may be nil.
func MayCastShadow(mesh *components.Mesh, material *components.Material) bool {
	if material == nil {
		return true
	}
	isShadowless := func(mode components.AlphaMode) bool {
		return mode == components.AlphaAdditive || mode == components.AlphaMultiply
	}
	overridesMode := func(p components.Part) bool {
		return p.Material != nil && p.Material.AlphaMode != components.AlphaAuto && !isShadowless(p.Material.AlphaMode)
	}
	return !material.NoShadow && (!isShadowless(material.AlphaMode) || mesh != nil && slices.ContainsFunc(mesh.Parts, overridesMode))
}

// UsesAlpha reports whether alpha may change the shadow of an entity with mesh and material. Either may be nil.
func UsesAlpha(mesh *components.Mesh, material *components.Material) bool {
	isAlphaTested := func(m *components.Material) bool {
		return m != nil && m.AlphaMode >= components.AlphaMask && m.AlphaMode <= components.AlphaPremultiplied
	}
	if mesh == nil || mesh.Model == nil {
		return isAlphaTested(material)
	}
	return isAlphaTested(material) || slices.ContainsFunc(mesh.Parts, func(p components.Part) bool { return isAlphaTested(p.Material) }) ||
		slices.ContainsFunc(mesh.Model.Materials, func(m *asset.Material) bool { return m.AlphaMode != asset.AlphaOpaque })
}

// Fade returns how far the item has faded, with its ancestors, from 0 to 1.
func (i *Instance) Fade() float32 { return CombineFade(i.InheritedFade, i.Material) }

// CombineFade compounds fade with that of material, which may be nil.
func CombineFade(fade float32, material *components.Material) float32 {
	switch {
	case material == nil || !(material.Fade > 0):
		return fade
	case material.Fade >= 1:
		return 1
	}
	return fade + (1-fade)*material.Fade
}

// GetPivot returns the point in model space that Matrix puts at the entity's origin, or at each point of its domain.
func (i *Instance) GetPivot() (pivot mgl32.Vec3) {
	if i.Model != nil && i.Mesh.Centered && !i.Model.Rest.Bounds.Empty() {
		return i.Model.Bounds.Center()
	}
	return pivot
}
