package animation

import (
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/rig"
)

// bakeProperties returns a clip's property tracks, which blend as morph weights do. A material's has the Node -1.
func bakeProperties(model *asset.Model, source *asset.Clip) (tracks []morphTrack) {
	for _, from := range source.PropertyTracks {
		property := &model.Properties[from.Property]
		keys := &asset.Track{Node: property.Index, Path: asset.Weights, Interpolation: from.Interpolation, Times: from.Times, Values: from.Values}
		switch property.Owner {
		case asset.MaterialProperty:
			keys.Node = -1
		case asset.LightProperty:
			keys.Node = model.Lights[property.Index].Node
		case asset.CameraProperty:
			keys.Node = model.Cameras[property.Index].Node
		case asset.NodeProperty:
		}
		tracks = append(tracks, morphTrack{newTrack(keys), model.Rig.Properties.FirstValues[from.Property] + from.FirstValue})
	}
	return tracks
}

type staticPartsKey struct{}

// attachProperties gives an instance the properties of its model at rest.
func (p *poseEvaluator) attachProperties(table *rig.PropertyTable) {
	item := p.item
	if item.Properties = nil; item.Animator != nil || table.Parents == nil {
		return
	}
	if item.Parts != nil {
		hideParts(item.Parts, item.Model, nil)
		return
	}
	// A static instance keeps its parts beyond the frame.
	item.Parts = rig.Derive(item.Model.Rig, staticPartsKey{}, func() []components.Part {
		parts := make([]components.Part, len(item.Model.Parts))
		hideParts(parts, item.Model, nil)
		return parts
	})
}

func hideParts(parts []components.Part, model *asset.Model, values []float32) {
	for i := range parts {
		parts[i].Hidden = parts[i].Hidden || model.Rig.Properties.IsHidden(model.Parts[i].Node, values)
	}
}

// blendProperties sets the current instance's properties to the weighted mean of p.clips. They are apart from its pose,
// which may be shared.
func (p *poseEvaluator) blendProperties(table *rig.PropertyTable) {
	const maxTrackWidth = rig.UVTransformSize
	p.reserve(0, maxTrackWidth)
	p.properties = p.allocator.allocateWeights(len(table.Rest))
	copy(p.properties, table.Rest)
	for _, clip := range p.clips {
		for _, track := range clip.properties {
			p.addTrack(p.properties, track, clip.time, table.Rest[track.first:], clip.weight)
		}
	}
}

// finishProperties stores the properties in the current instance, hides its parts, and reports whether they have changed.
func (p *poseEvaluator) finishProperties(table *rig.PropertyTable) (changed bool) {
	item, values := p.item, p.properties
	if table.InheritHidden(values); table.Parents != nil && slices.Contains(values[:len(table.Parents)], 1) {
		if item.Parts == nil {
			item.Parts = p.allocator.allocateParts(len(p.model.Parts))
		}
		hideParts(item.Parts, p.model, values)
	}
	key := rig.HashValues(0, values)
	item.Properties, item.PropertyKey, changed = values, key, key != item.PropertyKey
	return changed
}
