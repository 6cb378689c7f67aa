//go:build !js

package timeslice

// Run calls compute.
func Run(compute func()) { compute() }

// Yield does nothing, since the scheduler preempts goroutines here.
func Yield() {}
