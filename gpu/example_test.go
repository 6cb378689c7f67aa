package gpu_test

import (
	"fmt"
	"log"

	"github.com/sinew/sinew/gpu"
)

func must[T any](value T, err error) T {
	if err != nil {
		log.Panic(err)
	}
	return value
}

const doubleWGSL = `
@group(0) @binding(0) var<storage, read_write> values: array<f32>;
@compute @workgroup_size(1) fn main(@builtin(global_invocation_id) id: vec3u) { values[id.x] *= 2; }`

// Double some numbers on the GPU.
func Example() {
	dev := must(gpu.Open(gpu.Options{}))
	defer dev.Close()

	values := []float32{1, 2, 3}
	buffer := must(dev.NewBuffer(gpu.BufferDesc{Usage: gpu.BufferStorage, Data: gpu.Bytes(values)}))
	layout := must(dev.NewBindGroupLayout("values", gpu.LayoutEntry{Type: gpu.BindStorage}))
	group := must(dev.NewBindGroup("values", layout, gpu.Entry{Buffer: buffer}))
	pipeline := must(dev.NewComputePipeline(gpu.ComputePipelineDesc{
		Layouts: []*gpu.BindGroupLayout{layout},
		Shader:  must(dev.NewShader("double.wgsl", doubleWGSL)),
	}))

	enc := dev.NewEncoder("example")
	pass := enc.BeginComputePass("double")
	pass.SetPipeline(pipeline)
	pass.SetBindGroup(0, group)
	pass.Dispatch(len(values), 1, 1)
	pass.End()
	if err := enc.Submit(); err != nil {
		log.Panic(err)
	}
	if err := buffer.Read(0, gpu.Bytes(values)); err != nil {
		log.Panic(err)
	}
	fmt.Println(values)
	// It prints [2 4 6].
}

// Write each frame's data straight into memory that the GPU copies from.
func ExampleStagingRing() {
	dev := must(gpu.Open(gpu.Options{}))
	defer dev.Close()
	buffer := must(dev.NewBuffer(gpu.BufferDesc{Size: 4, Usage: gpu.BufferStorage}))

	enc, ring := dev.NewEncoder("frame"), dev.NewStagingRing(0)
	for frame := range uint32(10) {
		memory := must(ring.Upload(enc, buffer, 0, 4))
		gpu.Slice[uint32](memory)[0] = frame
		if err := enc.Submit(); err != nil {
			log.Panic(err)
		}
	}

	var last uint32
	if err := buffer.Read(0, gpu.BytesOf(&last)); err != nil {
		log.Panic(err)
	}
	fmt.Println(last, dev.Stats().Live.Buffers)
	// It prints 9 3.
}
