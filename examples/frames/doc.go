// Command frames reads back Sinew's frames as images without waiting for the GPU, as a 2D engine would, and composites them over
// a drawing of its own. It saves the result as frames.gif.
//
//   - Run a frame and read back the newest finished image: sprite.update, with the renderer's PollImage.
//   - Use a transparent background: record, with Environment.Transparent.
//   - Draw the image over your own: composite.
package main
