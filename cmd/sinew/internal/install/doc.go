// Package install fetches wgpu-native, for `sinew setup`. Nothing else in Sinew downloads anything.
//
//   - Put the library and its licence in a directory: [Install].
//   - Choose the platform or the directory: [Options].
package install
