// Package driver is the contract between package gpu and a WebGPU back end. Package gpu validates arguments, applies
// defaults and builds descriptors; a back end only executes them.
//
//   - Implement a back end: [Device].
//   - Create and release objects: [Kind], [Descriptor].
//   - Record commands: [Command].
//   - Map buffers: [Mapping].
//
// Descriptors have the layout and the enumeration values of webgpu.h on a 64-bit platform, so C takes them as they
// are and JavaScript can read them from wasm memory.
package driver
