package animation_test

import (
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/testutil/reference"
	"github.com/sinew/sinew/internal/testutil/scenetest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
)

func TestMain(m *testing.M) { testenv.Main(m) }

// A systemFixture runs the animation system on one animated entity, and on any others that a test adds.
type systemFixture struct {
	t      rapid.TB
	source *asset.Source
	system *animation.System
	frame  scenetest.Frame

	components.Animator
	transform components.Transform
	mesh      components.Mesh
}

func newFixture(t rapid.TB, source *asset.Source) *systemFixture {
	t.Helper()
	f := &systemFixture{t: t, source: source}
	var err error
	if f.mesh.Model, err = asset.NewModel(source); err != nil {
		t.Fatal(err)
	}
	if f.system, err = animation.New(); err != nil {
		t.Fatal(err)
	}
	f.addItem(systems.Item{ID: 1, Transform: &f.transform, Mesh: &f.mesh, Animator: &f.Animator})
	return f
}

func (f *systemFixture) addItem(item systems.Item) {
	f.frame.Add(item)
}

func (f *systemFixture) update(seconds float64) error {
	f.frame.Delta = seconds
	defer f.frame.ClearDirty()
	return f.system.Update(f.frame.Extract())
}

func (f *systemFixture) runFrame(seconds float64) {
	f.t.Helper()
	if err := f.update(seconds); err != nil {
		f.t.Fatal(err)
	}
}

// expectError runs a frame whose error must contain all substrings, and whose pose must nevertheless be finite.
func (f *systemFixture) expectError(substrings ...string) {
	f.t.Helper()
	err := f.update(0.1)
	for _, substring := range substrings {
		if err == nil || !strings.Contains(err.Error(), substring) {
			f.t.Fatalf("the error is %v, expected it to contain %q", err, substring)
		}
	}
	f.checkFinite()
}

func (f *systemFixture) checkFinite() {
	f.t.Helper()
	for i, matrix := range f.frame.Items[0].Pose.Nodes {
		for _, x := range matrix {
			if x-x != 0 {
				f.t.Fatalf("node %d is %v, expected finite values", i, matrix)
			}
		}
	}
}

func (f *systemFixture) findNode(name string) int {
	f.t.Helper()
	node, err := f.mesh.Model.Skeleton.Find(name)
	if err != nil {
		f.t.Fatal(err)
	}
	return node
}

// getJointMatrix returns a joint's matrix in world space.
func (f *systemFixture) getJointMatrix(name string) mgl32.Mat4 {
	item := &f.frame.Items[0]
	return item.Matrix.Mul4(item.Pose.Nodes[f.findNode(name)])
}

func (f *systemFixture) getJointPosition(name string) mgl32.Vec3 {
	return f.getJointMatrix(name).Col(3).Vec3()
}

// expectPose compares every node's matrix and morph weights with the reference's.
func (f *systemFixture) expectPose(expected reference.Pose, tolerance float64) {
	f.t.Helper()
	pose := f.frame.Items[0].Pose
	for i, source := range f.source.Nodes {
		node := f.findNode(source.Name)
		actual, matrix := reference.Matrix(pose.Nodes[node]), expected.World(f.source, i)
		for e := range actual {
			if !(math.Abs(actual[e]-matrix[e]) <= tolerance) {
				f.t.Fatalf("node %s is\n%vexpected\n%v", source.Name, actual, matrix)
			}
		}
		first, _ := f.mesh.Model.Skeleton.MorphRange(node)
		for k, weight := range expected[i].Weights {
			if actual := pose.MorphWeights[first+k]; !(math.Abs(float64(actual)-weight) <= tolerance) {
				f.t.Fatalf("weight %d of node %s is %v, expected %v", k, source.Name, actual, weight)
			}
		}
	}
}

func expectNear(t rapid.TB, label string, actual, expected mgl32.Vec3, tolerance float32) {
	t.Helper()
	if !(actual.Sub(expected).Len() <= tolerance) {
		t.Fatalf("%s is %v, expected %v", label, actual, expected)
	}
}

// newChain returns a chain of nodes, each 1 m above its parent.
func newChain(names ...string) *asset.Source {
	source := &asset.Source{Name: "chain"}
	for i, name := range names {
		node := asset.NewNode(name, i-1)
		node.Translation[1] = float32(min(i, 1))
		source.Nodes = append(source.Nodes, asset.SourceNode{Node: node})
	}
	return source
}

// newSlideClip returns a clip that moves node 0 along X.
func newSlideClip(name string, seconds, from, to float32) *asset.Clip {
	return &asset.Clip{Name: name, Tracks: []asset.Track{
		{Path: asset.Translation, Times: []float32{0, seconds}, Values: []float32{from, 0, 0, to, 0, 0}},
	}}
}

// newSingleNodeFixture returns a fixture with one node, "a", and the given clips.
func newSingleNodeFixture(t rapid.TB, clips ...*asset.Clip) *systemFixture {
	source := newChain("a")
	source.Clips = clips
	return newFixture(t, source)
}

func (f *systemFixture) expectX(expected float32) {
	f.t.Helper()
	expectNear(f.t, "node a", f.getJointPosition("a"), mgl32.Vec3{expected, 0, 0}, 1e-4)
}
