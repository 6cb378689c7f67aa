package sinew_test

import (
	"fmt"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func ExampleEngine_FindView() {
	engine := must(sinew.New(sinew.Options{NoGPU: true}))
	defer engine.Close()
	var eyes [2]components.Transform
	above := components.LookAt(mgl32.Vec3{0, 20, 0.01}, mgl32.Vec3{})

	minimap := asset.NewRenderTarget(256, 256)

	// In each frame:
	engine.Add(sinew.Item{Transform: &above, Camera: &components.Camera{Height: 40, Target: minimap}})
	engine.Overlay().Image(16, 16, 256, 256, minimap)

	left, right := components.Viewport{Width: 0.5, Height: 1}, components.Viewport{X: 0.5, Width: 0.5, Height: 1}
	engine.Add(sinew.Item{ID: 1, Transform: &eyes[0], Camera: &components.Camera{Viewport: components.Some(left)}})
	engine.Add(sinew.Item{ID: 2, Transform: &eyes[1], Camera: &components.Camera{Viewport: components.Some(right)}})

	err := engine.Frame(0)
	fmt.Println(engine.FindView(2).Width, right.ToPixels(1280, 720), err)
	// Output: 640 (640,0)-(1280,720) <nil>
}
