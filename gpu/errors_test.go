package gpu_test

import (
	"errors"
	"fmt"
	"math"
	"strings"
	"sync"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

func expectError(tb testing.TB, err error, text string) {
	tb.Helper()
	if err == nil || !strings.Contains(err.Error(), text) {
		tb.Errorf("got %v, expected an error with %q", err, text)
	}
}

func getError[T any](_ T, err error) error { return err }

func TestShaderErrorsHaveAPosition(t *testing.T) {
	dev := gputest.Device(t)
	for name, c := range map[string]struct {
		wgsl         string
		line, column int
		text         string
	}{
		"syntax":       {"fn f() {\n  let a = 1\n}", 3, 1, "expected `;`"},
		"unknown name": {"fn f() {\n\n\tlet a = missing;\n}", 3, 10, "missing"},
		"CRLF":         {"fn f() {\r\n  /* é */ let a = missing;\r\n}", 2, 19, "missing"},
		"operands":     {"fn f(a: f32, b: u32) {\n  let c = 1;\n  let d = a + b;\n}", 3, 11, "Add"},
		"tabs":         {"fn f(a: f32, b: u32) {\n\tif true {\n\t\tlet d = a * b;\n\t}\n}", 3, 11, "Multiply"},
		"return":       {"fn f(a: u32) -> f32 {\n  let b = 1;\n  return a + 1u;\n}", 3, 10, "return"},
		"read-only":    {"@group(0) @binding(0) var<storage> a: f32;\n@compute @workgroup_size(1) fn f() {\n\n  a = 1;\n}", 4, 3, "store"},
		"redefinition": {"const a = 1;\n\nconst a = 2;", 3, 7, "redefinition"},
		"NUL":          {"fn f() {}\n\x00", 2, 1, "expected"},
	} {
		_, err := dev.NewShader("my.wgsl", c.wgsl)
		e, ok := errors.AsType[*gpu.ShaderError](err)
		if !ok {
			t.Errorf("%s: got %v, expected a *ShaderError", name, err)
		} else if !strings.HasPrefix(e.Error(), fmt.Sprintf("my.wgsl:%d:%d: ", c.line, c.column)) || !strings.Contains(e.Message, c.text) {
			t.Errorf("%s: got %v, expected %d:%d and %q\n%s", name, e, c.line, c.column, c.text, e.Report)
		}
	}
}

func TestInvalidDescriptorsReturnErrors(t *testing.T) {
	dev := gputest.Device(t)
	buffer := newBuffer[uint32](dev, gpu.BufferUniform, 1)
	texture, _ := newTarget(dev, gpu.R8Unorm, 1)
	layout := must(dev.NewBindGroupLayout("one", gpu.LayoutEntry{}))
	valid := newFullscreenDesc(dev)
	pipeline := func(change func(*gpu.RenderPipelineDesc)) error {
		desc := valid
		change(&desc)
		return getError(dev.NewRenderPipeline(desc))
	}
	before := dev.Stats()
	for text, err := range map[string]error{
		"at most MaxBufferSize":      getError(dev.NewBuffer(gpu.BufferDesc{Size: 256<<20 + 1})),
		"Size is -1":                 getError(dev.NewBuffer(gpu.BufferDesc{Size: -1})),
		"MAP":                        getError(dev.NewBuffer(gpu.BufferDesc{Usage: gpu.BufferMapRead | gpu.BufferStorage, Data: []byte{1}})),
		"Usage is 0x100000":          getError(dev.NewBuffer(gpu.BufferDesc{Usage: 1 << 20})),
		"0×0":                        getError(dev.NewTexture(gpu.TextureDesc{})),
		"8192":                       getError(dev.NewTexture(gpu.TextureDesc{Width: 1<<32 + 1, Height: 1})),
		"Format(99)":                 getError(dev.NewTexture(gpu.TextureDesc{Width: 1, Height: 1, Format: 99})),
		"mip level count":            getError(dev.NewTexture(gpu.TextureDesc{Width: 1, Height: 1, Mips: -1})),
		"Sample count 3":             getError(dev.NewTexture(gpu.TextureDesc{Width: 1, Height: 1, Samples: 3, Usage: gpu.TextureAttachment})),
		"Mip level":                  getError(texture.NewView(gpu.TextureViewDesc{BaseMip: 5})),
		"ayer":                       getError(texture.NewView(gpu.TextureViewDesc{BaseLayer: -1, Layers: -1})),
		"gpu.AddressMode":            getError(dev.NewSampler(gpu.SamplerDesc{WrapU: 9})),
		"gpu.BindingType":            getError(dev.NewBindGroupLayout("", gpu.LayoutEntry{Type: 12}, gpu.LayoutEntry{Type: gpu.BindSampler})),
		"Stages is 0x80":             getError(dev.NewBindGroupLayout("", gpu.LayoutEntry{Stages: 0x80})),
		"Conflicting":                getError(dev.NewBindGroupLayout("", gpu.LayoutEntry{}, gpu.LayoutEntry{})),
		"no Buffer":                  getError(dev.NewBindGroup("", layout, gpu.Entry{})),
		"is empty":                   getError(dev.NewBindGroup("", layout, gpu.Entry{Buffer: buffer, Offset: 4})),
		"Number of bindings":         getError(dev.NewBindGroup("", layout)),
		"Layout is nil":              getError(dev.NewBindGroup("", nil)),
		"Shader is nil":              getError(dev.NewComputePipeline(gpu.ComputePipelineDesc{})),
		"entry point":                getError(dev.NewComputePipeline(gpu.ComputePipelineDesc{Shader: valid.Shader})),
		"missing":                    pipeline(func(d *gpu.RenderPipelineDesc) { d.Vertex = "missing" }),
		"at most 8":                  pipeline(func(d *gpu.RenderPipelineDesc) { d.Targets = repeatValue(d.Targets[0], 9) }),
		"group layout count":         pipeline(func(d *gpu.RenderPipelineDesc) { d.Layouts = repeatValue(layout, 20) }),
		"a range within 4 bytes":     buffer.Write(4, make([]byte, 4)),
		"ALIGNMENT":                  buffer.Write(0, make([]byte, 3)),
		"neither":                    buffer.Map(),
		"call Map first":             getError(buffer.Mapped()),
		"len(data) is 3, expected 4": texture.Write(gpu.Region{}, make([]byte, 3)),
		"COPY_DST":                   texture.Write(gpu.Region{}, make([]byte, 4)),
		"the region is {Mip:1":       getError(texture.Read(gpu.Region{Mip: 1})),
		"w is nil":                   getError(dev.NewSurface(nil)),
	} {
		expectError(t, err, text)
	}
	if after := dev.Stats(); after.Live != before.Live {
		t.Errorf("Live is %+v after the failures, expected %+v", after.Live, before.Live)
	}
}

func repeatValue[T any](value T, n int) (s []T) {
	for range n {
		s = append(s, value)
	}
	return s
}

// Most of these abort the process if they reach wgpu-native's queue.
func TestInvalidCommandsFailAtSubmit(t *testing.T) {
	dev, other := gputest.Device(t), gputest.Device(t)
	buffer := newBuffer[uint32](dev, gpu.BufferVertex, 1, 2)
	texture, view := newTarget(dev, gpu.R8Unorm, 1)
	group := must(dev.NewBindGroup("", must(dev.NewBindGroupLayout(""))))
	enc := dev.NewEncoder("bad")
	render := func(record func(*gpu.RenderPass)) func() {
		return func() {
			pass := enc.BeginRenderPass(gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view}}})
			record(pass)
			pass.End()
		}
	}
	begin := func(desc gpu.RenderPassDesc) func() { return func() { enc.BeginRenderPass(desc).End() } }
	_, depth := newTarget(dev, gpu.Depth32Float, 1)
	for text, record := range map[string]func(){
		"pipeline must be set": render(func(p *gpu.RenderPass) { p.Draw(3, 1, 0, 0) }),
		"vertices is -1":       render(func(p *gpu.RenderPass) { p.Draw(-1, 1, 0, 0) }),
		"Pipeline is nil":      render(func(p *gpu.RenderPass) { p.SetPipeline(nil) }),
		"Scissor":              render(func(p *gpu.RenderPass) { p.SetScissor(-1, 0, -1, 9) }),
		"Viewport":             render(func(p *gpu.RenderPass) { p.SetViewport(0, 0, -1, 1) }),
		"index 99":             render(func(p *gpu.RenderPass) { p.SetBindGroup(99, group) }),
		"index 77":             render(func(p *gpu.RenderPass) { p.SetVertexBuffer(77, buffer, 0) }),
		"offset is 8":          render(func(p *gpu.RenderPass) { p.SetVertexBuffer(0, buffer, 8) }),
		"has ended":            render(func(p *gpu.RenderPass) { p.End() }),
		"still open":           func() { enc.BeginComputePass("") },
		"End it first":         render(func(*gpu.RenderPass) { enc.ClearBuffer(buffer, 0, 4) }),
		"attachment":           begin(gpu.RenderPassDesc{}),
		"View is nil":          begin(gpu.RenderPassDesc{Depth: &gpu.DepthAttachment{}}),
		"at most 8":            begin(gpu.RenderPassDesc{Colors: repeatValue(gpu.ColorAttachment{View: view}, 9)}),
		"Clear value":          begin(gpu.RenderPassDesc{Depth: &gpu.DepthAttachment{View: depth, Clear: float32(math.NaN())}}),
		"same buffer":          func() { enc.CopyBuffer(buffer, 0, buffer, 4, 4) },
		"a range within":       func() { enc.ClearBuffer(buffer, 4, math.MaxInt) },
		"ALIGNMENT":            func() { enc.CopyTextureToBuffer(buffer, 0, 4, texture, gpu.Region{}) },
		"stride is 0":          func() { enc.CopyTextureToBuffer(buffer, 0, 0, texture, gpu.Region{}) },
		"different devices": func() {
			enc.Profile(must(other.NewProfiler()))
			enc.BeginComputePass("timed").End()
		},
		"another device": func() { enc.ClearBuffer(newBuffer[uint32](other, 0, 1), 0, 4) },
		"after Release": func() {
			b := newBuffer[uint32](dev, 0, 1)
			b.Release()
			enc.ClearBuffer(b, 0, 4)
		},
		"is finished": func() {
			enc.Finish()
			enc.ClearBuffer(buffer, 4, 4)
		},
		"must be set": func() {
			render(func(p *gpu.RenderPass) { p.Draw(3, 1, 0, 0) })()
			enc.Finish()
		},
		"is mapped": func() {
			b := newBuffer[uint32](dev, gpu.BufferMapRead, 1)
			enc.ClearBuffer(b, 0, 4)
			requireNoError(t, b.Map())
		},
	} {
		enc.ClearBuffer(buffer, 0, 4)
		record()
		expectError(t, enc.Submit(), text)
	}
	expectEqual(t, readWords(t, buffer), 1, 2)
	enc.ClearBuffer(buffer, 0, 4)
	requireNoError(t, enc.Submit())
	expectEqual(t, readWords(t, buffer), 0, 2)
}

func TestReleaseKeepsRecordedCommandsValid(t *testing.T) {
	dev := gputest.Device(t)
	src, dst := newBuffer[uint32](dev, gpu.BufferMapWrite, 7), newBuffer[uint32](dev, 0, 0)
	texture, view := newTarget(dev, gpu.R8Unorm, 1)
	enc := dev.NewEncoder("release")
	enc.CopyBuffer(dst, 0, src, 0, 4)
	texture.Release()
	enc.BeginRenderPass(gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view}}}).End()
	requireNoError(t, src.Map())
	for range 2 {
		src.Release()
		view.Release()
		(*gpu.Buffer)(nil).Release()
	}
	requireNoError(t, enc.Submit())
	expectEqual(t, readWords(t, dst), 7)
	if err := src.Write(0, make([]byte, 4)); !errors.Is(err, gpu.ErrReleased) {
		t.Errorf("Write on a released buffer returned %v, expected ErrReleased", err)
	}
	if s := dev.Stats(); s.Live != (gpu.Counts{Buffers: 1}) || s.BufferBytes != 4 || s.Created != (gpu.Counts{Buffers: 3, Textures: 1, Views: 1}) {
		t.Errorf("Stats are %+v, expected one live buffer of 4 bytes, and 3 buffers, 1 texture and 1 view created", s)
	}
}

func TestClosedOrLostDeviceReturnsErrors(t *testing.T) {
	gputest.Device(t) // This only requires a GPU: this test's devices end in errors.
	for expected, terminate := range map[error]func(*gpu.Device){gpu.ErrClosed: (*gpu.Device).Close, gpu.ErrDeviceLost: (*gpu.Device).Destroy} {
		dev := must(gpu.Open(gpu.Options{}))
		buffer, enc, ring := newBuffer[uint32](dev, 0, 1), dev.NewEncoder("terminated"), dev.NewStagingRing(0)
		enc.Profile(must(dev.NewProfiler()))
		must(ring.Upload(enc, buffer, 0, 4))
		pass, finished := enc.BeginComputePass("open"), dev.NewEncoder("finished")
		finished.Finish()
		terminate(dev)
		pass.End()
		for i, err := range []error{
			finished.Submit(), enc.Submit(), getError(dev.NewBuffer(gpu.BufferDesc{})), buffer.Write(0, make([]byte, 4)), buffer.Read(0, make([]byte, 4)),
			getError(dev.NewShader("", "")), getError(ring.Upload(enc, buffer, 0, 4)), dev.Poll(), dev.Wait(), dev.Err(),
		} {
			if !errors.Is(err, expected) {
				t.Errorf("call %d returned %v, expected %v", i, err, expected)
			}
		}
		buffer.Release()
		dev.Close()
		dev.Close()
		ring.Release()
		if live := dev.Stats().Live; live != (gpu.Counts{}) {
			t.Errorf("Live is %+v after Close, expected zeros", live)
		}
	}
}

func TestOutOfMemory(t *testing.T) {
	dev := gputest.OpenDevice(t, gpu.Options{})
	side := dev.Limits().MaxTextureDimension2D
	_, err := dev.NewTexture(gpu.TextureDesc{Width: side, Height: side, Layers: dev.Limits().MaxTextureArrayLayers, Format: gpu.RGBA32Float})
	if !errors.Is(err, gpu.ErrOutOfMemory) {
		t.Errorf("a texture of several terabytes returned %v, expected ErrOutOfMemory", err)
	}
	expectEqual(t, readWords(t, newBuffer[uint32](dev, 0, 5)), 5)
}

func TestErrorsAreIsolatedByDeviceAndGoroutine(t *testing.T) {
	devices := []*gpu.Device{gputest.Device(t), gputest.Device(t)}
	var group sync.WaitGroup
	for i := range 6 {
		group.Go(func() {
			dev, name := devices[i%2], fmt.Sprint("name", i)
			for n := range uint32(20) {
				expectError(t, getError(dev.NewShader("s", "const a = "+name+";")), name)
				got := []uint32{0}
				if err := newBuffer(dev, 0, n).Read(0, gpu.Bytes(got)); err != nil || got[0] != n {
					t.Errorf("read %v and %v, expected %d", got, err, n)
				}
			}
		})
	}
	group.Wait()
}

func TestDefaultLimitsAreWebGPUs(t *testing.T) {
	l := gputest.Device(t).Limits()
	expectEqual(t, []int{l.MaxBindGroups, l.MaxStorageBuffersPerShaderStage, l.MaxStorageBufferBindingSize, l.MaxBufferSize, l.MaxComputeWorkgroupsPerDimension},
		4, 8, 128<<20, 256<<20, 65535)
}

func TestInvalidPipelineFailsItsWholeBatch(t *testing.T) {
	dev := gputest.Device(t)
	shader := must(dev.NewShader("point", "@vertex fn vs() -> @builtin(position) vec4f { return vec4(1.0); }"))
	good := gpu.RenderPipelineDesc{Shader: shader, Vertex: "vs", Depth: gpu.DepthState{Format: gpu.Depth32Float}}
	bad := good
	bad.Vertex = "missing"
	before := dev.Stats().Live.RenderPipelines
	expectError(t, getError(dev.NewRenderPipelines(good, bad, good, bad)), "missing")
	if created := must(dev.NewRenderPipelines(good, good, good)); len(created) != 3 || dev.Stats().Live.RenderPipelines != before+3 {
		t.Errorf("created %d pipelines, of which %d are live, expected 3", len(created), dev.Stats().Live.RenderPipelines-before)
	}
}
