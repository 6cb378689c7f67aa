package scene

import (
	"image"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/lod"
	"github.com/sinew/sinew/systems"
)

// A Target is the image that a view is rendered to.
type Target uint8

// The targets.
const (
	TargetScreen Target = iota
	TargetShadowAtlas
)

// A View is a camera, the part of a target that it fills, and the instances that it draws.
type View struct {
	Camera   systems.View
	Target   Target
	Viewport image.Rectangle
	// Chunks is parallel to the store's.
	Chunks []ViewChunk
	// Details contains, by slot, how a visible instance is drawn.
	Details []Detail
	// VertexSlots contains, by slot, where a visible instance's skinned vertices are in the [VertexPool] of its level.
	VertexSlots []VertexSlot
	// CasterPlanes bounds, in world space, the casters that a cascade needs. It is set only if the frame has domains.
	CasterPlanes CullingPlanes
}

// IsVisible reports whether the view draws the instance in slot.
func (v *View) IsVisible(slot int) bool { return v.Chunks[slot/ChunkSize].Visible&Bit(slot) != 0 }

// GetPixelSize returns the width of a pixel in metres, at a distance of 1 unless the view is orthographic.
func (v *View) GetPixelSize() float32 { return 2 / (v.Camera.Projection[5] * float32(v.Camera.Height)) }

// GetSmallPixelSize is GetPixelSize for comparing with the SmallPixelSize of a level.
func (v *View) GetSmallPixelSize() float32 {
	if v.Camera.Orthographic() {
		return v.GetPixelSize()
	}
	return min(v.GetPixelSize(), lod.MaxSmallPixelAngle)
}

// A ViewChunk is what a view draws of one chunk.
type ViewChunk struct {
	// Visible is the visible set. Clipped ones may extend into another view's viewport, and need a scissor rectangle.
	Visible, Clipped uint64
	// Sprites contains the instances whose Sprite a camera draws. It may be on another layer than their Mesh or Shape.
	Sprites uint64
	// Dirty is set when Visible, Clipped, the Details or the VertexSlots change, and cleared by the renderer.
	Dirty bool
}

// SetVisible replaces Visible and Clipped.
func (c *ViewChunk) SetVisible(visible, clipped uint64) {
	if c.Visible != visible || c.Clipped != clipped {
		c.Visible, c.Clipped, c.Dirty = visible, clipped, true
	}
}

// A Detail is an instance's level of detail and place in the draw order, in one view.
type Detail struct {
	// Level indexes the instance's chain, and is 0 if it has none.
	Level uint8
	// Order increases with the distance of a simplified instance. At level 0 it is 0 or OccluderOrder.
	Order uint8
	// IsSmall is true if the level's triangles are small enough for the compute rasterizer.
	IsSmall bool
}

// OccluderOrder marks an instance with few triangles for its large size on screen. Its depth is drawn before all else,
// and its color after.
const OccluderOrder = 255

// A VertexSlot is an index in a [VertexPool], plus one. 0 selects the model's own vertices, which are at rest.
type VertexSlot uint32

// SetVertexSlot sets an instance's vertex slot, and marks its chunk dirty if that changes it.
func (v *View) SetVertexSlot(slot int, vertexSlot VertexSlot) {
	if v.VertexSlots[slot] != vertexSlot {
		v.VertexSlots[slot], v.Chunks[slot/ChunkSize].Dirty = vertexSlot, true
	}
}

// MaxCascades is the largest number of cascades in a shadow map.
const MaxCascades = 4

// Shadows describes the cascaded shadow map of a directional light. The zero value is no shadows.
type Shadows struct {
	// Light is the light's index in the frame's Lights.
	Light int
	// Size is the number of texels along a side of each cascade.
	Size int
	// Axes are those of light space: two across the light, and one toward it.
	Axes [3]mgl32.Vec3
	// Cascades contains Count cascades, from the nearest.
	Cascades [MaxCascades]Cascade
	Count    int
}

// A Cascade is a square shadow map.
type Cascade struct {
	// Center is in light space, on a whole number of texels. The depth range starts one Radius behind it.
	Center [3]float64
	// Radius is half its side.
	Radius float32
	// It fades into the next cascade between the view depths BlendStart and End.
	BlendStart, End float32
	// CasterRect contains the texels that casters may cover. No others are cleared or read.
	CasterRect image.Rectangle
}

// ToLightSpace converts a point, precisely enough to find a texel far from the origin.
func (s *Shadows) ToLightSpace(point mgl32.Vec3) (converted [3]float64) {
	for i, axis := range s.Axes {
		converted[i] = float64(point[0])*float64(axis[0]) + float64(point[1])*float64(axis[1]) + float64(point[2])*float64(axis[2])
	}
	return converted
}
