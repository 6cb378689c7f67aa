// Package gpu is the part of WebGPU that Sinew uses, as Go types over a back end that a build tag selects: wgpu-native,
// which needs no cgo; the browser's with GOOS=js; or none with -tags nogpu. Package internal/driver defines what a back end does.
//
// From task to call:
//
//   - Open a GPU: [Open], then [Device.Adapter] and [Device.Limits].
//   - Store data: [Device.NewBuffer], [Device.NewTexture], [Texture.NewView], [Device.NewSampler].
//   - Upload small data: [Buffer.Write], [Texture.Write], with [Bytes] or [BytesOf].
//   - Upload megabytes every frame, through a staging ring buffer: [Device.NewStagingRing], [StagingRing.Upload].
//   - Compile: [Device.NewShader], [Device.NewRenderPipeline] or several at once with [Device.NewRenderPipelines], [Device.NewComputePipeline].
//   - Bind: [Device.NewBindGroupLayout], [Device.NewBindGroup].
//   - Record and run: [Device.NewEncoder], [Encoder.BeginRenderPass], [Encoder.BeginComputePass], [Encoder.Submit].
//   - Read back without blocking: [Buffer.Map], [Device.Poll], [Buffer.Mapped].
//   - Read back in a tool or test: [Buffer.Read], [Texture.Read], [Device.Wait].
//   - Present: [Device.NewSurface], [Surface.Acquire], [Surface.Present].
//   - Measure: [Device.NewProfiler], [Device.Stats].
//
// # Errors
//
// Calls that create or write return their own error. Commands on an [Encoder] and its passes return nothing: the
// first that fails is reported by [Encoder.Submit], which then runs none of them. Use errors.Is with
// [ErrOutOfMemory], [ErrDeviceLost], [ErrReleased] and [ErrClosed], and errors.As with [ShaderError]. A back end that
// detects an error after its call has returned reports it from a later [Encoder.Submit], [Device.Poll] or [Device.Wait].
//
// A device that its driver has lost gives [ErrDeviceLost] from then on. docs/shipping.md lists what each failure leads
// to, with the few at which wgpu-native aborts the process.
//
// # Lifetimes
//
// Release drops the caller's reference to an object. Bind groups, views and recorded commands that already refer to it
// keep working, and its memory is freed after the last of them. Releasing twice, or releasing nil, does nothing.
// [Device.Close] releases whatever is left.
//
// # Goroutines
//
// A Device and its resources may be used from any goroutine. Calls on one device are serialized, waits included,
// except that one shader or pipeline can compile concurrently with the rest. An Encoder, StagingRing or Surface belongs to one
// goroutine at a time, though any goroutine may fill the memory that a StagingRing returns.
package gpu
