package gpu

import (
	"cmp"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// ComputePipelineDesc describes a compute pipeline. Contrary to the WGSL specification, var<workgroup> memory does not start at
// zero in wgpu-native: clear it in the shader.
type ComputePipelineDesc struct {
	Label string
	// Layouts are those of groups 0, 1 and so on.
	Layouts []*BindGroupLayout
	Shader  *Shader
	// Entry may be empty if the shader has one @compute function.
	Entry string
	// Constants set the shader's override declarations.
	Constants map[string]float64
}

// RenderPipelineDesc describes a render pipeline.
type RenderPipelineDesc struct {
	Label string
	// Layouts are those of groups 0, 1 and so on.
	Layouts []*BindGroupLayout
	// Shader contains both stages.
	Shader *Shader
	// Vertex and Fragment name the entry points. Either may be empty if the shader has only one of that stage.
	// With no Targets and no Fragment, the pipeline writes depth alone.
	Vertex, Fragment string
	// Constants set the shader's override declarations.
	Constants map[string]float64
	Buffers   []VertexLayout
	Targets   []Target
	// Depth is left zero for a pass with no depth attachment.
	Depth    DepthState
	Topology Topology
	Cull     Cull
	// Clockwise makes clockwise triangles the front ones.
	Clockwise bool
	// Samples is 1 when left zero.
	Samples         int
	AlphaToCoverage bool
}

// VertexLayout describes one vertex buffer.
type VertexLayout struct {
	Stride      int
	PerInstance bool
	Attributes  []VertexAttribute
}

// VertexAttribute is one @location of a vertex shader's input.
type VertexAttribute struct {
	Location int
	Format   VertexFormat
	Offset   int
}

// Target describes one colour attachment.
type Target struct {
	Format Format
	// Blend is left zero to disable blending.
	Blend Blend
	// NoWrite leaves the attachment as it is.
	NoWrite bool
}

// Blend is how a fragment is combined with the attachment.
type Blend struct{ Color, Alpha BlendComponent }

// BlendComponent is Op(Src × fragment, Dst × attachment).
type BlendComponent struct {
	Src, Dst BlendFactor
	Op       BlendOp
}

// The usual blends.
var (
	AlphaBlend         = Blend{BlendComponent{Src: BlendSrcAlpha, Dst: BlendOneMinusSrcAlpha}, BlendComponent{Src: BlendOne, Dst: BlendOneMinusSrcAlpha}}
	PremultipliedBlend = Blend{BlendComponent{Src: BlendOne, Dst: BlendOneMinusSrcAlpha}, BlendComponent{Src: BlendOne, Dst: BlendOneMinusSrcAlpha}}
	AdditiveBlend      = Blend{BlendComponent{Src: BlendOne, Dst: BlendOne}, BlendComponent{Src: BlendOne, Dst: BlendOne}}
)

// DepthState describes the depth test. With only Format set, the nearer fragment passes and is written.
type DepthState struct {
	Format  Format
	Compare Compare
	NoWrite bool
	// Bias is in the format's smallest steps, and SlopeBias scales the triangle's depth slope.
	Bias                 int32
	SlopeBias, BiasClamp float32
}

// ComputePipeline is a compute shader, ready to dispatch.
type ComputePipeline struct{ object }

// RenderPipeline is shaders and fixed state, ready to draw.
type RenderPipeline struct{ object }

// NewComputePipeline creates a compute pipeline.
func (d *Device) NewComputePipeline(desc ComputePipelineDesc) (*ComputePipeline, error) {
	defer d.lockForCompilation()()
	var err error
	stage, layout := d.convertStage(&err, desc.Shader, desc.Entry, desc.Constants), d.newPipelineLayout(&err, desc.Label, desc.Layouts)
	defer layout.releaseLocked()
	p := &ComputePipeline{object{dev: d, kind: driver.KindComputePipeline, label: desc.Label}}
	return nilOnError(p, d.compile(err, []*object{&p.object}, &driver.ComputePipelineDescriptor{Layout: layout.handle, Compute: stage}))
}

// NewRenderPipeline creates a render pipeline.
func (d *Device) NewRenderPipeline(desc RenderPipelineDesc) (*RenderPipeline, error) {
	pipelines, err := d.NewRenderPipelines(desc)
	if err != nil {
		return nil, err
	}
	return pipelines[0], nil
}

// NewRenderPipelines creates several concurrently. If one fails, none is created.
func (d *Device) NewRenderPipelines(descs ...RenderPipelineDesc) ([]*RenderPipeline, error) {
	defer d.lockForCompilation()()
	var err error
	pipelines, objects, converted := make([]*RenderPipeline, len(descs)), make([]*object, len(descs)), make([]driver.Descriptor, len(descs))
	for i, desc := range descs {
		c, layout := d.convertRenderPipeline(&err, &desc), d.newPipelineLayout(&err, desc.Label, desc.Layouts)
		defer layout.releaseLocked()
		pipelines[i] = &RenderPipeline{object{dev: d, kind: driver.KindRenderPipeline, label: desc.Label}}
		c.Layout, objects[i], converted[i] = layout.handle, &pipelines[i].object, c
	}
	if err = d.compile(err, objects, converted...); err != nil {
		return nil, err
	}
	return pipelines, nil
}

func (d *Device) convertRenderPipeline(err *error, desc *RenderPipelineDesc) *driver.RenderPipelineDescriptor {
	if len(desc.Targets) > maxColorAttachments {
		*err = errorf("render pipeline %q: len(Targets) is %d, expected at most %d", desc.Label, len(desc.Targets), maxColorAttachments)
	}
	c := &driver.RenderPipelineDescriptor{DepthStencil: desc.Depth.toDriver(err)}
	c.Vertex.ProgrammableStage = d.convertStage(err, desc.Shader, desc.Vertex, desc.Constants)
	c.Vertex.Buffers = convertArray(err, desc.Buffers, VertexLayout.toDriver)
	c.Primitive.Topology, c.Primitive.CullMode = desc.Topology.toDriver(err), desc.Cull.toDriver(err)
	c.Primitive.FrontFace = driver.FrontFaceCCW + driver.NewBool(desc.Clockwise)
	c.Multisample.Count, c.Multisample.Mask = cmp.Or(clampUint32(desc.Samples), 1), driver.Undefined
	c.Multisample.AlphaToCoverageEnabled = driver.NewBool(desc.AlphaToCoverage)
	if len(desc.Targets) > 0 || desc.Fragment != "" {
		c.Fragment = &driver.FragmentState{Targets: convertArray(err, desc.Targets, Target.toDriver)}
		c.Fragment.ProgrammableStage = d.convertStage(err, desc.Shader, desc.Fragment, desc.Constants)
	}
	return c
}

// Release releases the pipeline.
func (p *ComputePipeline) Release() { release(p) }

// Release releases the pipeline.
func (p *RenderPipeline) Release() { release(p) }

func (d *Device) newPipelineLayout(err *error, label string, layouts []*BindGroupLayout) *object {
	handles := convertArray(err, layouts, func(l *BindGroupLayout, err *error) driver.Handle { return d.resolveHandle(err, l) })
	layout := &object{dev: d, kind: driver.KindPipelineLayout, label: label}
	*err = layout.create(*err, 0, &driver.LayoutDescriptor[driver.Handle]{Entries: handles})
	return layout
}

func (d *Device) convertStage(err *error, shader *Shader, entry string, constants map[string]float64) driver.ProgrammableStage {
	entries := make([]driver.ConstantEntry, 0, len(constants))
	for name, value := range constants {
		entries = append(entries, driver.ConstantEntry{Key: driver.NewString(name), Value: value})
	}
	return driver.ProgrammableStage{Module: d.resolveHandle(err, shader), EntryPoint: driver.NewString(entry), Constants: driver.NewArray(entries)}
}

func (l VertexLayout) toDriver(err *error) driver.VertexBufferLayout {
	stepMode, attributes := driver.Select[uint32](l.PerInstance, driver.StepInstance, driver.StepVertex), convertArray(err, l.Attributes, VertexAttribute.toDriver)
	return driver.VertexBufferLayout{StepMode: stepMode, ArrayStride: uint64(clampUint32(l.Stride)), Attributes: attributes}
}

func (a VertexAttribute) toDriver(err *error) driver.VertexAttribute {
	return driver.VertexAttribute{Format: a.Format.toDriver(err), Offset: uint64(clampUint32(a.Offset)), ShaderLocation: clampUint32(a.Location)}
}

func (t Target) toDriver(err *error) driver.ColorTargetState {
	c := driver.ColorTargetState{Format: t.Format.toDriver(err), WriteMask: driver.Select[uint64](t.NoWrite, 0, driver.ColorWriteAll)}
	if t.Blend != (Blend{}) {
		c.Blend = &driver.BlendState{Color: t.Blend.Color.toDriver(err), Alpha: t.Blend.Alpha.toDriver(err)}
	}
	return c
}

func (b BlendComponent) toDriver(err *error) driver.BlendComponent {
	return driver.BlendComponent{Operation: b.Op.toDriver(err), SrcFactor: b.Src.toDriver(err), DstFactor: b.Dst.toDriver(err)}
}

func (s DepthState) toDriver(err *error) *driver.DepthStencilState {
	if s == (DepthState{}) {
		return nil
	}
	const keep = driver.StencilKeep
	noStencil := driver.StencilFaceState{Compare: CompareAlways.toDriver(err), FailOp: keep, DepthFailOp: keep, PassOp: keep}
	return &driver.DepthStencilState{
		Format: s.Format.toDriver(err), DepthWriteEnabled: driver.NewBool(!s.NoWrite), DepthCompare: cmp.Or(s.Compare, CompareLess).toDriver(err),
		StencilFront: noStencil, StencilBack: noStencil,
		DepthBias: s.Bias, DepthBiasSlopeScale: s.SlopeBias, DepthBiasClamp: s.BiasClamp,
	}
}
