// Package kernel contains the inner loops of posing and skinning, and the data layouts that they read.
//
// Each loop has a portable Go version, and AVX2, AVX-512, NEON and WebAssembly SIMD ones that ./gen writes. A [Set] is one choice of them.
// The assembly checks no bounds, so its tables are built here, by [NewTree] and [NewSpan], from checked indices.
//
//   - Select the kernels: [Choose], or each of [Sets].
//   - Read or write one node of a pose: [Get], [Put].
//   - Pose and blend: the methods of [Set].
//   - Hide the cache misses of a loop over large structs: [Prefetch].
//   - Skin a span: [Skinner.Stream], into memory from [AllocateAligned].
package kernel

//go:generate go run -C gen . -out ../kernels_amd64.s -stubs ../kernels_amd64.go -pkg kernel
//go:generate go run -C gen . -arm64 ../kernels_arm64
//go:generate go run -C gen . -wasm ../kernels_wasm
