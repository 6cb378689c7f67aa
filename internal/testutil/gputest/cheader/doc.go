// Package cheader checks Go declarations against wgpu-native's C headers.
//
//   - Check structure layouts: [CheckStructs].
//   - Check constants: [CheckConstants].
//   - Check any C expression: [Check].
package cheader
