package loaders_test

import (
	"bytes"
	"encoding/base64"
	"errors"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

type (
	object = gltftest.Object
	points = []mgl32.Vec3
)

// unitTriangle is what gltftest.File.Triangle contains.
var unitTriangle = points{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}

func loadBytes(data []byte, options ...loaders.Option) (*asset.Model, error) {
	return loaders.GLTF(fstest.MapFS{"m.glb": {Data: data}}, "m.glb", options...)
}

type testReporter interface {
	Helper()
	Fatalf(string, ...any)
	Errorf(string, ...any)
}

func mustLoad(t testReporter, f *gltftest.File, options ...loaders.Option) *asset.Model {
	t.Helper()
	model, err := loadBytes(f.GLB(), options...)
	if err != nil {
		t.Fatalf("%v", err)
	}
	return model
}

// newTriangleFile returns a file of one triangle, its primitive and that primitive's attributes.
func newTriangleFile() (f *gltftest.File, primitive, attributes object) {
	f = gltftest.New()
	primitive = f.Triangle()
	f.Node(primitive)
	return f, primitive, primitive["attributes"].(object)
}

// eachCorner visits the corners of a model's triangles at rest.
func eachCorner(m *asset.Model, visit func(part *asset.Part, vertex int, position mgl32.Vec3)) {
	for i := range m.Parts {
		part := &m.Parts[i]
		primitive := m.Primitives[part.Primitive]
		for _, vertex := range m.Indices[primitive.FirstIndex:][:primitive.IndexCount] {
			visit(part, int(vertex), mgl32.TransformCoordinate(m.Vertices.Position(int(vertex)), *m.Rest.PartMatrix(part)))
		}
	}
}

func getCorners(m *asset.Model) (all points) {
	eachCorner(m, func(_ *asset.Part, _ int, position mgl32.Vec3) { all = append(all, position) })
	return all
}

// getCornerValues returns a stream's value at each corner.
func getCornerValues[T any](m *asset.Model, stream []T) (all []T) {
	eachCorner(m, func(_ *asset.Part, vertex int, _ mgl32.Vec3) { all = append(all, stream[vertex]) })
	return all
}

func expectNear[T any](t testReporter, what string, got, expected T) {
	t.Helper()
	if diff := cmp.Diff(expected, got, cmpopts.EquateApprox(1e-5, 1e-5), cmpopts.EquateEmpty()); diff != "" {
		t.Errorf("%s (-expected +got):\n%s", what, diff)
	}
}

func expectWarning(t *testing.T, m *asset.Model, expected string) {
	t.Helper()
	if !slices.ContainsFunc(m.Warnings, func(warning string) bool { return strings.Contains(warning, expected) }) {
		t.Errorf("the warnings are %q, expected one with %q", m.Warnings, expected)
	}
}

func expectError(t *testing.T, err error, expected string) {
	t.Helper()
	if err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("the error is %v, expected one with %q", err, expected)
	}
}

func TestBufferURIs(t *testing.T) {
	f, _, _ := newTriangleFile()
	f.Bin = append(f.Bin, 0) // so that base64 ends in ==
	encoded := base64.StdEncoding.EncodeToString(f.Bin)
	for uri, file := range map[string]string{
		"data:application/gltf-buffer;base64," + encoded:                             "unused",
		"data:application/octet-stream;base64," + encoded:                            "unused",
		"data:;base64," + encoded[:7] + "\r\n" + strings.TrimRight(encoded[7:], "="): "unused",
		"a%20b.bin": "models/a b.bin", "a b.bin": "models/a b.bin", "a+b#1.bin": "models/a+b#1.bin", "100%.bin": "models/100%.bin",
		"%E2%9D%A4.bin": "models/❤.bin", `data\a.bin`: "models/data/a.bin", "./x/../../a.bin": "a.bin",
	} {
		model, err := loaders.GLTF(fstest.MapFS{"models/m.gltf": {Data: f.GLTF(uri)}, file: {Data: f.Bin}}, "models/m.gltf")
		if err != nil {
			t.Errorf("%s: %v", uri, err)
			continue
		}
		expectNear(t, uri, getCorners(model), unitTriangle)
	}
}

// spyFS records the names that are opened.
type spyFS struct {
	files  fstest.MapFS
	opened []string
}

func (s *spyFS) Open(name string) (fs.File, error) {
	s.opened = append(s.opened, name)
	return s.files.Open(name)
}

func TestURIsStayInsideTheFileSystem(t *testing.T) {
	for _, uri := range []string{
		"../../a.bin", "%2e%2e/%2e%2e/a.bin", `..\..\a.bin`, "x/../../../a.bin", "/a.bin", "%2Fa.bin", `C:\a.bin`, `\\host.invalid\a.bin`,
		"file:///a.bin", "https://host.invalid/a.bin", "//host.invalid/a.bin",
	} {
		f, primitive, _ := newTriangleFile()
		spy := &spyFS{files: fstest.MapFS{"models/buffer.gltf": {Data: f.GLTF(uri)}, "a.bin": {Data: f.Bin}}}
		_, err := loaders.GLTF(spy, "models/buffer.gltf")
		expectError(t, err, "buffers[0]: ")

		texture := f.Add("textures", object{"source": f.Add("images", object{"uri": uri})})
		primitive["material"] = f.Add("materials", object{"normalTexture": object{"index": texture}})
		spy.files["models/image.glb"] = &fstest.MapFile{Data: f.GLB()}
		model, err := loaders.GLTF(spy, "models/image.glb")
		if err != nil {
			t.Fatal(err)
		}
		expectWarning(t, model, "images[0]: it is skipped")
		expectNear(t, "files opened for "+uri, slices.Compact(spy.opened), []string{"models/buffer.gltf", "models/image.glb"})
	}
}

func TestGLTFFileReadsOnlyWithinParentDirectory(t *testing.T) {
	f, primitive, _ := newTriangleFile()
	near := f.Add("textures", object{"source": f.Add("images", object{"uri": "../textures/red.png"})})
	far := f.Add("textures", object{"source": f.Add("images", object{"uri": "../../red.png"})})
	primitive["material"] = f.Add("materials", object{"normalTexture": object{"index": near}, "occlusionTexture": object{"index": far}})
	root := t.TempDir()
	if err := os.CopyFS(root, fstest.MapFS{
		"pack/models/m.glb": {Data: f.GLB()}, "pack/textures/red.png": {Data: encodePNG(red)}, "red.png": {Data: encodePNG(red)},
	}); err != nil {
		t.Fatal(err)
	}
	t.Chdir(filepath.Join(root, "pack", "models"))
	model, err := loaders.GLTFFile("m.glb")
	if err != nil {
		t.Fatal(err)
	}
	if material := model.Materials[0]; material.NormalMap.Texture == nil || material.OcclusionMap.Texture != nil {
		t.Errorf("got the textures %v and %v, expected only the first", material.NormalMap.Texture, material.OcclusionMap.Texture)
	}
	expectWarning(t, model, `"../../red.png": the path is outside`)
	if _, err := loaders.GLTFFile("none.glb"); !errors.Is(err, fs.ErrNotExist) || !strings.HasPrefix(err.Error(), "none.glb: ") {
		t.Errorf("a missing file returned %v, expected fs.ErrNotExist with its name", err)
	}
	_, err = loaders.GLTFFile(".")
	expectError(t, err, "a directory")
}

func TestGLTFAcceptsTextVariants(t *testing.T) {
	f, _, _ := newTriangleFile()
	text := string(f.GLTF(""))
	for name, variant := range map[string]string{
		"byte order mark":   "\ufeff" + text,
		"indented, CRLF":    "\r\n" + strings.ReplaceAll(text, `,"`, ",\r\n\t\"") + "\r\n",
		"padded with zeros": text + "\x00\x00",
		"decimal integers":  strings.NewReplacer(`"count":3`, `"count":3.0`, `5126`, `5.126e3`).Replace(text),
		"escaped":           strings.NewReplacer("/", `\/`, "POSITION", `\u0050OSITION`).Replace(text),
		"nulls and extras":  strings.Replace(text, `"mesh":0`, `"mesh":0,"skin":null,"children":null,"extras":{"mesh":[{}]}`, 1),
		"bytes after a GLB": string(f.GLB()) + "\n",
	} {
		model, err := loadBytes([]byte(variant))
		if err != nil {
			t.Errorf("%s: %v", name, err)
			continue
		}
		expectNear(t, name, getCorners(model), unitTriangle)
	}
}

// Loads reuse the memory that files are read into, so a model that retained any of it would change.
func TestModelDoesNotAliasFileBuffer(t *testing.T) {
	var group sync.WaitGroup
	for range 4 {
		group.Go(func() {
			f := newFullFeaturedFile()
			first, again := mustLoad(t, f), mustLoad(t, f)
			for range 8 {
				if _, err := loadBytes(bytes.Repeat([]byte{'?'}, len(f.GLB()))); err == nil {
					t.Error("invalid data loaded, expected an error")
				}
			}
			expectNear(t, "name", first.Parts[0].Name, "body")
			expectNear(t, "times", first.Clips[0].Tracks[0].Times, []float32{0, 2})
			expectNear(t, "values", first.Clips[0].Tracks[0].Values, []float32{0, 0, 0, 1, 2, 3})
			expectNear(t, "corners", getCorners(first), getCorners(again))
		})
	}
	group.Wait()
}

func TestScenes(t *testing.T) {
	f, _, _ := newTriangleFile()
	f.Add("nodes", object{"mesh": 0, "translation": []int{0, 0, 5}})
	f.Add("scenes", object{"name": "near", "nodes": []int{0}})
	f.Add("scenes", object{"name": "far", "nodes": []int{1}})
	f.Doc["scene"] = 1
	for choice, z := range map[string]float32{"": 5, "near": 0, "far": 5, "0": 0} {
		model := mustLoad(t, f, loaders.Scene(choice))
		expectNear(t, "scene "+choice, getCorners(model), points{{0, 0, z}, {1, 0, z}, {0, 1, z}})
		expectNear(t, "nodes", len(model.Skeleton.Nodes), 1)
	}
	expectWarning(t, mustLoad(t, f), `only scene 1 is loaded, of 0 "near", 1 "far"`)
	_, err := loadBytes(f.GLB(), loaders.Scene("middle"))
	expectError(t, err, `no scene "middle": it has 0 "near", 1 "far"`)
}

func TestCamerasAndLights(t *testing.T) {
	f := gltftest.New()
	f.Add("cameras", object{"name": "eye", "perspective": object{"yfov": 0.7, "znear": 0.1}})
	f.Add("cameras", object{"orthographic": object{"xmag": 3, "ymag": 2, "znear": 0, "zfar": 9}})
	f.Add("cameras", object{"perspective": object{"yfov": 0, "znear": 0.1}})
	f.Doc["extensions"] = object{"KHR_lights_punctual": object{"lights": []object{
		{"type": "directional"},
		{"type": "point", "color": []int{1, 0, 0}, "intensity": 20, "range": 7},
		{"type": "spot", "name": "torch", "spot": object{"innerConeAngle": 0.25}},
	}}}
	for i, name := range []string{"a", "b", "c"} {
		f.Add("nodes", object{"name": name, "camera": i, "extensions": object{"KHR_lights_punctual": object{"light": i}}})
	}
	model, white := mustLoad(t, f), mgl32.Vec3{1, 1, 1}
	expectNear(t, "cameras", model.Cameras, []asset.Camera{{Name: "eye", FOV: 0.7, Near: 0.1}, {Name: "b", Node: 1, Height: 4, Far: 9}})
	expectWarning(t, model, "cameras[2]: it is skipped")
	expectNear(t, "lights", model.Lights, []asset.Light{
		{Name: "a", Kind: asset.DirectionalLight, Color: white, Intensity: 1},
		{Name: "b", Node: 1, Kind: asset.PointLight, Color: mgl32.Vec3{1, 0, 0}, Intensity: 20, Range: 7},
		{Name: "torch", Node: 2, Kind: asset.SpotLight, Color: white, Intensity: 1, InnerAngle: 0.25, OuterAngle: math.Pi / 4},
	})
}

func TestExtensions(t *testing.T) {
	f, primitive, _ := newTriangleFile()
	f.Doc["extensionsUsed"] = []string{"KHR_materials_unlit", "ACME_hints", "KHR_materials_subsurface"}
	f.Doc["extensionsRequired"] = []string{"KHR_materials_subsurface"}
	model := mustLoad(t, f)
	expectNear(t, "extensions", model.Extensions, []string{"ACME_hints", "KHR_materials_subsurface", "KHR_materials_unlit"})
	expectNear(t, "warnings", model.Warnings, []string{`extensionsUsed: "ACME_hints" is ignored`, `extensionsUsed: "KHR_materials_subsurface" is ignored`})

	expectUnsupported := func(expected string) {
		t.Helper()
		_, err := loadBytes(f.GLB())
		if expectError(t, err, expected); !errors.Is(err, loaders.ErrUnsupported) {
			t.Errorf("%v is not ErrUnsupported", err)
		}
	}
	f.Doc["extensionsRequired"] = []string{"ACME_hints"}
	expectUnsupported("ACME_hints")

	f.Doc["extensionsRequired"] = []string{"KHR_draco_mesh_compression", "KHR_texture_basisu"}
	primitive["extensions"] = object{"KHR_draco_mesh_compression": object{"bufferView": 0}}
	texture := f.At("textures", f.Texture(encodePNG(red)))
	texture["extensions"] = object{"KHR_texture_basisu": object{}}
	primitive["material"] = f.Add("materials", object{"normalTexture": object{"index": 0}})
	model = mustLoad(t, f)
	expectNear(t, "the Draco fallback", getCorners(model), unitTriangle)
	expectNear(t, "the KTX2 fallback", model.Materials[0].NormalMap.Texture.Image.NRGBAAt(0, 0), red)
}

func TestMain(m *testing.M) { testenv.Main(m) }

func TestRatifiedExtensionsMayBeRequired(t *testing.T) {
	f, _, _ := newTriangleFile()
	f.Doc["extensionsRequired"] = strings.Fields(`EXT_mesh_gpu_instancing EXT_meshopt_compression EXT_texture_webp KHR_animation_pointer
		KHR_draco_mesh_compression KHR_gaussian_splatting KHR_interactivity KHR_lights_punctual KHR_materials_anisotropy KHR_materials_clearcoat
		KHR_materials_dispersion KHR_materials_emissive_strength KHR_materials_ior KHR_materials_iridescence KHR_materials_retroreflection
		KHR_materials_sheen KHR_materials_specular KHR_materials_transmission KHR_materials_unlit KHR_materials_variants KHR_materials_volume
		KHR_mesh_quantization KHR_node_hoverability KHR_node_selectability KHR_node_visibility KHR_texture_basisu KHR_texture_transform KHR_xmp_json_ld`)
	mustLoad(t, f)
}
