package asset

import "github.com/sinew/sinew/shaders"

// A ComputeShader is a parsed .computeShader file: WGSL, and a header that declares its bindings.
// Read one with loaders.ComputeShader.
type ComputeShader struct {
	// Name is the file's path.
	Name     string
	Bindings []ShaderBinding
	Params   []ShaderParam
	Textures []ShaderTexture
	Code     shaders.Code
}

// A ShaderBinding is an array that a compute shader reads, or reads and writes.
type ShaderBinding struct {
	Name   string
	Writes bool
	// Element is the array's WGSL element type: f32, vec2<f32>, vec4<f32>, u32, i32, atomic<u32> or atomic<i32>.
	Element string
	// Lanes is the number of f32 components per point, 1 or 3, if the header declares it, and otherwise 0.
	Lanes int
	Line  shaders.Line
}

// A ShaderParam is a member of a shader's params.
type ShaderParam struct {
	Name string
	// Type is float, int, uint, bool, vec2, vec3, vec4 or color, or in a compute shader mat4.
	Type string
	// Default has a number for each of the type's components.
	Default []float64
	Line    shaders.Line
}
