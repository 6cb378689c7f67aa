// Command gen writes the kernels' assembly. It is a module of its own, so that users do not depend on avo.
//
// Each kernel is written once, in skin.go, locals.go and tree.go, for a [machine]. avo writes the amd64 machines'
// instructions, and a [listing] those of arm64 and WebAssembly, which avo does not know.
//
//   - Write the assembly again: go generate ./internal/kernel.
//   - Change an instruction set's code: avx.go, neon.go or wasm.go.
package main
