// Package ktx2 reads two-dimensional KTX 2.0 textures in Basis Universal's ETC1S and UASTC encodings.
//
//   - Check a file's structure, and find its size: [Parse].
//   - Undo its supercompression, and check every block: [File.Decode].
//
// The result transcodes ETC1S to ETC2 or BC7, and UASTC to ASTC or BC7. Every WebGPU adapter has BC, or both ETC2 and ASTC.
//
// The container and BasisLZ are defined by the KTX 2.0 specification, and the block formats by the Khronos Data Format
// Specification.
package ktx2
