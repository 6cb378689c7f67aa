package render

import (
	"errors"
	"iter"
	"maps"
	"math"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// shaderTimePeriod is the time in seconds at which a material shader's time returns to 0, before a float32 gets too coarse.
const shaderTimePeriod = 3600

// CompileMaterialShader compiles a shader's WGSL now, and returns the error that a frame which drew it would. A game that
// reloads shaders calls it to keep a bad edit out of its materials.
func (r *Renderer) CompileMaterialShader(shader *asset.MaterialShader) error {
	switch {
	case r.closed:
		return errClosed
	case shader == nil:
		return errors.New("render: the material shader is nil")
	case r.resources == nil:
		r.resources = newResources(&r.context)
	}
	return r.resources.instances.shaders.get(shader).err
}

// A materialShader is the renderer's state for an asset.MaterialShader.
type materialShader struct {
	// err says why the asset does not compile. source and program are then those of the last good version, or nil.
	err     error
	source  *asset.MaterialShader
	program *shaderProgram
	// textures contains what it adds to bind group 1, and revision counts the changes to that.
	textures []gpu.Entry
	revision int
	// lastFrame is the last that drew with it, or 0.
	lastFrame  uint64
	isReleased bool
}

// mayDiscard is false for a nil shader.
func (s *materialShader) mayDiscard() bool { return s != nil && s.program != nil && s.program.Discards }

// A shaderCache contains the material shaders that are in use, and the last good one of each name.
type shaderCache struct {
	pipelines *pipelineCache
	byAsset   map[*asset.MaterialShader]*materialShader
	lastGood  map[string]*materialShader
	// programs is keyed by text, so that an unchanged reload or a copy with other textures compiles nothing.
	programs map[string]*shaderProgram
	// needsSweep is set by a new shader, which often replaces another.
	needsSweep bool
}

// get returns the state of source, which it compiles if there is none.
func (c *shaderCache) get(source *asset.MaterialShader) *materialShader {
	if s := c.byAsset[source]; s != nil {
		return s
	}
	if c.byAsset == nil {
		c.byAsset, c.lastGood, c.programs = map[*asset.MaterialShader]*materialShader{}, map[string]*materialShader{}, map[string]*shaderProgram{}
	}
	s := &materialShader{}
	if s.program, s.err = c.getProgram(source); s.err == nil {
		s.source, c.lastGood[source.Name] = source, s
	} else if good := c.lastGood[source.Name]; good != nil {
		s.source, s.program = good.source, good.program
	}
	c.byAsset[source], c.needsSweep = s, true
	return s
}

func (c *shaderCache) getProgram(source *asset.MaterialShader) (*shaderProgram, error) {
	analysis, err := wrapShader(source)
	if err != nil {
		return nil, err
	}
	program := c.programs[analysis.Text]
	if program == nil {
		if program, err = newShaderProgram(c.pipelines, source, analysis); err == nil {
			c.programs[analysis.Text] = program
		}
	}
	return program, err
}

func (c *shaderCache) release() {
	for _, program := range c.programs {
		program.release()
	}
}

// getShaders yields the slot and the material shader of each part and shape that has one, among slots of the chunk with this index.
func (b *instanceBuffer) getShaders(chunk int, slots uint64) iter.Seq2[int, *materialShader] {
	return func(yield func(int, *materialShader) bool) {
		for slot := range scene.Slots(chunk, b.chunks[chunk].shaded&slots) {
			a := &b.allocations[slot]
			for _, entries := range [...][]drawEntry{b.entries[a.first:][:a.count], b.shapeEntries[max(a.shapeRow(), 0):a.shapeEnd]} {
				for i := range entries {
					if entries[i].flags&hasMaterialShader != 0 && !yield(slot, entries[i].batch.shader) {
						return
					}
				}
			}
		}
	}
}

// markShaderUsersDirty marks the material of each instance as dirty whose shader samples texture and may change its shadow.
func (b *instanceBuffer) markShaderUsersDirty(frame *scene.Frame, texture *asset.Texture) {
	isSampled := func(t asset.ShaderTexture) bool { return t.Texture == texture }
	for c := range b.chunks {
		for slot, s := range b.getShaders(c, math.MaxUint64) {
			if s.program == nil || !slices.ContainsFunc(s.source.Textures, isSampled) {
				continue
			}
			if s.program.Discards || s.source.MaxDisplacement > 0 || scene.UsesAlpha(frame.Instances[slot].Mesh, frame.Instances[slot].Material) {
				frame.Chunks[c].Dirty.Material |= scene.Bit(slot)
			}
		}
	}
}

// prepareShaders uploads the textures of the material shaders that the frame draws, reports their errors, and invalidates the
// cascades if time changes them. It returns the time for the frame's uniform: 0 unless a shader reads it, so that a static
// frame uploads nothing.
func (r *resources) prepareShaders(frame *scene.Frame) (time float32) {
	b := &r.instances
	if len(b.shaders.byAsset) == 0 {
		return 0
	}
	for c := range b.chunks {
		if b.chunks[c].shaded == 0 {
			continue
		}
		for _, s := range b.getShaders(c, frame.GetVisibleInAnyView(c)) {
			if s.lastFrame != r.frameNumber {
				r.prepareShader(s)
			}
			if time == 0 && s.program != nil && s.program.UsesTime {
				time = float32(math.Mod(r.time, shaderTimePeriod))
			}
		}
		for cascade := range frame.Shadows.Count {
			if frame.Delta > 0 && frame.Chunks[c].AnimatedShadows&frame.Views[1+cascade].Chunks[c].Visible != 0 {
				r.shadowAtlas.dirty = true
			}
		}
	}
	if b.shaders.needsSweep {
		r.releaseUnusedShaders()
	}
	return time
}

func (r *resources) prepareShader(s *materialShader) {
	s.lastFrame = r.frameNumber
	if r.report(s.err); s.program == nil {
		return
	}
	if s.err == nil {
		r.instances.shaders.lastGood[s.source.Name] = s
	}
	if r.bindShaderTextures(&s.textures, s.source.Textures) {
		s.revision++
	}
}

// bindShaderTextures makes entries bind a shader's textures and their samplers, and reports whether that changes them.
func (r *resources) bindShaderTextures(entries *[]gpu.Entry, textures []asset.ShaderTexture) (changed bool) {
	*entries = resize.Zeroed(*entries, 2*len(textures))
	for i := range textures {
		texture := &textures[i]
		// A texture has another view once it has been released.
		if view := r.textures.get(texture.Texture, [...]textureUse{colorUse, dataUse}[toBit(texture.Linear)]).view; view != (*entries)[2*i].View {
			(*entries)[2*i] = gpu.Entry{Binding: getTextureBinding(i), View: view}
			(*entries)[2*i+1] = gpu.Entry{Binding: getTextureBinding(i) + 1, Sampler: r.pipelines.getMapSampler(texture.Sampler)}
			changed = true
		}
	}
	return changed
}

// getShaderGroup returns the group that adds the textures of shader to g. It is empty if it has yet to be created.
func (g *instanceGroup) getShaderGroup(shader *materialShader) *instanceGroup {
	if found := g.byShader[shader]; found != nil && found.revision == shader.revision {
		return found
	}
	if g.byShader == nil {
		g.byShader = map[*materialShader]*instanceGroup{}
	}
	for s, stale := range g.byShader {
		if s == shader || s.isReleased {
			stale.release()
			delete(g.byShader, s)
		}
	}
	g.byShader[shader] = &instanceGroup{revision: shader.revision}
	return g.byShader[shader]
}

// releaseUnusedShaders releases the shaders that no instance has, except for the last good one of each name and those that
// have been compiled but not yet drawn.
func (r *resources) releaseUnusedShaders() {
	c, table := &r.instances.shaders, &r.instances.materials
	used, usedPrograms := map[*materialShader]bool{}, map[*shaderProgram]bool{}
	for row := range r.instances.yieldMaterials {
		used[table.entries[row].shader] = true
	}
	for source, s := range c.byAsset {
		if used[s] || c.lastGood[source.Name] == s || s.lastFrame == 0 && s.err == nil {
			usedPrograms[s.program] = true
			continue
		}
		*s = materialShader{isReleased: true}
		delete(c.byAsset, source)
	}
	for text, program := range c.programs {
		if !usedPrograms[program] {
			r.pipelines.releaseProgram(program)
			delete(c.programs, text)
		}
	}
	for i := range table.entries {
		if s := table.entries[i].shader; s != nil && s.isReleased {
			table.freeRow(i)
		}
	}
	c.needsSweep = false
}

// getShaderBatch returns the batch that draws base with shader. Either may be nil, and so is the result if there is none yet
// and it cannot create one.
func (w *instanceWriter) getShaderBatch(base *batch, shader *materialShader) *batch {
	if base == nil || shader == nil {
		return base
	}
	if base.byShader[shader] == nil && !w.concurrent {
		if base.byShader == nil {
			base.byShader = map[*materialShader]*batch{}
		}
		maps.DeleteFunc(base.byShader, func(s *materialShader, _ *batch) bool { return s.isReleased })
		b := *base
		b.serial, b.shader, b.variant.shader, b.byShader = w.models.nextSerial(), shader, shader.program, nil
		base.byShader[shader] = &b
	}
	return base.byShader[shader]
}
