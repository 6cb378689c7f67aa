package gpu

import (
	"cmp"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// ShaderStage is a set of shader stages.
type ShaderStage uint8

// The shader stages.
const (
	StageVertex ShaderStage = 1 << iota
	StageFragment
	StageCompute
)

// BindingType is what a shader expects at a binding.
type BindingType uint8

// The binding types, with the WGSL that each matches.
const (
	BindUniform             BindingType = iota // var<uniform>
	BindStorage                                // var<storage, read_write>
	BindReadOnlyStorage                        // var<storage, read>
	BindTexture                                // texture_*<f32>
	BindUnfilterableTexture                    // texture_*<f32> of 32-bit floats or depth, for textureLoad
	BindDepthTexture                           // texture_depth_*
	BindSintTexture                            // texture_*<i32>
	BindUintTexture                            // texture_*<u32>
	BindSampler                                // sampler
	BindNonFilteringSampler                    // sampler whose filters are all nearest
	BindComparisonSampler                      // sampler_comparison
	BindStorageTexture                         // texture_storage_*<format, write>
)

// LayoutEntry describes one binding of a group.
type LayoutEntry struct {
	Binding int
	Type    BindingType
	// Stages is the binding's visibility. Zero means every permitted stage: the vertex stage cannot write.
	Stages ShaderStage
	// DynamicOffset makes SetBindGroup take an offset into this buffer.
	DynamicOffset bool
	// MinSize, if set, has a buffer's size checked once, in NewBindGroup, instead of at every draw.
	MinSize int
	// Dimension and Multisampled are for textures, and Format for storage textures.
	Dimension    ViewDimension
	Multisampled bool
	Format       Format
}

// BindGroupLayout describes the bindings of a group, for both pipelines and groups.
type BindGroupLayout struct{ object }

// NewBindGroupLayout creates a layout.
func (d *Device) NewBindGroupLayout(label string, entries ...LayoutEntry) (*BindGroupLayout, error) {
	defer d.lock().Unlock()
	var err error
	l := &BindGroupLayout{object{dev: d, kind: driver.KindBindGroupLayout, label: label}}
	desc := &driver.LayoutDescriptor[driver.BindGroupLayoutEntry]{Entries: convertArray(&err, entries, LayoutEntry.toDriver)}
	return nilOnError(l, l.create(err, 0, desc))
}

func (e LayoutEntry) toDriver(err *error) driver.BindGroupLayoutEntry {
	stages := StageVertex | StageFragment | StageCompute
	if e.Stages&^stages != 0 || e.MinSize < 0 {
		*err = errorf("binding %d: Stages is %#x and MinSize is %d, expected a subset of %#x and at least 0", e.Binding, e.Stages, e.MinSize, stages)
	}
	if e.Type == BindStorage || e.Type == BindStorageTexture {
		stages &^= StageVertex
	}
	if e.Type == BindTexture && e.Multisampled {
		e.Type = BindUnfilterableTexture // Samples can only be loaded.
	}
	c := driver.BindGroupLayoutEntry{Binding: clampUint32(e.Binding), Visibility: uint64(cmp.Or(e.Stages, stages))}
	switch value := e.Type.toDriver(err); {
	case e.Type <= BindReadOnlyStorage:
		c.Buffer.Type, c.Buffer.HasDynamicOffset, c.Buffer.MinBindingSize = value, driver.NewBool(e.DynamicOffset), uint64(e.MinSize)
	case e.Type <= BindUintTexture:
		c.Texture.SampleType, c.Texture.ViewDimension, c.Texture.Multisampled = value, e.Dimension.toDriver(err), driver.NewBool(e.Multisampled)
	case e.Type <= BindComparisonSampler:
		c.Sampler.Type = value
	default:
		c.StorageTexture.Access, c.StorageTexture.Format, c.StorageTexture.ViewDimension = value, e.Format.toDriver(err), e.Dimension.toDriver(err)
	}
	return c
}

// toDriver returns the type's value in whichever of WebGPU's four enumerations contains it.
func (t BindingType) toDriver(err *error) uint32 {
	return convertEnum(err, t, 2, 3, 4, 2, 3, 4, 5, 6, 2, 3, 4, 2)
}

// Release releases the layout.
func (l *BindGroupLayout) Release() { release(l) }

// Entry is the resource at one binding of a group: a Buffer, a View or a Sampler.
type Entry struct {
	Binding int
	Buffer  *Buffer
	// Offset and Size select a part of Buffer. A Size of zero extends to its end.
	Offset, Size int
	View         *TextureView
	Sampler      *Sampler
}

// BindGroup is a set of resources for a shader.
type BindGroup struct{ object }

// NewBindGroup creates a group with one entry for each in the layout.
func (d *Device) NewBindGroup(label string, layout *BindGroupLayout, entries ...Entry) (*BindGroup, error) {
	defer d.lock().Unlock()
	var err error
	desc := &driver.BindGroupDescriptor{Layout: d.resolveHandle(&err, layout)}
	desc.Entries = convertArray(&err, entries, func(e Entry, err *error) driver.BindGroupEntry {
		c := driver.BindGroupEntry{Binding: clampUint32(e.Binding)}
		switch {
		case e.Buffer != nil:
			size := cmp.Or(e.Size, e.Buffer.byteSize-e.Offset)
			c.Buffer, c.Offset, c.Size = d.resolveRange(err, e.Buffer, e.Offset, size), uint64(e.Offset), uint64(size)
			if size == 0 {
				*err = errorf("bind group %q: binding %d is empty: Offset is %d, expected less than the buffer's size", label, e.Binding, e.Offset)
			}
		case e.View != nil:
			c.TextureView = d.resolveHandle(err, e.View)
		case e.Sampler != nil:
			c.Sampler = d.resolveHandle(err, e.Sampler)
		default:
			*err = errorf("bind group %q: binding %d has no Buffer, View or Sampler, expected one of them", label, e.Binding)
		}
		return c
	})
	g := &BindGroup{object{dev: d, kind: driver.KindBindGroup, label: label}}
	return nilOnError(g, g.create(err, 0, desc))
}

// Release releases the group.
func (g *BindGroup) Release() { release(g) }
