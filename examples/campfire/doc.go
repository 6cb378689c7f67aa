// Command campfire shows particles with no WGSL. Drag to orbit, and press space to throw sparks.
//
//   - Make a flame, smoke and embers from sim.particles and a Sprite: effects.go.
//   - Emit a burst from the game: main.
//   - Leave a trail in world space behind a moving emitter: newFirefly.
//   - Play a flipbook over each particle's life: newSmoke and paintSmokeSheet.
package main
