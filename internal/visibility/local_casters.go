package visibility

import (
	"math"

	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/lighting"
	"github.com/sinew/sinew/internal/scene"
)

// A LocalCasterCuller finds the casters of each face of the point and spot lights' shadow maps, and marks the faces in
// which one has changed. For a map that is cached it tests only the instances that have changed. The zero value is ready.
type LocalCasterCuller struct {
	frame     *scene.Frame
	allocator lighting.AtlasAllocator
	// cachedMaps were in the last frame, and newMaps were not. mapsChanged is true if any was added or removed.
	cachedMaps, newMaps []*scene.ShadowMap
	mapsChanged         bool
	activeChunks        []int
	layers              uint32
}

// Cull sets the frame's LocalShadows and the visible set of their view, after [Culler.UpdateBounds].
func (c *LocalCasterCuller) Cull(frame *scene.Frame) {
	shadows := &frame.LocalShadows
	previousCount := len(shadows.Maps)
	if c.allocator.Allocate(frame); previousCount+len(shadows.Maps) == 0 {
		return
	}
	c.frame, c.cachedMaps, c.newMaps, c.activeChunks = frame, c.cachedMaps[:0], c.newMaps[:0], c.activeChunks[:0]
	layersChanged := c.layers != frame.Camera().Camera.Layers
	c.layers = frame.Camera().Camera.Layers
	for _, m := range shadows.Maps {
		if layersChanged {
			m.DirtyFaces.Store(m.GetFaceMask())
		}
		if len(m.Casters) > 0 && !layersChanged {
			c.cachedMaps = append(c.cachedMaps, m)
		} else {
			c.newMaps = append(c.newMaps, m)
		}
		m.Casters = resize.Zeroed(m.Casters, len(frame.Chunks))
	}
	c.mapsChanged = len(c.newMaps) > 0 || len(c.cachedMaps) != previousCount
	shadows.TexelSizes = resize.Zeroed(shadows.TexelSizes, len(frame.Instances))
	for i := range frame.Chunks {
		if chunk := &frame.Chunks[i]; c.mapsChanged || isDirty(chunk) || chunk.Dirty.Material != 0 {
			c.activeChunks = append(c.activeChunks, i)
		}
	}
	const mapsPerTask = 64
	frame.Workers.RunShortJob((*localCasterJob)(c), len(c.activeChunks), 1+mapsPerTask/(1+len(shadows.Maps)))
}

type localCasterJob LocalCasterCuller

func (c *localCasterJob) Do(_, first, end int) {
	for _, index := range c.activeChunks[first:end] {
		chunk := &c.frame.Chunks[index]
		changed := chunk.Dirty.Geometry() | chunk.Dirty.Material
		// Procgen sets the bounds of domains in every frame, and the renderer finds whether their points have changed.
		tested := changed | chunk.Domains
		for i := 0; i < len(c.cachedMaps) && tested != 0; i++ {
			c.cachedMaps[i].InvalidateCasters(index, changed)
			c.updateCasters(c.cachedMaps[i], index, tested)
			c.cachedMaps[i].InvalidateCasters(index, changed)
		}
		for _, m := range c.newMaps {
			c.updateCasters(m, index, math.MaxUint64)
		}
		if c.mapsChanged {
			tested = math.MaxUint64
		}
		c.updateView(index, tested)
	}
}

// updateCasters finds the faces of slots, a mask of the chunk with this index, and marks those whose set of casters changes.
func (c *localCasterJob) updateCasters(m *scene.ShadowMap, index int, slots uint64) {
	chunk, casters := &c.frame.Chunks[index], m.Casters[index]
	for face := range casters {
		casters[face] &^= slots
	}
	if hasUsableBounds(chunk) && m.GetSquaredDistance(&chunk.Bounds) > m.Range*m.Range {
		slots = 0
	}
	for slot := range scene.Slots(index, slots&chunk.Occupied) {
		if !c.frame.Instances[slot].IsOnLayers(c.layers) {
			continue
		}
		for face := range scene.Slots(0, uint64(findCasterFaces(m, &c.frame.Instances[slot], slot))) {
			casters[face] |= scene.Bit(slot)
		}
	}
	for face, mask := range &casters {
		if mask != m.Casters[index][face] {
			m.Casters[index][face] = mask
			m.DirtyFaces.Or(1 << face)
		}
	}
}

func findCasterFaces(m *scene.ShadowMap, instance *scene.Instance, slot int) uint32 {
	faces, _ := m.FindFaces(&instance.Bounds)
	if instance.Domain != nil && instance.BoundsUnknown {
		faces = m.GetFaceMask()
	}
	if faces == 0 || instance.Hidden || slot == m.Fixture || instance.HasOnlySprites() || !scene.MayCastShadow(instance.Mesh, instance.Material) {
		return 0
	}
	if isFixture(m, instance) {
		return 0
	}
	return faces
}

// isFixture reports whether a whole instance is a fixture, so that its changes invalidate nothing. The renderer tests single parts.
func isFixture(m *scene.ShadowMap, instance *scene.Instance) bool {
	if instance.Model == nil {
		return instance.Shape != nil && m.IsInFixture(&instance.Bounds, new(instance.Shape.Bounds()), &instance.Matrix)
	}
	return instance.Shape == nil && instance.Domain == nil && instance.Model.DeformedBlocks == 0 && m.IsInFixture(&instance.Bounds, &instance.Pose.Bounds, &instance.Matrix)
}

// updateView sets the visible set of the chunk with this index, and the TexelSizes of slots.
func (c *localCasterJob) updateView(index int, slots uint64) {
	shadows := &c.frame.LocalShadows
	var visible uint64
	var texelSizes [scene.ChunkSize]float32
	for _, m := range shadows.Maps {
		var casters uint64
		for _, mask := range &m.Casters[index] {
			casters |= mask
		}
		if casters&slots != 0 {
			unitTexelSize := m.GetTexelSize()
			for slot := range scene.Slots(index, casters&slots) {
				box := &c.frame.Instances[slot].Bounds
				// Little of a caster is as near as its box is, least of all if that contains the light.
				size := unitTexelSize * max(float32(math.Sqrt(float64(m.GetSquaredDistance(box)))), min(box.Size().Len(), m.Range, 4)/4)
				if smallest := &texelSizes[slot%scene.ChunkSize]; visible&scene.Bit(slot) == 0 || size < *smallest {
					*smallest = size
				}
			}
		}
		visible |= casters
	}
	chunk := &c.frame.Views[scene.LocalShadowView].Chunks[index]
	chunk.SetVisible(visible, 0)
	for slot := range scene.Slots(index, visible&slots) {
		if size := texelSizes[slot%scene.ChunkSize]; shadows.TexelSizes[slot] != size {
			shadows.TexelSizes[slot], chunk.Dirty = size, true
		}
	}
}
