// Command streaming loads models on other goroutines while frames run, shows each in turn, and unloads it.
// It prints what each cost.
//
//	go run ./examples/streaming [MODEL...]
//
// To do the same:
//
//   - Load while frames run: game.runUntilLoaded.
//   - Free a model's GPU memory: game.unload.
//   - Read what a model cost: stream, with the Stats of the engine, the renderer and the device.
package main
