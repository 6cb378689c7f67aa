package render

import (
	"fmt"
	"image/color"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems"
)

// A lineData is one instance of vs_line in debug_lines.wgsl.
type lineData struct {
	start       mgl32.Vec3
	width       float32
	end         mgl32.Vec3
	noDepthTest float32
	color       color.RGBA
}

var lineLayout = gpu.VertexLayout{Stride: int(unsafe.Sizeof(lineData{})), PerInstance: true, Attributes: []gpu.VertexAttribute{
	{Format: gpu.VertexFloat32x4},
	{Location: 1, Format: gpu.VertexFloat32x4, Offset: int(unsafe.Offsetof(lineData{}.end))},
	{Location: 2, Format: gpu.VertexUnorm8x4, Offset: int(unsafe.Offsetof(lineData{}.color))},
}}

// maxLineCount keeps the lines within WebGPU's default limit on a buffer.
const maxLineCount = 1 << 21

// A lineList is the frame's debug lines. It has no buffer until there is one.
type lineList struct {
	lines trackedBuffer[lineData]
	count int
	// inputs contains the targets that the lines read.
	inputs targetSet
}

func (l *lineList) upload(c *gpuContext, lines []systems.Line) {
	if l.count, l.inputs = min(len(lines), maxLineCount), 0; l.count == 0 {
		return
	}
	if len(lines) > maxLineCount {
		c.report(fmt.Errorf("render: there are %d debug lines, expected at most %d", len(lines), maxLineCount))
	}
	l.lines.label, l.lines.usage = "debug lines", gpu.BufferVertex
	for i := range l.count {
		line := &lines[i]
		if l.lines.set(i, &lineData{line.From, line.Width, line.To, float32(toBit(line.NoDepthTest)), line.Color}); !line.NoDepthTest {
			l.inputs = multisampledTarget
		}
	}
	l.lines.flush(c)
}

// drawDebugLines continues the present pass.
func (c *passContext) drawDebugLines(pass *gpu.RenderPass) {
	if l := &c.debugLines; l.count > 0 {
		pass.SetPipeline(c.pipelines.get(pipelineKey{program: debugLineProgram, format: c.screen.Format()}))
		pass.SetBindGroup(1, c.targets.getDepthGroup(c.pipelines))
		pass.SetVertexBuffer(0, l.lines.buffer, 0)
		pass.Draw(4, l.count, 0, 0)
		c.stats.DrawCalls++
	}
}

func (l *layouts) describeLinePipeline(format gpu.Format) gpu.RenderPipelineDesc {
	return gpu.RenderPipelineDesc{
		Layouts: groupLayouts{l.frame, l.depth}, Vertex: "vs_line", Fragment: "fs_line", Buffers: []gpu.VertexLayout{lineLayout}, Topology: gpu.TriangleStrip,
		Targets: []gpu.Target{{Format: format, Blend: gpu.PremultipliedBlend}}, Constants: map[string]float64{"SRGB_TARGET": float64(toBit(format.IsSRGB()))},
	}
}
