package animation_test

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
)

func (f *systemFixture) addChild(id uint64, parent components.Parent, offset mgl32.Vec3) {
	f.addItem(systems.Item{ID: id, Parent: &parent, Transform: &components.Transform{Position: offset}})
}

func TestChildrenFollowInTheSameFrame(t *testing.T) {
	source := newChain("a", "hand")
	source.Clips, source.Nodes[0].Scale = []*asset.Clip{newSlideClip("slide", 1, 0, 4)}, mgl32.Vec3{100, 100, 100}
	f := newFixture(t, source)
	f.transform.Position = mgl32.Vec3{0, 0, 5}
	f.addChild(3, components.Parent{ID: 2}, mgl32.Vec3{0, 0, 1}) // added before its parent
	f.addChild(2, components.Parent{ID: 1, Joint: "hand"}, mgl32.Vec3{0, 1, 0})
	f.addChild(4, components.Parent{}, mgl32.Vec3{9, 0, 0})
	f.runFrame(0.5)
	for i, expected := range []mgl32.Vec3{{2, 101, 6}, {2, 101, 5}, {9, 0, 0}} {
		expectNear(t, "a child", f.frame.Items[i+1].Matrix.Col(3).Vec3(), expected, 1e-4)
	}
}

func TestCenteringMovesTheModelAndNotItsChildren(t *testing.T) {
	source := newChain("a")
	source.Nodes[0].Mesh = []*asset.Geometry{{Positions: []mgl32.Vec3{{0, 0, 0}, {2, 0, 0}, {0, 4, 0}}}}
	f := newFixture(t, source)
	f.mesh.Centered = true
	f.addChild(2, components.Parent{ID: 1}, mgl32.Vec3{})
	f.runFrame(0)
	expectNear(t, "the model's far corner", f.frame.Items[0].Bounds.Max, mgl32.Vec3{1, 2, 0}, 0)
	expectNear(t, "the child", f.frame.Items[1].Matrix.Col(3).Vec3(), mgl32.Vec3{}, 0)
}

func TestMissingParentHidesDescendants(t *testing.T) {
	f := newSingleNodeFixture(t)
	f.addChild(2, components.Parent{ID: 99}, mgl32.Vec3{})
	f.addChild(3, components.Parent{ID: 2}, mgl32.Vec3{})
	for _, expected := range []bool{true, false} {
		f.runFrame(0)
		for _, item := range f.frame.Items[1:] {
			if item.Parent.Lost != expected || item.Hidden != expected {
				t.Errorf("entity %d: lost %v and hidden %v, expected %v", item.ID, item.Parent.Lost, item.Hidden, expected)
			}
		}
		f.frame.Items[1].Parent.ID = 1
	}
}

func TestParentErrors(t *testing.T) {
	f := newSingleNodeFixture(t)
	f.addChild(2, components.Parent{ID: 3}, mgl32.Vec3{})
	f.addChild(3, components.Parent{ID: 2}, mgl32.Vec3{})
	if f.expectError("its own ancestor"); !f.frame.Items[1].Hidden || !f.frame.Items[2].Hidden || f.frame.Items[0].Hidden {
		t.Error("expected only the entities in the cycle to be hidden")
	}
	*f.frame.Items[1].Parent = components.Parent{ID: 1, Joint: "hand"}
	f.expectError("entity 2", `no joint "hand"`, `"a"`)
}

func TestChildrenAreHiddenWithTheirParent(t *testing.T) {
	f := newSingleNodeFixture(t)
	f.addChild(2, components.Parent{ID: 1}, mgl32.Vec3{})
	f.mesh.Hidden = true
	if f.runFrame(0); !f.frame.Items[1].Hidden || f.frame.Items[1].Parent.Lost {
		t.Errorf("the child is %+v, expected Hidden and not Lost", f.frame.Items[1])
	}
}

func TestParentWithNilModel(t *testing.T) {
	f := newSingleNodeFixture(t)
	f.addChild(2, components.Parent{ID: 1, Joint: "a"}, mgl32.Vec3{})
	f.addChild(3, components.Parent{ID: 1}, mgl32.Vec3{})
	jointChild, entityChild := &f.frame.Items[1], &f.frame.Items[2]
	f.mesh.Model = nil
	if f.runFrame(0); !jointChild.Hidden || jointChild.Parent.Lost || entityChild.Hidden {
		t.Errorf("expected only the child of a joint to be hidden, and not Lost: %+v and %+v", jointChild, entityChild)
	}
	f.mesh.Hidden = true
	if f.runFrame(0); !entityChild.Hidden {
		t.Error("the child of a hidden mesh is visible, expected hidden")
	}
}
