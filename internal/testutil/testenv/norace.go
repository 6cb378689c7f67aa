//go:build !race

package testenv

// Race is true if the race detector is on.
const Race = false
