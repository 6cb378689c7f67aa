package animation

import (
	"math"
	"sync"
	"sync/atomic"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/kernel"
)

// A poseCache contains the poses of one clip at evenly spaced times, each evaluated when it is first needed.
// It belongs to the clip, so every engine shares it, and it has the model's lifetime.
type poseCache struct {
	poseCacheKey
	clip  *clip
	poses []cachedPose
	// allocateOnce allocates the memory of all poses together, so that later frames allocate nothing.
	allocateOnce sync.Once
	// displacements is measured only for a cache that approximates the poses between its times.
	displacements displacementTree
	measureOnce   sync.Once
	next          atomic.Pointer[poseCache]
}

type cachedPose struct {
	asset.Pose
	evaluateOnce sync.Once
	isValid      bool
}

type poseCacheKey struct {
	// kernels differ in rounding.
	kernels *kernel.Set
	root    rootRemoval
	rate    float64 // poses per second
}

// computeMaxCachedPoses returns the limit on the intervals of a cache. It depends on the model alone, and not on which
// poses have been cached, so that an image is independent of earlier frames.
func computeMaxCachedPoses(model *asset.Model) int {
	const maxIntervals, maxBytesPerClip, maxBytesPerModel = 4096, 16 << 20, 256 << 20
	poseBytes := int(unsafe.Sizeof(cachedPose{})) + countMatrices(model, false)*int(unsafe.Sizeof(mgl32.Mat4{})) + 4*len(model.Rest.MorphWeights)
	return min(maxIntervals, min(maxBytesPerClip, maxBytesPerModel/max(len(model.Clips), 1))/poseBytes)
}

// getTime returns the time of a pose. The last is at the clip's end.
func (c *poseCache) getTime(index int) float32 {
	return min(float32(float64(index)/c.rate), c.clip.Duration)
}

// findPoseCache returns the cache with this rate for the clip and root motion settings of sample.
func (p *poseEvaluator) findPoseCache(sample *weightedClip, rate float64) *poseCache {
	key := poseCacheKey{p.Set, sample.root, rate}
	for link := &sample.poseCaches; ; {
		cache := link.Load()
		switch {
		case cache == nil:
			link.CompareAndSwap(nil, &poseCache{poseCacheKey: key, clip: sample.clip})
		case cache.poseCacheKey == key:
			cache.allocateOnce.Do(func() { cache.allocatePoses(p.model) })
			return cache
		default:
			link = &cache.next
		}
	}
}

func (c *poseCache) allocatePoses(model *asset.Model) {
	c.poses = make([]cachedPose, int(math.Ceil(float64(c.clip.Duration)*c.rate))+1)
	matrixCount, weightCount := countMatrices(model, false), len(model.Rest.MorphWeights)
	matrices, weights := kernel.AllocateAligned[mgl32.Mat4](len(c.poses)*matrixCount), make([]float32, len(c.poses)*weightCount)
	for i := range c.poses {
		c.poses[i].MorphWeights = cutPrefix(&weights, weightCount)
		assignMatrices(&c.poses[i].Pose, model, cutPrefix(&matrices, matrixCount))
	}
}

// getCachedPose returns the pose at an index of cache, or nil if it is invalid.
func (p *poseEvaluator) getCachedPose(cache *poseCache, index int) *asset.Pose {
	entry := &cache.poses[index]
	if entry.evaluateOnce.Do(func() { entry.isValid = p.evaluateClip(&entry.Pose, cache, cache.getTime(index)) == nil }); !entry.isValid {
		return nil
	}
	return &entry.Pose
}

// evaluateClip sets pose to that of an instance of p.model that plays only the clip of cache. It reads no component.
func (p *poseEvaluator) evaluateClip(pose *asset.Pose, cache *poseCache, time float32) error {
	p.beginPose(pose, nil, []weightedClip{{cache.clip, cache.root, time, 1}})
	return p.finishPose()
}
