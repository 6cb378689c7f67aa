// Package sinew is a 3D subsystem for Go games: animated glTF models and compute-shader procgen, on WebGPU.
//
// An [Engine] takes a list of entities each frame, and runs four systems over it: animation sampling, skinning,
// sim.shader fixed steps, and the render pass.
//
//   - Draw to a window, to an image, or not at all: [New], [Options], [Engine.Image].
//   - Run a frame of an ecs world: [Engine.Update].
//   - Run a frame from a game's own storage: [Engine.Add], then [Engine.Frame].
//   - Draw health bars and text: [Engine.Overlay], placed with [Engine.View] in Options.OnOverlay.
//   - Draw lines, boxes and skeletons in the scene: [Engine.DebugLines].
//   - Ask about the last frame: [Engine.Events], [Engine.Joint], [Engine.Raycast], [Engine.Surfaces], [Engine.Stats].
//   - Collide with the scene: [Engine.CastSphere], [Engine.CastCapsule], [Engine.FindOverlap], [Engine.MoveCapsule].
//   - Free GPU memory now: [Engine.ReleaseModel], [Engine.ReleaseTexture].
//   - Load models: package loaders. Describe entities: package components. Open a window: package window.
package sinew
