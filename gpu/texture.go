package gpu

import (
	"cmp"
	"math/bits"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// TextureUsage is a set of flags for the permitted uses of a texture.
type TextureUsage uint32

// The texture usages.
const (
	TextureCopySrc TextureUsage = 1 << iota
	TextureCopyDst
	TextureSampled
	TextureStorage
	TextureAttachment
)

// RowAlignment is the multiple of bytes on which rows start when an Encoder copies between a buffer and a texture.
const RowAlignment = 256

// TextureDesc describes a two-dimensional texture.
type TextureDesc struct {
	Label         string
	Width, Height int
	// Layers, Mips and Samples are 1 when left zero. See MipCount. Samples is 1 or 4.
	Layers, Mips, Samples int
	// Format is RGBA8Unorm when left zero.
	Format Format
	// Usage is TextureSampled|TextureCopyDst when left zero.
	Usage TextureUsage
}

// MipCount returns the number of levels in a full mip chain.
func MipCount(width, height int) int { return bits.Len(uint(max(width, height, 1))) }

// Texture is an image on the GPU.
type Texture struct {
	object
	desc TextureDesc
}

// NewTexture creates a texture of zeros.
func (d *Device) NewTexture(desc TextureDesc) (*Texture, error) {
	defer d.lock().Unlock()
	desc.Layers, desc.Mips, desc.Samples = cmp.Or(desc.Layers, 1), cmp.Or(desc.Mips, 1), cmp.Or(desc.Samples, 1)
	desc.Format, desc.Usage = cmp.Or(desc.Format, RGBA8Unorm), cmp.Or(desc.Usage, TextureSampled|TextureCopyDst)
	var err error
	if desc.Usage >= TextureAttachment<<1 || min(desc.Width, desc.Height, desc.Layers) < 1 {
		err = errorf("texture %q: the size is %d×%d×%d and Usage is %#x, expected at least 1×1×1 and a set of TextureUsage flags",
			desc.Label, desc.Width, desc.Height, desc.Layers, desc.Usage)
	}
	if side := desc.Format.getBlockSide(); desc.Format.Size() > 0 && (desc.Width%side != 0 || desc.Height%side != 0) {
		err = errorf("texture %q: the size is %d×%d, expected multiples of %d for %v", desc.Label, desc.Width, desc.Height, side, desc.Format)
	}
	c := &driver.TextureDescriptor{
		Usage: uint64(desc.Usage), Dimension: driver.Dimension2D, Size: newExtent(desc.Width, desc.Height, desc.Layers),
		Format: desc.Format.toDriver(&err), MipLevelCount: clampUint32(desc.Mips), SampleCount: clampUint32(desc.Samples),
	}
	t := &Texture{object{dev: d, kind: driver.KindTexture, label: desc.Label}, desc}
	return nilOnError(t, t.create(err, 0, c))
}

func newExtent(width, height, layers int) driver.Extent3D {
	return driver.Extent3D{Width: clampUint32(width), Height: clampUint32(height), DepthOrArrayLayers: clampUint32(layers)}
}

// Desc returns the texture's description, with its defaults filled in.
func (t *Texture) Desc() TextureDesc { return t.desc }

// Release releases the texture. Its views keep working.
func (t *Texture) Release() { release(t) }

// Region is a box of texels in one mip level. The zero value is the whole of level 0.
type Region struct {
	Mip, X, Y, Layer int
	// Width, Height and Layers extend to the texture's edge when left zero.
	Width, Height, Layers int
}

// resolveRegion fills in r's defaults, and returns its origin and size.
func (d *Device) resolveRegion(err *error, t *Texture, r *Region) (origin driver.TexelCopyTextureInfo, size driver.Extent3D) {
	if d.resolveHandle(err, t) == 0 {
		return origin, size
	}
	mip := uint(r.Mip)
	width, height := max(t.desc.Width>>mip, 1)-r.X, max(t.desc.Height>>mip, 1)-r.Y
	r.Width, r.Height, r.Layers = cmp.Or(r.Width, width), cmp.Or(r.Height, height), cmp.Or(r.Layers, t.desc.Layers-r.Layer)
	if mip >= uint(t.desc.Mips) || min(r.X, r.Y, r.Layer) < 0 || min(r.Width, r.Height, r.Layers) < 1 ||
		r.Width > width || r.Height > height || r.Layers > t.desc.Layers-r.Layer {
		*err = cmp.Or(*err, errorf("texture %q: the region is %+v, expected one within %d×%d×%d texels and %d mip levels",
			t.label, *r, t.desc.Width, t.desc.Height, t.desc.Layers, t.desc.Mips))
	}
	// A block that extends past the edge of a level is copied whole.
	side := t.desc.Format.getBlockSide()
	if r.X%side != 0 || r.Y%side != 0 || r.Width%side != 0 && r.Width != width || r.Height%side != 0 && r.Height != height {
		*err = cmp.Or(*err, errorf("texture %q: the region is %+v, expected whole blocks of %d×%d texels", t.label, *r, side, side))
	}
	origin = driver.TexelCopyTextureInfo{Texture: t.handle, MipLevel: uint32(mip), Origin: [3]uint32{uint32(r.X), uint32(r.Y), uint32(r.Layer)}, Aspect: driver.AspectAll}
	return origin, newExtent(roundUp(r.Width, side), roundUp(r.Height, side), r.Layers)
}

// Write fills a region from tightly packed rows, top row first. Like Buffer.Write, it takes effect before the next
// Submit's commands. The texture needs TextureCopyDst.
func (t *Texture) Write(r Region, data []byte) error {
	d, s := t.dev, &t.dev.scratch
	defer d.lock().Unlock()
	var err error
	if s.dst, s.extent = d.resolveRegion(&err, t, &r); err != nil {
		return err
	}
	rowBytes, rowCount := t.desc.Format.measureRows(r)
	if expected := rowBytes * rowCount * r.Layers; len(data) != expected {
		return errorf("texture %q: len(data) is %d, expected %d for %d×%d×%d texels of %v", t.label, len(data), expected, r.Width, r.Height, r.Layers, t.desc.Format)
	}
	s.rows = driver.TexelCopyBufferInfo{BytesPerRow: clampUint32(rowBytes), RowsPerImage: clampUint32(rowCount)}
	return d.checkError(d.backend.WriteTexture(&s.dst, data, &s.rows, &s.extent))
}

// Read returns a region as tightly packed rows, top row first, after all that was submitted. It blocks, so it is for
// tools and tests. The texture needs TextureCopySrc.
func (t *Texture) Read(r Region) ([]byte, error) {
	var err error
	t.dev.mu.Lock()
	t.dev.resolveRegion(&err, t, &r)
	t.dev.mu.Unlock()
	if err != nil {
		return nil, err
	}
	rowBytes, rowCount := t.desc.Format.measureRows(r)
	rowCount *= r.Layers
	stride := roundUp(rowBytes, RowAlignment)
	var texels []byte
	err = t.dev.readBack(stride*rowCount,
		func(e *Encoder, staging *Buffer) { e.CopyTextureToBuffer(staging, 0, stride, t, r) },
		func(memory []byte) {
			texels = make([]byte, rowBytes*rowCount)
			for y := range rowCount {
				copy(texels[y*rowBytes:][:rowBytes], memory[y*stride:])
			}
		})
	return texels, err
}

// TextureViewDesc describes a view. The zero value is every mip level of the first layer.
type TextureViewDesc struct {
	Label     string
	Dimension ViewDimension
	// Mips and Layers take all that the dimension allows when left zero. An attachment is one level of one layer.
	BaseMip, Mips, BaseLayer, Layers int
}

// TextureView is a part of a texture, as a pass or shader sees it.
type TextureView struct {
	object
	format        Format
	width, height int
}

// NewView creates a view of the texture.
func (t *Texture) NewView(desc TextureViewDesc) (*TextureView, error) {
	defer t.dev.lock().Unlock()
	return t.newView(desc)
}

func (t *Texture) newView(desc TextureViewDesc) (*TextureView, error) {
	var err error
	handle, mip := t.dev.resolveHandle(&err, t), uint(desc.BaseMip)
	c := &driver.TextureViewDescriptor{
		Format: t.desc.Format.toDriver(&err), Dimension: desc.Dimension.toDriver(&err), Aspect: driver.AspectAll,
		BaseMipLevel: clampUint32(desc.BaseMip), MipLevelCount: cmp.Or(clampUint32(desc.Mips), driver.Undefined),
		BaseArrayLayer: clampUint32(desc.BaseLayer), ArrayLayerCount: cmp.Or(clampUint32(desc.Layers), driver.Undefined),
	}
	v := &TextureView{
		object: object{dev: t.dev, kind: driver.KindTextureView, label: cmp.Or(desc.Label, t.label), transient: t.transient},
		format: t.desc.Format, width: max(t.desc.Width>>mip, 1), height: max(t.desc.Height>>mip, 1),
	}
	return nilOnError(v, v.create(err, handle, c))
}

// Format returns the format of the view's texels.
func (v *TextureView) Format() Format { return v.format }

// Size returns the size of the view's first mip level.
func (v *TextureView) Size() (width, height int) { return v.width, v.height }

// Release releases the view.
func (v *TextureView) Release() { release(v) }

// SamplerDesc describes a sampler. The zero value is trilinear, and clamps to the edge.
type SamplerDesc struct {
	Label         string
	WrapU, WrapV  AddressMode
	Mag, Min, Mip Filter
	// NoMips restricts sampling to the view's first level, and overrides Mip and Anisotropy.
	NoMips bool
	// Compare makes a comparison sampler, for shadow maps.
	Compare Compare
	// Anisotropy is the maximum sample count of anisotropic filtering, up to 16. It applies only when every filter is linear.
	Anisotropy int
}

// Sampler is how a shader filters a texture.
type Sampler struct{ object }

// NewSampler creates a sampler.
func (d *Device) NewSampler(desc SamplerDesc) (*Sampler, error) {
	defer d.lock().Unlock()
	var err error
	lodMaxClamp := float32(32)
	if desc.NoMips {
		// A clamp of zero would make Vulkan use Mag for minified texels too, and a linear filter would blend in level 1.
		lodMaxClamp, desc.Mip = 0.25, FilterNearest
	}
	c := &driver.SamplerDescriptor{
		AddressModeU: desc.WrapU.toDriver(&err), AddressModeV: desc.WrapV.toDriver(&err), AddressModeW: WrapClamp.toDriver(&err),
		MagFilter: desc.Mag.toDriver(&err), MinFilter: desc.Min.toDriver(&err), MipmapFilter: desc.Mip.toDriver(&err),
		LodMaxClamp: lodMaxClamp, Compare: desc.Compare.toDriver(&err), MaxAnisotropy: 1,
	}
	if desc.Mag|desc.Min|desc.Mip == FilterLinear {
		c.MaxAnisotropy = uint16(min(max(desc.Anisotropy, 1), 16))
	}
	s := &Sampler{object{dev: d, kind: driver.KindSampler, label: desc.Label}}
	return nilOnError(s, s.create(err, 0, c))
}

// Release releases the sampler.
func (s *Sampler) Release() { release(s) }
