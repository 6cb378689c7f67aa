// Package cocoa gives a macOS window the Metal layer that a surface needs. It uses no cgo, so that it can be compiled
// and vetted on other systems.
//
//   - Load the framework: [Start].
//   - Give a window its layer: [AddMetalLayer].
//   - Follow the screen's density: [SetLayerScale].
package cocoa
