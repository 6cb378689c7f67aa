// Package webgpu implements driver.Device on a browser's WebGPU, for GOOS=js. The other half is gpu.js in internal/browser.
package webgpu
