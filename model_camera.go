package sinew

import (
	"errors"
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
)

// resolveCamera returns the Camera of the instance in slot and its matrix, with those of its ModelCamera if it has one.
func (e *Engine) resolveCamera(slot int) (components.Camera, mgl32.Mat4, error) {
	owner := &e.frame.Instances[slot]
	camera := *owner.Camera
	if !camera.ModelCamera.Valid {
		return camera, owner.Matrix, nil
	}
	if owner.Mesh == nil && owner.Parent != nil {
		if parent, found := e.frame.FindSlot(owner.Parent.ID); found {
			slot, owner = int(parent), &e.frame.Instances[parent]
		}
	}
	index := camera.ModelCamera.Value
	switch {
	case owner.Model == nil:
		return camera, owner.Matrix, errors.New("Camera.ModelCamera is set, expected a model in the entity's Mesh or else in its Parent's")
	case index < 0 || index >= len(owner.Model.Cameras):
		return camera, owner.Matrix, fmt.Errorf("Camera.ModelCamera is %d, expected an index in [0, %d), the cameras of %s", index, len(owner.Model.Cameras), owner.Model.Name)
	}
	from := owner.GetModelCamera(index)
	camera.FOV, camera.Height, camera.Near, camera.Far = from.FOV, mgl32.Abs(from.Height), from.Near, from.Far
	return camera, owner.Matrix.Mul4(e.frame.GetExactPose(slot).Nodes[from.Node]), nil
}

// setCameraFromSlot is setCamera for the instance in slot.
func (e *Engine) setCameraFromSlot(index, slot int) error {
	camera, matrix, err := e.resolveCamera(slot)
	if err != nil {
		return err
	}
	return e.setCamera(index, e.frame.Instances[slot].ID, &camera, matrix)
}
