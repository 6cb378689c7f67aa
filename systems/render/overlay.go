package render

import (
	"image/color"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems"
)

// A quad is one instance of vs_overlay in present.wgsl.
type quad struct {
	rect, uv mgl32.Vec4
	color    color.RGBA
}

var quadLayout = gpu.VertexLayout{Stride: int(unsafe.Sizeof(quad{})), PerInstance: true, Attributes: []gpu.VertexAttribute{
	{Format: gpu.VertexFloat32x4},
	{Location: 1, Format: gpu.VertexFloat32x4, Offset: int(unsafe.Offsetof(quad{}.uv))},
	{Location: 2, Format: gpu.VertexUnorm8x4, Offset: int(unsafe.Offsetof(quad{}.color))},
}}

type overlayList struct {
	quads trackedBuffer[quad]
	runs  []overlayRun
}

// An overlayRun is consecutive quads with one texture, or none.
type overlayRun struct {
	texture      *texture
	first, count int
}

func (o *overlayList) build(quads []systems.Quad, textures *textureCache) {
	o.runs = o.runs[:0]
	for i := range quads {
		from := &quads[i]
		q, texture := quad{from.Rect, mgl32.Vec4{-1, -1, -1, -1}, from.Color}, (*texture)(nil)
		if from.Texture != nil {
			q.uv, texture = from.UV, textures.getOverlayTexture(from)
		}
		o.quads.set(i, &q)
		if i == 0 {
			o.runs = append(o.runs, overlayRun{})
		}
		switch run := &o.runs[len(o.runs)-1]; {
		case texture == nil || texture == run.texture:
			run.count++
		case run.texture == nil:
			run.texture, run.count = texture, run.count+1
		default:
			o.runs = append(o.runs, overlayRun{texture, i, 1})
		}
	}
}

// getOverlayTexture binds a quad's texture, which it uploads again if glyphs have been added to it.
func (c *textureCache) getOverlayTexture(q *systems.Quad) *texture {
	use := overlayUse
	if q.Revision > 0 {
		use = glyphUse
	}
	t := c.get(q.Texture, use)
	if q.Revision > t.glyphRevision {
		if t.glyphRevision = q.Revision; t.frame != t.context.frameNumber {
			c.uploadImage(t, q.Texture.Image)
		}
	}
	c.getImageGroup(t)
	return t
}

// encode continues the present pass. placeholder is an image group for runs that have no texture.
func (o *overlayList) encode(pass *gpu.RenderPass, pipelines *pipelineCache, format gpu.Format, placeholder *gpu.BindGroup) {
	for i, run := range o.runs {
		if i == 0 {
			pass.SetPipeline(pipelines.get(pipelineKey{program: overlayProgram, format: format}))
			pass.SetVertexBuffer(0, o.quads.buffer, 0)
			pass.SetBindGroup(1, placeholder)
		}
		if run.texture != nil {
			pass.SetBindGroup(1, run.texture.group)
		}
		pass.Draw(4, run.count, 0, run.first)
		pipelines.context.stats.DrawCalls++
	}
}
