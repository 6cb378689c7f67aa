// Package procgen runs graphs of compute shaders over domains: sets of points whose columns live on the GPU.
//
//   - Describe a graph: [Op], with the ids and inputs that [SearchNodes] and [DescribeNode] list. Package lua reads one from a script.
//   - Check it without a GPU: [Checker].
//   - Draw it: give an entity a components.Domain. [System.Instance] then controls it.
//   - Run it without drawing: [System.Cook].
//   - Control it: [Instance.Set], [Instance.SetPaused], [Instance.Step], [Instance.Reset], [Instance.SetGraph].
//   - Spawn particles: [Instance.Emit], on a graph with sim.particles.
//   - Get its columns: [Instance.Read], or [Instance.ReadAsync] without blocking. For a mesh, also [Instance.Triangles].
//   - Get less: [Instance.ReadRangeAsync] for some points, and [Instance.ReadValuesAsync] for reductions.
//   - Get another result of the same solvers: [Instance.Output].
//
// docs/procgen.md is the manual, and docs/ops.md the reference of ops.
package procgen

//go:generate go run ./internal/opsdoc ../../docs/ops.md
