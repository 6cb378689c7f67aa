package loaders

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"sync"
	"sync/atomic"

	"github.com/sinew/sinew/asset"
)

// A pendingImage is an image that is being decoded. Its decoder goroutine owns its fields until it finishes.
type pendingImage struct {
	texture asset.Texture
	started bool
	err     error // why it has no pixels
}

func (p *pendingImage) fail(err error) {
	if p.err = err; p.texture.Name != "" {
		p.err = fmt.Errorf("%.200q: %w", p.texture.Name, err)
	}
}

// readTextureSource returns a texture whose pixels are valid after finishTextures, or nil if it has none to read.
func (r *gltfReader) readTextureSource(from *gltfTexture, index int) (*asset.Texture, error) {
	if r.skipImages {
		return nil, nil
	}
	sources := []*int{from.Extensions.KTX2.Source, from.Extensions.WebP.Source, from.Source}
	if cmp.Or(sources...) == nil {
		r.warnings.add(formatElementName("textures", index), "it has no image in a supported format, so the material is untextured")
	}
	for _, source := range sources {
		if source == nil {
			continue
		}
		p, err := r.startImage(*source)
		if err != nil {
			return nil, err
		}
		if p.started {
			return &p.texture, nil
		}
	}
	return nil, nil
}

// startImage starts to decode an image. A missing or corrupt image is not an error, but one that is too large is.
func (r *gltfReader) startImage(index int) (*pendingImage, error) {
	from, err := getElement(r.doc.Images, "images", index)
	if p, read := r.images[index]; read || err != nil {
		return p, err
	}
	p := &pendingImage{texture: asset.Texture{Name: from.Name}}
	if r.images[index] = p; from.Name == "" && !isDataURI(from.URI) {
		p.texture.Name = string(from.URI)
	}
	var data []byte
	if from.BufferView != nil {
		data, _, err = r.readBufferView(*from.BufferView)
	} else if data, err = r.readURI(from.URI); err != nil && !errors.Is(err, ErrTooLarge) {
		p.err, err = err, nil
	}
	if err == nil && p.err == nil {
		err = r.startDecode(p, data)
	}
	return p, wrapElementError("images", index, err)
}

func (r *gltfReader) startDecode(p *pendingImage, data []byte) error {
	// Images may share their bytes, and each one costs time to scan them.
	if err := r.reserveMemory(int64(len(data)), 1); err != nil {
		return err
	}
	decode, invalid, err := r.prepareImage(data, imageFormats)
	if invalid != nil {
		p.fail(invalid)
	} else if err == nil {
		p.started = true
		r.decoding.start(func() {
			if err := decode(&p.texture); err != nil {
				p.fail(err)
			}
		})
	}
	return err
}

// finishTextures waits for the decoders, and removes the textures that failed from their materials.
func (r *gltfReader) finishTextures() error {
	r.decoding.running.Wait()
	for _, index := range slices.Sorted(maps.Keys(r.images)) {
		if err := r.images[index].err; err != nil {
			r.warnings.add(formatElementName("images", index), "it is skipped: %v", err)
		}
	}
	for _, index := range slices.Sorted(maps.Keys(r.materials)) {
		s := r.materials[index]
		for _, m := range s.GetMaps() {
			if m.Texture == nil || m.Texture.Image == nil {
				*m = asset.TextureBinding{}
			}
		}
		if s.EmissiveMap.Texture == nil && index >= 0 && r.doc.Materials[index].EmissiveTexture != nil {
			clear(s.Emissive[:]) // The factor is usually white, and alone would light the whole surface.
		}
		if index >= 0 {
			r.doc.Materials[index].resetInfiniteIOR(s.Material)
		}
		if err := r.convertGlossiness(s); err != nil {
			return wrapElementError("materials", index, err)
		}
	}
	return nil
}

// A decodeGroup runs jobs in the background, one for each processor at a time.
type decodeGroup struct {
	running  sync.WaitGroup
	slots    chan struct{}
	canceled atomic.Bool
}

func (g *decodeGroup) start(job func()) {
	if g.slots == nil {
		g.slots = make(chan struct{}, getDecoderCount())
	}
	g.running.Go(func() {
		g.slots <- struct{}{}
		defer func() { <-g.slots }()
		if !g.canceled.Load() {
			job()
		}
	})
}

// cancel cancels the jobs that have not started, and waits for the rest.
func (g *decodeGroup) cancel() {
	g.canceled.Store(true)
	g.running.Wait()
}
