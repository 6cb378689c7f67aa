// Package parallel is a worker pool that distributes a frame's work over cores.
//
//   - Run a [Job] and wait for it: [Pool.Run], or [Pool.RunShortJob] for a short one.
//   - Run one asynchronously: [Pool.Start], then [Pool.Wait].
package parallel
