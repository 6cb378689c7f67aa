package scene

import (
	"iter"

	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/systems"
)

// ViewCount is the length of a ViewSet's Views.
const ViewCount = LocalShadowView + 1

// A ViewSet is what visibility computes for one camera.
type ViewSet struct {
	// Views contains the camera's view, then one for each shadow cascade, and then the LocalShadowView.
	Views [ViewCount]View
	// MaxPixelError and MaxTexelError are how far a level of detail may move a surface: on screen, and in a shadow map. 0 allows none.
	MaxPixelError, MaxTexelError float32
	// Lights contains the lights of the items and of their models, and the default sun.
	Lights       []Light
	Shadows      Shadows
	LocalShadows LocalShadows
}

// Camera returns the camera of the first view.
func (s *ViewSet) Camera() *systems.View { return &s.Views[0].Camera }

// GetMaxError returns the error that a level of detail may have in the view with this index, in its pixels.
func (s *ViewSet) GetMaxError(view int) float32 {
	switch view {
	case 0:
		return s.MaxPixelError
	case LocalShadowView:
		// Receivers are offset by enough for half a texel.
		return s.MaxTexelError / 2
	}
	return s.MaxTexelError
}

// GetActiveViews yields the indices of the views that are drawn, in order.
func (s *ViewSet) GetActiveViews() iter.Seq[int] {
	return Slots(0, 2<<s.Shadows.Count-1|uint64(min(len(s.LocalShadows.Maps), 1))<<LocalShadowView)
}

// GetVisibleInAnyView returns the slots of the chunk with this index that some view of the set draws.
func (s *ViewSet) GetVisibleInAnyView(chunk int) (mask uint64) {
	for i := range s.GetActiveViews() {
		mask |= s.Views[i].Chunks[chunk].Visible
	}
	return mask
}

// GetVisibleToAnyCamera is GetVisibleInAnyView for all of the frame's cameras.
func (f *Frame) GetVisibleToAnyCamera(chunk int) (mask uint64) {
	for i := range f.GetCameraCount() {
		mask |= f.GetViewSet(i).GetVisibleInAnyView(chunk)
	}
	return mask
}

// GetCameraCount returns the number of cameras, which is at least 1.
func (f *Frame) GetCameraCount() int { return 1 + len(f.otherViewSets) }

// SetCameraCount adds or removes the last cameras, and sizes every view for the store.
func (f *Frame) SetCameraCount(count int) {
	f.otherViewSets = resize.Zeroed(f.otherViewSets, count-1)
	for i := range count {
		for v := range ViewCount {
			view := &f.GetViewSet(i).Views[v]
			view.Chunks, view.Details = resize.Zeroed(view.Chunks, len(f.Chunks)), resize.Zeroed(view.Details, len(f.Instances))
		}
	}
}

// GetViewSet returns that of the camera with this index. It is valid until another camera is selected.
func (f *Frame) GetViewSet(index int) *ViewSet {
	switch index {
	case f.CameraIndex:
		return &f.ViewSet
	case 0:
		index = f.CameraIndex
	}
	return &f.otherViewSets[index-1]
}

// SelectCamera makes the frame's ViewSet that of the camera with this index, so that a stage handles one camera at a time.
// The caller must select 0 again afterwards.
func (f *Frame) SelectCamera(index int) {
	// The main camera's set is stored in the element of the one that is selected.
	for _, swapped := range [...]int{f.CameraIndex, index} {
		if swapped > 0 {
			f.ViewSet, f.otherViewSets[swapped-1] = f.otherViewSets[swapped-1], f.ViewSet
		}
	}
	f.CameraIndex = index
}

// SelectCameras selects each camera in turn and yields its index. It then selects the main one again.
func (f *Frame) SelectCameras(yield func(index int) bool) {
	defer f.SelectCamera(0)
	for index := range f.GetCameraCount() {
		if f.SelectCamera(index); !yield(index) {
			return
		}
	}
}

// IsOnLayers reports whether the instance's Mesh or Shape is on one of layers, which is a Camera's.
func (i *Instance) IsOnLayers(layers uint32) bool {
	return layers == 0 || i.Mesh != nil && layers>>i.Mesh.Layer&1 != 0 || i.Shape != nil && layers>>i.Shape.Layer&1 != 0
}
