package render

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
)

// postUniform is laid out as the fog, bloom and occlusion members of Frame in frame.wgsl. An effect that is off is zero.
type postUniform struct {
	fog       fogUniform
	bloom     bloomUniform
	occlusion occlusionUniform
}

func newPostUniform(env *components.Environment, view *systems.View) postUniform {
	return postUniform{newFogUniform(env, view), newBloomUniform(env, view), newOcclusionUniform(&env.AmbientOcclusion)}
}

type fogUniform struct {
	color   mgl32.Vec3
	density float32
	// height is relative to the camera.
	start, end, heightFalloff, height float32
	isEnabled                         uint32
	_                                 [3]uint32
}

// maxDistance bounds lengths in metres, so that the shaders' products of them are finite.
const maxDistance = 1e9

func hasFog(env *components.Environment) bool { return env.Fog.Density > 0 }

func newFogUniform(env *components.Environment, view *systems.View) fogUniform {
	if !hasFog(env) {
		return fogUniform{}
	}
	const maxCoefficient = 1e4 // per metre
	fog := &env.Fog
	return fogUniform{
		color: resolveColor(fog.Color, getSky(env).Horizon), density: min(fog.Density, maxCoefficient), isEnabled: 1,
		start: clamp(fog.Start, 0, maxDistance), end: clampOrDefault(fog.End, 1e4, 0, maxDistance), heightFalloff: clamp(fog.HeightFalloff, 0, maxCoefficient),
		height: clampOrDefault(components.Float(fog.Height), 0, -maxDistance, maxDistance) - view.Position.Y(),
	}
}

type bloomUniform struct {
	// threshold is before exposure.
	threshold, levelWeight, intensity float32
	_                                 uint32
}

func newBloomUniform(env *components.Environment, view *systems.View) bloomUniform {
	if !hasBloom(env) {
		return bloomUniform{}
	}
	return bloomUniform{
		threshold:   clampOrDefault(env.Bloom.Threshold, 1, 0, maxRadiance) / max(getExposure(env), 1e-6),
		levelWeight: 1 / float32(describeBloomTexture(view.Width, view.Height).Mips), intensity: min(env.Bloom.Intensity, maxRadiance),
	}
}

type occlusionUniform struct {
	intensity, radius float32
	_                 [2]uint32
}

// newOcclusionUniform returns the zero value if settings occlude nothing.
func newOcclusionUniform(settings *components.AmbientOcclusion) occlusionUniform {
	const maxIntensity = 100
	if radius := clampOrDefault(settings.Radius, 0.5, 0, maxDistance); settings.Intensity > 0 && radius > 0 {
		return occlusionUniform{intensity: min(settings.Intensity, maxIntensity), radius: radius}
	}
	return occlusionUniform{}
}
