// Package meshopt decompresses buffer views as KHR_meshopt_compression defines them, which includes all that
// EXT_meshopt_compression does. Describe one with a [Stream] and call [Stream.Decode].
package meshopt
