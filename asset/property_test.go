package asset_test

import (
	"strings"
	"testing"

	"github.com/sinew/sinew/asset"
)

func TestInvalidPropertiesAreRejected(t *testing.T) {
	for expected, corrupt := range map[string]func(*asset.Property, *asset.PropertyTrack){
		`has no field "Colour"`:        func(p *asset.Property, _ *asset.PropertyTrack) { p.Field = "Colour" },
		`has no field "X"`:             func(p *asset.Property, _ *asset.PropertyTrack) { p.Field = "BaseColorMap.Texture.X" },
		"the field's type is string":   func(p *asset.Property, _ *asset.PropertyTrack) { p.Field = "Name" },
		"len(Rest) is 2, expected 4":   func(p *asset.Property, _ *asset.PropertyTrack) { p.Rest = []float32{0, 0} },
		"with a Material":              func(p *asset.Property, _ *asset.PropertyTrack) { p.Material = nil },
		"Property.Index is 0":          func(p *asset.Property, _ *asset.PropertyTrack) { p.Owner = asset.LightProperty },
		`expected "Hidden"`:            func(p *asset.Property, _ *asset.PropertyTrack) { p.Owner = asset.NodeProperty },
		"PropertyTrack.Property is 1":  func(_ *asset.Property, k *asset.PropertyTrack) { k.Property = 1 },
		"FirstValue is 3":              func(_ *asset.Property, k *asset.PropertyTrack) { k.FirstValue = 3 },
		"len(Times) is 0":              func(_ *asset.Property, k *asset.PropertyTrack) { k.Times = nil },
		"len(Values) is 0, expected 1": func(_ *asset.Property, k *asset.PropertyTrack) { k.Values = nil },
	} {
		property := asset.Property{Owner: asset.MaterialProperty, Material: asset.NewMaterial(), Field: "BaseColor"}
		track := asset.PropertyTrack{Times: []float32{0}, Values: []float32{1, 1}}
		corrupt(&property, &track)
		_, err := asset.NewModel(&asset.Source{
			Nodes: []asset.SourceNode{{Node: asset.NewNode("", -1)}}, Properties: []asset.Property{property},
			Clips: []*asset.Clip{{PropertyTracks: []asset.PropertyTrack{track}}},
		})
		if err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("the error is %v, expected one with %q", err, expected)
		}
	}
}
