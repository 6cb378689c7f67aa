// Command server animates characters and hit-tests shots at them, with no GPU, no cgo and no wgpu-native.
// This builds it as a static program:
//
//	CGO_ENABLED=0 go build -tags nogpu ./examples/server
//
// To do the same:
//
//   - Animate without drawing: serve, with Options.NoGPU.
//   - Find where a joint is: [sinew.Engine.Joint].
//   - Hit-test a shot: castRay, with [sinew.Engine.Raycast].
package main
