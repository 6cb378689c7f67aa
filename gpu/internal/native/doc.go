// Package native implements driver.Device with wgpu-native, which [Open] loads at run time, without cgo. Errors are
// synchronous, mapped ranges are the buffers' own memory, and Vulkan calls are intercepted to survive a device loss.
package native
