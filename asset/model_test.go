package asset_test

import (
	"math"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

func newTriangle() *asset.Geometry {
	return &asset.Geometry{Name: "wedge", Positions: []mgl32.Vec3{{0, 0, 0}, {1, 0, 0}, {0, 1, 0}}}
}

func TestShapesAreClosedAndFaceOutward(t *testing.T) {
	for name, c := range map[string]struct {
		model        *asset.Model
		size         mgl32.Vec3
		area, volume float64
	}{
		"box":    {asset.Box(1, 2, 3), mgl32.Vec3{1, 2, 3}, 22, 6},
		"plane":  {asset.Plane(2, 3), mgl32.Vec3{2, 0, 3}, 6, 0},
		"sphere": {asset.Sphere(2), mgl32.Vec3{4, 4, 4}, 16 * math.Pi, 32 * math.Pi / 3},
	} {
		var area, volume float64
		for corners := range slices.Chunk(c.model.Indices, 3) {
			at := func(i int) mgl32.Vec3 { return c.model.Vertices.Position(int(corners[i])) }
			face := at(1).Sub(at(0)).Cross(at(2).Sub(at(0)))
			area, volume = area+float64(face.Len())/2, volume+float64(face.Dot(at(0)))/6
			// A face at a pole has two corners at one position. Where multiply-adds are fused, its cross product is not quite zero.
			collapsed := at(0) == at(1) || at(1) == at(2) || at(2) == at(0)
			if normal := c.model.Vertices.Normal(int(corners[0])); !collapsed && face.Normalize().Dot(normal) < 0.99 {
				t.Fatalf("%s: the winding normal is %v and the vertex normal %v, expected the same direction", name, face, normal)
			}
		}
		// The tessellated sphere is slightly smaller than the exact one.
		if math.Abs(area-c.area) > c.area/200 || math.Abs(volume-c.volume) > c.volume/200 || c.model.Bounds.Size() != c.size || c.model.Bounds.Center() != (mgl32.Vec3{}) {
			t.Errorf("%s: area %v, volume %v, bounds %v", name, area, volume, c.model.Bounds)
		}
	}
}

func TestMergeFillsMissingAttributes(t *testing.T) {
	red, uncolored := newTriangle(), newTriangle()
	red.Colors, red.Material = slices.Repeat([]mgl32.Vec4{{1, 0, 0, 1}}, 3), asset.NewMaterial()
	uncolored.Indices = []uint32{0, 2, 1, 0, 1, 2}
	model, err := asset.FromGeometry(red, uncolored)
	if err != nil {
		t.Fatal(err)
	}
	var colors []mgl32.Vec4
	var facing []float32
	for _, primitive := range model.Primitives {
		for corners := range slices.Chunk(model.Indices[primitive.FirstIndex:][:primitive.IndexCount], 3) {
			colors, facing = append(colors, model.Colors[corners[2]]), append(facing, model.Vertices.Normal(int(corners[2]))[2])
		}
	}
	if !slices.Equal(colors, []mgl32.Vec4{{1, 0, 0, 1}, {1, 1, 1, 1}, {1, 1, 1, 1}}) || !slices.Equal(facing, []float32{1, -1, 1}) || len(model.Materials) != 2 {
		t.Errorf("colours %v, flat normals' z %v, %d materials", colors, facing, len(model.Materials))
	}
}

func TestInvalidSourceErrorsNameTheField(t *testing.T) {
	nan := float32(math.NaN())
	skin := func(s *asset.Source, g *asset.Geometry) {
		s.Nodes[0].Skin, g.Joints, g.Weights = &asset.Skin{Joints: []int{0}}, []uint16{0, 0, 0}, []float32{1, 1, 1}
	}
	track := func(s *asset.Source, track asset.Track) { s.Clips = []*asset.Clip{{Tracks: []asset.Track{track}}} }
	for expected, corrupt := range map[string]func(*asset.Source, *asset.Geometry){
		"wedge: an index is 3":           func(_ *asset.Source, g *asset.Geometry) { g.Indices = []uint32{0, 1, 3} },
		"a multiple of 3":                func(_ *asset.Source, g *asset.Geometry) { g.Indices = []uint32{0, 1} },
		"len(UVs) is 1, expected 0 or 3": func(_ *asset.Source, g *asset.Geometry) { g.UVs = []mgl32.Vec2{{}} },
		"NaN":                            func(_ *asset.Source, g *asset.Geometry) { g.Positions[1][1] = nan },
		"cycle":                          func(s *asset.Source, _ *asset.Geometry) { s.Nodes[0].Parent = 0 },
		"Parent is 7":                    func(s *asset.Source, _ *asset.Geometry) { s.Nodes[0].Parent = 7 },
		"range of float32":               func(s *asset.Source, g *asset.Geometry) { s.Nodes[0].Scale[0], g.Positions[1][0] = 1e30, 1e18 },
		"memory limit":                   func(s *asset.Source, _ *asset.Geometry) { s.MaxBytes = 100 },
		"joint index is 4":               func(s *asset.Source, g *asset.Geometry) { skin(s, g); g.Joints[2] = 4 },
		"expected non-negative":          func(s *asset.Source, g *asset.Geometry) { skin(s, g); g.Weights[2] = -1 },
		"Joints[0] is 9":                 func(s *asset.Source, g *asset.Geometry) { skin(s, g); s.Nodes[0].Skin.Joints[0] = 9 },
		"len(Values) is 0, expected 3":   func(s *asset.Source, _ *asset.Geometry) { track(s, asset.Track{Times: []float32{0}}) },
		"Node is 2":                      func(s *asset.Source, _ *asset.Geometry) { track(s, asset.Track{Node: 2}) },
		"Times decreases": func(s *asset.Source, _ *asset.Geometry) {
			track(s, asset.Track{Times: []float32{1, 0}, Values: make([]float32, 6)})
		},
	} {
		geometry := newTriangle()
		source := &asset.Source{Nodes: []asset.SourceNode{{Node: asset.NewNode("only", -1), Mesh: []*asset.Geometry{geometry}}}}
		corrupt(source, geometry)
		if _, err := asset.NewModel(source); err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("the error is %v, expected %q in it", err, expected)
		}
	}
}

// newAnimatedModel returns a model of root nodes, with a clip that translates each.
func newAnimatedModel(t *testing.T, clip string, names ...string) *asset.Model {
	t.Helper()
	source := &asset.Source{Name: clip + ".glb", Clips: []*asset.Clip{{Name: clip}}}
	for i, name := range names {
		source.Nodes = append(source.Nodes, asset.SourceNode{Node: asset.NewNode(name, -1)})
		source.Clips[0].Tracks = append(source.Clips[0].Tracks, asset.Track{Node: i, Times: []float32{1}, Values: []float32{float32(i), 0, 0}})
	}
	model, err := asset.NewModel(source)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func TestWithClipsMatchesJointsByName(t *testing.T) {
	hero := newAnimatedModel(t, "Idle", "mixamorig:Hips", "mixamorig:Spine", "Hat")
	both, unmatched, err := hero.WithClips(newAnimatedModel(t, "mixamo.com", "Tail", "mixamorig1:Spine", "mixamorig:Hips"), "Run")
	if err != nil {
		t.Fatal(err)
	}
	run, err := both.Clip("Run")
	if err != nil {
		t.Fatal(err)
	}
	var nodeRemap [][2]int
	for _, track := range run.Tracks {
		nodeRemap = append(nodeRemap, [2]int{int(track.Values[0]), track.Node})
	}
	if !slices.Equal(nodeRemap, [][2]int{{1, 1}, {2, 0}}) || !slices.Equal(unmatched, []string{"Tail"}) || len(both.Clips) != 2 || len(hero.Clips) != 1 {
		t.Errorf("the track node mapping is %v and unmatched is %v; %d clips, and %d in the original", nodeRemap, unmatched, len(both.Clips), len(hero.Clips))
	}
	if replaced, _, err := hero.WithClips(newAnimatedModel(t, "Idle", "Hat")); err != nil || len(replaced.Clips) != 1 || len(replaced.Clips[0].Tracks) != 1 {
		t.Errorf("a clip of the same name was not replaced: %v", err)
	}
	if _, _, err := hero.WithClips(newAnimatedModel(t, "Swim", "Fin")); err == nil || !strings.Contains(err.Error(), `no joint "Fin": it has "mixamorig:Hips"`) {
		t.Errorf("a clip that matches nothing: %v", err)
	}
}

func TestNamePrefixIsOptional(t *testing.T) {
	model := newAnimatedModel(t, "Armature|Walk", "mixamorig:Hips", "left:Hand", "right:Hand", "rig:Head", "Head")
	if clip, err := model.Clip("Walk"); err != nil || clip != model.Clips[0] {
		t.Errorf("found %v: %v", clip, err)
	}
	if count := testing.AllocsPerRun(10, func() { _, _ = model.Clip("Walk") }); count > 0 {
		t.Errorf("Clip allocates %v times, expected 0", count)
	}
	for name, expected := range map[string]string{"Hips": "mixamorig:Hips", "Head": "Head", "Hand": ""} {
		node, err := model.Skeleton.Find(name)
		if (err != nil) != (expected == "") || err == nil && model.Skeleton.Nodes[node].Name != expected {
			t.Errorf("%q found node %d, expected %q: %v", name, node, expected, err)
		}
	}
}

func TestClipErrorsSuggestTheFix(t *testing.T) {
	model := newAnimatedModel(t, "Armature|Walk", "Hips")
	if _, err := model.Clip("walk"); err == nil || !strings.Contains(err.Error(), `did you mean "Walk"?`) {
		t.Errorf("a name in the wrong case: %v", err)
	}
	model.Clips = append(model.Clips, newAnimatedModel(t, "Swim", "Body", "Fin").Clips...)
	for _, name := range []string{"Swim", "1"} {
		if _, err := model.Clip(name); err == nil || !strings.Contains(err.Error(), "WithClips") {
			t.Errorf("an appended clip: %v", err)
		}
	}
	if _, _, err := model.WithClips(nil); err == nil {
		t.Error("WithClips(nil) succeeded, expected an error")
	}
	if _, err := asset.NewModel(nil); err == nil {
		t.Error("NewModel(nil) succeeded, expected an error")
	}
}
