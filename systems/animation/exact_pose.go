package animation

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
)

// A poseSnapshot is what is needed to evaluate the exact pose of an instance that has an approximate one. cache is nil for any other.
type poseSnapshot struct {
	cache *poseCache
	time  float32
	// margin bounds the distance between a vertex's positions in the two poses, in model space.
	margin float32
}

// An exactPoses evaluates snapshots on demand. It implements [scene.ExactPoses].
type exactPoses struct {
	snapshots []poseSnapshot // by slot
	// evaluator is separate from those of the threads, since OnPose may make a query.
	evaluator poseEvaluator
	// pose is that of last, which spares a series of queries about one entity from evaluating it again.
	pose     asset.Pose
	last     poseSnapshot
	matrices []mgl32.Mat4
}

// GetExactPose implements [scene.ExactPoses].
func (e *exactPoses) GetExactPose(instance *scene.Instance, slot int) *asset.Pose {
	snapshot := e.snapshots[slot]
	if snapshot.cache == nil {
		return instance.Pose
	}
	if model := instance.Model; snapshot != e.last {
		count := countMatrices(model, false)
		if len(e.matrices) < count {
			e.matrices = kernel.AllocateAligned[mgl32.Mat4](count)
		}
		assignMatrices(&e.pose, model, e.matrices[:count:count])
		e.pose.MorphWeights = resize.Uninitialized(e.pose.MorphWeights, len(model.Rest.MorphWeights))
		e.evaluator.model = model
		_ = e.evaluator.evaluateClip(&e.pose, snapshot.cache, snapshot.time) // The samples on both sides were valid.
		e.evaluator.model, e.last = nil, snapshot
	}
	return &e.pose
}
