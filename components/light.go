package components

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// A Light is positioned at the entity's [Transform] and shines along its -Z. It is off until it has an Intensity.
// A scene without a directional light gets one; see [Environment]. Point and spot lights cast shadows, and so does one directional light.
type Light struct {
	Kind asset.LightKind
	// Color is linear; the default is white.
	Color Optional[mgl32.Vec3]
	// Intensity is in glTF's units, of which π light a white surface fully, from one metre away for a point or spot.
	// At 0 the light is off.
	Intensity float32
	// Range, if positive, is the distance in metres at which a point or spot light is attenuated to 0. The default is
	// where its light is no longer visible, which is far: a scene with many lights is much faster with a Range on each.
	Range float32
	// The cone angles, in radians from a spot light's axis, between which it falls to 0. OuterAngle defaults to π/4.
	InnerAngle float32
	OuterAngle Optional[float32]
	// NoShadow lets the light pass through everything, which is faster. With it, the first directional light leaves
	// the shadow map to the next.
	NoShadow bool
}

// An Environment is the scene's ambient lighting, background and post-processing. The zero value is daylight. Colours are linear.
type Environment struct {
	// Sky is a procedural environment map for image-based lighting (IBL) and reflections. The default is daylight.
	Sky Optional[Sky]
	// Image, if set, replaces Sky and the default sun. It is an equirectangular environment map with +X at its centre, as
	// loaders.Texture reads one. It casts no shadows: for those, add a [Light] in the direction of its sun.
	Image *asset.Texture
	// Background, if set, is drawn behind the scene instead of the sky. The tone map does not change it.
	Background Optional[mgl32.Vec3]
	// Transparent gives the background alpha 0, for compositing.
	Transparent bool
	// Ambient scales the environment's lighting of surfaces. The default is 0.6, or 1 for an Image.
	Ambient Optional[float32]
	// NoSun disables the default directional light of a scene that has no directional [Light].
	NoSun bool
	// ModelLights scales the lights embedded in models. The default is 1.
	ModelLights Optional[float32]
	// NoShadows disables the shadows of every light, models' included.
	NoShadows bool
	// ShadowDistance is the range of a directional light's shadows from a perspective camera, in metres. The default fits the visible scene.
	ShadowDistance Optional[float32]
	// LODError is the error, in pixels, that automatic levels of detail may cause. More is faster, and 0 draws every
	// mesh and pose in full. The default is up to 1: less where a view has few triangles to save, or so many meshes
	// that their errors would add up to a visible change.
	LODError Optional[float32]
	// Exposure scales all light before the tone map. The default is 1.
	Exposure Optional[float32]
	// ToneMap selects the tone map. The default is Khronos's PBR Neutral.
	ToneMap ToneMap
	// NoToneMap clamps instead of applying the ToneMap, and shows unlit colours exactly.
	NoToneMap bool
	// These effects are off, and cost nothing, while they are zero.
	Fog              Fog
	Bloom            Bloom
	AmbientOcclusion AmbientOcclusion
	// PostEffect is the game's own full-screen pass, which runs before bloom, exposure and the tone map.
	PostEffect PostEffect
}

// A Sky is a gradient from the zenith to the horizon, and the ground below it.
type Sky struct{ Zenith, Horizon, Ground mgl32.Vec3 }
