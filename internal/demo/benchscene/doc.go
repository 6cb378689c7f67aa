// Package benchscene lays out many copies of a model, each at its own time in a clip, for the tool and the benchmarks.
//
//   - Create a crowd: [New].
//   - Add it to a frame and frame it with a camera: [Crowd.Item], [Crowd.Bounds].
//   - Pose and skin it with no engine or GPU: [Crowd.NewCPUBenchmark], then [CPUBenchmark.Pose] and [CPUBenchmark.Skin].
package benchscene
