package loaders_test

import (
	"bytes"
	"encoding/binary"
	"errors"
	"hash/crc32"
	"math"
	"regexp"
	"runtime"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/loaders"
)

// newFullFeaturedFile is a small valid file that uses most of the format. Its accessors start: 0 positions, 1 joints,
// 2 weights, 3 normals, 4 UVs, 5 indices, 6 a sparse morph target, 7 inverse binds, 8 translations, 9 key times.
func newFullFeaturedFile() *gltftest.File {
	f, node, attributes := newWeightedTriangle()
	primitive, identity := f.At("meshes", 0)["primitives"].([]object)[0], mgl32.Ident4()
	attributes["NORMAL"], attributes["TEXCOORD_0"] = f.Floats("VEC3", 0, 0, 1, 0, 0, 1, 0, 0, 1), f.Floats("VEC2", 0, 0, 1, 0, 0, 1)
	attributes["COLOR_0"], primitive["indices"] = 0, gltftest.Accessor[uint16](f, "SCALAR", 0, 1, 2)
	primitive["targets"] = []object{{"POSITION": f.Add("accessors", object{"componentType": 5126, "type": "VEC3", "count": 3, "sparse": object{
		"count": 1, "indices": object{"bufferView": f.View([]uint8{1}), "componentType": 5121}, "values": object{"bufferView": 0},
	}})}}
	joint := f.Add("nodes", object{"matrix": mgl32.Scale3D(2, 2, 2), "camera": 0, "extensions": object{"KHR_lights_punctual": object{"light": 0}}})
	node["name"], node["skin"] = "body", f.Add("skins", object{"joints": []int{joint}, "inverseBindMatrices": f.Floats("MAT4", identity[:]...)})
	addAnimation(f, joint, "translation", f.Floats("VEC3", 0, 0, 0, 1, 2, 3))
	addAnimation(f, 0, "weights", f.Floats("SCALAR", 0, 1))

	texture := object{"index": f.Texture(encodePNG(red)), "extensions": object{"KHR_texture_transform": object{"rotation": 1, "texCoord": 0}}}
	f.At("textures", 0)["sampler"] = f.Add("samplers", object{"wrapS": 33071})
	primitive["material"] = f.Add("materials", object{"normalTexture": texture, "extensions": object{
		"KHR_materials_pbrSpecularGlossiness": object{"specularGlossinessTexture": texture, "glossinessFactor": 0.5},
	}})
	f.Add("cameras", object{"perspective": object{"yfov": 1, "znear": 1}})
	f.Doc["extensions"] = object{"KHR_lights_punctual": object{"lights": []object{{"type": "spot"}}}}

	packed := f.At("bufferViews", f.View([]byte{0xd1, 0, 4, 4, 0, 0, 0, 0})) // the indices 0, 1, 2
	packed["mode"], packed["count"], packed["byteStride"] = "INDICES", 3, 2
	view := f.Add("bufferViews", object{"buffer": 1, "byteLength": 6, "extensions": object{"EXT_meshopt_compression": packed}})
	strip := f.Add("accessors", object{"bufferView": view, "componentType": 5123, "type": "SCALAR", "count": 3})
	f.Node(object{"attributes": object{"POSITION": 0}, "mode": 5, "indices": strip})["extensions"] = object{
		"EXT_mesh_gpu_instancing": object{"attributes": object{"TRANSLATION": 8}},
	}
	f.Add("nodes", object{"children": []int{0, 1, 2}})
	f.Add("scenes", object{"nodes": []int{3}})
	addSceneFeatures(f)
	return f
}

// addSceneFeatures adds a line loop with tangents, morphed attributes and a variant to the scene, and clips with pointers.
func addSceneFeatures(f *gltftest.File) {
	f.Node(object{
		"attributes": object{"POSITION": 0, "NORMAL": 3, "TANGENT": 2, "TEXCOORD_0": 4}, "mode": 2,
		"targets":    []object{{"TANGENT": 3, "COLOR_0": 0, "TEXCOORD_0": 4}},
		"extensions": object{"KHR_materials_variants": object{"mappings": []object{{"material": 0, "variants": []int{0}}}}},
	})["extensions"] = object{"KHR_node_visibility": object{"visible": false}}
	f.At("scenes", 0)["nodes"], f.At("scenes", 0)["extras"] = []int{3, 4}, object{"a": 1}
	f.Doc["extensions"].(object)["KHR_materials_variants"] = object{"variants": []object{{"name": "a"}}}
	for _, pointer := range []string{
		"/nodes/4/extensions/KHR_node_visibility/visible", "/nodes/4/weights/0", "/cameras/0/perspective/yfov",
		"/materials/0/normalTexture/extensions/KHR_texture_transform/rotation", "/extensions/KHR_lights_punctual/lights/0/intensity",
	} {
		target := object{"path": "pointer", "extensions": object{"KHR_animation_pointer": object{"pointer": pointer}}}
		f.Add("animations", object{"channels": []object{{"sampler": 0, "target": target}}, "samplers": []object{{"input": 9, "output": 9}}})
	}
}

// encodePNGWithHeaderSize is a one-pixel image whose header gives another size.
func encodePNGWithHeaderSize(width, height uint32) []byte {
	data := encodePNG(red)
	binary.BigEndian.PutUint32(data[16:], width)
	binary.BigEndian.PutUint32(data[20:], height)
	binary.BigEndian.PutUint32(data[29:], crc32.ChecksumIEEE(data[12:29]))
	return data
}

// measureAllocatedBytes returns the bytes that run allocates.
func measureAllocatedBytes(run func()) uint64 {
	var before, after runtime.MemStats
	runtime.ReadMemStats(&before)
	run()
	runtime.ReadMemStats(&after)
	return after.TotalAlloc - before.TotalAlloc
}

func TestCorruptFileErrorsNameTheElement(t *testing.T) {
	type corrupt = func(*gltftest.File)
	set := func(list string, index int, key string, value any) corrupt {
		return func(f *gltftest.File) { f.At(list, index)[key] = value }
	}
	first := func(f *gltftest.File, list, inner string) object { return f.At(list, 0)[inner].([]object)[0] }
	inner := func(list, inner, key string, value any) corrupt {
		return func(f *gltftest.File) { first(f, list, inner)[key] = value }
	}
	data := func(accessor int, numbers any) corrupt {
		return func(f *gltftest.File) { f.At("accessors", accessor)["bufferView"] = f.View(numbers) }
	}
	sparse := func(key string, value any) corrupt {
		return func(f *gltftest.File) { f.At("accessors", 6)["sparse"].(object)[key] = value }
	}
	imageData := func(encoded []byte) corrupt {
		return func(f *gltftest.File) { f.At("images", 0)["bufferView"] = f.View(encoded) }
	}
	meshopt := func(key string, value any) corrupt {
		return func(f *gltftest.File) { f.At("bufferViews", len(f.Doc["bufferViews"].([]object))-2)[key] = value }
	}
	buffer := func(buffer object) corrupt { return func(f *gltftest.File) { f.Doc["buffers"] = []object{buffer} } }
	nan, inf := float32(math.NaN()), float32(math.Inf(1))
	for expected, corrupt := range map[string]corrupt{
		"POSITION: accessors[0]: 4 elements with stride 12 at byteOffset 0 do not fit":         set("accessors", 0, "count", 4),
		"accessors[0]: 2000000000 elements":                                                    set("accessors", 0, "count", 2e9),
		"accessors[0]: count is -3":                                                            set("accessors", 0, "count", -3),
		"accessors[0].count: JSON line 1":                                                      set("accessors", 0, "count", "3"),
		"2.5 is not an integer":                                                                set("accessors", 0, "count", 2.5),
		"at byteOffset -4":                                                                     set("accessors", 0, "byteOffset", -4),
		`accessors[0]: type is "VEC2"`:                                                         set("accessors", 0, "type", "VEC2"),
		"accessors[0]: componentType is 5124":                                                  set("accessors", 0, "componentType", 5124),
		"accessors[0]: bufferViews[99] does not exist":                                         set("accessors", 0, "bufferView", 99),
		"NORMAL: accessors[3]: count is 2, expected 3":                                         set("accessors", 3, "count", 2),
		"JOINTS_0: accessors[1]: componentType is 5126":                                        set("accessors", 1, "componentType", 5126),
		"indices: accessors[5]: componentType is 5122":                                         set("accessors", 5, "componentType", 5122),
		"meshes[0].primitives[0]: the index count is 2":                                        set("accessors", 5, "count", 2),
		"skins[0]: inverseBindMatrices: accessors[7]: count is 0, expected at least 1":         set("accessors", 7, "count", 0),
		"channels[0]: samplers[0]: output: accessors[8]: count is 1":                           set("accessors", 8, "count", 1),
		"bufferViews[0].byteStride is 8":                                                       set("bufferViews", 0, "byteStride", 8),
		"bufferViews[0]: byteLength 9999 at byteOffset 0 does not fit":                         set("bufferViews", 0, "byteLength", 9999),
		"bufferViews[0]: buffers[1] does not exist":                                            set("bufferViews", 0, "buffer", 1),
		"nodes[0]: meshes[9] does not exist":                                                   set("nodes", 0, "mesh", 9),
		"nodes[0]: skins[-1] does not exist":                                                   set("nodes", 0, "skin", -1),
		"nodes[1]: cameras[9] does not exist":                                                  set("nodes", 1, "camera", 9),
		"nodes[0]: children: nodes[9] does not exist":                                          set("nodes", 0, "children", []int{9}),
		"nodes[0]: the node is its own ancestor":                                               set("nodes", 0, "children", []int{3}),
		"nodes[1] is already a child of nodes[0]":                                              set("nodes", 0, "children", []int{1}),
		"nodes[0].scale: JSON line 1":                                                          set("nodes", 0, "scale", []int{1, 1}),
		"1e+60 is out of the range of float32":                                                 set("nodes", 0, "scale", []float64{1, 1, 1e60}),
		"a transformed vertex is out of the range of float32":                                  set("nodes", 3, "scale", []float64{3e38, 3e38, 3e38}),
		"scenes[0]: nodes[9] does not exist":                                                   set("scenes", 0, "nodes", []int{9}),
		"skins[0]: joints: nodes[9] does not exist":                                            set("skins", 0, "joints", []int{9}),
		"textures[0]: images[9] does not exist":                                                set("textures", 0, "source", 9),
		"textures[0]: samplers[9] does not exist":                                              set("textures", 0, "sampler", 9),
		"materials[0]: textures[9] does not exist":                                             set("materials", 0, "normalTexture", object{"index": 9}),
		"primitives[0]: materials[9] does not exist":                                           inner("meshes", "primitives", "material", 9),
		"primitives[0]: mode is 7":                                                             inner("meshes", "primitives", "mode", 7),
		"POSITION: accessors[99] does not exist":                                               inner("meshes", "primitives", "attributes", object{"POSITION": 99}),
		"only one of JOINTS_0 and WEIGHTS_0":                                                   inner("meshes", "primitives", "attributes", object{"POSITION": 0, "JOINTS_0": 1}),
		"animations[0].channels[0]: samplers[9] does not exist":                                inner("animations", "channels", "sampler", 9),
		"animations[0].channels[0]: nodes[9] does not exist":                                   inner("animations", "channels", "target", object{"node": 9, "path": "scale"}),
		`interpolation is "BEZIER"`:                                                            inner("animations", "samplers", "interpolation", "BEZIER"),
		"accessors[0]: element 2 contains NaN":                                                 data(0, []float32{0, 0, 0, 1, 0, 0, 0, nan, 0}),
		"accessors[8]: element 0 contains +Inf":                                                data(8, []float32{inf, 0, 0, 0, 0, 0}),
		"accessors[9]: the key times decrease":                                                 data(9, []float32{1, 0}),
		"meshes[0].primitives[0]: an index is 3, expected":                                     data(5, []uint16{0, 1, 3}),
		"meshes[0].primitives[0]: vertex 1: a joint index is 5":                                data(1, []uint8{0, 9, 9, 9, 5, 0, 0, 0, 0, 0, 0, 0}),
		"meshes[0].primitives[0]: vertex 0: the weights are [1 -1 0 0], expected non-negative": data(2, []float32{1, -1, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0}),
		"accessors[6]: sparse: count is 4, expected a value in [0, 3]":                         sparse("count", 4),
		"accessors[6]: sparse: indices: 2 elements":                                            sparse("count", 2),
		"accessors[6]: sparse: an index is 128, expected":                                      sparse("indices", object{"bufferView": 0, "byteOffset": 14, "componentType": 5121}),
		"images[0]: the size is 60000 by 60000 pixels":                                         imageData(encodePNGWithHeaderSize(60000, 60000)),
		"images[0]: the size is 16000 by 16000 pixels, which":                                  imageData(encodePNGWithHeaderSize(16000, 16000)),
		"meshopt: count is 500000000, expected a value in [0, 8] for 8 bytes":                  meshopt("count", 5e8),
		"meshopt: the compressed data is truncated":                                            meshopt("count", 4),
		"buffers[0]: the data is truncated":                                                    buffer(object{"byteLength": 1e12}),
		`buffers[0]: "gone.bin": file does not exist`:                                          buffer(object{"uri": "gone.bin"}),
		"buffers[0]: the data URI is not valid base64":                                         buffer(object{"uri": "data:;base64,AA?A"}),
		"scene: scenes[4] does not exist":                                                      func(f *gltftest.File) { f.Doc["scene"] = 4 },
		"accessors[0]: count is 30000000, expected at most": func(f *gltftest.File) {
			f.Doc["accessors"].([]object)[0] = object{"componentType": 5126, "type": "VEC3", "count": 3e7}
		},
	} {
		f := newFullFeaturedFile()
		corrupt(f)
		var err error
		if bytes := measureAllocatedBytes(func() { _, err = loadBytes(f.GLB()) }); bytes > 1<<20 {
			t.Errorf("%s: the failed load allocated %d bytes, expected at most 1 MiB", expected, bytes)
		}
		expectError(t, err, "m.glb: ")
		expectError(t, err, expected)
	}
}

func TestEveryTruncationIsRejected(t *testing.T) {
	f := newFullFeaturedFile()
	for _, whole := range [][]byte{f.GLB(), f.GLTF("")} {
		if _, err := loadBytes(whole); err != nil {
			t.Fatal(err)
		}
		for length := range whole {
			if _, err := loadBytes(whole[:length]); err == nil || length > 4 && !strings.Contains(err.Error(), "truncated") {
				t.Fatalf("%d of %d bytes returned %v, expected a truncation error", length, len(whole), err)
			}
		}
	}
}

func TestOtherFormatsAreNamed(t *testing.T) {
	for text, expected := range map[string]string{
		"version https://git-lfs.github.com/spec/v1\noid sha256:00\nsize 12\n": "Git LFS pointer",
		"Kaydara FBX Binary  \x00\x1a\x00":                                     "FBX",
		"; FBX 7.4.0 project file":                                             "FBX",
		"glTF\x01\x00\x00\x00\x14\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00\x00": "glTF 1.0",
		`{"accessors":{"a":{}},"asset":{"version":"1.0"},"scene":"main"}`:      "glTF 1.0",
		`{"asset":{"version":1},"nodes":{}}`:                                   "glTF 1.0",
		`{"asset":{"version":"3.0"}}`:                                          `"3.0"`,
		`{"asset":{"version":"2.1","minVersion":"2.1"}}`:                       "minVersion",
		`{"name":"package"}`:                                                   "has no asset.version",
		"\n<!DOCTYPE html>":                                                    "web page",
		"\xff\xfe{\x00":                                                        "UTF-16",
		"PK\x03\x04":                                                           "ZIP",
		"":                                                                     "empty",
	} {
		_, err := loadBytes([]byte(text))
		if expectError(t, err, expected); !errors.Is(err, loaders.ErrNotGLTF) {
			t.Errorf("%v is not ErrNotGLTF", err)
		}
	}
}

// Each file is small, but expands far beyond the limit by referencing its data repeatedly.
func TestMemoryLimit(t *testing.T) {
	const limit, many = 16 << 20, 2000
	long := func(f *gltftest.File, kind string) int {
		return f.Add("accessors", object{"componentType": 5126, "type": kind, "count": 30000})
	}
	for name, inflate := range map[string]func(f *gltftest.File){
		"JSON": func(f *gltftest.File) { f.Doc["materials"] = slices.Repeat([]object{{}}, 300_000) },
		"accessors": func(f *gltftest.File) {
			for range many {
				f.Node(object{"attributes": object{"POSITION": long(f, "VEC3")}})
			}
		},
		"overlapping accessors": func(f *gltftest.File) {
			first, indices := f.Floats("VEC3", make([]float32, 90000)...), gltftest.Accessor[uint8](f, "SCALAR", 0, 1, 2)
			for range many {
				f.Node(object{"attributes": object{"POSITION": f.Add("accessors", f.At("accessors", first))}, "indices": indices})
			}
		},
		"primitives": func(f *gltftest.File) {
			f.Node(slices.Repeat([]object{{"attributes": object{"POSITION": long(f, "VEC3")}}}, many)...)
		},
		"parts": func(f *gltftest.File) {
			f.Node(slices.Repeat([]object{f.Triangle()}, many)...)
			f.Doc["nodes"] = slices.Repeat([]object{{"mesh": 1}}, many)
		},
		"morphs": func(f *gltftest.File) {
			positions := object{"POSITION": long(f, "VEC3")}
			f.Node(object{"attributes": positions, "targets": slices.Repeat([]object{positions}, many)})
		},
		"instances": func(f *gltftest.File) {
			f.At("nodes", 0)["extensions"] = object{"EXT_mesh_gpu_instancing": object{"attributes": object{"SCALE": long(f, "VEC3")}}}
		},
		"tracks": func(f *gltftest.File) {
			channel, sampler := addAnimation(f, 0, "scale", long(f, "VEC3"))
			sampler["input"], f.At("animations", 0)["channels"] = long(f, "SCALAR"), slices.Repeat([]object{channel}, many)
		},
		"image": func(f *gltftest.File) {
			primitive := f.Triangle()
			primitive["material"] = f.Add("materials", object{"normalTexture": object{"index": f.Texture(encodePNGWithHeaderSize(4096, 4096))}})
			f.Node(primitive)
		},
	} {
		f, _, _ := newTriangleFile()
		inflate(f)
		data := f.GLB()
		var err error
		if bytes := measureAllocatedBytes(func() { _, err = loadBytes(data, loaders.MemoryLimit(limit)) }); bytes > limit*5/4 || !errors.Is(err, loaders.ErrTooLarge) {
			t.Errorf("%s: allocated %d bytes and returned %v, expected ErrTooLarge within the limit", name, bytes, err)
		}
	}
	if _, err := loadBytes(newFullFeaturedFile().GLB(), loaders.MemoryLimit(100)); !errors.Is(err, loaders.ErrTooLarge) {
		t.Errorf("a file over the limit returned %v, expected ErrTooLarge", err)
	}
}

// checkModelIsValid loads arbitrary data. If that succeeds, the model must be safe to draw.
func checkModelIsValid(t testReporter, data []byte) {
	model, err := loadBytes(data, loaders.MemoryLimit(32<<20))
	if err != nil {
		return
	}
	finite := func(values ...float32) {
		for _, value := range values {
			if math.IsNaN(float64(value)) || math.IsInf(float64(value), 0) {
				t.Fatalf("the model contains %v, expected finite values", values)
			}
		}
	}
	finite(slices.Concat(model.Bounds.Min[:], model.Bounds.Max[:])...)
	for _, primitive := range model.Primitives {
		for _, vertex := range model.Indices[primitive.FirstIndex:][:primitive.IndexCount] {
			if int(vertex) < primitive.FirstVertex || int(vertex) >= primitive.FirstVertex+primitive.VertexCount {
				t.Fatalf("vertex %d is outside %+v", vertex, primitive)
			}
			finite(model.BindPositions[vertex][:]...)
		}
	}
	for _, m := range model.Materials {
		finite(append(m.BaseColor[:], m.Metallic, m.Roughness)...)
		for _, slot := range []asset.TextureBinding{m.BaseColorMap, m.MetallicRoughnessMap, m.NormalMap, m.OcclusionMap, m.EmissiveMap} {
			if finite(slot.Transform[:]...); slot.Texture != nil && slot.Texture.Image.Rect.Empty() || uint(slot.UVSet) > 1 {
				t.Fatalf("the map %+v cannot be drawn", slot)
			}
		}
	}
}

// Mutating random bytes seldom leaves valid JSON, so this replaces number tokens.
func TestMutatedNumbersYieldErrorOrValidModel(t *testing.T) {
	text := newFullFeaturedFile().GLTF("")
	numbers := regexp.MustCompile(`[:\[,](-?[0-9.]+)`).FindAllSubmatchIndex(text, -1)
	replacements := strings.Fields("-1 0 1 2 3 4 5 7 9 12 255 65536 5120 5125 5126 2147483647 -2147483648 9007199254740992 3e38 -3e38 1e-45 null")
	replace := func(text []byte, at []int, with string) []byte {
		return slices.Concat(text[:at[2]], []byte(with), text[at[3]:])
	}
	for _, at := range numbers {
		for _, with := range replacements {
			checkModelIsValid(t, replace(text, at, with))
		}
	}
	rapid.Check(t, func(t *rapid.T) {
		changed, picks := text, rapid.SliceOfNDistinct(rapid.IntRange(0, len(numbers)-1), 2, 4, rapid.ID).Draw(t, "numbers")
		slices.Sort(picks)
		for _, pick := range slices.Backward(picks) {
			changed = replace(changed, numbers[pick], rapid.SampledFrom(replacements).Draw(t, "value"))
		}
		checkModelIsValid(t, changed)
	})
}

// FuzzGLTF mutates a GLB's two chunks separately, so that a change in length passes the header check.
func FuzzGLTF(f *testing.F) {
	file := newFullFeaturedFile()
	glb := file.GLB()
	f.Add(bytes.TrimSpace(glb[20:][:binary.LittleEndian.Uint32(glb[12:])]), file.Bin)
	f.Add(glb, []byte(nil))
	f.Add(file.GLTF(""), []byte(nil))
	f.Fuzz(func(t *testing.T, text, bin []byte) {
		if len(bin) > 0 {
			text = gltftest.Pack(text, bin)
		}
		checkModelIsValid(t, text)
	})
}
