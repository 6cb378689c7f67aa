// Package shaders contains Sinew's WGSL files and expands #include.
//
//   - [Source] returns built-in files as one module's text.
//   - [Expand] does the same for a user's file, and records the source location of each line.
//
// An include must be on its own line. The path is relative to the including file, or failing that to the root of
// the file system; a file is expanded once, however often it is included.
//
//	#include "noise.wgsl"
//	#include "@builtin::systems.procgen.grid"
package shaders
