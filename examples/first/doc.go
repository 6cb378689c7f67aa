// Command first shows a walking figure in a window.
//
//   - Read a model from an embed.FS: [loaders.GLTF].
//   - Open a window and draw in it: [window.Open], [sinew.New].
//   - Run a frame: [sinew.Engine.Add] for each entity, then [sinew.Engine.Frame].
package main
