// Package slicecast reinterprets slices of numbers, and of arrays of numbers, as raw memory.
//
//   - View a slice as another type without copying: [Cast].
//   - Check it for NaN and infinity: [Finite].
package slicecast
