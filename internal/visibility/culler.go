package visibility

import (
	"math"
	"math/bits"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/lighting"
	"github.com/sinew/sinew/internal/scene"
)

// A Culler culls one frame, again and again. It skips a chunk if neither that nor the view has changed. The zero value is ready.
type Culler struct {
	frame      *scene.Frame
	frustum    scene.Frustum
	layers     uint32
	hasShadows bool
	fitter     lighting.Fitter
	volume     lighting.CasterVolume
	// sameFrustum and sameVolume are true if the results for a clean chunk are those of the last frame.
	sameFrustum, sameVolume bool
	chunks                  []chunkShadows
	dirtyChunks             []int
}

// chunkShadows summarises a chunk's shadow receivers and casters.
type chunkShadows struct {
	receivers lighting.Receivers
	casters   lighting.CasterBounds
}

// isDirty reports whether any bounds in a chunk may have changed. Procgen sets those of domains in every frame.
func isDirty(chunk *scene.Chunk) bool { return chunk.Dirty.Geometry()|chunk.Domains != 0 }

// UpdateBounds recomputes the Bounds of the chunks that have changed.
func (c *Culler) UpdateBounds(frame *scene.Frame) {
	c.frame, c.dirtyChunks = frame, c.dirtyChunks[:0]
	for i := range frame.Chunks {
		if isDirty(&frame.Chunks[i]) {
			c.dirtyChunks = append(c.dirtyChunks, i)
		}
	}
	const chunksPerTask = 2
	frame.Workers.RunShortJob((*boundsJob)(c), len(c.dirtyChunks), chunksPerTask)
}

// ShareBounds takes the place of UpdateBounds for a camera after the first, whose culler has called that.
func (c *Culler) ShareBounds(first *Culler) { c.frame, c.dirtyChunks = first.frame, first.dirtyChunks }

type boundsJob Culler

func (c *boundsJob) Do(_, first, end int) {
	for _, index := range c.dirtyChunks[first:end] {
		chunk, box := &c.frame.Chunks[index], asset.EmptyBounds()
		for slot := range scene.Slots(index, chunk.Occupied) {
			if instance := &c.frame.Instances[slot]; !instance.Hidden {
				box.Merge(instance.Bounds)
			}
		}
		chunk.Bounds = box
		c.frame.UpdateHitBounds(index)
	}
}

// cleanChunksPerTask is the number of clean chunks that take as long to cull as one that has changed.
const cleanChunksPerTask = 8

// EstimateWork returns the cost of culling the last frame, in chunks that changed.
func (c *Culler) EstimateWork() int {
	if c.sameFrustum {
		return len(c.dirtyChunks)
	}
	return len(c.dirtyChunks) + len(c.chunks)/cleanChunksPerTask
}

// Cull sets the views' visible sets after UpdateBounds, and returns the size of the camera's. It fits the frame's Shadows
// for its light with the index shadowLight, or sets none if that is negative.
func (c *Culler) Cull(shadowLight int, shadowDistance float32) (visibleCount int) {
	frame, camera := c.frame, c.frame.Camera()
	frustum := scene.NewFrustum(camera.WorldToClip())
	if frame.Views[0].Viewport.Empty() {
		frustum, shadowLight = scene.Frustum{{3: -1}}, -1 // which contains nothing
	}
	c.sameFrustum = frustum == c.frustum && c.hasShadows == (shadowLight >= 0) && c.layers == camera.Camera.Layers
	c.layers = camera.Camera.Layers
	c.frustum, c.hasShadows, c.chunks = frustum, shadowLight >= 0, resize.Zeroed(c.chunks, len(frame.Chunks))
	if c.hasShadows {
		c.sameFrustum = c.fitter.Begin(camera, frame.Lights[shadowLight].Direction, shadowDistance) && c.sameFrustum
	}
	frame.Workers.RunShortJob((*cameraJob)(c), len(frame.Chunks), c.getGrain(c.sameFrustum))
	var receivers lighting.Receivers
	for i := range frame.Chunks {
		if chunk := &frame.Views[0].Chunks[i]; chunk.Visible|chunk.Sprites != 0 {
			visibleCount += bits.OnesCount64(chunk.Visible | chunk.Sprites)
			receivers.Merge(&c.chunks[i].receivers)
		}
	}
	c.cullCasters(&receivers, shadowLight)
	return visibleCount
}

func (c *Culler) cullCasters(receivers *lighting.Receivers, shadowLight int) {
	frame := c.frame
	var volume lighting.CasterVolume
	if c.hasShadows {
		c.fitter.SplitCascades(receivers)
		volume = c.fitter.Volume
	}
	c.sameVolume, c.volume = c.sameFrustum && volume == c.volume, volume
	frame.Workers.RunShortJob((*casterJob)(c), len(frame.Chunks), c.getGrain(c.sameVolume))
	if frame.Shadows = (scene.Shadows{}); !c.hasShadows {
		return
	}
	casters, hasUnbounded, hasStale := lighting.EmptyCasterBounds(), false, false
	for cascade := range volume.CascadeCount {
		if len(frame.Domains) > 0 {
			frame.Views[1+cascade].CasterPlanes = volume.GetPlanes(cascade)
		}
		for i, chunk := range frame.Views[1+cascade].Chunks {
			if chunk.Visible != 0 {
				casters[cascade].Merge(c.chunks[i].casters[cascade])
			}
		}
	}
	for _, slot := range frame.Domains {
		if instance := &frame.Instances[slot]; !instance.HasOnlySprites() {
			hasUnbounded, hasStale = hasUnbounded || instance.BoundsUnknown, hasStale || instance.BoundsStale
		}
	}
	c.fitter.Finish(frame, shadowLight, &casters, hasUnbounded, hasStale)
}

func (c *Culler) getGrain(skipsCleanChunks bool) int {
	grain := len(c.chunks)/max(len(c.dirtyChunks), 1) + 1
	if skipsCleanChunks {
		return grain
	}
	return min(grain, cleanChunksPerTask)
}

// hasUsableBounds reports whether a chunk's box contains all its instances, and is small enough to compute with.
func hasUsableBounds(chunk *scene.Chunk) bool {
	return chunk.Domains == 0 && (chunk.Bounds.Empty() || chunk.Bounds.Size().Len() <= math.MaxFloat32)
}

type cameraJob Culler

func (c *cameraJob) Do(_, first, end int) {
	for index := first; index < end; index++ {
		chunk, receivers := &c.frame.Chunks[index], &c.chunks[index].receivers
		if c.sameFrustum && !isDirty(chunk) {
			continue
		}
		var visible, sprites uint64
		if !hasUsableBounds(chunk) || c.frustum.IntersectsBox(&chunk.Bounds) {
			receivers.Reset()
			for slot := range scene.Slots(index, chunk.Occupied) {
				instance := &c.frame.Instances[slot]
				// A solver can move its points anywhere before their bounds are read back.
				unbounded := chunk.Domains&scene.Bit(slot) != 0 && (instance.BoundsUnknown || instance.BoundsStale)
				intersects := c.frustum.IntersectsBox(&instance.Bounds)
				if instance.Hidden || !intersects && !unbounded {
					continue
				}
				receivesShadows := instance.IsOnLayers(c.layers) && !instance.HasOnlySprites()
				if receivesShadows {
					visible |= scene.Bit(slot)
				}
				if instance.HasSpriteOnLayers(c.layers) {
					sprites, receivesShadows = sprites|scene.Bit(slot), receivesShadows || instance.Sprite.Lit
				}
				if receivesShadows && c.hasShadows && (intersects || instance.BoundsUnknown) {
					c.fitter.AddReceiver(receivers, instance, &c.frustum)
				}
			}
		}
		viewChunk := &c.frame.Views[0].Chunks[index]
		viewChunk.SetVisible(visible, 0)
		viewChunk.Sprites = sprites
	}
}

type casterJob Culler

func (c *casterJob) Do(_, first, end int) {
	for index := first; index < end; index++ {
		chunk := &c.frame.Chunks[index]
		if c.sameVolume && !isDirty(chunk) {
			continue
		}
		var casters lighting.CasterSet
		if c.hasShadows && (!hasUsableBounds(chunk) || c.volume.Intersects(&chunk.Bounds)) {
			casters.Bounds = lighting.EmptyCasterBounds()
			for slot := range scene.Slots(index, chunk.Occupied) {
				switch instance := &c.frame.Instances[slot]; {
				case instance.Hidden || !instance.IsOnLayers(c.layers) || instance.HasOnlySprites():
				case chunk.Domains&scene.Bit(slot) != 0 && instance.BoundsUnknown:
					c.volume.AddUnbounded(&casters, scene.Bit(slot))
				default:
					c.volume.Add(&casters, scene.Bit(slot), &instance.Bounds)
				}
			}
			c.chunks[index].casters = casters.Bounds
		}
		for cascade, visible := range casters.Visible {
			c.frame.Views[1+cascade].Chunks[index].SetVisible(visible, casters.Clipped[cascade]|visible&chunk.Domains)
		}
	}
}
