package main

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func newPartStrip(model *asset.Model) (strip, error) {
	s := strip{"extract-part", []tile{{label: "the model", subject: figure}}}
	for _, name := range []string{"Shirt", "Trousers"} {
		part, err := model.ExtractPart(name)
		if err != nil {
			return s, err
		}
		s.tiles = append(s.tiles, tile{label: fmt.Sprintf("ExtractPart(%q)", name), subject: pane, mesh: &components.Mesh{Model: part, Centered: true}})
	}
	return s, nil
}

func newLODStrip() strip {
	s := strip{name: "levels-of-detail"}
	for _, pixels := range []float32{0, 2, 8} {
		s.tiles = append(s.tiles, tile{label: fmt.Sprintf("LODError %g", pixels), subject: figure, environment: environment{LODError: components.Float(pixels)}})
	}
	return s
}

func newCollisionStrip() strip {
	box := asset.Box(0.9, 1, 0.6)
	collider := &components.Mesh{Model: box, CollisionOnly: true}
	return strip{"collision-only", []tile{
		{label: "drawn", subject: block, mesh: &components.Mesh{Model: box}},
		{label: "CollisionOnly", subject: block, mesh: collider},
		// The cast is against the frame of the previous tile.
		{label: "its bounds, and a sphere cast", subject: block, mesh: collider, annotate: func(engine *sinew.Engine) {
			engine.DebugLines().DrawBox(box.Bounds, withRotation(newTransform(0, 0.5, 0), 0.5, mgl32.Vec3{0, 1, 0}).Matrix(), greenLine)
			drawSphereCast(engine)
		}},
	}}
}
