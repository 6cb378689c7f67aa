package animation

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// Distant makes distant characters move in steps. Each then keeps a pose for several frames, and shares it with others
// that play the same clip, so there is little to skin. Clocks, events and root motion stay exact. The zero value is off.
type Distant struct {
	// Beyond is the distance from the last frame's nearest camera, in metres, at which it starts.
	Beyond float32
	// Rate is the number of poses in a second of a clip.
	Rate float32
}

func (s *System) isDistant(t *components.Transform, parentMatrix *mgl32.Mat4) bool {
	var position mgl32.Vec3
	if t != nil {
		position = t.Position
	}
	if parentMatrix != nil {
		position = mgl32.TransformCoordinate(position, *parentMatrix)
	}
	for i := range s.frame.GetCameraCount() {
		if !(position.Sub(s.frame.GetViewSet(i).Camera().Position).Len() > s.Distant.Beyond) {
			return false
		}
	}
	return true
}

// quantizeTime rounds a distant character's time down to a multiple of 1/Rate, so that its pose repeats and need not be skinned again.
func (p *poseEvaluator) quantizeTime(c *clip, time float64) float32 {
	if p.distant && time < float64(c.Duration) {
		rate := float64(p.system.Distant.Rate)
		time = math.Floor(time*rate) / rate
	}
	return float32(time)
}

// findDistantPose returns the cached pose at a time that quantizeTime returned, or nil if the cache would be too large.
func (p *poseEvaluator) findDistantPose(sample *weightedClip) *asset.Pose {
	rate := float64(p.system.Distant.Rate)
	if !(float64(sample.Duration)*rate <= float64(sample.maxCachedPoses)) {
		return nil
	}
	cache := p.findPoseCache(sample, rate)
	index := int(math.Round(float64(sample.time) * rate))
	if sample.time == sample.Duration {
		index = len(cache.poses) - 1
	}
	if index >= len(cache.poses) || cache.getTime(index) != sample.time {
		return nil
	}
	return p.getCachedPose(cache, index)
}
