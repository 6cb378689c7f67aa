//go:build race

package testenv

// Race is true if the race detector is on. It makes sync.Pool drop items at random, so that calls to the GPU allocate.
const Race = true
