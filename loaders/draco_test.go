package loaders_test

import (
	"encoding/binary"
	"encoding/json"
	"errors"
	"os"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

const dracoExtension = "KHR_draco_mesh_compression"

// A dracoFixture is a mesh that Google's encoder compressed, with the arrays that its decoder returns.
type dracoFixture struct {
	Data                             []byte
	Indices                          []uint32
	Positions, Normals, UVs, Weights []float32
	Joints                           []uint16
	Colors                           []uint8
}

func readDracoFixtures(t *testing.T) (fixtures []dracoFixture) {
	text, err := os.ReadFile("testdata/draco.json")
	if err := errors.Join(err, json.Unmarshal(text, &fixtures)); err != nil {
		t.Fatal(err)
	}
	return fixtures
}

// buildDracoFile returns a skinned mesh with a morph target and a primitive for each fixture, and those primitives.
func buildDracoFile(fixtures []dracoFixture, isCompressed bool) (*gltftest.File, []object) {
	f := gltftest.New()
	var primitives []object
	for _, fixture := range fixtures {
		attributes := object{
			"POSITION": f.Floats("VEC3", fixture.Positions...), "NORMAL": f.Floats("VEC3", fixture.Normals...),
			"TEXCOORD_0": f.Floats("VEC2", fixture.UVs...), "COLOR_0": gltftest.Accessor(f, "VEC3", fixture.Colors...),
			"JOINTS_0": gltftest.Accessor(f, "VEC4", fixture.Joints...), "WEIGHTS_0": f.Floats("VEC4", fixture.Weights...),
		}
		primitive := object{"attributes": attributes, "indices": gltftest.Accessor(f, "SCALAR", fixture.Indices...)}
		primitive["targets"] = []object{{"POSITION": f.Floats("VEC3", fixture.Normals...)}}
		if primitives = append(primitives, primitive); !isCompressed {
			continue
		}
		for _, index := range attributes {
			delete(f.At("accessors", index.(int)), "bufferView")
		}
		delete(f.At("accessors", primitive["indices"].(int)), "bufferView")
		ids := object{"POSITION": 0, "NORMAL": 1, "TEXCOORD_0": 2, "JOINTS_0": 3, "WEIGHTS_0": 4, "COLOR_0": 5}
		primitive["extensions"] = object{dracoExtension: object{"bufferView": f.View(fixture.Data), "attributes": ids}}
		f.Doc["extensionsRequired"] = []string{dracoExtension}
	}
	node := f.Node(primitives...)
	var joints []int
	for i := range 301 {
		joints = append(joints, f.Add("nodes", object{"translation": mgl32.Vec3{float32(i), 0, 0}}))
	}
	node["skin"], node["weights"] = f.Add("skins", object{"joints": joints}), []float32{0.5}
	return f, primitives
}

func TestDracoMatchesUncompressedFile(t *testing.T) {
	fixtures := readDracoFixtures(t)
	plain, _ := buildDracoFile(fixtures, false)
	expected := mustLoad(t, plain)
	for name, edit := range map[string]func(*gltftest.File, []object){
		"as exported": func(*gltftest.File, []object) {},
		"with shared accessors, whose counts are those of one primitive": func(_ *gltftest.File, primitives []object) {
			primitives[1]["attributes"], primitives[1]["indices"] = primitives[0]["attributes"], primitives[0]["indices"]
		},
		"as a strip, and without an accessor for the indices": func(_ *gltftest.File, primitives []object) {
			primitives[0]["mode"] = 5
			delete(primitives[1], "indices")
		},
		"with an uncompressed attribute": func(f *gltftest.File, primitives []object) {
			primitives[0]["attributes"].(object)["TEXCOORD_0"] = f.Floats("VEC2", fixtures[0].UVs...)
			delete(getDracoExtension(primitives[0])["attributes"].(object), "TEXCOORD_0")
		},
	} {
		f, primitives := buildDracoFile(fixtures, true)
		edit(f, primitives)
		model := mustLoad(t, f)
		if !slices.Equal(getCorners(model), getCorners(expected)) || !slices.Equal(model.UVs, expected.UVs) || !slices.Equal(model.Colors, expected.Colors) {
			t.Errorf("%s: the corners, UVs or colours differ from those of the uncompressed file", name)
		}
		expectNear(t, name+": warnings", model.Warnings, expected.Warnings)
	}
}

// Khronos publishes these samples both compressed and uncompressed.
func TestDracoSamplesMatchTheirOriginals(t *testing.T) {
	for _, name := range []string{"RiggedSimple", "MorphPrimitivesTest"} {
		actual, err := loaders.GLTFFile(testenv.Shared(t, "gltf-features/draco/"+name+".gltf"))
		if err != nil {
			t.Fatal(err)
		}
		expected := loadCorpusModel(t, "khronos/"+name+".glb")
		// The rest pose applies the skin and the default morph weights.
		actualCorners, expectedCorners := getCorners(actual), getCorners(expected)
		expectNear(t, name+": corner count", len(actualCorners), len(expectedCorners))
		expectNear(t, name+": deformed blocks", actual.DeformedBlocks > 0, true)
		tolerance := expected.Bounds.Size().Len() / 1000
		for _, corner := range expectedCorners {
			if !slices.ContainsFunc(actualCorners, func(other mgl32.Vec3) bool { return other.Sub(corner).Len() <= tolerance }) {
				t.Fatalf("%s: no decoded corner is within %v of %v", name, tolerance, corner)
			}
		}
	}
}

func getDracoExtension(primitive object) object {
	return primitive["extensions"].(object)[dracoExtension].(object)
}

func TestDracoErrorsNameThePrimitiveAndCause(t *testing.T) {
	fixtures := readDracoFixtures(t)
	getAccessor := func(f *gltftest.File, primitive object, name string) object {
		return f.At("accessors", primitive["attributes"].(object)[name].(int))
	}
	for expected, edit := range map[string]func(*gltftest.File, object){
		"bufferView is missing": func(_ *gltftest.File, p object) { delete(getDracoExtension(p), "bufferView") },
		"the data is truncated": func(f *gltftest.File, p object) { getDracoExtension(p)["bufferView"] = f.View(fixtures[1].Data[:200]) },
		"NORMAL: the data has no attribute with ID 9": func(_ *gltftest.File, p object) {
			getDracoExtension(p)["attributes"].(object)["NORMAL"] = 9
		},
		`COLOR_0: the data has 3 components, and the accessor's type is "VEC4"`: func(f *gltftest.File, p object) {
			getAccessor(f, p, "COLOR_0")["type"] = "VEC4"
		},
		"JOINTS_0: the data contains 300, expected a value in [0, 255]": func(f *gltftest.File, p object) {
			getAccessor(f, p, "JOINTS_0")["componentType"] = 5121
		},
		"COLOR_0: the data has integers": func(f *gltftest.File, p object) { getAccessor(f, p, "COLOR_0")["componentType"] = 5126 },
	} {
		f, primitives := buildDracoFile(fixtures, true)
		edit(f, primitives[1])
		_, err := loadBytes(f.GLB())
		expectError(t, err, "m.glb: meshes[0].primitives[1]: ")
		expectError(t, err, expected)
	}
}

func TestDracoObeysMemoryLimit(t *testing.T) {
	fixtures := readDracoFixtures(t)
	// This is a sequential mesh of 2²⁴ faces, whose indices are entropy-coded.
	fixtures[1].Data = []byte("DRACO\x02\x02\x01\x00\x00\x00\x80\x80\x80\x08\x03\x00")
	f, _ := buildDracoFile(fixtures, true)
	if _, err := loadBytes(f.GLB(), loaders.MemoryLimit(64<<20)); !errors.Is(err, loaders.ErrTooLarge) {
		t.Errorf("the error is %v, expected ErrTooLarge", err)
	}
}

func TestDracoPointCloud(t *testing.T) {
	// This is a sequential cloud of three points with unquantized positions.
	data, err := binary.Append([]byte("DRACO\x02\x03\x00\x00\x00\x00\x03\x00\x00\x00\x01\x01\x00\x09\x03\x00\x00\x00"), binary.LittleEndian, unitTriangle)
	if err != nil {
		t.Fatal(err)
	}
	f, primitive, _ := newTriangleFile()
	primitive["mode"] = 0
	expected := mustLoad(t, f)
	delete(f.At("accessors", 0), "bufferView")
	primitive["extensions"] = object{dracoExtension: object{"bufferView": f.View(data), "attributes": object{"POSITION": 0}}}
	model := mustLoad(t, f)
	expectNear(t, "topology", model.Primitives[0].Topology, asset.Points)
	expectNear(t, "points", getCorners(model), getCorners(expected))
	expectNear(t, "bounds", model.Bounds, expected.Bounds)

	delete(primitive, "mode")
	_, err = loadBytes(f.GLB())
	expectError(t, err, "the data is a point cloud, expected triangles for mode 4")
}
