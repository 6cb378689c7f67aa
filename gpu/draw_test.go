package gpu_test

import (
	"bytes"
	"os"
	"path/filepath"
	"slices"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

func requireNoError(tb testing.TB, err error) {
	tb.Helper()
	if err != nil {
		tb.Fatal(err)
	}
}

func expectEqual[T comparable](tb testing.TB, got []T, expected ...T) {
	tb.Helper()
	if !slices.Equal(got, expected) {
		tb.Errorf("got %v, expected %v", got, expected)
	}
}

func readWords(tb testing.TB, b *gpu.Buffer) []uint32 {
	tb.Helper()
	words := make([]uint32, b.Size()/4)
	requireNoError(tb, b.Read(0, gpu.Bytes(words)))
	return words
}

func newBuffer[T any](dev *gpu.Device, usage gpu.BufferUsage, values ...T) *gpu.Buffer {
	return must(dev.NewBuffer(gpu.BufferDesc{Label: "test", Usage: usage, Data: gpu.Bytes(values)}))
}

// newTarget returns a row of four texels to draw to.
func newTarget(dev *gpu.Device, format gpu.Format, samples int) (*gpu.Texture, *gpu.TextureView) {
	texture := must(dev.NewTexture(gpu.TextureDesc{
		Width: 4, Height: 1, Format: format, Samples: samples, Usage: gpu.TextureAttachment | gpu.TextureCopySrc | gpu.TextureSampled,
	}))
	return texture, must(texture.NewView(gpu.TextureViewDesc{}))
}

// Each instance covers the viewport, counterclockwise, at its own depth and with its own value.
const fullscreenWGSL = `
override gain: f32 = 1;
struct Varying { @builtin(position) position: vec4f, @location(0) value: vec4f }
@vertex fn vs(@builtin(vertex_index) i: u32, @location(0) depth: f32, @location(1) value: vec4f) -> Varying {
	return Varying(vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, depth, 1), value);
}
@fragment fn one(in: Varying) -> @location(0) vec4f { return in.value * gain; }
struct Two { @location(0) first: vec4f, @location(1) second: f32 }
@fragment fn two(in: Varying) -> Two { return Two(in.value, in.position.z); }`

type fullscreenInstance struct {
	depth float32
	value [4]uint8
}

func newFullscreenDesc(dev *gpu.Device) gpu.RenderPipelineDesc {
	return gpu.RenderPipelineDesc{
		Shader: must(dev.NewShader("cover", fullscreenWGSL)), Fragment: "one", Targets: []gpu.Target{{Format: gpu.R8Unorm}},
		Buffers: []gpu.VertexLayout{{Stride: 8, PerInstance: true, Attributes: []gpu.VertexAttribute{
			{Format: gpu.VertexFloat32}, {Location: 1, Format: gpu.VertexUnorm8x4, Offset: 4},
		}}},
	}
}

func drawInstances(tb testing.TB, dev *gpu.Device, desc gpu.RenderPipelineDesc, to gpu.RenderPassDesc, draw func(*gpu.RenderPass), instances ...fullscreenInstance) {
	tb.Helper()
	enc := dev.NewEncoder("test")
	pass := enc.BeginRenderPass(to)
	pass.SetPipeline(must(dev.NewRenderPipeline(desc)))
	pass.SetVertexBuffer(0, newBuffer(dev, gpu.BufferVertex, instances...), 0)
	if draw == nil {
		pass.Draw(3, len(instances), 0, 0)
	} else {
		draw(pass)
	}
	pass.End()
	requireNoError(tb, enc.Submit())
}

func TestFixedState(t *testing.T) {
	dev := gputest.Device(t)
	type desc = gpu.RenderPipelineDesc
	for name, c := range map[string]struct {
		change   func(*desc)
		expected byte
	}{
		"no depth test":        {func(*desc) {}, 40},
		"default depth test":   {func(d *desc) { d.Depth.Format = gpu.Depth32Float }, 100},
		"no depth write":       {func(d *desc) { d.Depth = gpu.DepthState{Format: gpu.Depth32Float, NoWrite: true} }, 40},
		"a failing comparison": {func(d *desc) { d.Depth = gpu.DepthState{Format: gpu.Depth32Float, Compare: gpu.CompareGreater} }, 0},
		"back culled":          {func(d *desc) { d.Cull = gpu.CullBack }, 40},
		"front culled":         {func(d *desc) { d.Cull = gpu.CullFront }, 0},
		"clockwise":            {func(d *desc) { d.Cull, d.Clockwise = gpu.CullBack, true }, 0},
		"added":                {func(d *desc) { d.Targets[0].Blend = gpu.AdditiveBlend }, 140},
		"alpha blended":        {func(d *desc) { d.Targets[0].Blend = gpu.AlphaBlend }, 88}, // 0.2×40 + 0.8×100
		"no write":             {func(d *desc) { d.Targets[0].NoWrite = true }, 0},
		"a constant":           {func(d *desc) { d.Constants = map[string]float64{"gain": 3} }, 120},
	} {
		t.Run(name, func(t *testing.T) {
			texture, view := newTarget(dev, gpu.R8Unorm, 1)
			d, to := newFullscreenDesc(dev), gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view}}}
			if c.change(&d); d.Depth.Format != 0 {
				_, depth := newTarget(dev, d.Depth.Format, 1)
				to.Depth = &gpu.DepthAttachment{View: depth, Clear: 1}
			}
			drawInstances(t, dev, d, to, nil, fullscreenInstance{0.25, [4]uint8{100, 0, 0, 255}}, fullscreenInstance{0.5, [4]uint8{40, 0, 0, 51}})
			expectEqual(t, must(texture.Read(gpu.Region{})), c.expected, c.expected, c.expected, c.expected)
		})
	}
}

func TestViewportScissorAndEveryKindOfDraw(t *testing.T) {
	dev := gputest.Device(t)
	texture, view := newTarget(dev, gpu.R8Unorm, 1)
	to := gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view, Clear: [4]float64{1}}}}
	drawInstances(t, dev, newFullscreenDesc(dev), to, func(pass *gpu.RenderPass) {
		pass.SetViewport(1, 0, 3, 1)
		pass.DrawIndirect(newBuffer[uint32](dev, gpu.BufferIndirect, 3, 1, 0, 0), 0)
		pass.SetIndexBuffer(newBuffer[uint16](dev, gpu.BufferIndex, 9, 9, 1, 2, 3), gpu.IndexUint16, 4)
		pass.SetScissor(2, 0, 1, 1)
		pass.DrawIndexed(3, 1, 0, -1, 1)
		pass.SetScissor(3, 0, 1, 1)
		pass.SetIndexBuffer(newBuffer[uint32](dev, gpu.BufferIndex, 9, 1, 2, 3), gpu.IndexUint32, 0)
		pass.DrawIndexedIndirect(newBuffer[int32](dev, gpu.BufferIndirect, 0, 3, 3, 1, -1, 0), 4)
	}, fullscreenInstance{value: [4]uint8{10}}, fullscreenInstance{value: [4]uint8{20}}, fullscreenInstance{value: [4]uint8{30}})
	expectEqual(t, must(texture.Read(gpu.Region{})), 255, 10, 20, 30)
}

func TestTwoTargets(t *testing.T) {
	dev := gputest.Device(t)
	first, firstView := newTarget(dev, gpu.RGBA8Unorm, 1)
	second, secondView := newTarget(dev, gpu.R32Float, 1)
	desc := newFullscreenDesc(dev)
	desc.Fragment, desc.Targets = "two", []gpu.Target{{Format: gpu.RGBA8Unorm}, {Format: gpu.R32Float}}
	drawInstances(t, dev, desc, gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: firstView}, {View: secondView}}}, nil, fullscreenInstance{0.25, [4]uint8{1, 2, 3, 4}})
	expectEqual(t, must(first.Read(gpu.Region{Width: 1})), 1, 2, 3, 4)
	expectEqual(t, gpu.Slice[float32](must(second.Read(gpu.Region{X: 3}))), 0.25)
}

func TestDepthOnlyWithBiasThenReadOnly(t *testing.T) {
	dev := gputest.Device(t)
	depth, depthView := newTarget(dev, gpu.Depth32Float, 1)
	desc := newFullscreenDesc(dev)
	desc.Fragment, desc.Targets, desc.Depth = "", nil, gpu.DepthState{Format: gpu.Depth32Float, Bias: 1 << 20}
	drawInstances(t, dev, desc, gpu.RenderPassDesc{Depth: &gpu.DepthAttachment{View: depthView, Clear: 1}}, nil, fullscreenInstance{depth: 0.5})
	// A float's step at 0.5 is 2^-24, and Vulkan allows a driver twice that.
	if got := gpu.Slice[float32](must(depth.Read(gpu.Region{})))[0]; got < 0.5625 || got > 0.625 {
		t.Errorf("the biased depth is %v, expected a value in [0.5625, 0.625]", got)
	}

	texture, view := newTarget(dev, gpu.R8Unorm, 1)
	desc = newFullscreenDesc(dev)
	desc.Depth = gpu.DepthState{Format: gpu.Depth32Float, NoWrite: true}
	to := gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view}}, Depth: &gpu.DepthAttachment{View: depthView, ReadOnly: true}}
	drawInstances(t, dev, desc, to, nil, fullscreenInstance{0.5, [4]uint8{1}}, fullscreenInstance{0.75, [4]uint8{2}})
	expectEqual(t, must(texture.Read(gpu.Region{})), 1, 1, 1, 1)
}

func TestAlphaToCoverageResolves(t *testing.T) {
	dev := gputest.Device(t)
	_, samples := newTarget(dev, gpu.RGBA8Unorm, 4)
	texture, view := newTarget(dev, gpu.RGBA8Unorm, 1)
	desc := newFullscreenDesc(dev)
	desc.Targets[0].Format, desc.Samples, desc.AlphaToCoverage = gpu.RGBA8Unorm, 4, true
	to := gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: samples, Resolve: view, Discard: true}}}
	drawInstances(t, dev, desc, to, nil, fullscreenInstance{value: [4]uint8{200, 0, 0, 127}})
	// The driver may round or dither half of four samples by one.
	if red := must(texture.Read(gpu.Region{}))[0]; red != 50 && red != 100 && red != 150 {
		t.Errorf("half coverage of 200 resolved to %d, expected 50, 100 or 150", red)
	}
}

// runComputeShader runs one invocation of a shader whose only group is given.
func runComputeShader(tb testing.TB, dev *gpu.Device, wgsl string, layout []gpu.LayoutEntry, entries []gpu.Entry, offsets ...int) {
	tb.Helper()
	l := must(dev.NewBindGroupLayout("test", layout...))
	enc := dev.NewEncoder("test")
	pass := enc.BeginComputePass("test")
	pass.SetPipeline(must(dev.NewComputePipeline(gpu.ComputePipelineDesc{Layouts: []*gpu.BindGroupLayout{l}, Shader: must(dev.NewShader("test", wgsl))})))
	pass.SetBindGroup(0, must(dev.NewBindGroup("test", l, entries...)), offsets...)
	pass.DispatchIndirect(newBuffer[uint32](dev, gpu.BufferIndirect, 1, 1, 1), 0)
	pass.End()
	requireNoError(tb, enc.Submit())
}

func TestDynamicOffsetAndStorageTexture(t *testing.T) {
	dev := gputest.Device(t)
	values := make([]uint32, 65)
	values[64] = 7
	texture := must(dev.NewTexture(gpu.TextureDesc{Width: 2, Height: 1, Format: gpu.R32Uint, Usage: gpu.TextureStorage | gpu.TextureCopySrc}))
	runComputeShader(t, dev, `
		@group(0) @binding(0) var<uniform> value: u32;
		@group(0) @binding(1) var image: texture_storage_2d<r32uint, write>;
		@compute @workgroup_size(1) fn main() { textureStore(image, vec2(1, 0), vec4(value)); }`,
		[]gpu.LayoutEntry{{DynamicOffset: true, MinSize: 4}, {Binding: 1, Type: gpu.BindStorageTexture, Format: gpu.R32Uint}},
		[]gpu.Entry{{Buffer: newBuffer(dev, gpu.BufferUniform, values...), Size: 4}, {Binding: 1, View: must(texture.NewView(gpu.TextureViewDesc{}))}},
		256)
	expectEqual(t, gpu.Slice[uint32](must(texture.Read(gpu.Region{}))), 0, 7)
}

func TestSamplingLayersMipsAndShadows(t *testing.T) {
	dev := gputest.Device(t)
	texture := must(dev.NewTexture(gpu.TextureDesc{Width: 2, Height: 1, Layers: 2, Mips: gpu.MipCount(2, 1), Format: gpu.R8Unorm}))
	requireNoError(t, texture.Write(gpu.Region{}, []byte{0, 0, 40, 80}))
	requireNoError(t, texture.Write(gpu.Region{Mip: 1, Layer: 1}, []byte{200}))
	_, depth := newTarget(dev, gpu.Depth32Float, 1)
	enc := dev.NewEncoder("clear")
	enc.BeginRenderPass(gpu.RenderPassDesc{Depth: &gpu.DepthAttachment{View: depth, Clear: 0.5}}).End()
	requireNoError(t, enc.Submit())

	out := newBuffer(dev, gpu.BufferStorage, make([]uint32, 6)...)
	runComputeShader(t, dev, `
		@group(0) @binding(0) var<storage, read_write> out: array<u32>;
		@group(0) @binding(1) var image: texture_2d_array<f32>;
		@group(0) @binding(2) var linear: sampler;
		@group(0) @binding(3) var nearest: sampler;
		@group(0) @binding(4) var depth: texture_depth_2d;
		@group(0) @binding(5) var nearer: sampler_comparison;
		fn read(s: sampler, u: f32, mip: f32) -> u32 { return u32(round(255 * textureSampleLevel(image, s, vec2(u, 0.5), 1, mip).r)); }
		@compute @workgroup_size(1) fn main() {
			out[0] = read(linear, 0.5, 0);
			out[1] = read(linear, 0.5, 1);
			out[2] = read(linear, 1.25, 0);
			out[3] = read(nearest, 1.4, 1);
			out[4] = u32(textureSampleCompareLevel(depth, nearer, vec2(0.5), 0.4));
			out[5] = u32(textureSampleCompareLevel(depth, nearer, vec2(0.5), 0.6));
		}`,
		[]gpu.LayoutEntry{
			{Type: gpu.BindStorage}, {Binding: 1, Type: gpu.BindTexture, Dimension: gpu.View2DArray}, {Binding: 2, Type: gpu.BindSampler},
			{Binding: 3, Type: gpu.BindSampler}, {Binding: 4, Type: gpu.BindDepthTexture}, {Binding: 5, Type: gpu.BindComparisonSampler},
		},
		[]gpu.Entry{
			{Buffer: out}, {Binding: 1, View: must(texture.NewView(gpu.TextureViewDesc{Dimension: gpu.View2DArray}))},
			{Binding: 2, Sampler: must(dev.NewSampler(gpu.SamplerDesc{}))},
			{Binding: 3, Sampler: must(dev.NewSampler(gpu.SamplerDesc{Mag: gpu.FilterNearest, Min: gpu.FilterNearest, Mip: gpu.FilterNearest, WrapU: gpu.WrapRepeat, NoMips: true, Anisotropy: 8}))},
			{Binding: 4, View: depth}, {Binding: 5, Sampler: must(dev.NewSampler(gpu.SamplerDesc{Compare: gpu.CompareLess}))},
		})
	expectEqual(t, readWords(t, out), 60, 200, 80, 40, 1, 0)
}

func TestCopies(t *testing.T) {
	dev := gputest.Device(t)
	desc := gpu.TextureDesc{Width: 3, Height: 2, Format: gpu.R8Unorm, Usage: gpu.TextureCopySrc | gpu.TextureCopyDst}
	a, b := must(dev.NewTexture(desc)), must(dev.NewTexture(desc))
	rows := newBuffer(dev, 0, slices.Concat([]byte{1, 2, 3}, bytes.Repeat([]byte{9}, 253), []byte{4, 5, 6})...)
	words := newBuffer[uint32](dev, 0, 1, 2, 3, 4)
	requireNoError(t, words.Write(12, gpu.Bytes([]uint32{8})))

	enc := dev.NewEncoder("copies")
	enc.CopyBufferToTexture(a, gpu.Region{}, rows, 0, gpu.RowAlignment)
	enc.CopyTexture(b, gpu.Region{}, a, gpu.Region{X: 1, Y: 1})
	enc.ClearBuffer(words, 0, 4)
	enc.ClearBuffer(words, 4, 0)
	enc.CopyBuffer(words, 8, rows, 4, 4)
	requireNoError(t, enc.Submit())
	expectEqual(t, must(a.Read(gpu.Region{})), 1, 2, 3, 4, 5, 6)
	expectEqual(t, must(b.Read(gpu.Region{})), 5, 6, 0, 0, 0, 0)
	expectEqual(t, readWords(t, words), 0, 2, 0x09090909, 8)
}

func TestMapDoesNotBlock(t *testing.T) {
	dev := gputest.Device(t)
	staging := must(dev.NewBuffer(gpu.BufferDesc{Size: 4, Usage: gpu.BufferMapRead}))
	enc := dev.NewEncoder("map")
	for i := range uint32(3) {
		enc.CopyBuffer(staging, 0, newBuffer(dev, 0, i), 0, 4)
		requireNoError(t, enc.Submit())
		requireNoError(t, staging.Map())
		if memory := must(staging.Mapped()); memory != nil {
			t.Fatal("mapped before the device was polled")
		}
		if i > 0 { // The first is cancelled instead.
			requireNoError(t, dev.Wait())
			expectEqual(t, gpu.Slice[uint32](must(staging.Mapped())), i)
		}
		requireNoError(t, staging.Unmap())
	}
}

// The examples have no Output comment, since that would fail on a machine with no GPU.
func TestExamples(t *testing.T) {
	gputest.Device(t)
	out := must(os.Create(filepath.Join(t.TempDir(), "stdout")))
	defer out.Close()
	defer func(stdout *os.File) { os.Stdout = stdout }(os.Stdout)
	os.Stdout = out
	Example()
	ExampleStagingRing()
	expectEqual(t, []string{string(must(os.ReadFile(out.Name())))}, "[2 4 6]\n9 3\n")
}
