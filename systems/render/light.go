package render

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/lighting"
	"github.com/sinew/sinew/internal/scene"
)

// maxDirectionalLights is the length of the array in lights.wgsl.
const maxDirectionalLights = 64

// directionalLightData is laid out as DirectionalLight in lights.wgsl.
type directionalLightData struct {
	direction   mgl32.Vec3
	castsShadow float32
	color       mgl32.Vec4
}

// localLightData is laid out as LocalLight in local_lights.wgsl.
type localLightData struct {
	position            mgl32.Vec3
	inverseRangeSquared float32
	color               mgl32.Vec3
	flags               uint32
	coneAxis            mgl32.Vec3
	coneOffset          float32
	shadowBlock         shadowBlockData
	shadowRight         mgl32.Vec3
	inverseConeScale    float32
}

// The flags of a localLightData.
const (
	isSpotLight = 1 << iota
	hasShadowMap
	hasPlanarShadowMap
)

// lightBuffers contains the lights that a frame uses, and the clusters of the local ones: point and spot lights.
type lightBuffers struct {
	directional      trackedBuffer[directionalLightData]
	directionalCount int
	local            trackedBuffer[localLightData]
	// The rows of tiles and words are those of clusters.
	tiles    trackedBuffer[lighting.Tile]
	words    trackedBuffer[uint32]
	clusters lighting.Clusters
	// volumes and encoded describe every local light, visible or not.
	volumes []lighting.LightVolume
	encoded []localLightData
	// features is what the lights need of pipelines. Those out of view count, so that turning the camera compiles no lit pipeline.
	features shaderFeatures
}

func newLightBuffers() lightBuffers {
	return lightBuffers{
		directional: trackedBuffer[directionalLightData]{label: "directional lights", usage: gpu.BufferUniform, rows: make([]directionalLightData, maxDirectionalLights)},
		local:       trackedBuffer[localLightData]{label: "local lights", usage: gpu.BufferStorage},
		tiles:       trackedBuffer[lighting.Tile]{label: "light tiles", usage: gpu.BufferStorage},
		words:       trackedBuffer[uint32]{label: "light clusters", usage: gpu.BufferStorage},
	}
}

// update encodes the lights that reach the view. It uses frame.Workers.
func (l *lightBuffers) update(c *gpuContext, frame *scene.Frame) {
	if count := l.updateDirectional(frame); count > maxDirectionalLights {
		c.report(fmt.Errorf("render: the scene has %d directional lights, expected at most %d; the last are not drawn", count, maxDirectionalLights))
	}
	l.encodeLocal(frame)
	if l.clusters.Build(frame.Camera(), l.volumes, frame.Workers) {
		l.tiles.replace(l.clusters.Tiles)
		l.words.replace(l.clusters.Words)
	}
	for row, index := range l.clusters.Visible {
		l.local.set(row, &l.encoded[index])
	}
	if overflow := l.clusters.OverflowCount; overflow > 0 {
		c.report(fmt.Errorf("render: %d point and spot lights reach the view, expected at most %d; the last are not drawn",
			lighting.MaxClusteredLights+overflow, lighting.MaxClusteredLights))
	}
	c.stats.Lights += l.directionalCount + len(l.clusters.Visible)
	c.stats.ShadowedLights += len(frame.LocalShadows.Maps)
	c.stats.FadedShadows += frame.LocalShadows.FadedCount
}

// updateDirectional returns the number of directional lights, including those that do not fit.
func (l *lightBuffers) updateDirectional(frame *scene.Frame) (count int) {
	for i := range frame.Lights {
		light := &frame.Lights[i]
		if light.Kind != asset.DirectionalLight || !(light.Intensity > 0) {
			continue
		}
		castsShadow := frame.Shadows.Count > 0 && i == frame.Shadows.Light
		if count < maxDirectionalLights || castsShadow {
			l.directional.set(min(count, maxDirectionalLights-1), &directionalLightData{light.Direction.Mul(-1), float32(toBit(castsShadow)), getLightColor(light).Vec4(0)})
		}
		count++
	}
	l.directionalCount = min(count, maxDirectionalLights)
	return count
}

// getLightColor returns the radiance of a white Lambertian surface that faces light, at one metre from a local one.
func getLightColor(light *scene.Light) mgl32.Vec3 {
	return resolveColor(light.Color, mgl32.Vec3{1, 1, 1}).Mul(clamp(light.Intensity, 0, 1e9) / math.Pi)
}

// ResolveLights sets the Reach and ConeAngle of the frame's lights, which their shadows are culled with.
//
// A range R takes at most color / R² from a surface. Dim lights add up, so those without a Range share one error budget,
// in proportion to the square roots of their colours, which minimises the total area that they cover.
func (r *Renderer) ResolveLights(frame *scene.Frame) {
	// errorBudget is one 8-bit sRGB level at black, where levels are closest.
	const errorBudget, maxRange = 1 / (255 * 12.92), 1e15
	getWeight := func(light *scene.Light) float64 {
		if offset := light.Position.Sub(frame.Camera().Position); light.Kind == asset.DirectionalLight || !slicecast.Finite(offset[:]) {
			return 0
		}
		color := getLightColor(light)
		return math.Sqrt(float64(max(color[0], color[1], color[2])))
	}
	var totalWeight float64
	for i := range frame.Lights {
		if light := &frame.Lights[i]; !(light.Range > 0) {
			totalWeight += getWeight(light)
		}
	}
	for i := range frame.Lights {
		light := &frame.Lights[i]
		if weight := getWeight(light); weight > 0 {
			if light.Reach = light.Range; !(light.Range > 0) {
				light.Reach = float32(math.Sqrt(weight * totalWeight * float64(getExposure(&r.Environment)) / errorBudget))
			}
			light.Reach, light.ConeAngle = clamp(light.Reach, 1/maxRange, maxRange), clampOrDefault(light.OuterAngle, math.Pi/4, 0, math.Pi/2)
		}
	}
}

// encodeLocal sets volumes and encoded.
func (l *lightBuffers) encodeLocal(frame *scene.Frame) {
	l.volumes, l.encoded, l.features = l.volumes[:0], l.encoded[:0], 0
	for i := range frame.Lights {
		light := &frame.Lights[i]
		if light.Reach == 0 {
			continue
		}
		data := localLightData{position: light.Position.Sub(frame.Camera().Position), inverseRangeSquared: 1 / (light.Reach * light.Reach), color: getLightColor(light)}
		volume := lighting.LightVolume{Position: data.position, Range: light.Reach}
		if light.Kind == asset.SpotLight {
			volume.Direction, volume.OuterAngle = light.Direction, light.ConeAngle
			cosInner, cosOuter := math.Cos(float64(clamp(light.InnerAngle, 0, volume.OuterAngle))), math.Cos(float64(volume.OuterAngle))
			scale := 1 / max(cosInner-cosOuter, 1e-4)
			data.flags, data.coneAxis, data.coneOffset = isSpotLight, light.Direction.Mul(float32(-scale)), float32(-cosOuter*scale)
		}
		if !light.NoShadow {
			l.features = hasLocalShadows
		}
		if m := light.Shadow; m != nil {
			data.flags |= hasShadowMap | hasPlanarShadowMap*toBit(m.IsPlanar)
			data.shadowBlock, data.shadowRight, data.inverseConeScale = encodeShadowBlock(m, frame.LocalShadows.AtlasSize), m.Axes.Row(0), -1/max(data.coneAxis.Len(), 1)
		}
		l.volumes, l.encoded = append(l.volumes, volume), append(l.encoded, data)
	}
}

// flush uploads what has changed, and reports whether any buffer was replaced.
func (l *lightBuffers) flush(c *gpuContext) (replaced bool) {
	before := l.getStorageBuffers()
	for _, buffer := range l.getBuffers() {
		buffer.flush(c)
	}
	return before != l.getStorageBuffers()
}

func (l *lightBuffers) release() {
	for _, buffer := range l.getBuffers() {
		buffer.release()
	}
}

func (l *lightBuffers) getBuffers() [4]flusher {
	return [...]flusher{&l.directional, &l.local, &l.tiles, &l.words}
}

func (l *lightBuffers) getStorageBuffers() [3]*gpu.Buffer {
	return [...]*gpu.Buffer{l.local.buffer, l.tiles.buffer, l.words.buffer}
}
