package webgpu

// The functions of gpu.js. Every parameter is a float64, which represents each handle, address and size exactly, where a
// 64-bit integer would become a BigInt. Each returns a negative value after an exception.

//go:wasmimport sinew.gpu create
func create(device, kind, parent, descriptor float64) int32

//go:wasmimport sinew.gpu release
func release(handle float64) int32

//go:wasmimport sinew.gpu record
func record(command, target, a, b, c, d, e float64) int32

//go:wasmimport sinew.gpu setViewport
func setViewport(pass float64, x, y, width, height, minDepth, maxDepth float32) int32

//go:wasmimport sinew.gpu writeBuffer
func writeBuffer(device, buffer, offset, data, size float64) int32

//go:wasmimport sinew.gpu writeTexture
func writeTexture(device, destination, data, size, layout, extent float64) int32

//go:wasmimport sinew.gpu submit
func submit(device, commandBuffer float64) (unfinishedCount int32)

//go:wasmimport sinew.gpu hasFailure
func hasFailure(device float64) int32

//go:wasmimport sinew.gpu startMap
func startMap(device, buffer float64) int32

// getMapState returns 0 for unmapped, 1 for mapped and 2 for pending.
//
//go:wasmimport sinew.gpu getMapState
func getMapState(buffer float64) int32

//go:wasmimport sinew.gpu readMapped
func readMapped(buffer, destination float64) int32

//go:wasmimport sinew.gpu unmap
func unmap(buffer float64) int32

//go:wasmimport sinew.gpu getCanvasFormat
func getCanvasFormat() int32

//go:wasmimport sinew.gpu configureSurface
func configureSurface(device, surface, configuration float64) int32

//go:wasmimport sinew.gpu acquireTexture
func acquireTexture(surface float64) int32

//go:wasmimport sinew.gpu present
func present(device, surface, texture float64) int32
