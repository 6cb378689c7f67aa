// Package wgpulib names the wgpu-native library and the directories that contain it, for the code that loads it and the
// code that installs it.
//
//   - Find the library to load: [Candidates].
//   - Find where to install it: [CacheDir], [FileName].
package wgpulib
