package benchscene

import (
	"cmp"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/extract"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems/animation"
	"github.com/sinew/sinew/systems/skinning"
)

// A CPUBenchmark poses and skins a crowd with no GPU. Every instance is skinned into its own heap memory, even
// where a real frame would share or reuse a pose.
type CPUBenchmark struct {
	Frame     scene.Frame
	Animation *animation.System
	Skinning  *skinning.System
	// Joints and Vertices count the work of one frame. A model without a skin counts its nodes as joints.
	Joints, Vertices int
}

// NewCPUBenchmark prepares to run a crowd on a number of threads, or on all cores if threads is 0. Close it afterwards.
func (c *Crowd) NewCPUBenchmark(threads int) (*CPUBenchmark, error) {
	model, count := c.Mesh.Model, len(c.Transforms)
	b := &CPUBenchmark{Joints: count * cmp.Or(len(model.Skeleton.Joints), len(model.Skeleton.Nodes))}
	for _, primitive := range model.Primitives {
		if primitive.Deformed {
			b.Vertices += count * primitive.VertexCount
		}
	}
	var err error
	if b.Animation, err = animation.New(); err != nil {
		return nil, err
	}
	if b.Skinning, err = skinning.New(); err != nil {
		return nil, err
	}
	b.Frame = scene.Frame{
		Delta: 1.0 / 60, Workers: parallel.New(threads), VertexPools: []scene.VertexPool{{Model: model}},
		Uploads: []scene.Upload{{Poses: make([]*asset.Pose, count), Vertices: kernel.AllocateAligned[asset.VertexBlock](count * model.DeformedBlocks)}},
	}
	var extractor extract.Extractor
	for i := range count {
		extractor.Add(c.Item(i))
	}
	return b, extractor.Extract(&b.Frame)
}

// Pose advances and poses every instance.
func (b *CPUBenchmark) Pose() error { return b.Animation.Update(&b.Frame) }

// Skin skins every instance's last pose.
func (b *CPUBenchmark) Skin() {
	for i := range len(b.Frame.Slots) {
		b.Frame.Uploads[0].Poses[i] = b.Frame.Instances[i].Pose
	}
	b.Skinning.Start(&b.Frame)
	b.Skinning.Wait()
}

// Close ends the threads.
func (b *CPUBenchmark) Close() { b.Frame.Workers.Close() }
