package loaders

import (
	"fmt"
	"sync"

	"github.com/sinew/sinew/asset"
)

// A gltfReader converts one glTF document to an asset.Source. It reads each element once, on first use.
type gltfReader struct {
	loadContext
	directory string // that URIs are relative to

	doc    gltfDocument
	binary []byte // a GLB's second chunk
	source asset.Source

	aliasedBytes int64 // how many of dataBytes are aliased instead of copied

	// Caches, by index in the document.
	buffers, views [][]byte
	floats         [][]float32
	copied         []bool // true if the floats do not alias the file's bytes
	meshes         map[int][]*asset.Geometry
	skins          map[int]*asset.Skin
	materials      map[int]*pendingMaterial
	images         map[int]*pendingImage

	files        map[string][]byte
	derived      map[derivedKey]any
	nodeMappings []nodeMapping
	pointers     pointerIndex
	keyPool      []float32
	decoding     decodeGroup
	warnings     warnings
}

// fileBufferPool pools file buffers. A model retains none of its file, and a game loads many in sequence.
var fileBufferPool = sync.Pool{New: func() any { return new([]byte) }}

const maxPooledFileSize = 8 << 20

func (r *gltfReader) read(name string) (*asset.Model, error) {
	r.files, r.derived = map[string][]byte{}, map[derivedKey]any{}
	buffer := fileBufferPool.Get().(*[]byte)
	defer fileBufferPool.Put(buffer)
	data, err := r.readFile(name, *buffer)
	if err != nil {
		return nil, err
	}
	if len(data) > len(*buffer) && len(data) <= maxPooledFileSize {
		*buffer = data
	}
	if err := r.parse(data, name); err != nil {
		return nil, err
	}
	r.buffers, r.views = make([][]byte, len(r.doc.Buffers)), make([][]byte, len(r.doc.BufferViews))
	r.floats, r.copied = make([][]float32, len(r.doc.Accessors)), make([]bool, len(r.doc.Accessors))
	r.meshes, r.skins = map[int][]*asset.Geometry{}, map[int]*asset.Skin{}
	r.materials, r.images = map[int]*pendingMaterial{}, map[int]*pendingImage{}
	r.pointers = newPointerIndex()

	// Images decode in the background while the rest is read and built.
	defer r.decoding.cancel()
	for _, step := range []func() error{r.checkExtensions, r.readVariantNames, r.readScene, r.readClips} {
		if err := step(); err != nil {
			return nil, err
		}
	}
	r.source.MaxBytes = max(r.memoryLimit-r.reservedBytes, 1)
	model, err := asset.NewModel(&r.source)
	if err != nil {
		return nil, err
	}
	if err := r.finishTextures(); err != nil {
		return nil, err
	}
	r.convertLightUnits(model)
	if len(model.Parts) == 0 && len(model.Clips) == 0 {
		r.warnings.add("scene", "it has no triangles and no clips")
	}
	model.Warnings = r.warnings.formatLines()
	return model, nil
}

// getElement returns list[index], where kind is the list's name in the document.
func getElement[T any](list []T, kind string, index int) (*T, error) {
	if index < 0 || index >= len(list) {
		return nil, fmt.Errorf("%s does not exist: the file has %d", formatElementName(kind, index), len(list))
	}
	return &list[index], nil
}

func formatElementName(kind string, index int) string { return fmt.Sprintf("%s[%d]", kind, index) }

// wrapElementError prefixes err, unless it is nil, with kind[index].
func wrapElementError(kind string, index int, err error) error {
	if err == nil {
		return nil
	}
	return fmt.Errorf("%s: %w", formatElementName(kind, index), err)
}

// valueOr returns an optional property, or its default.
func valueOr[T any](value *T, fallback T) T {
	if value == nil {
		return fallback
	}
	return *value
}

// warnings collects what was ignored. Elements with the same message share a line.
type warnings struct {
	lines     []warning
	byMessage map[string]int
}

type warning struct {
	part, message string
	more          int
}

func (w *warnings) add(part, format string, args ...any) {
	message := fmt.Sprintf(format, args...)
	if line, found := w.byMessage[message]; found {
		w.lines[line].more++
		return
	}
	if w.byMessage == nil {
		w.byMessage = map[string]int{}
	}
	w.byMessage[message] = len(w.lines)
	w.lines = append(w.lines, warning{part: part, message: message})
}

func (w *warnings) formatLines() (list []string) {
	for _, line := range w.lines {
		if line.more > 0 {
			line.part += fmt.Sprintf(" and %d more", line.more)
		}
		list = append(list, line.part+": "+line.message)
	}
	return list
}
