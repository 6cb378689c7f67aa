package animation

import (
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// maxSharedPixels is the size on screen from which an instance always has its exact pose.
const maxSharedPixels = 100

// playsClipsOnly reports whether an animator leaves unchanged the pose that its clips give.
func playsClipsOnly(a *components.Animator) bool {
	length := len(a.IK)
	for i := range a.Layers {
		length |= len(a.Layers[i].Clip)
	}
	return length == 0 && !a.Edited
}

// findSharedPose returns a cached pose for the current instance, or nil if it needs its own. It sets snapshot if that pose is approximate.
func (p *poseEvaluator) findSharedPose(a *components.Animator, snapshot *poseSnapshot) *asset.Pose {
	metric := &p.system.metric
	if a == nil || !p.distant && metric.maxPixelError == 0 || len(p.clips) != 1 || p.clips[0].weight != 1 || !playsClipsOnly(a) || len(p.item.Mesh.MorphWeights) > 0 {
		return nil
	}
	sample := &p.clips[0]
	if p.distant {
		return p.findDistantPose(sample)
	}
	// A domain draws its model elsewhere, and lights and attached children follow the nodes.
	if sample.sharing.intervalCount == 0 || p.item.Domain != nil || len(p.model.Lights) > 0 || p.system.hierarchy.HasAttachedChild(p.slot) {
		return nil
	}
	sharing, scale := &sample.sharing, kernel.ComputeMaxScale(&p.item.Matrix)
	distance, depth := metric.measure(&p.item.Matrix, sharing.center[0], sharing.center[1], sharing.center[2])
	if !(sharing.size*scale < maxSharedPixels*p.limitPixelSize(metric.computePixelSize(distance, depth, 0), &sharing.center, 0)) {
		return nil
	}
	cache := p.findPoseCache(sample, sharing.rate)
	cache.measureOnce.Do(func() { cache.displacements = p.measureDisplacements(cache, sharing.intervalCount) })
	// With half the error on each side of a pose, the step to the next is within the whole.
	radius := scale * cache.displacements.radius
	tolerance := metric.maxPixelError / 2 * p.limitPixelSize(metric.computePixelSize(distance, depth, radius), &sharing.center, radius) / scale
	index, margin, ok := cache.selectPose(sample.time, tolerance)
	if !ok || margin > math.MaxFloat32 {
		return nil
	}
	pose := p.getCachedPose(cache, index)
	if pose != nil {
		snapshot.cache, snapshot.time, snapshot.margin = cache, sample.time, margin
	}
	return pose
}

// limitPixelSize returns the least of size and the other cameras' pixel sizes, for a sphere of the current instance.
func (p *poseEvaluator) limitPixelSize(size float32, center *mgl32.Vec3, radius float32) float32 {
	for i := range p.system.otherMetrics {
		metric := &p.system.otherMetrics[i]
		distance, depth := metric.measure(&p.item.Matrix, center[0], center[1], center[2])
		size = min(size, metric.computePixelSize(distance, depth, radius))
	}
	return size
}

// sharingParams describes the finest grid of a clip's approximate poses, and the bounds of its model.
type sharingParams struct {
	// intervalCount is a power of two, or 0 if the poses are too large to cache.
	intervalCount int
	rate          float64
	center        mgl32.Vec3
	size          float32
}

func computeSharingParams(model *asset.Model, duration float32, maxCachedPoses int) sharingParams {
	// At this rate, a vertex that moves 125 pixels a second is within 1/8 pixel of a cached pose.
	const minRate = 500
	// The error of a shared pose is a distance, which says nothing of colours and UVs.
	if maxCachedPoses == 0 || slices.ContainsFunc(model.Primitives, func(p asset.Primitive) bool { return p.Streams&rig.MorphedAttributeStreams != 0 }) {
		return sharingParams{}
	}
	count := 1 << (bits.Len(uint(maxCachedPoses)) - 1)
	for count > 1 && float32(count/2) >= minRate*duration {
		count /= 2
	}
	params := sharingParams{intervalCount: count, rate: float64(count) / float64(duration)}
	if duration == 0 {
		params.rate = 1
	}
	if size := model.Bounds.Size(); !model.Bounds.Empty() {
		params.center, params.size = model.Bounds.Center(), max(size[0], size[1], size[2])
	}
	return params
}
