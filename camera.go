package sinew

import (
	"cmp"
	"errors"
	"fmt"
	"image"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/lighting"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/internal/visibility"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
)

// cameraStages contains the stages that cache their results for one camera.
type cameraStages struct {
	// id is that of the camera's entity, or 0.
	id           uint64
	lights       lighting.Collector
	culler       visibility.Culler
	localCasters visibility.LocalCasterCuller
	lods         visibility.LODSelector
}

// findCameras sets the frame's ImageSize, and cameraSlots: first the main camera's, or -1 for the default one, and then those of
// the other viewports and of the targets. It leaves out a camera whose Viewport or Target is invalid, and returns the first such error.
func (e *Engine) findCameras() (err error) {
	frame := &e.frame
	if e.renderer != nil {
		frame.ImageSize = image.Pt(e.renderer.Size())
	}
	slots := frame.AppendInOrder(append(e.cameraSlots[:0], -1), func(c int) uint64 { return frame.Chunks[c].Cameras })
	e.cameraSlots = slots[:1]
	for _, slot := range slots[1:] {
		switch camera := frame.Instances[slot].Camera; {
		case camera.Inactive:
		case camera.Viewport.Valid || camera.Target != nil:
			if outputErr := e.checkOutput(camera); outputErr != nil {
				err = cmp.Or(err, fmt.Errorf("%s: %w", frame.Describe(slot), outputErr))
			} else {
				e.cameraSlots = append(e.cameraSlots, slot)
			}
		case slots[0] < 0:
			slots[0] = slot
		}
	}
	for i := 1; i < len(e.cameraSlots) && slots[0] < 0; i++ {
		if frame.Instances[slots[i]].Camera.Viewport.Valid {
			slots[0] = slots[i]
			e.cameraSlots = slices.Delete(e.cameraSlots, i, i+1)
		}
	}
	return err
}

// checkOutput validates the Viewport or Target of a camera that is to follow those in cameraSlots.
func (e *Engine) checkOutput(camera *components.Camera) error {
	const limit = 1 + 1e-6
	hasSameTarget := func(slot int) bool { return e.frame.Instances[slot].Camera.Target == camera.Target }
	switch v, target := camera.Viewport.Value, camera.Target; {
	case target == nil:
		if !(min(v.X, v.Y, v.Width, v.Height) >= 0 && max(v.X+v.Width, v.Y+v.Height) <= limit) {
			return fmt.Errorf("Camera.Viewport is %+v, expected a rectangle within [0, 1] on both axes", v)
		}
	case camera.Viewport.Valid:
		return errors.New("the Camera has both a Viewport and a Target, expected at most one")
	case target.RGBE || target.Image == nil || target.Image.Rect.Empty():
		return fmt.Errorf("Camera.Target %q is RGBE or has no pixels, expected a texture from asset.NewRenderTarget", target.Name)
	case target.Compressed != nil:
		return fmt.Errorf("Camera.Target %q is compressed, expected a texture from asset.NewRenderTarget", target.Name)
	case slices.ContainsFunc(e.cameraSlots[1:], hasSameTarget):
		return fmt.Errorf("Camera.Target %q is also that of an earlier camera, expected one active camera for each target", target.Name)
	}
	return nil
}

// newView returns the view of a camera, at the size of its target or viewport.
func (e *Engine) newView(camera *components.Camera, matrix mgl32.Mat4) (systems.View, error) {
	size := e.frame.ImageSize
	if camera.Target != nil {
		camera.Target.ReadPixels(func(pixels *image.NRGBA, _ uint64) { size = pixels.Rect.Size() })
	} else if camera.Viewport.Valid {
		size = camera.Viewport.Value.ToPixels(size.X, size.Y).Size()
	}
	return systems.NewView(*camera, matrix, size.X, size.Y)
}

// predictViews sets the frame's pose views. A camera that depends on animation, as the default one does, keeps the last frame's.
func (e *Engine) predictViews() {
	frame := &e.frame
	frame.OtherPoseViews = resize.Zeroed(frame.OtherPoseViews, len(e.cameraSlots)-1)
	for i, slot := range e.cameraSlots {
		poseView := &frame.PoseView
		if i > 0 {
			poseView = &frame.OtherPoseViews[i-1]
		}
		if i < frame.GetCameraCount() && e.hasViews {
			*poseView = *frame.GetViewSet(i).Camera()
		}
		if slot < 0 {
			continue
		}
		if camera := &frame.Instances[slot]; (camera.Parent == nil || camera.Parent.ID == 0) && !camera.Camera.ModelCamera.Valid {
			if view, err := e.newView(camera.Camera, camera.Transform.Matrix()); err == nil {
				*poseView = view
			}
		}
	}
}

// updateMainView sets the view of the main camera, or of a default camera if there is none.
func (e *Engine) updateMainView() error {
	frame := &e.frame
	if e.hasViews = true; e.cameraSlots[0] >= 0 {
		return e.setCameraFromSlot(0, e.cameraSlots[0])
	}
	orbit := components.OrbitAround(computeFramingBounds(frame), float32(max(frame.ImageSize.X, 1))/float32(max(frame.ImageSize.Y, 1)))
	transform := orbit.Transform()
	return e.setCamera(0, 0, &components.Camera{Near: orbit.Distance / 1000}, transform.Matrix())
}

// updateOtherViews sets the views of the other cameras. It leaves out those that are invalid, and returns the first error.
func (e *Engine) updateOtherViews() (err error) {
	frame, count := &e.frame, 1
	for _, slot := range e.cameraSlots[1:] {
		if viewErr := e.setCameraFromSlot(count, slot); viewErr != nil {
			err = cmp.Or(err, fmt.Errorf("%s: %w", frame.Describe(slot), viewErr))
		} else {
			count++
		}
	}
	if count < len(e.cameras) {
		e.setCameraCount(count)
	}
	return err
}

// setCamera sets the view of the camera with this index, which may be the one after the last.
func (e *Engine) setCamera(index int, id uint64, camera *components.Camera, matrix mgl32.Mat4) error {
	view, err := e.newView(camera, matrix)
	if err != nil {
		return err
	}
	if index == len(e.cameras) {
		e.setCameraCount(index + 1)
	}
	first := &e.frame.GetViewSet(index).Views[0]
	first.Camera, first.Viewport, e.cameras[index].id = view, image.Rect(0, 0, view.Width, view.Height), id
	return nil
}

func (e *Engine) setCameraCount(count int) {
	e.cameras = resize.Zeroed(e.cameras, count)
	e.frame.SetCameraCount(count)
}

// cullCameras computes each camera's lights, visible sets and levels of detail.
func (e *Engine) cullCameras() (err error) {
	frame, env := &e.frame, &e.renderer.Environment
	for i := range frame.SelectCameras {
		camera := &e.cameras[i]
		shadowLight, lightErr := camera.lights.Collect(frame, env)
		if err = cmp.Or(err, lightErr); i > 0 {
			camera.culler.ShareBounds(&e.cameras[0].culler)
		}
		e.stats.Visible += camera.culler.Cull(shadowLight, env.ShadowDistance.Or(0))
		e.renderer.ResolveLights(frame)
		camera.localCasters.Cull(frame)
		camera.lods.Interactive = e.hasWindow
		camera.lods.Select(frame, env.LODError)
	}
	return err
}

// FindView is [Engine.View] for the camera of the entity with this ID. It returns nil if the last frame did not draw that.
// Its pixels start at the top left corner of the camera's viewport or target. It is valid until the next frame.
func (e *Engine) FindView(id uint64) *systems.View {
	for i := range e.cameras {
		if e.cameras[i].id == id && id != 0 {
			return e.frame.GetViewSet(i).Camera()
		}
	}
	return nil
}

// computeFramingBounds returns the box around the instances, but not their poses, so that the default camera does not shake.
func computeFramingBounds(frame *scene.Frame) asset.Bounds {
	box := asset.EmptyBounds()
	for c := range frame.Chunks {
		chunk := &frame.Chunks[c]
		if chunk.Dynamic == 0 && chunk.Occupied != 0 {
			box.Merge(chunk.Bounds)
			continue
		}
		for slot := range scene.Slots(c, chunk.Occupied) {
			switch instance := &frame.Instances[slot]; {
			case instance.Hidden || instance.CollisionOnly:
			case instance.Domain != nil && instance.FramingBounds != nil && instance.HasWorldSpacePoints:
				box.Merge(*instance.FramingBounds)
			case instance.Domain != nil && instance.FramingBounds != nil:
				box.Merge(instance.FramingBounds.Transformed(&instance.Matrix))
			case instance.Domain != nil || instance.Model == nil || instance.Pose == &instance.Model.Rest:
				box.Merge(instance.Bounds)
			case instance.Animator != nil && instance.Animator.Root.Mode == components.RootInPose:
				box.Merge(animation.FramingBounds(instance.Model, instance.Animator.Clip).Transformed(&instance.Matrix))
			default:
				box.Merge(instance.Model.Bounds.Transformed(&instance.Matrix))
			}
		}
	}
	// Beyond this, squared distances overflow.
	const maxDistance = 1e17
	if !(max(box.Min.Len(), box.Max.Len()) < maxDistance) {
		return asset.EmptyBounds()
	}
	return box
}
