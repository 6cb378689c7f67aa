package render

import (
	"slices"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
)

// texturesPerGroup is the number of textures in group 2 of sprite.wgsl.
const texturesPerGroup = 8

// spriteTextures numbers the textures of a camera's sprites, and binds them in groups, so that emitters which alternate in
// depth still share a draw. The numbers follow the order of submission, so a moving camera seldom changes a group.
type spriteTextures struct {
	list    []*texture
	indices map[*texture]int
	groups  []spriteTextureGroup
}

type spriteTextureGroup struct {
	views [texturesPerGroup]*gpu.TextureView
	group *gpu.BindGroup
}

func (s *spriteTextures) release() {
	s.reset()
	s.setGroupCount(0)
}

func (s *spriteTextures) reset() {
	s.list = resize.Zeroed(s.list, 0)
	clear(s.indices)
}

// add returns the index of t. Most frames have one group, which is quicker to search than the map.
func (s *spriteTextures) add(t *texture) int {
	if index := slices.Index(s.list[:min(len(s.list), texturesPerGroup)], t); index >= 0 {
		return index
	}
	if index, ok := s.indices[t]; ok {
		return index
	}
	if len(s.list) >= texturesPerGroup {
		s.indices[t] = len(s.list)
	}
	s.list = append(s.list, t)
	return len(s.list) - 1
}

// setGroupCount frees the groups that the list does not need, unless they are among the first minCount.
func (s *spriteTextures) setGroupCount(minCount int) {
	groupCount := max(divideRoundingUp(len(s.list), texturesPerGroup), minCount)
	for i := groupCount; i < len(s.groups); i++ {
		s.groups[i].group.Release()
	}
	s.groups = resize.Zeroed(s.groups, groupCount)
}

// getGroup returns the group with this index. It is created again if a texture has another view.
func (s *spriteTextures) getGroup(r *resources, index int) *gpu.BindGroup {
	var views [texturesPerGroup]*gpu.TextureView
	placeholder := r.textures.get(nil, colorUse).view
	for i := range views {
		if views[i] = placeholder; index*texturesPerGroup+i < len(s.list) {
			views[i] = s.list[index*texturesPerGroup+i].view
		}
	}
	g := &s.groups[index]
	if g.group == nil || g.views != views {
		entries := []gpu.Entry{{Sampler: r.pipelines.getSampler(clampedSampler)}}
		for i, view := range views {
			entries = append(entries, gpu.Entry{Binding: 1 + i, View: view})
		}
		g.group.Release()
		group, err := r.device.NewBindGroup("sprite textures", r.pipelines.layouts.sprites.textures, entries...)
		r.check(err)
		g.views, g.group = views, group
	}
	return g.group
}
