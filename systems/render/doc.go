// Package render draws each frame to a window or an image. The engine makes the [Renderer], runs it and closes it.
//
//   - Set the sky or image, the shadows, levels of detail and post-processing: [Renderer.Environment].
//   - Get the picture: [Renderer.Image], or [Renderer.PollImage] in every frame; [Renderer.Resize].
//   - Draw with a pipeline of your own: [Renderer.OnDraw].
//   - See what it cost: [Renderer.Stats].
//
// Models and textures are copied to the GPU when first drawn, and freed there once they are released or garbage collected.
package render
