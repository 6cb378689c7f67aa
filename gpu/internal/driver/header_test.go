package driver

import (
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest/cheader"
)

func TestStructsMatchTheHeaders(t *testing.T) {
	cheader.CheckStructs(t, map[string]any{
		"BufferDescriptor": BufferDescriptor{}, "Extent3D": Extent3D{}, "TextureDescriptor": TextureDescriptor{},
		"TextureViewDescriptor": TextureViewDescriptor{}, "SamplerDescriptor": SamplerDescriptor{},
		"ShaderSourceWGSL": ShaderSourceWGSL{}, "ChainedStruct": ChainedStruct{}, "BindGroupLayoutEntry": BindGroupLayoutEntry{},
		"BindGroupEntry": BindGroupEntry{}, "BindGroupDescriptor": BindGroupDescriptor{}, "ConstantEntry": ConstantEntry{},
		"ComputePipelineDescriptor": ComputePipelineDescriptor{}, "VertexAttribute": VertexAttribute{},
		"VertexBufferLayout": VertexBufferLayout{}, "BlendComponent": BlendComponent{}, "BlendState": BlendState{},
		"ColorTargetState": ColorTargetState{}, "FragmentState": FragmentState{}, "StencilFaceState": StencilFaceState{},
		"DepthStencilState": DepthStencilState{}, "RenderPipelineDescriptor": RenderPipelineDescriptor{},
		"RenderPassColorAttachment":        RenderPassColorAttachment{},
		"RenderPassDepthStencilAttachment": RenderPassDepthStencilAttachment{}, "RenderPassDescriptor": RenderPassDescriptor{},
		"ComputePassDescriptor": ComputePassDescriptor{}, "QuerySetDescriptor": QuerySetDescriptor{},
		"TexelCopyBufferInfo": TexelCopyBufferInfo{}, "TexelCopyTextureInfo": TexelCopyTextureInfo{},
		"SurfaceConfiguration": SurfaceConfiguration{}, "StringView": String{}, "CommandEncoderDescriptor": Header{},
		"CommandBufferDescriptor": Header{}, "ShaderModuleDescriptor": Header{}, "SurfaceDescriptor": Header{},
		"BindGroupLayoutDescriptor": LayoutDescriptor[BindGroupLayoutEntry]{}, "PipelineLayoutDescriptor": LayoutDescriptor[Handle]{},
		"ProgrammableStageDescriptor": ProgrammableStage{}, "RenderPassTimestampWrites": PassTimestampWrites{},
		"ComputePassTimestampWrites": PassTimestampWrites{}, "SurfaceSourceXlibWindow": SurfaceSource{},
	}, map[string]string{
		"entries": "entryCount", "PipelineLayoutDescriptor.entries": "bindGroupLayoutCount", "constants": "constantCount",
		"attributes": "attributeCount", "buffers": "bufferCount", "targets": "targetCount", "colorAttachments": "colorAttachmentCount",
		"TexelCopyBufferInfo.offset": "layout.offset", "bytesPerRow": "layout.bytesPerRow", "rowsPerImage": "layout.rowsPerImage",
	})
}

func TestConstantsMatchTheHeaders(t *testing.T) {
	cheader.CheckConstants(t, map[string]any{
		"MapAsyncStatus_Success": Mapped, "MapMode_Read": MapModeRead, "MapMode_Write": MapModeWrite, "_WHOLE_SIZE": WholeSize,
		"QueryType_Timestamp": QueryTimestamp, "SType_ShaderSourceWGSL": SourceWGSL, "TextureDimension_2D": Dimension2D,
		"TextureAspect_All": AspectAll, "LoadOp_Load": LoadOpLoad, "LoadOp_Clear": LoadOpClear, "StoreOp_Store": StoreOpStore,
		"StoreOp_Discard": StoreOpDiscard, "StencilOperation_Keep": StencilKeep, "VertexStepMode_Vertex": StepVertex,
		"VertexStepMode_Instance": StepInstance, "FrontFace_CCW": FrontFaceCCW, "FrontFace_CW": FrontFaceCCW + 1,
		"ColorWriteMask_All": ColorWriteAll, "PresentMode_Fifo": PresentFifo, "PresentMode_Immediate": PresentImmediate,
		"PresentMode_Mailbox": PresentMailbox, "SurfaceGetCurrentTextureStatus_SuccessOptimal": SurfaceOptimal,
		"SurfaceGetCurrentTextureStatus_Timeout":           SurfaceTimeout,
		"SurfaceGetCurrentTextureStatus_SuccessSuboptimal": SurfaceSuboptimal, "SurfaceGetCurrentTextureStatus_Lost": SurfaceLost,
		"SurfaceGetCurrentTextureStatus_Outdated": SurfaceOutdated, "_DEPTH_SLICE_UNDEFINED": uint32(Undefined),
	})
}
