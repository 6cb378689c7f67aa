package posetable

import (
	"cmp"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/rig"
)

const (
	// At maxFrameCount, a float32 position in the table keeps 8 bits for the fraction of a frame.
	maxFrameCount  = 1 << 16
	maxMatrixBytes = 32 << 20
)

// A Sampler evaluates clips.
type Sampler interface {
	// SampleClip returns the pose of model at a time in its clip with this index. It is valid until the next call.
	SampleClip(model *asset.Model, clipIndex int, time float32) (*asset.Pose, error)
}

// A Clip is the frames of one clip, at equal intervals from its start to its end. It is laid out as in pose_resolve.wgsl.
type Clip struct {
	FirstFrame, IntervalCount uint32
	Duration                  float32
}

// A Table contains the matrices of a model at every frame of every clip. It is immutable.
type Table struct {
	// Clips is parallel to the model's, and has one more at the end, which is the rest pose.
	Clips []Clip
	// Envelope is the rest pose, with bounds that contain every frame.
	Envelope asset.Pose
	// Err describes the first clip that could not be sampled. Its frames are the rest pose.
	Err error

	// A frame is matrixCount matrices: the palette, and then the node's of each part that is not skinned.
	matrices                []mgl32.Mat4
	frameCount, matrixCount int
}

type tableKey struct{}

// Get returns the table of a model, which has the model's lifetime.
func Get(model *asset.Model, sampler Sampler) *Table {
	return rig.Derive(model.Rig, tableKey{}, func() *Table { return build(model, sampler) })
}

func build(model *asset.Model, sampler Sampler) *Table {
	t := &Table{Envelope: model.Rest}
	t.appendFrame(model, &model.Rest)
	t.matrixCount = len(t.matrices)
	t.Clips = planClips(model, sampler, min(maxFrameCount, maxMatrixBytes/(max(t.matrixCount, 1)*int(unsafe.Sizeof(mgl32.Mat4{})))))
	rest := t.Clips[len(model.Clips)]
	t.frameCount = int(rest.FirstFrame+rest.IntervalCount) + 1
	t.matrices = make([]mgl32.Mat4, 0, t.frameCount*t.matrixCount)
	for index, clip := range t.Clips {
		for frame := range clip.IntervalCount + 1 {
			pose := &model.Rest
			if index < len(model.Clips) {
				sampled, err := sampler.SampleClip(model, index, clip.Duration*(float32(frame)/float32(clip.IntervalCount)))
				pose, t.Err = cmp.Or(sampled, pose), cmp.Or(t.Err, err)
			}
			t.appendFrame(model, pose)
		}
	}
	return t
}

func (t *Table) appendFrame(model *asset.Model, pose *asset.Pose) {
	t.Envelope.Bounds.Merge(pose.Bounds)
	t.matrices = append(t.matrices, pose.Palette...)
	for i := range model.Parts {
		if part := &model.Parts[i]; !part.Skinned {
			t.matrices = append(t.matrices, *pose.PartMatrix(part))
		}
	}
}
