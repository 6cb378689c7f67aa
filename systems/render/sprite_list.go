package render

import (
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// These must match sprite_data.wgsl.
const (
	spriteDataSize                         = 48
	flipbookRowsShift, spriteEquationShift = 10, 20
	spriteIsLit, spriteIsDisc              = 1 << 22, 1 << 23
	spriteIsMasked, spriteHasRandomAngle   = 1 << 24, 1 << 25
	spriteTextureShift                     = 26
)

// emitterData is SpriteEmitter in sprite_expansion.wgsl.
type emitterData struct {
	world                                           [3]mgl32.Vec4
	color                                           mgl32.Vec4
	halfSize                                        mgl32.Vec2
	stretch, softDistance                           float32
	firstPoint, pointCount, firstSprite, style      uint32
	blend, stepSeconds, flipbookRate, flipbookPhase float32
	colorComponents, scaleComponents, columns, _    uint32
}

// A spriteEmitter is an entity with a Sprite.
type spriteEmitter struct {
	spriteState
	// row is the index of its emitterData in source.
	source          *emitterSource[emitterData]
	row, pointCount int
	// offset is the index of its first sprite in its run.
	run, offset int
}

// A spriteState is what selects the pipeline and the textures of a draw.
type spriteState struct {
	spriteVariant
	// textureIndex is in the spriteTextures, and is the last of a run. Discs, which have no texture, may join any draw.
	textureIndex int
	// isSorted is true if the image depends on the order of the sprites.
	isSorted bool
}

func (s *spriteState) getTextureGroup() int { return s.textureIndex / texturesPerGroup }

// A spriteRun is consecutive emitters that take one draw, within which sprites are sorted if they need to be.
type spriteRun struct {
	spriteState
	first, count int
	// draws is the list of blended draws that it belongs to, and drawIndex is the first of those that follows it.
	// An opaque run has none.
	draws     *[]draw
	drawIndex int
}

// A spriteList contains the sprites that a camera sees.
type spriteList struct {
	emitters []spriteEmitter
	runs     []spriteRun
	// spriteCount is the sum of the emitters' points.
	spriteCount int
	spriteBuffers
}

// addSprites lists the visible emitters: the opaque ones in runs, and the blended ones in the transparent list.
func (r *resources) addSprites(frame *scene.Frame) {
	l, view := &r.sprites, &frame.Views[0]
	l.emitters, l.runs, l.spriteCount = resize.Zeroed(l.emitters, 0), resize.Zeroed(l.runs, 0), 0
	l.table.reset()
	l.textures.reset()
	r.sortedSlots = frame.AppendInOrder(r.sortedSlots[:0], func(c int) uint64 { return frame.Chunks[c].Sprites & view.Chunks[c].Sprites })
	// A sorted sprite is stored twice.
	maxCount := min(r.getBindingLimit()/(2*spriteDataSize), pointsPerWorkgroup*maxDispatchRows)
	for _, slot := range r.sortedSlots {
		instance := &frame.Instances[slot]
		if err := checkSprite(instance.Sprite); err != nil {
			r.report(fmt.Errorf("render: %s: %w", frame.Describe(slot), err))
			continue
		}
		if instance.Sprite.Hidden || instance.Domain != nil && (instance.Points == nil || instance.Points.Count == 0 || instance.Points.Model != nil) {
			continue
		}
		pointCount, columns := 1, (*scene.PointColumns)(nil)
		if instance.Points != nil {
			pointCount, columns = instance.Points.Count, instance.Points.Columns
		}
		if l.spriteCount+pointCount > maxCount {
			r.report(fmt.Errorf("render: %s: its %d sprites exceed this adapter's limit of %d in view", frame.Describe(slot), pointCount, maxCount))
			continue
		}
		l.emitters, l.spriteCount = append(l.emitters, spriteEmitter{}), l.spriteCount+pointCount
		e := &l.emitters[len(l.emitters)-1]
		r.expansionKernels.buildSpriteKernels(r.pipelines)
		e.source = l.table.add(r, columns, pointCount)
		e.row, e.pointCount = len(e.source.rows)-1, pointCount
		r.describeSprites(&e.source.rows[e.row], &e.spriteState, instance)
		if e.isOpaque {
			l.appendToRun(len(l.emitters)-1, nil)
		} else {
			r.transparent.addSprites(instance, len(l.emitters)-1)
		}
	}
}

func checkSprite(s *components.Sprite) error {
	book := &s.Flipbook
	switch {
	case s.AlphaMode >= alphaModeCount:
		return fmt.Errorf("its Sprite.AlphaMode is %d, expected one of the AlphaMode constants", s.AlphaMode)
	case min(book.Columns, book.Rows) < 0 || max(book.Columns, book.Rows) > components.MaxFlipbookSide:
		return fmt.Errorf("its Sprite.Flipbook has %d columns and %d rows, expected 0 to %d of each", book.Columns, book.Rows, components.MaxFlipbookSide)
	}
	for i, value := range [...]float32{s.Size.Or(0), s.Stretch, s.SoftDistance.Or(0), book.Rate} {
		if !(value >= 0 && value <= math.MaxFloat32) {
			return fmt.Errorf("its Sprite.%s is %v, expected a finite number of at least 0", [...]string{"Size", "Stretch", "SoftDistance", "Flipbook.Rate"}[i], value)
		}
	}
	return nil
}

// describeSprites fills e and state, which are zero. It runs for every emitter in every frame, so it copies no vector or matrix.
func (r *resources) describeSprites(e *emitterData, state *spriteState, instance *scene.Instance) {
	s, world := instance.Sprite, &instance.Matrix
	columnCount, rowCount := max(s.Flipbook.Columns, 1), max(s.Flipbook.Rows, 1)
	e.pointCount, e.color, e.stretch, e.softDistance = 1, s.Color.Or(mgl32.Vec4{1, 1, 1, 1}), s.Stretch, s.SoftDistance.Or(-1)
	e.color[3] *= 1 - instance.Fade()
	if e.flipbookRate = s.Flipbook.Rate; e.flipbookRate != 0 {
		e.flipbookPhase = float32(math.Mod(r.time*float64(s.Flipbook.Rate), float64(columnCount*rowCount)))
	}
	if p := instance.Points; p != nil {
		world, e.firstPoint, e.pointCount, e.blend, e.stepSeconds = &p.World, uint32(p.First), uint32(p.Count), p.Blend, p.StepSeconds
		e.colorComponents, e.scaleComponents, e.columns = p.ColorComponents, p.Columns.ScaleComponents, p.Columns.Mask
	}
	setRows(&e.world, world)
	if instance.Model != nil { // The matrix centres a Centered mesh, which must not move the sprites.
		for i, pivot := 0, instance.GetPivot().Vec4(1); i < len(e.world); i++ {
			e.world[i][3] = e.world[i].Dot(pivot)
		}
	}
	m, extent := &instance.Matrix, s.Extent()
	scale := float32(math.Sqrt(float64(max(m[0]*m[0]+m[1]*m[1]+m[2]*m[2], m[4]*m[4]+m[5]*m[5]+m[6]*m[6], m[8]*m[8]+m[9]*m[9]+m[10]*m[10]))))
	e.halfSize[0], e.halfSize[1] = extent[0]*scale/2, extent[1]*scale/2

	mode := s.AlphaMode
	if mode == components.AlphaAuto {
		mode = components.AlphaBlend
	}
	equation := pipelineVariant{}.withAlphaMode(mode).equation
	state.isOpaque, state.multiplies, state.isLit, state.isSorted = mode < components.AlphaBlend, equation == multiplyEquation, s.Lit, mode >= components.AlphaBlend && !equation.isCommutative()
	e.style = uint32(columnCount) | uint32(rowCount)<<flipbookRowsShift | uint32(equation)<<spriteEquationShift | spriteIsLit*toBit(s.Lit) |
		spriteIsDisc*toBit(s.Texture == nil) | spriteIsMasked*toBit(mode == components.AlphaMask) | spriteHasRandomAngle*toBit(s.RandomAngle)
	if s.Texture != nil {
		use := alphaColorUse
		if mode == components.AlphaOpaque || mode == components.AlphaPremultiplied {
			use = colorUse
		}
		index := r.sprites.textures.add(r.textures.get(s.Texture, use))
		state.textureIndex, state.hasTexture, state.selectsTexture = index, true, index%texturesPerGroup > 0
		e.style |= uint32(index%texturesPerGroup) << spriteTextureShift
	}
}

// appendToRun draws the emitter with this index after what is in draws so far.
func (l *spriteList) appendToRun(index int, draws *[]draw) {
	e, drawIndex := &l.emitters[index], 0
	if draws != nil {
		drawIndex = len(*draws)
	}
	if n := len(l.runs) - 1; n < 0 || l.runs[n].draws != draws || l.runs[n].drawIndex != drawIndex || !l.runs[n].merge(e) {
		l.runs = append(l.runs, spriteRun{spriteState: e.spriteState, draws: draws, drawIndex: drawIndex})
	}
	e.run = len(l.runs) - 1
	e.offset = l.runs[e.run].count
	l.runs[e.run].count += e.pointCount
}

// merge extends the state of s to draw other too, and reports whether it can.
func (s *spriteRun) merge(other *spriteEmitter) bool {
	if s.multiplies != other.multiplies {
		return false
	}
	if s.hasTexture && other.hasTexture && s.textureIndex != other.textureIndex {
		// Sorting more sprites than this, which need no order themselves, costs more than the draw that it saves.
		const maxAddedSortCount = 1 << 16
		if s.getTextureGroup() != other.getTextureGroup() ||
			s.isSorted && !other.isSorted && other.pointCount > maxAddedSortCount || !s.isSorted && other.isSorted && s.count > maxAddedSortCount {
			return false
		}
	}
	if other.hasTexture {
		s.textureIndex, s.hasTexture, s.selectsTexture = other.textureIndex, true, s.selectsTexture || other.selectsTexture
	}
	s.isLit, s.isSorted = s.isLit || other.isLit, s.isSorted || other.isSorted
	return true
}

// drawSprites encodes a run. It changes every bind group, and no vertex buffer.
func (c *passContext) drawSprites(pass *gpu.RenderPass, run *spriteRun, previous *spriteRun) {
	if previous == nil || previous.spriteVariant != run.spriteVariant {
		pass.SetPipeline(c.pipelines.get(run.getKey(c.lights.features)))
	}
	if previous == nil {
		group := c.sprites.blendedGroup
		if run.isOpaque {
			group = c.sprites.opaqueGroup
		}
		pass.SetBindGroup(0, c.frameGroup)
		pass.SetBindGroup(1, group)
		pass.SetBindGroup(3, c.lighting.get(c.resources, false))
	}
	if previous == nil || previous.getTextureGroup() != run.getTextureGroup() {
		pass.SetBindGroup(2, c.sprites.textures.getGroup(c.resources, run.getTextureGroup()))
	}
	pass.Draw(6*run.count, 1, 6*run.first, 0)
	c.stats.DrawCalls++
}

// encodeWithSprites encodes a list of blended draws and the runs among them, or with nil the opaque runs.
func (c *passContext) encodeWithSprites(pass *gpu.RenderPass, draws *[]draw) {
	var previous *spriteRun
	drawIndex := 0
	for i := range c.sprites.runs {
		if run := &c.sprites.runs[i]; run.draws == draws {
			if run.drawIndex > drawIndex {
				c.encodeDraws(pass, transparentPhase, (*draws)[drawIndex:run.drawIndex])
				previous = nil
			}
			c.drawSprites(pass, run, previous)
			previous, drawIndex = run, run.drawIndex
		}
	}
	if draws != nil {
		c.encodeDraws(pass, transparentPhase, (*draws)[drawIndex:])
	}
}

// hasRunIn reports whether any sprites are among draws.
func (l *spriteList) hasRunIn(draws *[]draw) bool {
	for i := range l.runs {
		if l.runs[i].draws == draws {
			return true
		}
	}
	return false
}
