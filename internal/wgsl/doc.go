// Package wgsl analyzes and rewrites user compute shaders at the token level, before the compiler sees them.
//
//   - Validate a shader, convert its entry point to an ordinary function and fix its && and ||: [Analyze].
//   - Improve a compiler error: [CheckHalfPrecision], [ExplainScalarIndexing], [NewSizeLimitError].
package wgsl
