package scene

import (
	"image"
	"time"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/lod"
	"github.com/sinew/sinew/internal/posetable"
	"github.com/sinew/sinew/systems"
)

// A Frame is the input and output of every system. It is reused from frame to frame.
type Frame struct {
	Store
	// Delta is the time since the last frame, in seconds.
	Delta float64
	// WaitedBefore is the device's total wait when the frame started.
	WaitedBefore time.Duration
	// Workers, if set, distributes the systems' work among cores.
	Workers *parallel.Pool

	// PoseView is the camera for which animation approximates poses, before the first view is known. The zero value allows none.
	PoseView systems.View
	// OtherPoseViews is the same for the cameras after the first. A pose must be precise enough for all.
	OtherPoseViews []systems.View
	// ExactPoses and ClipSampler are set by animation.
	ExactPoses  ExactPoses
	ClipSampler posetable.Sampler

	// Domains contains the slots of the instances with a Domain, in the order of their submission.
	Domains []int
	// Variants lists those of them that extraction has added, by entity and then by index.
	Variants []Variant
	// Events is set by animation, in order of item and then of time.
	Events []systems.Event
	// ViewSet is that of the selected camera, which is the main one except within [Frame.SelectCameras].
	ViewSet
	// CameraIndex is the index of the selected camera, and otherViewSets contains the rest.
	CameraIndex   int
	otherViewSets []ViewSet
	// ImageSize is the size of the image that the cameras' viewports divide.
	ImageSize image.Point
	// MaxPoseError is how far an approximate pose may move a surface, in pixels. 0 allows none.
	MaxPoseError float32
	// LODs contains, by slot, the levels of detail of an instance's model, or nil if it is drawn without.
	LODs []*lod.Chain
	// VertexPools and Uploads are set by skinning.
	VertexPools []VertexPool
	Uploads     []Upload
	// DomainVertexSlots is parallel to Domains, and contains the vertex slot of each level after 0.
	DomainVertexSlots [][lod.MaxLevelCount]VertexSlot
	Overlay           systems.Overlay
	DebugLines        systems.DebugLines
}

// GetPointLevels returns the levels that the GPU selects among for each point of the domain in slot, or nil.
func (f *Frame) GetPointLevels(slot int) *lod.Chain {
	if f.MaxPixelError > 0 && f.Instances[slot].HasCostlyPoints() {
		return f.LODs[slot]
	}
	return nil
}

// ExactPoses evaluates the poses that instances would have if none were approximated.
type ExactPoses interface {
	GetExactPose(instance *Instance, slot int) *asset.Pose
}

// GetExactPose returns the pose that a query must use for the instance in slot. It is valid until the next call.
func (f *Frame) GetExactPose(slot int) *asset.Pose {
	return f.ExactPoses.GetExactPose(&f.Instances[slot], slot)
}

// A Light is a light in world space.
type Light struct {
	components.Light
	// Direction is the one in which the light travels.
	Position, Direction mgl32.Vec3
	// Key identifies the light from frame to frame. It need not be unique.
	Key uint64
	// Fixture is the slot of the instance that casts no shadow from it, or -1.
	Fixture int
	// Reach is Range or its default, and is 0 unless this is a point or spot light that is on. ConeAngle is likewise OuterAngle.
	Reach, ConeAngle float32
	// Shadow is the map of a point or spot light, or nil.
	Shadow *ShadowMap
}

// A ModelLevel is one level of detail of a model. LOD may be nil at level 0.
type ModelLevel struct {
	Source *asset.Model
	LOD    *lod.Chain
	Level  int
}

// GetModel returns the model that has the level's vertices.
func (l *ModelLevel) GetModel() *asset.Model {
	if l.Level == 0 {
		return l.Source
	}
	return l.LOD.Levels[l.Level].Model
}

// A VertexPool is the GPU memory for one level's skinned vertices: SlotCount vertex slots of Model.DeformedBlocks
// blocks, divided among buffers that each fit one binding. Vertex slot s is in buffer s / SlotsPerBuffer.
//
// A vertex slot keeps its contents from frame to frame, so that a pose which does not change is skinned once. They are
// lost when SlotCount changes, or when a frame does not contain the pool.
type VertexPool struct {
	ModelLevel
	// Model is the level's.
	Model                     *asset.Model
	SlotCount, SlotsPerBuffer int
}

// An Upload is consecutive vertex slots, within one buffer, that are skinned in this frame.
type Upload struct {
	Pool      int // index in Frame.VertexPools
	FirstSlot int
	// Poses has one pose for each vertex slot.
	Poses []*asset.Pose
	// Vertices is the memory that skinning fills: Model.DeformedBlocks blocks for each pose. The renderer sets it to
	// mapped staging memory; without a renderer any memory will do.
	Vertices asset.Vertices
}
