package ktx2

import (
	"bytes"
	"crypto/sha256"
	"encoding/binary"
	"encoding/json"
	"errors"
	"fmt"
	"math"
	"os"
	"slices"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/transcode"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/ktx2test"
)

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func decodeFile(data []byte) (*transcode.Image, error) {
	file, err := Parse(data)
	if err != nil {
		return nil, err
	}
	return file.Decode()
}

// A reference describes what Basis Universal's transcoder, as three.js r188 ships it, makes of all the levels of a file.
type reference struct {
	// RGBA and Lossless begin the SHA-256 of its texels, and of its ASTC blocks or the color halves of its ETC2 blocks.
	RGBA, Lossless string
	// BC7Error and AlphaError are the root mean square differences from those texels of its BC7, and of its ETC2's alpha.
	BC7Error, AlphaError float64
}

func runReferenceTests(t *testing.T, check func(*testing.T, *transcode.Image, reference)) {
	var references map[string]reference
	if err := json.Unmarshal(must(os.ReadFile("testdata/reference.json")), &references); err != nil || len(references) == 0 {
		t.Fatalf("read %d references: %v", len(references), err)
	}
	for name, expected := range references {
		t.Run(name, func(t *testing.T) { check(t, must(decodeFile(ktx2test.ReadFile(name))), expected) })
	}
}

func transcodeAll(m *transcode.Image, format transcode.Format) []byte {
	return bytes.Join(m.Transcode(format, 0, m.LevelCount), nil)
}

func hashBytes(data []byte) string { return fmt.Sprintf("%.12x", sha256.Sum256(data)) }

// removeAlphaBlocks returns the part of data that is lossless.
func removeAlphaBlocks(data []byte, format transcode.Format) (result []byte) {
	if format != transcode.ETC2RGBA {
		return data
	}
	for block := range slices.Chunk(data, 16) {
		result = append(result, block[8:]...)
	}
	return result
}

func TestLosslessFormatsMatchTheReference(t *testing.T) {
	runReferenceTests(t, func(t *testing.T, m *transcode.Image, expected reference) {
		texels := transcodeAll(m, transcode.RGBA)
		if hash := hashBytes(texels); hash != expected.RGBA {
			t.Errorf("the hash of RGBA is %s, expected %s", hash, expected.RGBA)
		}
		if hash := hashBytes(removeAlphaBlocks(transcodeAll(m, m.Formats[0]), m.Formats[0])); hash != expected.Lossless {
			t.Errorf("the hash of format %d is %s, expected %s", m.Formats[0], hash, expected.Lossless)
		}
		if isOpaque := !slices.ContainsFunc(slices.Collect(slices.Chunk(texels, 4)), func(texel []byte) bool { return texel[3] != 255 }); m.IsOpaque != isOpaque {
			t.Errorf("IsOpaque is %t, expected %t", m.IsOpaque, isOpaque)
		}
	})
}

// measureError returns the root mean square difference in the channels from firstChannel on.
func measureError(texels, expected []byte, firstChannel int) float64 {
	sum := 0.0
	for i := range expected {
		if difference := float64(texels[i]) - float64(expected[i]); i%4 >= firstChannel {
			sum += difference * difference
		}
	}
	return math.Sqrt(sum / float64(len(expected)/4*(4-firstChannel)))
}

// expectNear requires at most 15% more error than the reference's, plus a quarter of a level for keeping alpha exact.
func expectNear(t *testing.T, label string, m *transcode.Image, texels []byte, firstChannel int, referenceError float64) {
	t.Helper()
	expected := transcodeAll(m, transcode.RGBA)
	if e := measureError(texels, expected, firstChannel); e > 1.15*referenceError+0.25 {
		t.Errorf("%s: the error is %.2f, and the reference's is %.2f", label, e, referenceError)
	}
	// In UASTC, interpolation can round to the extremes, and BC7 has other weights.
	for i := 3; i < len(texels) && (m.IsOpaque || m.Formats[0] != transcode.ASTC); i += 4 {
		if (expected[i] == 0 || expected[i] == 255) && texels[i] != expected[i] {
			t.Fatalf("%s: the alpha of texel %d is %d, expected %d", label, i/4, texels[i], expected[i])
		}
	}
}

// decodeEAC returns the alpha of every level of m in ETC2RGBA, as RGBA texels. Lavapipe cannot decode it.
func decodeEAC(m *transcode.Image, levels [][]byte) (texels []byte) {
	for level, data := range levels {
		size := m.GetLevelSize(level)
		for i := range size.X * size.Y {
			x, y := i%size.X, i/size.X
			block := binary.BigEndian.Uint64(data[16*(y/4*((size.X+3)/4)+x/4):])
			index := block >> (45 - 3*(x%4*4+y%4)) & 7
			modifier := -int(eacModifiers[block>>48&15][index%4])
			if index >= 4 {
				modifier = -modifier - 1
			}
			texels = append(texels, 0, 0, 0, byte(min(max(int(block>>56)+modifier*int(block>>52&15), 0), 255)))
		}
	}
	return texels
}

func TestETC2AlphaIsAsAccurateAsTheReference(t *testing.T) {
	runReferenceTests(t, func(t *testing.T, m *transcode.Image, expected reference) {
		if m.Formats[0] == transcode.ETC2RGBA {
			expectNear(t, "EAC", m, decodeEAC(m, m.Transcode(transcode.ETC2RGBA, 0, m.LevelCount)), 3, expected.AlphaError)
		}
	})
}

// A gpuDecoder has a GPU's own decoder convert blocks to texels.
type gpuDecoder struct {
	device   *gpu.Device
	layout   *gpu.BindGroupLayout
	pipeline *gpu.RenderPipeline
}

func newGPUDecoder(t *testing.T) *gpuDecoder {
	d := &gpuDecoder{device: gputest.Device(t)}
	shader := must(d.device.NewShader("decode", `
@group(0) @binding(0) var source: texture_2d<f32>;
@vertex fn vs(@builtin(vertex_index) i: u32) -> @builtin(position) vec4f { return vec4f(f32(i & 1) * 4 - 1, f32(i & 2) * 2 - 1, 0, 1); }
@fragment fn fs(@builtin(position) position: vec4f) -> @location(0) vec4f { return textureLoad(source, vec2u(position.xy), 0); }`))
	d.layout = must(d.device.NewBindGroupLayout("decode", gpu.LayoutEntry{Type: gpu.BindTexture}))
	d.pipeline = must(d.device.NewRenderPipeline(gpu.RenderPipelineDesc{
		Layouts: []*gpu.BindGroupLayout{d.layout}, Shader: shader, Targets: []gpu.Target{{Format: gpu.RGBA8Unorm}},
	}))
	return d
}

func (d *gpuDecoder) decodeLevels(m *transcode.Image, format transcode.Format, levels [][]byte) (texels []byte) {
	gpuFormat := [...]gpu.Format{transcode.BC7: gpu.BC7RGBAUnorm, transcode.ETC2RGB: gpu.ETC2RGB8Unorm, transcode.ETC2RGBA: gpu.ETC2RGBA8Unorm, transcode.ASTC: gpu.ASTC4x4Unorm}[format]
	for level, data := range levels {
		size := m.GetLevelSize(level)
		blocks := measureBlocks(size)
		texture := must(d.device.NewTexture(gpu.TextureDesc{Width: 4 * blocks.X, Height: 4 * blocks.Y, Format: gpuFormat}))
		target := must(d.device.NewTexture(gpu.TextureDesc{Width: size.X, Height: size.Y, Usage: gpu.TextureAttachment | gpu.TextureCopySrc}))
		encoder := d.device.NewEncoder("decode")
		pass := encoder.BeginRenderPass(gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: must(target.NewView(gpu.TextureViewDesc{}))}}})
		pass.SetPipeline(d.pipeline)
		pass.SetBindGroup(0, must(d.device.NewBindGroup("decode", d.layout, gpu.Entry{View: must(texture.NewView(gpu.TextureViewDesc{}))})))
		pass.Draw(3, 1, 0, 0)
		pass.End()
		if err := errors.Join(texture.Write(gpu.Region{}, data), encoder.Submit()); err != nil {
			panic(err)
		}
		texels = append(texels, must(target.Read(gpu.Region{}))...)
	}
	return texels
}

func TestGPUDecodesEachFormatThatItHas(t *testing.T) {
	d := newGPUDecoder(t)
	adapter := d.device.Adapter()
	runReferenceTests(t, func(t *testing.T, m *transcode.Image, expected reference) {
		for _, format := range m.Formats {
			isSupported := [...]bool{transcode.BC7: adapter.BC, transcode.ETC2RGB: adapter.ETC2, transcode.ETC2RGBA: adapter.ETC2, transcode.ASTC: adapter.ASTC}
			// The alpha error is that of one channel in four. A GPU rounds ASTC's 16-bit results, which UASTC truncates.
			referenceError := [...]float64{transcode.BC7: expected.BC7Error, transcode.ETC2RGBA: expected.AlphaError / 2, transcode.ASTC: 0.25}[format]
			if isSupported[format] {
				expectNear(t, fmt.Sprint("format ", format), m, d.decodeLevels(m, format, m.Transcode(format, 0, m.LevelCount)), 0, referenceError)
			}
		}
	})
}

func TestTwoChannelsGainTheNormalsZ(t *testing.T) {
	for name, tolerance := range map[string]float64{"etc1s-xy": 4, "uastc-xy": 1.5} {
		m := must(decodeFile(ktx2test.ReadFile(name)))
		var expected []byte
		for i := range 32 * 32 {
			x, y := 0.6*math.Sin(2*math.Pi*float64(i%32)/32), 0.5*math.Cos(2*math.Pi*float64(i/32)/32)
			expected = append(expected, byte(128+127.5*x), byte(128+127.5*y), byte(128+127.5*math.Sqrt(1-x*x-y*y)), 255)
		}
		if e := measureError(m.DecodeLevel(0).Pix, expected, 0); e > tolerance || !m.IsOpaque || len(m.Formats) != 0 {
			t.Errorf("%s: the error is %.2f, IsOpaque %t and Formats %v, expected at most %v, true and none", name, e, m.IsOpaque, m.Formats, tolerance)
		}
	}
}
