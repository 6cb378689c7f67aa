// Package reference poses and skins an asset.Source in plain float64, directly from glTF's formulas, for tests to
// compare with. It shares no code with the systems.
//
//   - Run a property under every kernel: [Check].
//   - Generate a random model: [Random.Source].
//   - Pose it: [Rest], [Sample], [Blend].
//   - Get the expected matrices and vertices: [Pose.World], [Pose.Triangles].
package reference
