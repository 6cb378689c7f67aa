// Command ownpipeline opens the GPU itself, shares it with Sinew, and draws a ring with its own pipeline in Sinew's
// pass. They use one depth buffer, so the ring passes in front of the figure and behind it.
//
//   - Share a device: play, with [gpu.Open] and Options.Device.
//   - Create a pipeline that matches the pass: newRing.
//   - Draw with it: ring.draw, which is the renderer's OnDraw.
package main
