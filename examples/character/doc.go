// Command character is a figure that you steer: it blends idle, walk and run, swings a sword while it moves, leaves
// footprints, and looks at whatever you click.
//
//	go run ./examples/character [Knight.glb]
//
// The argument is a character from a KayKit pack. Without it, Sinew's own plays.
//
//   - Open the window and read the keys and the gamepad: play and readInput, in main.go.
//   - Measure each gait's speed from its clip: rig.addGait.
//   - Blend the gaits and layer the swing: game.steer.
//   - Attach a sword to a socket: game.addSword.
//   - React to a clip's events: game.leaveFootprints.
//   - Find what was clicked: game.pick.
package main
