// Command generate writes the character's GLB files into the current directory.
//
// The figure is modelled as signed distance fields (body.go), meshed finely (mesh.go), cut along the edges of its colours
// (paint.go), reduced (simplify.go), bound to a skeleton (weights.go) and animated (clips.go, gait.go). To give the same
// bytes everywhere it never ranges over a map, nor calls math.Exp, Pow or Hypot, which vary with the processor.
//
// Write the files again with go generate ./internal/demo/character.
package main
