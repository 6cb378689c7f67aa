package components_test

import (
	"fmt"

	"github.com/sinew/sinew/components"
)

func ExampleShader_UnmarshalText() {
	var shader components.Shader
	fmt.Println(shader.UnmarshalText([]byte(" Glass\n")), shader)
	fmt.Println(shader.UnmarshalText([]byte("toon")) != nil, shader)
	// Output:
	// <nil> glass
	// true glass
}

func ExampleShape_Bounds() {
	ring := components.Shape{Kind: components.Torus, Radius: components.Float(2), Tube: components.Float(0.25)}
	fmt.Println(ring.Bounds().Size())
	// Output: [4.5 0.5 4.5]
}
