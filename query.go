package sinew

import (
	"errors"
	"fmt"
	"iter"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
	"github.com/sinew/sinew/systems/skinning"
)

// View returns the last frame's main camera, to project points onto the image and to convert pixels to rays.
// Within Options.OnOverlay it is that of the frame about to be drawn.
func (e *Engine) View() *systems.View { return e.frame.Camera() }

// Events returns the animation events that the last frame passed. The next frame reuses the slice.
func (e *Engine) Events() []systems.Event { return e.frame.Events }

// Raycast returns the nearest mesh or shape that a ray hits, as the last frame posed it, whether or not the camera saw it.
func (e *Engine) Raycast(ray systems.Ray, filter raycast.Filter) (raycast.Hit, bool) {
	return e.caster.Cast(&e.frame, ray, filter)
}

// CastSphere is [Engine.CastCapsule] for a sphere whose centre moves along ray.
func (e *Engine) CastSphere(ray systems.Ray, radius float32, filter raycast.Filter) (raycast.Hit, bool) {
	return e.CastCapsule(raycast.Capsule{A: ray.Origin, B: ray.Origin, Radius: radius}, ray.Direction, filter)
}

// CastCapsule returns the first mesh or shape of the last frame that blocks a capsule moving along direction. A surface that
// the capsule already touches or overlaps is hit at Distance 0 if the capsule moves into it, and not if it moves along or out of it.
func (e *Engine) CastCapsule(capsule raycast.Capsule, direction mgl32.Vec3, filter raycast.Filter) (raycast.Hit, bool) {
	return e.caster.CastCapsule(&e.frame, capsule, direction, filter)
}

// FindOverlap returns the mesh or shape of the last frame that a capsule overlaps deepest. A shape is solid, and a mesh is a surface.
func (e *Engine) FindOverlap(capsule raycast.Capsule, filter raycast.Filter) (raycast.Hit, bool) {
	return e.caster.FindOverlap(&e.frame, capsule, filter)
}

// MoveCapsule returns the displacement of a capsule that is pushed out of what it overlaps, and then moves by motion and
// slides along what blocks it. Add that to the character's position. filter.MaxDistance is ignored.
func (e *Engine) MoveCapsule(capsule raycast.Capsule, motion mgl32.Vec3, filter raycast.Filter) mgl32.Vec3 {
	return e.caster.MoveCapsule(&e.frame, capsule, motion, filter)
}

// Joint returns the world-space matrix that a joint of an entity's model had in the last frame, whether or not the
// camera saw it. The empty name gives the matrix that the model is drawn with: the entity's own, with its parents and
// Mesh.Centered applied.
func (e *Engine) Joint(id uint64, name string) (mgl32.Mat4, error) {
	item, slot, err := e.findPosed(id)
	if err != nil {
		return mgl32.Ident4(), err
	}
	if name == "" {
		return item.Matrix, nil
	}
	if item.Model == nil {
		return item.Matrix, fmt.Errorf("entity %d has no model, so no joint %q", id, name)
	}
	node, err := item.Model.Skeleton.Find(name)
	if err != nil {
		return item.Matrix, fmt.Errorf("entity %d: %s: %w", id, item.Model.Name, err)
	}
	return item.Matrix.Mul4(e.frame.GetExactPose(slot).Nodes[node]), nil
}

// Surfaces yields the triangles of an entity's model as the last frame posed it, but for the parts that Mesh.Parts hides.
// They are in model space, which [Engine.Joint] with the empty name takes to the world. The result keeps that pose, and
// may be used later, on any goroutine.
func (e *Engine) Surfaces(id uint64) (iter.Seq[skinning.Surface], error) {
	item, slot, err := e.findPosed(id)
	if err != nil {
		return nil, err
	}
	if item.Model == nil {
		return nil, fmt.Errorf("entity %d has no model", id)
	}
	return e.skinning.Surfaces(item.Model, e.frame.GetExactPose(slot), item.Parts), nil
}

func (e *Engine) findPosed(id uint64) (*scene.Instance, int, error) {
	if id == 0 {
		return nil, 0, errors.New("the ID 0 names no entity: give the item an ID")
	}
	slot, found := e.frame.FindSlot(id)
	if !found {
		return nil, 0, fmt.Errorf("entity %d was not in the last frame", id)
	}
	item := &e.frame.Instances[slot]
	if item.Pending {
		return nil, 0, fmt.Errorf("entity %d is not posed yet: within OnPose, ask the Pose, or ask before the frame", id)
	}
	return item, int(slot), nil
}
