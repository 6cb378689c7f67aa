// Package jsondecode reads JSON into tagged structs, as [Unmarshal] describes. It uses no unsafe code.
//
// The glTF reader uses it instead of encoding/json/v2, with which the seven models of bench's BenchmarkLoad take 1.2 to
// 1.8 times as long to load (Go 1.27.5, AMD EPYC, the best of 240 loads in alternating runs): CesiumMan 0.76 ms against
// 0.58, and KayKit_Knight 27.9 ms against 15.5. By default that package also rejects integers written as 1.0, which glTF
// allows, and it cannot count its allocations against a memory limit.
package jsondecode
