package gpu

import "github.com/sinew/sinew/gpu/internal/driver"

// Counts contains a number for each kind of persistent object.
type Counts struct {
	Buffers, Textures, Views, Samplers, Shaders, BindGroupLayouts, BindGroups int
	RenderPipelines, ComputePipelines, QuerySets, Surfaces                    int
}

// Stats count what a device has done since it was opened. They exclude the view of a surface's frame, which is created
// every frame.
type Stats struct {
	Created, Live Counts
	// BufferBytes is the size of the live buffers.
	BufferBytes int
	// These count submissions and recorded commands.
	Submits, RenderPasses, ComputePasses, Draws, Dispatches int
	// Maps counts buffers mapped for reading, that is, readbacks.
	Maps int
}

// counters are what Stats is computed from.
type counters struct {
	created, live, commands    [256]int // by driver.Kind or driver.Command
	bufferBytes, submits, maps int
}

// Stats returns the device's counters.
func (d *Device) Stats() Stats {
	defer d.lock().Unlock()
	c := &d.counters
	return Stats{
		Created: newCounts(&c.created), Live: newCounts(&c.live), BufferBytes: c.bufferBytes, Submits: c.submits, Maps: c.maps,
		RenderPasses: c.created[driver.KindRenderPass], ComputePasses: c.created[driver.KindComputePass],
		Draws:      c.commands[driver.Draw] + c.commands[driver.DrawIndexed] + c.commands[driver.DrawIndirect] + c.commands[driver.DrawIndexedIndirect],
		Dispatches: c.commands[driver.Dispatch] + c.commands[driver.DispatchIndirect],
	}
}

func newCounts(n *[256]int) Counts {
	return Counts{
		Buffers: n[driver.KindBuffer], Textures: n[driver.KindTexture], Views: n[driver.KindTextureView], Samplers: n[driver.KindSampler],
		Shaders: n[driver.KindShaderModule], BindGroupLayouts: n[driver.KindBindGroupLayout], BindGroups: n[driver.KindBindGroup],
		RenderPipelines: n[driver.KindRenderPipeline], ComputePipelines: n[driver.KindComputePipeline],
		QuerySets: n[driver.KindQuerySet], Surfaces: n[driver.KindSurface],
	}
}
