package procgen

import (
	"cmp"
	"fmt"
	"image"
	"image/color"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/revision"
)

// whiteTexture replaces a texture that neither the header nor the node gives.
var whiteTexture = func() *asset.Texture {
	pixels := image.NewNRGBA(image.Rect(0, 0, 1, 1))
	pixels.Set(0, 0, color.White)
	return asset.NewTexture(pixels)
}()

var addressModes = map[asset.Wrap]gpu.AddressMode{asset.Repeat: gpu.WrapRepeat, asset.ClampToEdge: gpu.WrapClamp, asset.MirroredRepeat: gpu.WrapMirror}

type textureKey struct {
	source *asset.Texture
	linear bool
}

// A sharedTexture is the GPU's copy of a texture, with one level, for all the passes of a system that sample it.
type sharedTexture struct {
	textureKey
	image          *gpu.Texture
	view           *gpu.TextureView
	samplers       map[asset.Sampler]*gpu.Sampler
	revision       uint64
	referenceCount int
}

// A boundTexture is a sharedTexture as a pass last saw it.
type boundTexture struct {
	*sharedTexture
	boundView     *gpu.TextureView
	boundRevision uint64
}

// acquireTexture returns an up-to-date copy of spec's texture, which is referenced until the scope is released.
func (o *resourceScope) acquireTexture(spec *asset.ShaderTexture) *sharedTexture {
	key := textureKey{cmp.Or(spec.Texture, whiteTexture), spec.Linear}
	textures := o.textures // The scope may be moved before it is released.
	t := textures[key]
	if t == nil {
		t = &sharedTexture{textureKey: key, samplers: map[asset.Sampler]*gpu.Sampler{}}
		textures[key] = t
	}
	t.referenceCount++
	o.releases = append(o.releases, func() {
		if t.referenceCount--; t.referenceCount == 0 {
			t.release()
			delete(textures, key)
		}
	})
	t.update(o.queue, spec.Name)
	if s := spec.Sampler; t.samplers[s] == nil && o.err == nil {
		filter := map[bool]gpu.Filter{false: gpu.FilterLinear, true: gpu.FilterNearest}[s.NearestMag]
		t.samplers[s], o.err = o.device.NewSampler(gpu.SamplerDesc{WrapU: addressModes[s.WrapU], WrapV: addressModes[s.WrapV], Mag: filter, Min: filter})
	}
	return t
}

func (t *sharedTexture) release() {
	t.view.Release()
	t.image.Release()
	for _, sampler := range t.samplers {
		sampler.Release()
	}
}

// update uploads the source's pixels if they have changed. name is the shader's, for errors.
func (t *sharedTexture) update(q *queue, name string) {
	t.source.ReadPixels(func(pixels *image.NRGBA, revision uint64) {
		if t.view != nil && t.revision == revision || !q.beginCommand() {
			return
		}
		if revision == 0 {
			pixels = t.source.DecodeImage()
		}
		if err := t.upload(q.device, pixels); err != nil {
			q.fail(fmt.Errorf("texture %q: %w", cmp.Or(t.source.Name, name), err))
			return
		}
		t.revision = revision
	})
}

func (t *sharedTexture) upload(device *gpu.Device, pixels *image.NRGBA) error {
	var size image.Point
	if pixels != nil {
		size = pixels.Rect.Size()
	}
	if limit := device.Limits().MaxTextureDimension2D; min(size.X, size.Y) < 1 || max(size.X, size.Y) > limit {
		return fmt.Errorf("its size is %d×%d, expected 1 to %d pixels on each side", size.X, size.Y, limit)
	}
	if t.image == nil || image.Pt(t.image.Desc().Width, t.image.Desc().Height) != size {
		if err := t.allocate(device, size); err != nil {
			return err
		}
	}
	texels := pixels.Pix
	if pixels.Stride != 4*size.X {
		texels = asset.NewTexture(pixels).Image.Pix
	}
	if texels = texels[:4*size.X*size.Y]; t.source.RGBE {
		texels = gpu.Bytes(convertRGBEToRGB9E5(gpu.Slice[[4]byte](texels)))
	}
	return t.image.Write(gpu.Region{}, texels)
}

func (t *sharedTexture) allocate(device *gpu.Device, size image.Point) error {
	format := gpu.RGBA8UnormSrgb
	if t.source.RGBE {
		format = gpu.RGB9E5Ufloat
	} else if t.linear {
		format = gpu.RGBA8Unorm
	}
	created, err := device.NewTexture(gpu.TextureDesc{Label: t.source.Name, Width: size.X, Height: size.Y, Format: format, Usage: gpu.TextureSampled | gpu.TextureCopyDst})
	if err != nil {
		return err
	}
	view, err := created.NewView(gpu.TextureViewDesc{})
	if err != nil {
		created.Release()
		return err
	}
	t.view.Release()
	t.image.Release()
	t.image, t.view = created, view
	return nil
}

// convertRGBEToRGB9E5 is exact from 2^-16 to 65,408, and clamps beyond that.
func convertRGBEToRGB9E5(texels [][4]byte) []uint32 {
	// An RGBE channel is m·2^(e-136), which is 2m·2^(e-113-24), and one of RGB9E5 is m·2^(e-24).
	const exponentOffset, maxExponent, maxMantissa = 113, 31, 511
	words := make([]uint32, len(texels))
	for i, texel := range texels {
		exponent := int(texel[3]) - exponentOffset
		underflow, overflow := max(-exponent, 0), min(max(exponent-maxExponent, 0), 9)
		words[i] = uint32(min(max(exponent, 0), maxExponent)) << 27
		for k := range 3 {
			words[i] |= min(2*uint32(texel[k])<<overflow>>underflow, maxMantissa) << (9 * k)
		}
	}
	return words
}

// acquireTextures returns the textures of p.
func (o *resourceScope) acquireTextures(p *pass) (textures []boundTexture) {
	for i := range p.textures {
		t := o.acquireTexture(&p.textures[i])
		textures = append(textures, boundTexture{t, t.view, t.revision})
	}
	return textures
}

// buildTextureEntries returns a view and a sampler for each of textures, which are those of p.
func (p *pass) buildTextureEntries(textures []boundTexture) (entries []gpu.Entry) {
	for i, t := range textures {
		slots := p.Textures[i]
		entries = append(entries, gpu.Entry{Binding: slots.Slot, View: t.view}, gpu.Entry{Binding: slots.SamplerSlot, Sampler: t.samplers[p.textures[i].Sampler]})
	}
	return entries
}

// applyTextureUpdates treats each call of Texture.Update since the last check as a call of Set.
func (in *Instance) applyTextureUpdates() {
	current := revision.Textures.Load()
	if current == in.textureRevision {
		return
	}
	in.textureRevision = current
	for _, s := range in.states {
		if s.executor != nil && s.executor.updateTextures() && !s.isSolver() {
			in.invalidate(s)
		}
	}
}

func (r *programExecutor) updateTextures() (changed bool) {
	for _, p := range r.passes {
		isResized := false
		for i := range p.boundTextures {
			t := &p.boundTextures[i]
			t.update(r.queue, p.textures[i].Name)
			changed, isResized = changed || t.revision != t.boundRevision, isResized || t.view != t.boundView
			t.boundRevision = t.revision
		}
		if isResized {
			r.bindLists(p)
		}
	}
	return changed
}

func (p *pass) findTexture(name string) int {
	return slices.IndexFunc(p.textures, func(t asset.ShaderTexture) bool { return t.Name == name })
}

func (r *programExecutor) hasTexture(name string) bool {
	return slices.ContainsFunc(r.passes, func(p *passExecutor) bool { return p.findTexture(name) >= 0 })
}

// setTexture replaces the texture called name in each pass. texture is nil if the setting is numbers.
func (r *programExecutor) setTexture(name string, texture *asset.Texture) (changed bool, err error) {
	if texture == nil {
		return false, fmt.Errorf("%q is a texture, expected an *asset.Texture, not numbers", name)
	}
	if !r.hasTexture(name) {
		return false, fmt.Errorf("%q takes numbers, not a texture", name)
	}
	for _, p := range r.passes {
		if i := p.findTexture(name); i >= 0 && p.textures[i].Texture != texture {
			old := p.textures[i].Texture
			if p.textures[i].Texture = texture; !r.bindLists(p) {
				p.textures[i].Texture = old
			}
			changed = r.err == nil
		}
	}
	return changed, nil
}
