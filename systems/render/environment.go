package render

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
)

var daylight = components.Sky{Zenith: mgl32.Vec3{0.24, 0.39, 0.69}, Horizon: mgl32.Vec3{0.72, 0.80, 0.90}, Ground: mgl32.Vec3{0.19, 0.19, 0.20}}

func getSky(env *components.Environment) components.Sky {
	sky := env.Sky.Or(daylight)
	return components.Sky{Zenith: clampColor(sky.Zenith), Horizon: clampColor(sky.Horizon), Ground: clampColor(sky.Ground)}
}

// getAmbient returns the scale of the environment's light. The sky's allows for the sun, which an image includes.
func getAmbient(env *components.Environment) float32 {
	if env.Image != nil {
		return clampOrDefault(env.Ambient, 1, 0, maxRadiance)
	}
	return clampOrDefault(env.Ambient, 0.6, 0, maxRadiance)
}

func getExposure(env *components.Environment) float32 {
	return clampOrDefault(env.Exposure, 1, 0, maxRadiance)
}

// getToneMap returns the default in place of a ToneMap that is invalid or unused.
func getToneMap(env *components.Environment) components.ToneMap {
	if env.NoToneMap || env.ToneMap > components.ToneMapACES {
		return components.ToneMapNeutral
	}
	return env.ToneMap
}

func getBackground(env *components.Environment) mgl32.Vec3 {
	if env.Transparent {
		return mgl32.Vec3{}
	}
	return resolveColor(env.Background, mgl32.Vec3{})
}

// getClearColor returns the background plus the offset that the neutral tone map subtracts, so that it keeps its colour
// behind glass and blended surfaces. The present pass restores what the tone map takes from a bright one.
func getClearColor(env *components.Environment) mgl32.Vec3 {
	background, exposure := getBackground(env), getExposure(env)
	if env.NoToneMap || getToneMap(env) != components.ToneMapNeutral || exposure == 0 {
		return background
	}
	darkest := exposure * min(background[0], background[1], background[2])
	offset := float32(0.04)
	if darkest < offset {
		offset = float32(math.Sqrt(float64(darkest)/6.25)) - darkest
	}
	return clampColor(background.Add(mgl32.Vec3{1, 1, 1}.Mul(offset / exposure)))
}

// An environmentMap is the equirectangular map for image-based lighting (IBL). It is rendered and prefiltered when
// something is first lit by it, and again only when it changes.
type environmentMap struct {
	resourceScope
	view *gpu.TextureView
	mips []*gpu.TextureView
	// mipGroups binds each level but the last, for generating the next.
	mipGroups []*gpu.BindGroup
	// prefiltered contains the map blurred for each roughness, and the BRDF LUT.
	prefiltered *gpu.TextureView
	// sourceGroup binds the Environment's image, and group the map with all its levels.
	sourceGroup, group *gpu.BindGroup

	image    *asset.Texture
	sky      components.Sky
	rendered bool
}

var environmentSampler = asset.Sampler{WrapV: asset.ClampToEdge}

// getIBLAtlasWidth is small without an image, since the sky is smooth and the same at every longitude.
func getIBLAtlasWidth(image *asset.Texture) int { return 32 + 96*int(toBit(image != nil)) }

// allocate creates the textures for image, which may be nil, unless they exist, and reports whether it did.
func (m *environmentMap) allocate(image *asset.Texture, textures *textureCache) bool {
	if m.objects != nil && m.image == image {
		return false
	}
	m.release()
	*m = environmentMap{resourceScope: m.resourceScope, image: image}
	height := 128 + 384*int(toBit(image != nil))
	const layerCount, layerHeight = 6, 64
	mipCount := gpu.MipCount(1, height/4)
	bind := func(view *gpu.TextureView) *gpu.BindGroup {
		return textures.pipelines.newImageGroup(&m.resourceScope, view, environmentSampler)
	}
	texture := m.newTexture(gpu.TextureDesc{
		Label: "environment map", Width: 2 * height, Height: height, Mips: mipCount, Format: ColorFormat, Usage: gpu.TextureAttachment | gpu.TextureSampled,
	})
	for level := range mipCount {
		if m.mips = append(m.mips, m.newView(texture, level, 1)); level > 0 {
			m.mipGroups = append(m.mipGroups, bind(m.mips[level-1]))
		}
	}
	m.view = m.newView(texture, 0, 0)
	m.prefiltered = m.newTarget(gpu.TextureDesc{Label: "prefiltered environment", Width: getIBLAtlasWidth(image), Height: layerCount * layerHeight, Format: ColorFormat})
	m.sourceGroup, m.group = bind(textures.get(image, colorUse).view), bind(m.view)
	return true
}

// An environmentPass renders the environment map and prefilters it.
type environmentPass struct{}

func (environmentPass) declare(c *passContext) (inputs, outputs targetSet) {
	if m := &c.environmentMap; m.rendered && (m.image != nil || m.sky == getSky(c.environment)) {
		return 0, 0
	}
	return 0, environmentTarget
}

func (environmentPass) encode(c *passContext) {
	m := &c.environmentMap
	if !m.rendered {
		c.buildPipelines()
	}
	c.pipelines.runFullscreenPass("environment map", pipelineKey{program: environmentProgram}, m.mips[0], c.frameGroup, m.sourceGroup)
	for i, source := range m.mipGroups {
		c.pipelines.runFullscreenPass("environment mips", pipelineKey{program: environmentMipProgram}, m.mips[i+1], c.frameGroup, source)
	}
	c.pipelines.runFullscreenPass("environment prefilter", pipelineKey{program: prefilterProgram}, m.prefiltered, c.frameGroup, m.group)
	m.sky, m.rendered = getSky(c.environment), true
}
