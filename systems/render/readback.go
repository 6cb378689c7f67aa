package render

import (
	"errors"
	"image"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
)

// Image waits for the last frame and returns its pixels, in sRGB. It works with a window too.
func (r *Renderer) Image() (*image.RGBA, error) {
	if err := r.checkBetweenFrames(); err != nil {
		return nil, err
	}
	if r.resources == nil || r.resources.getScreenTargets().renderedFrame == 0 {
		return nil, errors.New("render: no frame has been drawn, or the last one failed")
	}
	t := r.resources.getScreenTargets()
	if r.presentToImage() {
		if r.context.check(r.context.encoder.Submit()); r.context.err != nil {
			return nil, r.context.err
		}
	}
	pixels, err := t.image.Read(gpu.Region{})
	if err != nil {
		return nil, err
	}
	return &image.RGBA{Pix: pixels, Stride: 4 * t.width, Rect: t.getBounds()}, nil
}

// PollImage is [Renderer.Image] without the wait, to call after every frame. It starts to read the last frame back, and
// copies into picture the newest one that has arrived, most often the frame before. It reports false, and leaves picture
// unchanged, if none has since the last call. picture may be the zero value; it is resized as needed, and its memory reused.
func (r *Renderer) PollImage(picture *image.RGBA) (updated bool, err error) {
	if picture == nil {
		return false, errors.New("render: PollImage: picture is nil, expected a pointer to an image.RGBA, which may be the zero value")
	}
	if err := r.checkBetweenFrames(); err != nil || r.resources == nil {
		return false, err
	}
	c, t := &r.context, r.resources.getScreenTargets()
	c.check(c.device.Poll())
	updated = t.copyNewestReadback(picture)
	for i := 0; i < len(t.readbacks) && t.requestedFrame != t.renderedFrame && c.err == nil; i++ {
		if b := &t.readbacks[i]; b.frame == 0 {
			r.presentToImage()
			t.startReadback(b)
		}
	}
	return updated, c.err
}

// A readback is a buffer that a frame's pixels are being copied to, or that is free if frame is 0.
type readback struct {
	buffer *gpu.Buffer
	frame  uint64
}

func (t *targets) copyNewestReadback(picture *image.RGBA) bool {
	// Readbacks complete in order, so the newest that has makes those before it stale.
	var newestFrame uint64
	var pixels []byte
	for _, b := range t.readbacks {
		if b.frame > newestFrame {
			mapped, err := b.buffer.Mapped()
			if t.context.check(err); mapped != nil {
				newestFrame, pixels = b.frame, mapped
			}
		}
	}
	if pixels == nil {
		return false
	}
	picture.Rect, picture.Stride, picture.Pix = t.getBounds(), 4*t.width, resize.Zeroed(picture.Pix, 4*t.width*t.height)
	for y := range t.height {
		copy(picture.Pix[y*picture.Stride:][:picture.Stride], pixels[y*t.getReadbackStride():])
	}
	for i := range t.readbacks {
		if b := &t.readbacks[i]; b.frame != 0 && b.frame <= newestFrame {
			t.context.check(b.buffer.Unmap())
			b.frame = 0
		}
	}
	return true
}

func (t *targets) startReadback(b *readback) {
	c := t.context
	if b.buffer == nil {
		b.buffer = t.newBuffer(gpu.BufferDesc{Label: "readback", Size: t.getReadbackStride() * t.height, Usage: gpu.BufferMapRead})
	}
	c.encoder.CopyTextureToBuffer(b.buffer, 0, t.getReadbackStride(), t.image, gpu.Region{})
	if c.check(c.encoder.Submit()); c.err == nil {
		c.check(b.buffer.Map())
		b.frame, t.requestedFrame = t.renderedFrame, t.renderedFrame
	}
}

func (t *targets) getReadbackStride() int {
	return (4*t.width + gpu.RowAlignment - 1) / gpu.RowAlignment * gpu.RowAlignment
}

func (r *Renderer) checkBetweenFrames() error {
	switch {
	case r.closed:
		return errClosed
	case r.inFrame:
		return errors.New("render: there is no image within a frame")
	}
	if err := r.context.device.Err(); errors.Is(err, gpu.ErrDeviceLost) || errors.Is(err, gpu.ErrClosed) {
		return err
	}
	return nil
}

// presentToImage encodes the present pass of a window's last frame again, where it can be read, and reports whether there is a window.
func (r *Renderer) presentToImage() bool {
	if r.surface == nil {
		return false
	}
	stats := r.context.stats
	if screen := r.resources.getScreenTargets().getImageView(); screen != nil && r.resources.compositor != nil {
		r.resources.compositor.encode(r.resources, screen)
	} else if screen != nil {
		presentPass{}.encode(&passContext{resources: r.resources, environment: &r.resources.lastEnvironment, screen: screen})
	}
	r.context.stats = stats
	return true
}
