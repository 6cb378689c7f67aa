package asset

import (
	"errors"
	"fmt"
	"image"
	"reflect"
	"sync"

	"github.com/sinew/sinew/internal/core/revision"
)

// A textureUpdate is the pixels of a texture's last Update. They are apart from Image, which goroutines read with no lock.
type textureUpdate struct {
	mutex    sync.RWMutex
	pixels   *image.NRGBA
	revision uint64
}

// Update replaces the pixels that the texture is drawn with by a copy of img, from each engine's next frame on. Any
// goroutine may call it, even while engines draw the texture. Image keeps the original pixels.
//
// At the same size it reuses its memory and the GPU's. Another size uploads the models that use the texture again.
func (t *Texture) Update(img image.Image) error {
	switch {
	case t == nil:
		return errors.New("asset: Texture.Update: the texture is nil")
	case isNil(img):
		return fmt.Errorf("asset: Texture.Update of %q: img is nil", t.Name)
	case img.Bounds().Empty():
		return fmt.Errorf("asset: Texture.Update of %q: the bounds of img are %v, expected at least one pixel", t.Name, img.Bounds())
	}
	u := &t.update
	u.mutex.Lock()
	defer u.mutex.Unlock()
	if size := img.Bounds().Size(); u.pixels == nil || u.pixels.Rect.Size() != size {
		u.pixels = image.NewNRGBA(image.Rectangle{Max: size})
	}
	copyPixels(u.pixels, img)
	u.revision++
	revision.Textures.Add(1)
	return nil
}

// ReadPixels calls read with the pixels of the last [Texture.Update], or with Image, and the number of updates so far.
// read must not keep or modify pixels, or call Update or ReadPixels on the texture.
func (t *Texture) ReadPixels(read func(pixels *image.NRGBA, revision uint64)) {
	u := &t.update
	u.mutex.RLock()
	defer u.mutex.RUnlock()
	if u.pixels == nil {
		read(t.Image, 0)
	} else {
		read(u.pixels, u.revision)
	}
}

func isNil(img image.Image) bool {
	value := reflect.ValueOf(img)
	return img == nil || value.Kind() == reflect.Pointer && value.IsNil()
}
