package render_test

import (
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// Car paint: rough red metal under a smooth clearcoat.
func Example_layers() {
	engine, err := sinew.New(sinew.Options{})
	if err != nil {
		log.Print(err)
		return
	}
	defer engine.Close()
	ball := asset.Sphere(1)
	paint := ball.Materials[0]
	paint.BaseColor, paint.Metallic, paint.Roughness = mgl32.Vec4{0.6, 0.02, 0.02, 1}, 1, 0.5
	paint.Clearcoat, paint.ClearcoatRoughness = 1, 0.05
	engine.Add(sinew.Item{Mesh: &components.Mesh{Model: ball}})
	if err := engine.Frame(0); err != nil {
		log.Print(err)
	}
}
