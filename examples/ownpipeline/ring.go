package main

import (
	_ "embed"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/render"
)

//go:embed ring.wgsl
var ringWGSL string

const segments = 96

// A ring is drawn by the game's own pipeline. Closing the device frees it.
type ring struct {
	pipeline *gpu.RenderPipeline
	group    *gpu.BindGroup
	buffer   *gpu.Buffer
	uniform  struct {
		worldToClip mgl32.Mat4
		time        float32
		_           [3]float32
	}
	err error // of the last draw
}

func newRing(device *gpu.Device) (*ring, error) {
	r := new(ring)
	shader, err := device.NewShader("ring.wgsl", ringWGSL)
	if err != nil {
		return nil, err
	}
	layout, err := device.NewBindGroupLayout("ring", gpu.LayoutEntry{Type: gpu.BindUniform})
	if err != nil {
		return nil, err
	}
	if r.buffer, err = device.NewBuffer(gpu.BufferDesc{Usage: gpu.BufferUniform, Data: gpu.BytesOf(&r.uniform)}); err != nil {
		return nil, err
	}
	if r.group, err = device.NewBindGroup("ring", layout, gpu.Entry{Buffer: r.buffer}); err != nil {
		return nil, err
	}
	r.pipeline, err = device.NewRenderPipeline(gpu.RenderPipelineDesc{
		Shader: shader, Layouts: []*gpu.BindGroupLayout{layout},
		Topology: gpu.TriangleStrip, Constants: map[string]float64{"segments": segments},
		// These three must match Sinew's pass.
		Targets: []gpu.Target{{Format: render.ColorFormat}},
		Depth:   gpu.DepthState{Format: render.DepthFormat, Compare: render.DepthCompare},
		Samples: render.Samples,
	})
	return r, err
}

func (r *ring) draw(pass *gpu.RenderPass, view *systems.View) {
	r.uniform.worldToClip = view.WorldToClip()
	r.err = r.buffer.Write(0, gpu.BytesOf(&r.uniform))
	pass.SetPipeline(r.pipeline)
	pass.SetBindGroup(0, r.group)
	pass.Draw(2*(segments+1), 1, 0, 0)
}
