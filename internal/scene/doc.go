// Package scene contains the [Frame], which the engine passes to each system in turn.
//
// Each entity keeps one [Instance] slot for as long as it is submitted. Slots are grouped in chunks of 64, and a
// [Chunk] has a bit mask for each kind of instance and each kind of change, so that systems skip what is unchanged.
package scene
