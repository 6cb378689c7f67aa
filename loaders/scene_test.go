package loaders_test

import (
	"math"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/testutil/gltftest"
	"github.com/sinew/sinew/loaders"
)

func TestPrimitivesKeepTheirOwnMaterials(t *testing.T) {
	f := gltftest.New()
	small, large := f.Triangle(), f.Triangle()
	large["indices"] = gltftest.Accessor[uint8](f, "SCALAR", 0, 1, 2, 2, 1, 0)
	large["material"], small["material"] = f.Add("materials", object{"name": "large"}), f.Add("materials", object{"name": "small"})
	f.Node(small, large)
	f.At("meshes", 0)["name"] = "pair"
	model, cornersOf := mustLoad(t, f), map[string]int{}
	eachCorner(model, func(part *asset.Part, _ int, _ mgl32.Vec3) {
		cornersOf[part.Name+" "+model.Materials[model.Primitives[part.Primitive].Material].Name]++
	})
	expectNear(t, "corners", cornersOf, map[string]int{"pair small": 3, "pair large": 6})
}

func TestPrimitiveModes(t *testing.T) {
	line := func(xs ...float32) (all points) {
		for _, x := range xs {
			all = append(all, mgl32.Vec3{x, 0, 0})
		}
		return all
	}
	f := gltftest.New()
	primitive := object{"attributes": object{"POSITION": f.Floats("VEC3", 0, 0, 0, 1, 0, 0, 2, 0, 0, 3, 0, 0, 4, 0, 0)}}
	f.Node(primitive)
	primitive["mode"] = 5
	expectNear(t, "strip", getCorners(mustLoad(t, f)), line(0, 1, 2, 1, 3, 2, 2, 3, 4))
	primitive["mode"] = 6
	expectNear(t, "fan", getCorners(mustLoad(t, f)), line(1, 2, 0, 2, 3, 0, 3, 4, 0))
	primitive["indices"] = gltftest.Accessor[uint8](f, "SCALAR", 4, 3, 1, 0)
	expectNear(t, "indexed fan", getCorners(mustLoad(t, f)), line(3, 1, 4, 1, 0, 4))
	for mode, expected := range []points{line(4, 3, 1, 0), line(4, 3, 1, 0), line(4, 3, 3, 1, 1, 0, 0, 4), line(4, 3, 3, 1, 1, 0)} {
		primitive["mode"] = mode
		model := mustLoad(t, f)
		expectNear(t, "points or lines", getCorners(model), nil)
		var vertices points
		for i := range model.Primitives[0].VertexCount {
			vertices = append(vertices, model.Vertices.Position(i))
		}
		expectNear(t, "vertices", vertices, expected)
	}
	for mode, expected := range map[int]string{1: "the index count is 1, expected a multiple of 2", 3: "expected at least 2 for a line strip or loop"} {
		primitive["mode"], primitive["indices"] = mode, gltftest.Accessor[uint8](f, "SCALAR", 0)
		_, err := loadBytes(f.GLB())
		expectError(t, err, expected)
	}
}

func TestFlatNormalsFollowTheWinding(t *testing.T) {
	f, primitive, _ := newTriangleFile()
	primitive["indices"] = gltftest.Accessor[uint8](f, "SCALAR", 0, 1, 2, 0, 2, 1)
	model := mustLoad(t, f)
	for i, vertex := range model.Indices {
		expectNear(t, "normal", model.Vertices.Normal(int(vertex)), mgl32.Vec3{0, 0, float32(1 - 2*(i/3))})
	}
}

// Mirrored and singular matrices are among those generated. The renderer takes the winding from the matrix's determinant.
func TestMatrixDecompositionRoundTrips(t *testing.T) {
	rapid.Check(t, func(t *rapid.T) {
		angle := func() float32 { return float32(rapid.IntRange(-8, 8).Draw(t, "angle")) * math.Pi / 8 }
		scale := func() float32 { return rapid.SampledFrom([]float32{1, -1, 0, 0.5, -2}).Draw(t, "scale") }
		matrix := mgl32.Translate3D(1, 2, 3).Mul4(mgl32.AnglesToQuat(angle(), angle(), angle(), mgl32.XYZ).Mat4()).Mul4(mgl32.Scale3D(scale(), scale(), scale()))
		f, _, _ := newTriangleFile()
		f.At("nodes", 0)["matrix"] = matrix
		model := mustLoad(t, f)
		expectNear(t, "matrix", model.Rest.Nodes[0], matrix)
		expectNear(t, "warnings", model.Warnings, nil)
	})
	f, _, _ := newTriangleFile()
	f.At("nodes", 0)["matrix"] = mgl32.ShearX3D(0.5, 0)
	expectWarning(t, mustLoad(t, f), "nodes[0]: the shear in its matrix is ignored")
}

func TestMirroredNodeKeepsNegativeDeterminant(t *testing.T) {
	f, _, _ := newTriangleFile()
	f.At("nodes", 0)["scale"] = []int{-1, 1, 1}
	model := mustLoad(t, f)
	expectNear(t, "corners", getCorners(model), points{{}, {-1, 0, 0}, {0, 1, 0}})
	expectNear(t, "normal", model.Vertices.Normal(0), mgl32.Vec3{0, 0, 1})
	expectNear(t, "determinant", model.Rest.PartMatrix(&model.Parts[0]).Det(), -1)
}

// newWeightedTriangle is a triangle that follows the first joint of any skin, on a node moved along Z.
func newWeightedTriangle() (f *gltftest.File, node, attributes object) {
	f, _, attributes = newTriangleFile()
	attributes["JOINTS_0"] = gltftest.Accessor(f, "VEC4", make([]uint8, 12)...)
	attributes["WEIGHTS_0"] = f.Floats("VEC4", 0.98, 0, 0, 0, 1, 0, 0, 0, 1, 0, 0, 0)
	f.At("nodes", 0)["translation"] = []int{0, 0, 7}
	return f, f.At("nodes", 0), attributes
}

func TestWeightsWithoutASkinAreRigid(t *testing.T) {
	f, _, _ := newWeightedTriangle()
	model := mustLoad(t, f)
	expectNear(t, "corners", getCorners(model), points{{0, 0, 7}, {1, 0, 7}, {0, 1, 7}})
	expectNear(t, "deformed blocks", model.DeformedBlocks, 0)
}

func TestSkins(t *testing.T) {
	f, node, attributes := newWeightedTriangle()
	joints := []int{f.Add("nodes", object{"translation": []int{3000, 0, 0}}), f.Add("nodes", object{"translation": []int{0, 8, 0}})}
	node["skin"] = f.Add("skins", object{"joints": joints})
	f.Add("scenes", object{"nodes": []int{0}}) // The joints are outside it.
	expectNear(t, "without inverse binds", getCorners(mustLoad(t, f)), points{{3000, 0, 0}, {3001, 0, 0}, {3000, 1, 0}})

	back, identity := mgl32.Translate3D(-3000, 0, 0), mgl32.Ident4()
	f.At("skins", 0)["inverseBindMatrices"] = f.Floats("MAT4", append(back[:], identity[:]...)...)
	expectNear(t, "with inverse binds", getCorners(mustLoad(t, f)), unitTriangle)

	attributes["JOINTS_1"] = gltftest.Accessor[uint16](f, "VEC4", 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 1)
	attributes["WEIGHTS_1"] = f.Floats("VEC4", 0, 0, 0, 0, 0, 0, 1, 0, 0, 0, 0, 3)
	expectNear(t, "with a second set", getCorners(mustLoad(t, f)), points{{}, {1, 4, 0}, {0, 7, 0}})
}

func TestMorphWeights(t *testing.T) {
	f, primitive, _ := newTriangleFile()
	primitive["targets"] = []object{{"POSITION": f.Floats("VEC3", 0, 0, 4, 0, 0, 0, 0, 0, 0)}, {}, {"POSITION": f.Floats("VEC3", 0, 0, 0, 2, 0, 0, 0, 0, 0)}}
	expectNear(t, "no weights", getCorners(mustLoad(t, f)), unitTriangle)
	f.At("meshes", 0)["weights"] = []float32{0.5, 1, 0}
	f.Add("nodes", object{"mesh": 0, "weights": []float32{0, 0, 1}})
	expectNear(t, "the mesh's, then the node's", getCorners(mustLoad(t, f)), points{{0, 0, 2}, {1, 0, 0}, {0, 1, 0}, {}, {3, 0, 0}, {0, 1, 0}})
}

// addAnimation adds a clip of one channel with keys at 0 and 2 seconds, and returns its channel and sampler.
func addAnimation(f *gltftest.File, node int, path string, output int) (channel, sampler object) {
	channel, sampler = object{"sampler": 0, "target": object{"node": node, "path": path}}, object{"input": f.Floats("SCALAR", 0, 2), "output": output}
	f.Add("animations", object{"name": path, "channels": []object{channel}, "samplers": []object{sampler}})
	return channel, sampler
}

func TestInstancesShareTheirGeometry(t *testing.T) {
	f, _, _ := newTriangleFile()
	f.At("nodes", 0)["scale"] = []int{2, 2, 2}
	rotations := gltftest.Accessor[int16](f, "VEC4", 0, 0, 0, 32767, 0, 0, 32767, 0)
	f.At("accessors", rotations)["normalized"] = true
	f.At("nodes", 0)["extensions"] = object{"EXT_mesh_gpu_instancing": object{"attributes": object{
		"TRANSLATION": f.Floats("VEC3", 0, 0, 1, 0, 0, 2), "ROTATION": rotations, "SCALE": f.Floats("VEC3", 1, 1, 1, 3, 1, 1), "_ID": 0,
	}}}
	model := mustLoad(t, f)
	expectNear(t, "corners", getCorners(model), points{{0, 0, 2}, {2, 0, 2}, {0, 2, 2}, {0, 0, 4}, {-6, 0, 4}, {0, -2, 4}})
	expectNear(t, "primitives", len(model.Primitives), 1)
	expectWarning(t, model, `"_ID" is ignored`)

	f.At("meshes", 0)["primitives"].([]object)[0]["targets"] = []object{{"POSITION": 0}}
	addAnimation(f, 0, "weights", f.Floats("SCALAR", 0, 1))
	model = mustLoad(t, f)
	tracks := model.Clips[0].Tracks
	expectNear(t, "morphed nodes", []int{len(tracks), tracks[0].Node, tracks[1].Node}, []int{2, model.Parts[0].Node, model.Parts[1].Node})
}

func TestTracks(t *testing.T) {
	f, _, _ := newTriangleFile()
	f.Add("nodes", object{"name": "parent", "children": []int{0}}) // It comes first in the skeleton.
	quantised := gltftest.Accessor[int8](f, "VEC4", 0, 0, 0, 127, -128, 0, 0, 0)
	f.At("accessors", quantised)["normalized"] = true
	addAnimation(f, 0, "rotation", quantised)
	_, step := addAnimation(f, 1, "translation", f.Floats("VEC3", 1, 2, 3, 4, 5, 6))
	_, cubic := addAnimation(f, 1, "scale", f.Floats("VEC3", make([]float32, 18)...))
	step["interpolation"], cubic["interpolation"] = "STEP", "CUBICSPLINE"
	addAnimation(f, 0, "pointer", 0)
	addAnimation(f, 0, "weights", 0)
	model, times := mustLoad(t, f, loaders.SkipImages()), []float32{0, 2}
	expectNear(t, "clips", model.Clips, []*asset.Clip{
		{Name: "rotation", Duration: 2, Tracks: []asset.Track{{Node: 1, Path: asset.Rotation, Times: times, Values: []float32{0, 0, 0, 1, -1, 0, 0, 0}}}},
		{Name: "translation", Duration: 2, Tracks: []asset.Track{{Interpolation: asset.Step, Times: times, Values: []float32{1, 2, 3, 4, 5, 6}}}},
		{Name: "scale", Duration: 2, Tracks: []asset.Track{{Path: asset.Scale, Interpolation: asset.CubicSpline, Times: times, Values: make([]float32, 18)}}},
		{Name: "pointer"},
		{Name: "weights"},
	})
	expectNear(t, "warnings", model.Warnings, []string{
		`animations[3].channels[0]: it is ignored: its path is "pointer"`, "animations[4].channels[0]: it is ignored: its node has no morph targets",
	})
}
