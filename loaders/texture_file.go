package loaders

import (
	"bytes"
	"cmp"
	"errors"
	"fmt"
	"io/fs"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
)

// Texture reads a PNG, JPEG, WebP, KTX2 or Radiance (.hdr) image, for an environment, the overlay or a material of your own.
// Of the options, only [MemoryLimit] applies.
func Texture(fsys fs.FS, name string, options ...Option) (*asset.Texture, error) {
	return loadBinaryFile(fsys, name, options, (*loadContext).parseTexture)
}

// loadBinaryFile reads a file and parses it. An error names the file.
func loadBinaryFile[T any](fsys fs.FS, name string, options []Option, parse func(l *loadContext, name string, data []byte) (*T, error)) (result *T, err error) {
	if name, err = textfile.Locate(fsys, name); err != nil {
		return nil, err
	}
	l := newLoadContext(fsys, options)
	data, err := l.readFile(name, nil)
	if bytes.HasPrefix(data, []byte(lfsSignature)) {
		err = errors.New(lfsDescription)
	} else if err == nil {
		result, err = parse(&l, name, data)
	}
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return result, nil
}

func (l *loadContext) parseTexture(name string, data []byte) (*asset.Texture, error) {
	if bytes.HasPrefix(data, []byte("\x76\x2f\x31\x01")) {
		return nil, errors.New("it is an OpenEXR file; save it as Radiance .hdr")
	}
	decode, invalid, err := l.prepareImage(data, textureFormats)
	if err := cmp.Or(invalid, err); err != nil {
		return nil, err
	}
	texture := &asset.Texture{Name: name}
	return texture, decode(texture)
}

// prepareImage reads the header of a KTX2 file or an image in one of formats, and reserves its memory. decode sets a
// texture's pixels. invalid is for a corrupt or unsupported header, and err for an image that exceeds a limit.
func (l *loadContext) prepareImage(data []byte, formats []imageFormat) (decode func(*asset.Texture) error, invalid, err error) {
	if bytes.HasPrefix(data, []byte("\xabKTX")) {
		if decode, err = l.prepareKTX2(data); errors.Is(err, ErrTooLarge) {
			return nil, nil, err
		}
		return decode, err, nil
	}
	format, config, invalid := inspectImage(data, formats)
	if invalid != nil {
		return nil, invalid, nil
	}
	return func(texture *asset.Texture) (err error) {
		texture.Image, err = format.decodePixels(data)
		texture.RGBE = format.signature == radianceSignature
		return err
	}, nil, l.checkImageLimits(config, format, len(data))
}
