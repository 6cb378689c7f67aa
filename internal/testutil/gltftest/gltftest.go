package gltftest

import (
	"encoding/base64"
	"encoding/binary"
	"encoding/json"
	"maps"
	"slices"
)

// An Object is a JSON object.
type Object = map[string]any

// A File is a document, which a test may change freely, and the bytes of its one buffer.
type File struct {
	Doc Object
	Bin []byte
}

// New returns a file with no content. Until it has scenes, all its nodes are loaded.
func New() *File { return &File{Doc: Object{"asset": Object{"version": "2.0"}}} }

// Add appends to one of the document's lists, such as "nodes", and returns the new element's index.
func (f *File) Add(list string, element Object) int {
	elements, _ := f.Doc[list].([]Object)
	f.Doc[list] = append(elements, element)
	return len(elements)
}

// At returns an element that Add appended.
func (f *File) At(list string, index int) Object { return f.Doc[list].([]Object)[index] }

// View adds a buffer view that contains a slice of numbers.
func (f *File) View(numbers any) int {
	f.Bin = pad(f.Bin, 0)
	start := len(f.Bin)
	f.Bin = must(binary.Append(f.Bin, binary.LittleEndian, numbers))
	return f.Add("bufferViews", Object{"buffer": 0, "byteOffset": start, "byteLength": len(f.Bin) - start})
}

// Component is a type that accessors contain.
type Component interface {
	int8 | uint8 | int16 | uint16 | uint32 | float32
}

// ComponentType returns glTF's code for T.
func ComponentType[T Component]() int {
	return map[any]int{int8(0): 5120, uint8(0): 5121, int16(0): 5122, uint16(0): 5123, uint32(0): 5125, float32(0): 5126}[T(0)]
}

// Accessor adds an accessor of a type such as "VEC3", in a view of its own.
func Accessor[T Component](f *File, kind string, components ...T) int {
	width := map[string]int{"SCALAR": 1, "VEC2": 2, "VEC3": 3, "VEC4": 4, "MAT4": 16}[kind]
	return f.Add("accessors", Object{
		"bufferView": f.View(components), "componentType": ComponentType[T](), "type": kind, "count": len(components) / width,
	})
}

// Floats is [Accessor] for float32.
func (f *File) Floats(kind string, components ...float32) int {
	return Accessor(f, kind, components...)
}

// Triangle returns a primitive with corners at the origin, (1, 0, 0) and (0, 1, 0), and no other attribute.
func (f *File) Triangle() Object {
	return Object{"attributes": Object{"POSITION": f.Floats("VEC3", 0, 0, 0, 1, 0, 0, 0, 1, 0)}}
}

// Node adds a mesh of these primitives and a node that references it, and returns the node.
func (f *File) Node(primitives ...Object) Object {
	node := Object{"mesh": f.Add("meshes", Object{"primitives": primitives})}
	f.Add("nodes", node)
	return node
}

// Texture adds an encoded image and a texture that shows it.
func (f *File) Texture(encoded []byte) int {
	return f.Add("textures", Object{"source": f.Add("images", Object{"bufferView": f.View(encoded)})})
}

// GLTF returns the file as JSON. Its buffer has the given URI or, if that is empty, a data URI.
func (f *File) GLTF(uri string) []byte {
	if uri == "" {
		uri = "data:application/octet-stream;base64," + base64.StdEncoding.EncodeToString(f.Bin)
	}
	return f.text(Object{"byteLength": len(f.Bin), "uri": uri})
}

// GLB returns the file in binary form.
func (f *File) GLB() []byte { return Pack(f.text(Object{"byteLength": len(f.Bin)}), f.Bin) }

// Pack returns a GLB of these two chunks.
func Pack(text, bin []byte) []byte {
	text, bin = pad(slices.Clip(text), ' '), pad(slices.Clip(bin), 0)
	length := func(n int) []byte { return binary.LittleEndian.AppendUint32(nil, uint32(n)) }
	return slices.Concat([]byte("glTF"), length(2), length(28+len(text)+len(bin)),
		length(len(text)), []byte("JSON"), text, length(len(bin)), []byte("BIN\x00"), bin)
}

func (f *File) text(buffer Object) []byte {
	doc := Object{"buffers": []Object{buffer}}
	maps.Copy(doc, f.Doc)
	return must(json.Marshal(doc))
}

func pad(data []byte, with byte) []byte {
	return append(data, slices.Repeat([]byte{with}, -len(data)&3)...)
}

func must(data []byte, err error) []byte {
	if err != nil {
		panic("gltftest: " + err.Error())
	}
	return data
}
