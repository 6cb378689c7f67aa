package lod

import (
	"cmp"
	"math"
	"reflect"
	"runtime"
	"slices"
	"testing"
	"weak"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

// newTube returns an open tube of radius 0.2 from y = 0 to y = 2.
func newTube(columnCount, rowCount int) *asset.Geometry {
	var g asset.Geometry
	for row := range rowCount + 1 {
		for column := range columnCount + 1 {
			if index := uint32(len(g.Positions)); row > 0 && column > 0 {
				below := index - uint32(columnCount) - 1
				g.Indices = append(g.Indices, below-1, below, index, below-1, index, index-1)
			}
			sin, cos := math.Sincos(2 * math.Pi * float64(column%columnCount) / float64(columnCount))
			normal := mgl32.Vec3{float32(sin), 0, float32(cos)}
			g.Positions, g.Normals = append(g.Positions, normal.Mul(0.2).Add(mgl32.Vec3{0, 2 * float32(row) / float32(rowCount), 0})), append(g.Normals, normal)
		}
	}
	return &g
}

func buildLevels(model *asset.Model) []Level { return Build(model, runtime.GOMAXPROCS(0)).Levels }

func newModel(t *testing.T, nodes ...asset.SourceNode) *asset.Model {
	t.Helper()
	model, err := asset.NewModel(&asset.Source{Nodes: nodes})
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func newMeshNode(geometry *asset.Geometry, scale float32) asset.SourceNode {
	node := asset.SourceNode{Node: asset.NewNode("mesh", -1), Mesh: []*asset.Geometry{geometry}}
	node.Scale = mgl32.Vec3{scale, scale, scale}
	return node
}

func loadModel(tb testing.TB, name string) *asset.Model {
	tb.Helper()
	model, err := loaders.GLTFFile(testenv.Shared(tb, "gltf/"+name))
	if err != nil {
		tb.Fatal(err)
	}
	return model
}

// getTriangles returns the corners of a model's triangles, in the order of its indices.
func getTriangles(indices []uint32, vertices asset.Vertices) (triangles [][3]mgl32.Vec3) {
	for corners := range slices.Chunk(indices, 3) {
		triangles = append(triangles, [3]mgl32.Vec3{vertices.Position(int(corners[0])), vertices.Position(int(corners[1])), vertices.Position(int(corners[2]))})
	}
	return triangles
}

func skinVertices(model *asset.Model, pose *asset.Pose) asset.Vertices {
	vertices, skinner := slices.Clone(model.Vertices), kernel.Skinner{Set: kernel.Sets[0]}
	clear(vertices[:model.DeformedBlocks])
	for i := range model.Rig.Spans {
		span := &model.Rig.Spans[i]
		skinner.Skin(vertices[span.First:], span, pose.Palette, pose.NormalPalette, pose.MorphWeights)
	}
	return vertices
}

func measureDistance(p mgl32.Vec3, triangles [][3]mgl32.Vec3) float32 {
	distance := float32(math.Inf(1))
	for _, t := range triangles {
		normal, isInside := t[1].Sub(t[0]).Cross(t[2].Sub(t[0])).Normalize(), true
		for i, a := range t {
			edge := t[(i+1)%3].Sub(a)
			isInside = isInside && edge.Cross(p.Sub(a)).Dot(normal) >= 0
			distance = min(distance, p.Sub(a).Sub(edge.Mul(mgl32.Clamp(p.Sub(a).Dot(edge)/edge.Dot(edge), 0, 1))).Len())
		}
		if isInside {
			distance = min(distance, mgl32.Abs(p.Sub(t[0]).Dot(normal)))
		}
	}
	return distance
}

func checkLevels(t *testing.T, model *asset.Model, levels []Level) {
	t.Helper()
	if len(levels) > MaxLevelCount || levels[0].Error != 0 {
		t.Fatalf("there are %d levels, and level 0 has error %v", len(levels), levels[0].Error)
	}
	var previousCount int
	for i, level := range levels {
		m, triangleCount, deformedBlockCount := level.Model, 0, 0
		if m == model || m.Rig == model.Rig || m.Skeleton != model.Skeleton || m.Bounds != model.Bounds ||
			!slices.Equal(m.Parts, model.Parts) || !slices.Equal(m.Materials, model.Materials) ||
			len(m.Primitives) != len(model.Primitives) || len(level.PrimitiveErrors) != len(model.Primitives) ||
			len(m.BindPositions) != m.Vertices.Len() || model.UVs != nil && len(m.UVs) != m.Vertices.Len() {
			t.Fatalf("level %d does not have the structure of the original", i)
		}
		for k, primitive := range m.Primitives {
			for _, index := range m.Indices[primitive.FirstIndex:][:primitive.IndexCount] {
				if int(index) < primitive.FirstVertex || int(index) >= primitive.FirstVertex+primitive.VertexCount {
					t.Fatalf("level %d: index %d is outside primitive %d", i, index, k)
				}
			}
			if primitive.Deformed {
				deformedBlockCount += countBlocks(primitive.VertexCount)
			}
		}
		if deformedBlockCount != m.DeformedBlocks || !slices.Equal(skinVertices(m, &model.Rest), m.Vertices) {
			t.Errorf("level %d: its spans do not give its vertices at rest", i)
		}
		for _, part := range m.Parts {
			triangleCount += m.Primitives[part.Primitive].IndexCount / 3
		}
		if i > 0 && (triangleCount == 0 || 4*triangleCount > 3*previousCount || level.Error < levels[i-1].Error) {
			t.Errorf("level %d has %d triangles and error %v, after %d and %v", i, triangleCount, level.Error, previousCount, levels[i-1].Error)
		}
		previousCount = triangleCount
	}
}

func TestSimpleShapesHaveOnlyLevel0(t *testing.T) {
	for _, model := range []*asset.Model{asset.Box(1, 2, 3), asset.Plane(5, 5), newModel(t, asset.SourceNode{Node: asset.NewNode("empty", -1)})} {
		if levels := buildLevels(model); len(levels) != 1 {
			t.Errorf("%q has %d levels, expected 1", model.Name, len(levels))
		}
	}
}

func TestLevel0KeepsTrianglesAndBlendOrder(t *testing.T) {
	compareTriangles := func(a, b [3]mgl32.Vec3) int {
		return cmp.Or(slices.Compare(a[0][:], b[0][:]), slices.Compare(a[1][:], b[1][:]), slices.Compare(a[2][:], b[2][:]))
	}
	for _, mode := range []asset.AlphaMode{asset.AlphaOpaque, asset.AlphaBlend} {
		tube := newTube(32, 16)
		tube.Material = asset.NewMaterial()
		tube.Material.AlphaMode = mode
		model := newModel(t, newMeshNode(tube, 1))
		expected := getTriangles(model.Indices, model.Vertices)
		level := buildLevels(model)[0].Model
		if !slices.Equal(getTriangles(model.Indices, model.Vertices), expected) {
			t.Errorf("alpha mode %d: Build changed the model", mode)
		}
		actual := getTriangles(level.Indices, level.Vertices)
		if isSameOrder := slices.Equal(actual, expected); isSameOrder != (mode == asset.AlphaBlend) {
			t.Errorf("alpha mode %d: authored order kept is %v", mode, isSameOrder)
		}
		slices.SortFunc(actual, compareTriangles)
		if slices.SortFunc(expected, compareTriangles); !slices.Equal(actual, expected) {
			t.Errorf("alpha mode %d: level 0 has other triangles than the model", mode)
		}
	}
}

func TestErrorIsInModelSpace(t *testing.T) {
	model := newModel(t, newMeshNode(newTube(32, 16), 100))
	levels := buildLevels(model)
	if checkLevels(t, model, levels); len(levels) < 4 {
		t.Fatalf("there are %d levels, expected at least 4", len(levels))
	}
	for i, level := range levels {
		if level.Error != 100*level.PrimitiveErrors[0] {
			t.Errorf("level %d has error %v, expected 100 times %v", i, level.Error, level.PrimitiveErrors[0])
		}
	}
}

func TestOnlySmallPrimitivesBecomeEmpty(t *testing.T) {
	model := newModel(t, newMeshNode(newTube(32, 16), 0.01), newMeshNode(newTube(32, 16), 1))
	levels := buildLevels(model)
	checkLevels(t, model, levels)
	if primitives := levels[len(levels)-1].Model.Primitives; primitives[0].IndexCount != 0 || primitives[1].IndexCount == 0 {
		t.Errorf("the last level has %d and %d indices, expected none in the first primitive only", primitives[0].IndexCount, primitives[1].IndexCount)
	}
}

func TestDeformedLevelsFollowPoseWithinError(t *testing.T) {
	tube := newTube(24, 40)
	tube.Targets = make([]asset.MorphTarget, 1)
	for _, position := range tube.Positions {
		weight := mgl32.Clamp(2.5*(position[1]-0.8), 0, 1)
		tube.Joints, tube.Weights = append(tube.Joints, 0, 1), append(tube.Weights, 1-weight, weight)
		tube.Targets[0].Positions = append(tube.Targets[0].Positions, mgl32.Vec3{0, 0, max(0, 0.3-mgl32.Abs(position[1]-0.4))})
	}
	node := newMeshNode(tube, 1)
	node.Skin = &asset.Skin{Joints: []int{1, 2}}
	model := newModel(t, node, asset.SourceNode{Node: asset.NewNode("lower", -1)}, asset.SourceNode{Node: asset.NewNode("upper", 1)})
	levels := buildLevels(model)
	if checkLevels(t, model, levels); len(levels) < 5 {
		t.Fatalf("there are %d levels, expected at least 5", len(levels))
	}
	bend := mgl32.Translate3D(0, 1, 0).Mul4(mgl32.HomogRotate3DZ(0.8)).Mul4(mgl32.Translate3D(0, -1, 0))
	pose := asset.Pose{Palette: []mgl32.Mat4{mgl32.Ident4(), bend}, MorphWeights: []float32{1}}
	original := skinVertices(model, &pose)
	for i, level := range levels[1:] {
		triangles := getTriangles(level.Model.Indices, skinVertices(level.Model, &pose))
		var distances []float32
		for vertex := 0; vertex < len(tube.Positions); vertex += 3 {
			distances = append(distances, measureDistance(original.Position(vertex), triangles))
		}
		if slices.Sort(distances); distances[len(distances)*9/10] > level.Error+1e-5 {
			t.Errorf("level %d: the 90th percentile of the posed distances is %v, expected at most %v", i+1, distances[len(distances)*9/10], level.Error)
		}
	}
}

func TestLevelsDoNotKeepOriginalAlive(t *testing.T) {
	model := asset.Sphere(1)
	levels, modelPointer, rigPointer := buildLevels(model), weak.Make(model), weak.Make(model.Rig)
	runtime.GC()
	if modelPointer.Value() != nil || rigPointer.Value() != nil {
		t.Error("the original model or its rig is reachable from its levels")
	}
	runtime.KeepAlive(levels)
}

func TestWrapTexel(t *testing.T) {
	for wrap, expected := range map[asset.Wrap][3]int{asset.Repeat: {7, 2, 2}, asset.ClampToEdge: {0, 2, 9}, asset.MirroredRepeat: {2, 2, 7}} {
		if actual := [3]int{wrapTexel(-0.25, 10, wrap), wrapTexel(0.25, 10, wrap), wrapTexel(1.25, 10, wrap)}; actual != expected {
			t.Errorf("wrap mode %d gives texels %v, expected %v", wrap, actual, expected)
		}
	}
}

var characterNames = []string{"khronos/CesiumMan.glb", "games/KayKit_Knight.glb", "khronos/Suzanne/Suzanne.gltf", "khronos/Fox.glb"}

func TestCharactersNeedFewTrianglesAt8Pixels(t *testing.T) {
	for _, name := range characterNames {
		model := loadModel(t, name)
		levels := buildLevels(model)
		checkLevels(t, model, levels)
		size := model.Bounds.Size()
		pixelSize := max(size[0], size[1], size[2]) / 8
		if !slices.ContainsFunc(levels, func(level Level) bool { return level.Error <= pixelSize && len(level.Model.Indices) <= 3*40 }) {
			t.Errorf("%s has no level of at most 40 triangles within error %v", name, pixelSize)
		}
		for i, level := range buildLevels(model) {
			if !reflect.DeepEqual(level.Model.Vertices, levels[i].Model.Vertices) || !slices.Equal(level.Model.Indices, levels[i].Model.Indices) {
				t.Errorf("%s: level %d differs in a second run", name, i)
			}
		}
	}
}

func TestSampleModelsGiveValidLevels(t *testing.T) {
	for _, name := range []string{"MorphStressTest", "CesiumMilkTruck", "NegativeScaleTest", "RecursiveSkeletons", "TransmissionRoughnessTest"} {
		t.Run(name, func(t *testing.T) {
			model := loadModel(t, "khronos/"+name+".glb")
			checkLevels(t, model, buildLevels(model))
		})
	}
}

func BenchmarkBuild(b *testing.B) {
	for _, name := range characterNames {
		b.Run(name, func(b *testing.B) {
			model := loadModel(b, name)
			b.ReportAllocs()
			for b.Loop() {
				buildLevels(model)
			}
			b.ReportMetric(float64(b.N*len(model.Indices)/3)/b.Elapsed().Seconds()/1e6, "Mtriangles/s")
		})
	}
}
