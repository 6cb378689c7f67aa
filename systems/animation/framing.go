package animation

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/extract"
	"github.com/sinew/sinew/internal/rig"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

type framingKey struct{ clip *asset.Clip }

// FramingBounds returns the model-space box for a camera to frame while a model plays the clip with this name. That is
// its box at rest, unless the clip takes it far outside, as when it grows from scale 0. The result is cached.
func FramingBounds(model *asset.Model, clipName string) asset.Bounds {
	clip, err := model.Clip(clipName)
	if err != nil || model.Rig == nil {
		return model.Bounds
	}
	return rig.Derive(model.Rig, framingKey{clip}, func() asset.Bounds {
		swept := sampleClipBounds(model, clipName, float64(clip.Duration))
		margin := mgl32.Vec3{1, 1, 1}.Mul(model.Bounds.Size().Len() / 2)
		allowed := asset.Bounds{Min: model.Bounds.Min.Sub(margin), Max: model.Bounds.Max.Add(margin)}
		merged := allowed
		if merged.Merge(swept); merged == allowed {
			return model.Bounds
		}
		swept.Merge(model.Bounds)
		return swept
	})
}

func sampleClipBounds(model *asset.Model, clipName string, duration float64) asset.Bounds {
	const intervalCount = 32
	box, mesh := asset.EmptyBounds(), components.Mesh{Model: model}
	system, err := New()
	if err != nil {
		return box
	}
	var frame scene.Frame
	var extractor extract.Extractor
	for i := range intervalCount + 1 {
		extractor.Add(systems.Item{Mesh: &mesh, Animator: &components.Animator{Clip: clipName, Mode: components.Once, Time: duration * float64(i) / intervalCount}})
	}
	if extractor.Extract(&frame) != nil || system.Update(&frame) != nil {
		return box // The frame that plays the clip reports the error.
	}
	for i := range len(frame.Slots) {
		box.Merge(frame.Instances[i].Bounds)
	}
	return box
}
