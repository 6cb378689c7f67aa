package gpu

import (
	"fmt"
	"strings"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest/cheader"
)

// buildEnumAssertions pairs the values of an enumeration, from zero, with the header's names, and checks that it has no more.
func buildEnumAssertions[T interface {
	~uint8
	toDriver(err *error) uint32
}](t *testing.T, prefix, names string,
) (assertions []string) {
	t.Helper()
	var err error
	for i, name := range strings.Fields(names) {
		assertions = append(assertions, fmt.Sprintf("WGPU%s%s == %d", prefix, name, T(i).toDriver(&err)))
	}
	if T(len(assertions)).toDriver(&err); err == nil {
		t.Errorf("%T has more values than %q", T(0), names)
	}
	return assertions
}

func TestEnumsMatchTheHeaders(t *testing.T) {
	var assertions []string
	for _, more := range [][]string{
		buildEnumAssertions[Compare](t, "CompareFunction_", "Undefined Never Less Equal LessEqual Greater NotEqual GreaterEqual Always"),
		buildEnumAssertions[Filter](t, "FilterMode_", "Linear Nearest"),
		buildEnumAssertions[Filter](t, "MipmapFilterMode_", "Linear Nearest"),
		buildEnumAssertions[AddressMode](t, "AddressMode_", "ClampToEdge Repeat MirrorRepeat"),
		buildEnumAssertions[ViewDimension](t, "TextureViewDimension_", "2D 2DArray Cube CubeArray"),
		buildEnumAssertions[Topology](t, "PrimitiveTopology_", "TriangleList TriangleStrip LineList LineStrip PointList"),
		buildEnumAssertions[Cull](t, "CullMode_", "None Front Back"),
		buildEnumAssertions[IndexFormat](t, "IndexFormat_", "Uint32 Uint16"),
		buildEnumAssertions[BlendFactor](t, "BlendFactor_", "Zero One Src OneMinusSrc SrcAlpha OneMinusSrcAlpha Dst OneMinusDst DstAlpha OneMinusDstAlpha"),
		buildEnumAssertions[BlendOp](t, "BlendOperation_", "Add Subtract ReverseSubtract Min Max"),
		buildEnumAssertions[VertexFormat](t, "VertexFormat_", `Float32 Float32x2 Float32x3 Float32x4 Uint32 Uint32x2 Uint32x3 Uint32x4 Sint32
			Uint8x4 Unorm8x4 Snorm8x4 Uint16x2 Uint16x4 Unorm16x2 Unorm16x4 Snorm16x2 Snorm16x4 Float16x2 Float16x4`),
		buildEnumAssertions[WindowSystem](t, "SType_SurfaceSource", "XlibWindow WaylandSurface WindowsHWND MetalLayer"),
		buildEnumAssertions[BindingType](t, "", `BufferBindingType_Uniform BufferBindingType_Storage BufferBindingType_ReadOnlyStorage
			TextureSampleType_Float TextureSampleType_UnfilterableFloat TextureSampleType_Depth TextureSampleType_Sint
			TextureSampleType_Uint SamplerBindingType_Filtering SamplerBindingType_NonFiltering SamplerBindingType_Comparison
			StorageTextureAccess_WriteOnly`),
	} {
		assertions = append(assertions, more...)
	}
	for _, f := range formats[1:] {
		assertions = append(assertions, fmt.Sprintf("WGPUTextureFormat_%s == %d", f.name, f.value))
	}
	cheader.Check(t, assertions)
	cheader.CheckConstants(t, map[string]any{
		"BufferUsage_MapRead": BufferMapRead, "MapMode_Read": BufferMapRead, "BufferUsage_MapWrite": BufferMapWrite,
		"MapMode_Write": BufferMapWrite, "BufferUsage_CopySrc": BufferCopySrc, "BufferUsage_CopyDst": BufferCopyDst,
		"BufferUsage_Index": BufferIndex, "BufferUsage_Vertex": BufferVertex, "BufferUsage_Uniform": BufferUniform,
		"BufferUsage_Storage": BufferStorage, "BufferUsage_Indirect": BufferIndirect, "BufferUsage_QueryResolve": bufferQueryResolve,
		"TextureUsage_CopySrc": TextureCopySrc, "TextureUsage_CopyDst": TextureCopyDst, "TextureUsage_TextureBinding": TextureSampled,
		"TextureUsage_StorageBinding": TextureStorage, "TextureUsage_RenderAttachment": TextureAttachment,
		"ShaderStage_Vertex": StageVertex, "ShaderStage_Fragment": StageFragment, "ShaderStage_Compute": StageCompute,
	})
}
