package render_test

import (
	"fmt"
	"log"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
)

// An icon: a ring of green glass on a transparent background.
func Example() {
	engine, err := sinew.New(sinew.Options{Width: 128, Height: 128})
	if err != nil {
		log.Print(err)
		return
	}
	defer engine.Close()
	engine.Renderer().Environment.Transparent = true
	engine.Add(sinew.Item{
		Shape:    &components.Shape{Kind: components.Torus},
		Material: &components.Material{Shader: components.ShaderGlass, Glass: components.Glass{Tint: components.Some(mgl32.Vec3{0.1, 0.8, 0.4})}},
	})
	if err := engine.Frame(0); err != nil {
		log.Print(err)
		return
	}
	icon, err := engine.Image()
	if err != nil {
		log.Print(err)
		return
	}
	fmt.Println(icon.Bounds(), engine.Renderer().Stats().DrawCalls)
}
