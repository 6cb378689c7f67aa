package animation

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// A clipSampler evaluates clips for the tables that pose the points of domains. It implements posetable.Sampler.
type clipSampler struct {
	evaluator poseEvaluator
	pose      asset.Pose
	matrices  []mgl32.Mat4
}

// SampleClip leaves the morph weights at their defaults, since a table contains only matrices.
func (s *clipSampler) SampleClip(model *asset.Model, clipIndex int, time float32) (*asset.Pose, error) {
	source := model.Clips[clipIndex]
	if found, _ := model.Clip(fmt.Sprint(clipIndex)); found == nil {
		return nil, fmt.Errorf("%s: Clips was modified after construction; add clips with WithClips", model.Name)
	}
	c := rig.Derive(model.Rig, source, func() *clip { return bake(model, source) })
	if c.err != nil {
		return nil, c.err
	}
	count := countMatrices(model, false)
	if len(s.matrices) < count {
		s.matrices = kernel.AllocateAligned[mgl32.Mat4](count)
	}
	assignMatrices(&s.pose, model, s.matrices[:count:count])
	s.pose.MorphWeights = resize.Uninitialized(s.pose.MorphWeights, len(model.Rest.MorphWeights))
	p := &s.evaluator
	p.model = model
	p.beginPose(&s.pose, nil, []weightedClip{{clip: c, time: time, weight: 1}})
	copy(s.pose.MorphWeights, model.Rest.MorphWeights)
	err := p.finishPose()
	p.model = nil
	return &s.pose, err
}
