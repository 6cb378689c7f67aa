// Package gltftest builds glTF files, valid or not, for tests and for the generator of the built-in character.
//
//   - Start a file: [New].
//   - Add numbers: [Accessor], [File.Floats], [File.View].
//   - Add a mesh or a texture: [File.Triangle], [File.Node], [File.Texture].
//   - Add or change anything else: [File.Add], [File.At].
//   - Get its bytes: [File.GLB], [File.GLTF], or [Pack] for JSON of your own.
package gltftest
