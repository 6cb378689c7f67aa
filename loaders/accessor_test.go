package loaders_test

import (
	"encoding/binary"
	"maps"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/internal/testutil/gltftest"
)

// addRandomAccessor adds an accessor of random values in a random layout, and returns their values as the specification defines them.
// one is the integer that represents 1.0 when they are normalized.
func addRandomAccessor[T gltftest.Component](t *rapid.T, f *gltftest.File, values *rapid.Generator[T], one float64, count int) (int, points) {
	draw := func(n int) []T { return rapid.SliceOfN(values, n, n).Draw(t, "values") }
	accessor := object{"componentType": gltftest.ComponentType[T](), "type": "VEC3", "count": count}
	stored := make([]T, 3*count)
	if rapid.Bool().Draw(t, "has a view") {
		stored = draw(3 * count)
		offset, padding := rapid.IntRange(0, 9).Draw(t, "offset"), rapid.SampledFrom([]int{0, 0, 1, 4, 13}).Draw(t, "gap")
		data := slices.Repeat([]byte{0xff}, offset)
		for element := range slices.Chunk(stored, 3) {
			data, _ = binary.Append(data, binary.LittleEndian, element)
			data = append(data, slices.Repeat([]byte{0xff}, padding)...)
		}
		view := f.View(data[:len(data)-padding])
		if accessor["bufferView"], accessor["byteOffset"] = view, offset; padding > 0 {
			f.At("bufferViews", view)["byteStride"] = 3*binary.Size(T(0)) + padding
		}
	}
	if changed := rapid.MapOf(rapid.IntRange(0, count-1), rapid.Just(true)).Draw(t, "sparse"); len(changed) > 0 {
		indices, changes := slices.Sorted(maps.Keys(changed)), draw(3*len(changed))
		size := rapid.SampledFrom([]int{1, 2, 4}).Draw(t, "index size")
		data := make([]byte, 4+size*len(indices))
		for i, index := range indices {
			data[4+size*i] = byte(index)
			copy(stored[3*index:][:3], changes[3*i:])
		}
		accessor["sparse"] = object{
			"count":   len(indices),
			"indices": object{"bufferView": f.View(data), "byteOffset": 4, "componentType": map[int]int{1: 5121, 2: 5123, 4: 5125}[size]},
			"values":  object{"bufferView": f.View(changes)},
		}
	}
	normalized := one != 0 && rapid.Bool().Draw(t, "normalized")
	accessor["normalized"] = normalized
	decoded := make(points, count)
	for i, value := range stored {
		if decoded[i/3][i%3] = float32(value); normalized {
			decoded[i/3][i%3] = float32(max(float64(value)/one, -1))
		}
	}
	return f.Add("accessors", accessor), decoded
}

func newAccessorTest[T gltftest.Component](values *rapid.Generator[T], one float64) func(*testing.T) {
	return rapid.MakeCheck(func(t *rapid.T) {
		f := gltftest.New()
		accessor, expected := addRandomAccessor(t, f, values, one, 3*rapid.IntRange(1, 8).Draw(t, "triangles"))
		f.Node(object{"attributes": object{"POSITION": accessor}})
		expectNear(t, "corners", getCorners(mustLoad(t, f)), expected)
	})
}

func TestAccessorsOfEveryTypeAndLayout(t *testing.T) {
	t.Run("int8", newAccessorTest(rapid.Int8(), 127))
	t.Run("uint8", newAccessorTest(rapid.Uint8(), 255))
	t.Run("int16", newAccessorTest(rapid.Int16(), 32767))
	t.Run("uint16", newAccessorTest(rapid.Uint16(), 65535))
	t.Run("uint32", newAccessorTest(rapid.Uint32(), 0))
	t.Run("float32", newAccessorTest(rapid.Float32Range(-1e6, 1e6), 0))
}

func TestAccessorWithoutBufferViewIsZeroFilled(t *testing.T) {
	f, _, attributes := newTriangleFile()
	accessor := object{"componentType": 5126, "type": "VEC3", "count": 3}
	attributes["POSITION"] = f.Add("accessors", accessor)
	expectNear(t, "dense", getCorners(mustLoad(t, f)), make(points, 3))
	accessor["sparse"] = object{
		"count": 1, "indices": object{"bufferView": f.View([]uint8{2}), "componentType": 5121}, "values": object{"bufferView": f.View([]float32{4, 5, 6})},
	}
	expectNear(t, "sparse", getCorners(mustLoad(t, f)), points{{}, {}, {4, 5, 6}})
}

func TestInterleavedAccessorsFitExactBufferView(t *testing.T) {
	f := gltftest.New()
	view := f.View([]float32{0, 0, 0, 1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 1, 0, 0, 0, -1})
	f.At("bufferViews", view)["byteStride"] = 24
	at := func(offset int) int {
		return f.Add("accessors", object{"bufferView": view, "byteOffset": offset, "componentType": 5126, "type": "VEC3", "count": 3})
	}
	f.Node(object{"attributes": object{"POSITION": at(0), "NORMAL": at(12)}})
	model := mustLoad(t, f)
	expectNear(t, "corners", getCorners(model), unitTriangle)
	for i, expected := range (points{{1, 0, 0}, {0, 1, 0}, {0, 0, -1}}) {
		expectNear(t, "normal", model.Vertices.Normal(int(model.Indices[i])), expected)
	}
}

func TestIndicesOfEveryWidth(t *testing.T) {
	for _, withNormals := range []bool{false, true} {
		f := gltftest.New()
		positions := make([]float32, 3*65537)
		positions[3*1], positions[3*255+1], positions[3*65535+1], positions[3*65536+1] = 1, 2, 3, 4
		attributes := object{"POSITION": f.Floats("VEC3", positions...)}
		if withNormals {
			attributes["NORMAL"] = attributes["POSITION"]
		}
		f.Node(object{"attributes": attributes, "indices": gltftest.Accessor[uint8](f, "SCALAR", 0, 1, 255)},
			object{"attributes": attributes, "indices": gltftest.Accessor[uint16](f, "SCALAR", 0, 1, 65535)},
			object{"attributes": attributes, "indices": gltftest.Accessor[uint32](f, "SCALAR", 0, 1, 65536)})
		x := mgl32.Vec3{1, 0, 0}
		expectNear(t, "corners", getCorners(mustLoad(t, f)), points{{}, x, {0, 2, 0}, {}, x, {0, 3, 0}, {}, x, {0, 4, 0}})
	}
}

func TestColorsAndUVs(t *testing.T) {
	f, _, attributes := newTriangleFile()
	attributes["TEXCOORD_0"] = f.Floats("VEC2", 0, 0, 1, 0, 0, 1)
	attributes["TEXCOORD_1"] = gltftest.Accessor[uint8](f, "VEC2", 255, 0, 51, 0, 0, 51)
	f.At("accessors", attributes["TEXCOORD_1"].(int))["normalized"] = true
	attributes["COLOR_0"] = gltftest.Accessor[uint16](f, "VEC3", 65535, 0, 0, 0, 13107, 0, 0, 0, 0)
	attributes["COLOR_1"] = attributes["COLOR_0"]
	model := mustLoad(t, f)
	expectNear(t, "UVs", getCornerValues(model, model.UVs), []mgl32.Vec2{{0, 0}, {1, 0}, {0, 1}})
	expectNear(t, "second UVs", getCornerValues(model, model.UVs1), []mgl32.Vec2{{1, 0}, {0.2, 0}, {0, 0.2}})
	expectNear(t, "colours", getCornerValues(model, model.Colors), []mgl32.Vec4{{1, 0, 0, 1}, {0, 0.2, 0, 1}, {0, 0, 0, 1}})
	expectNear(t, "warnings", model.Warnings, []string{`meshes[0].primitives[0]: the attribute "COLOR_1" is ignored`})

	attributes["COLOR_0"] = f.Floats("VEC4", 1, 0, 0, 0.5, 0, 1, 0, 0.25, 0, 0, 1, 0)
	f.Node(f.Triangle())
	model = mustLoad(t, f)
	white := mgl32.Vec4{1, 1, 1, 1}
	expectNear(t, "colours", getCornerValues(model, model.Colors), []mgl32.Vec4{{1, 0, 0, 0.5}, {0, 1, 0, 0.25}, {0, 0, 1, 0}, white, white, white})
}
