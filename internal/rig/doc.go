// Package rig contains the engine-internal data of a model.
//
//   - Compute a pose's matrices and bounds: [Rig.ComputePose].
//   - Cache derived data for a model's lifetime: [Derive].
package rig
