// Package timeslice lets a long computation share a browser's one thread with frames and events, since WebAssembly has no
// preemption. On other platforms it costs nothing.
//
//   - Start such a computation, on its own goroutine: [Run].
//   - Mark where it may be suspended, in each of its long loops: [Yield].
package timeslice
