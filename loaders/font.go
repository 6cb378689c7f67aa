package loaders

import (
	"bytes"
	"errors"
	"fmt"
	"io/fs"

	"golang.org/x/image/font/opentype"

	"github.com/sinew/sinew/asset"
)

// Font reads a TrueType (.ttf) or OpenType (.otf) font, or the first of a collection (.ttc), for the overlay.
func Font(fsys fs.FS, name string) (*asset.Font, error) {
	return loadBinaryFile(fsys, name, nil, parseFont)
}

func parseFont(_ *loadContext, _ string, data []byte) (*asset.Font, error) {
	switch {
	case len(data) == 0:
		return nil, errors.New("the file is empty, expected a TrueType or OpenType font")
	case bytes.HasPrefix(data, []byte("wOF")):
		return nil, errors.New("it is a WOFF file; convert it to .ttf or .otf")
	}
	collection, err := opentype.ParseCollection(data)
	if err != nil {
		return nil, fmt.Errorf("expected a TrueType or OpenType font: %w", err)
	}
	return collection.Font(0)
}
