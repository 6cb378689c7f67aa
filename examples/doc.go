// Package examples contains short programs and graphs to copy from.
//
//   - Start a game: first, then character. For a whole level, with shadows, shaders and collision: dungeon.
//   - Fit Sinew into one that exists: ownstorage, ownpipeline, frames, streaming.
//   - Run without a GPU: server.
//   - Write a graph: flock, fluid, terrain, traffic. See one with sinew view, or read it from [Graphs].
//   - Animate a crowd on the GPU: army.
//   - Write a material shader: materials. See one with sinew view --material, or read it from [Materials].
package examples
