package resize

import "slices"

// Zeroed preserves s's elements. It zeroes those that it adds, and those that it removes so that they retain nothing.
func Zeroed[T any](s []T, length int) []T {
	if length < len(s) {
		clear(s[length:])
		return s[:length]
	}
	return append(s, make([]T, length-len(s))...)
}

// Uninitialized resizes s, and leaves its elements' values unspecified.
func Uninitialized[T any](s []T, length int) []T { return slices.Grow(s[:0], length)[:length] }
