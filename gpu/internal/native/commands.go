//go:build !wasm

package native

import (
	"slices"
	"unsafe"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// callChecked calls a function that has no result, and returns its error.
func (d *device) callChecked(function uintptr, args ...uintptr) error {
	d.call(function, args...)
	return d.takeError()
}

func (d *device) Record(command driver.Command, target driver.Handle, args driver.Args) error {
	// Every supported calling convention lets the callee ignore extra arguments.
	return d.callChecked(commandFunctions[command], target, args[0], args[1], args[2], args[3], args[4])
}

func (d *device) RecordCopy(command driver.Command, encoder driver.Handle, src, dst unsafe.Pointer, size *driver.Extent3D) error {
	return d.callChecked(commandFunctions[command], encoder, d.pin((*byte)(src)), d.pin((*byte)(dst)), d.pin(size))
}

func (d *device) SetBindGroup(command driver.Command, pass driver.Handle, index uint32, group driver.Handle, offsets []uint32) error {
	return d.callChecked(commandFunctions[command], pass, uintptr(index), group, uintptr(len(offsets)), d.pin(unsafe.SliceData(offsets)))
}

func (d *device) SetViewport(pass driver.Handle, viewport [6]float32) error {
	d.callFloats(wgpu.RenderPassEncoderSetViewport, pass, viewport)
	return d.takeError()
}

func (d *device) WriteBuffer(buffer driver.Handle, offset int, data []byte) error {
	return d.callChecked(wgpu.QueueWriteBuffer, d.queue, buffer, uintptr(offset), d.pin(&data[0]), uintptr(len(data)))
}

func (d *device) WriteTexture(dst *driver.TexelCopyTextureInfo, data []byte, layout *driver.TexelCopyBufferInfo, size *driver.Extent3D) error {
	return d.callChecked(wgpu.QueueWriteTexture, d.queue, d.pin(dst), d.pin(&data[0]), uintptr(len(data)), d.pin(layout), d.pin(size))
}

func (d *device) Submit(commandBuffer driver.Handle) (uint64, error) {
	if err := d.probeLoss(); err != nil {
		return 0, err
	}
	d.word = uint64(commandBuffer)
	submission := d.call(wgpu.QueueSubmitForIndex, d.queue, 1, d.pin(&d.word))
	return uint64(submission), d.takeError()
}

func (d *device) Poll() error { return d.callChecked(wgpu.DevicePoll, d.handle, 0, 0) }

func (d *device) Wait(submission uint64) error {
	d.word = submission
	return d.callChecked(wgpu.DevicePoll, d.handle, 1, driver.Select(submission != 0, d.pin(&d.word), 0))
}

func (d *device) Map(m *driver.Mapping) error {
	d.pendingMaps = slices.DeleteFunc(d.pendingMaps, func(other *driver.Mapping) bool { return other == m || other.State != driver.MapPending })
	d.pendingMaps = append(d.pendingMaps, m)
	info := cCallbackInfo{mode: cAllowProcessEvents, callback: storeMapStatus, userdata1: d.pin(&m.State)}
	d.callByValue(wgpu.BufferMapAsync, &info, m.Buffer, uintptr(m.Mode), 0, uintptr(m.Size))
	return d.takeError()
}

func (d *device) GetMappedRange(m *driver.Mapping) []byte {
	function := driver.Select(m.Mode == driver.MapModeRead, wgpu.BufferGetConstMappedRange, wgpu.BufferGetMappedRange)
	return cSlice[byte](d.call(function, m.Buffer, 0, uintptr(m.Size)), m.Size)
}

func (d *device) Unmap(m *driver.Mapping, _ int) error {
	return d.callChecked(wgpu.BufferUnmap, m.Buffer)
}
