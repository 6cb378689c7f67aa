// Command ownstorage keeps its entities in a plain slice, with no ECS. Space adds a runner, and a click removes one.
//
//   - Add your own entities: game.draw, with [sinew.Engine.Add].
//   - Find the one under the mouse: game.removeAt, with [sinew.Engine.Raycast].
//   - Show the frame's times and draws: game.showStats, with [sinew.Engine.Stats].
package main
