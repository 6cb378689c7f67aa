package loaders

import (
	"errors"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
)

// Errors to distinguish with [errors.Is]. A missing file gives [fs.ErrNotExist]; other errors mean a corrupt one.
var (
	// ErrNotGLTF is for a file in another format, glTF 1.0 included.
	ErrNotGLTF = errors.New("not a glTF 2.0 file")
	// ErrUnsupported is for a file that cannot be rendered without an extension that Sinew does not read.
	ErrUnsupported = errors.New("unsupported extension")
	// ErrTooLarge is for a model that exceeds its [MemoryLimit].
	ErrTooLarge = asset.ErrTooLarge
)

const defaultMemoryLimit int64 = 2 << 30

// An Option changes how a model is loaded. A nil Option changes nothing.
type Option func(*settings)

type settings struct {
	scene       string
	memoryLimit int64
	skipImages  bool
}

// Scene selects a scene by its name or, failing that, by its index written in decimal, instead of the file's default.
func Scene(name string) Option { return func(o *settings) { o.scene = name } }

// MemoryLimit bounds the bytes that a load may allocate for files, decompressed data, pixels and the model together.
// Each is counted before it is allocated. The default is 2 GiB.
func MemoryLimit(bytes int64) Option { return func(o *settings) { o.memoryLimit = bytes } }

// SkipImages leaves every texture unread, for a server or a tool that draws nothing.
func SkipImages() Option { return func(o *settings) { o.skipImages = true } }

// GLTF reads a .glb or .gltf file, and the buffers and images that it refers to, which must lie within fsys.
// An error names the file and the invalid element. Whatever was ignored is listed in the model's Warnings.
func GLTF(fsys fs.FS, name string, options ...Option) (*asset.Model, error) {
	name, err := textfile.Locate(fsys, name)
	if err != nil {
		return nil, err
	}
	return loadGLTF(fsys, name, name, options)
}

// GLTFFile is [GLTF] for a path of the operating system. The model may refer to anything under the parent of its own
// directory, such as "../textures/wood.png", and to nothing beyond.
func GLTFFile(file string, options ...Option) (*asset.Model, error) {
	full, err := filepath.Abs(file)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	root := filepath.Dir(filepath.Dir(full))
	name, err := filepath.Rel(root, full)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", file, err)
	}
	return loadGLTF(os.DirFS(root), filepath.ToSlash(name), file, options)
}

// loadGLTF reads the file name, and prefixes errors with label.
func loadGLTF(fsys fs.FS, name, label string, options []Option) (*asset.Model, error) {
	r := &gltfReader{loadContext: newLoadContext(fsys, options), directory: path.Dir(name)}
	r.source.Name = label
	model, err := r.read(name)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", label, err)
	}
	return model, nil
}
