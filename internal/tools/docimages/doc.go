// Command docimages draws the manual's images of each feature and material option. From the root of the repository:
//
//	go run ./internal/tools/docimages
//
// Where to look:
//
//   - Add or change an image: the strips table, in strips.go.
//   - Change the scene that they share: scene.go.
package main
