package webgpu

import (
	"runtime"
	"unsafe"

	"github.com/sinew/sinew/gpu/internal/driver"
	"github.com/sinew/sinew/internal/browser"
)

// maxUnfinishedSubmissions limits how far a loop that nothing else throttles runs ahead of the GPU.
const maxUnfinishedSubmissions = 8

// toNumber preserves the sign of a negative argument, such as a base vertex.
func toNumber(argument uintptr) float64 { return float64(int64(argument)) }

func (d *device) Record(command driver.Command, target driver.Handle, args driver.Args) error {
	return d.checkResult(record(float64(command), toNumber(target), toNumber(args[0]), toNumber(args[1]), toNumber(args[2]), toNumber(args[3]), toNumber(args[4])))
}

func (d *device) RecordCopy(command driver.Command, encoder driver.Handle, src, dst unsafe.Pointer, size *driver.Extent3D) error {
	return d.Record(command, encoder, driver.Args{uintptr(src), uintptr(dst), uintptr(unsafe.Pointer(size))})
}

func (d *device) SetBindGroup(command driver.Command, pass driver.Handle, index uint32, group driver.Handle, offsets []uint32) error {
	return d.Record(command, pass, driver.Args{uintptr(index), group, uintptr(unsafe.Pointer(unsafe.SliceData(offsets))), uintptr(len(offsets))})
}

func (d *device) SetViewport(pass driver.Handle, v [6]float32) error {
	return d.checkResult(setViewport(toNumber(pass), v[0], v[1], v[2], v[3], v[4], v[5]))
}

func (d *device) WriteBuffer(buffer driver.Handle, offset int, data []byte) error {
	defer runtime.KeepAlive(&data[0])
	return d.checkResult(writeBuffer(d.handle, toNumber(buffer), float64(offset), browser.GetAddress(&data[0]), float64(len(data))))
}

func (d *device) WriteTexture(dst *driver.TexelCopyTextureInfo, data []byte, layout *driver.TexelCopyBufferInfo, size *driver.Extent3D) error {
	defer runtime.KeepAlive(&data[0])
	return d.checkResult(writeTexture(d.handle, browser.GetAddress(dst), browser.GetAddress(&data[0]), float64(len(data)), browser.GetAddress(layout), browser.GetAddress(size)))
}

func (d *device) Submit(commandBuffer driver.Handle) (uint64, error) {
	unfinishedCount := submit(d.handle, toNumber(commandBuffer))
	if unfinishedCount < 0 {
		return 0, d.checkResult(unfinishedCount)
	}
	if d.submissionCount++; unfinishedCount > maxUnfinishedSubmissions {
		return d.submissionCount, d.Wait(d.submissionCount - maxUnfinishedSubmissions)
	}
	d.updateMaps()
	return d.submissionCount, d.takeError()
}

func (d *device) Poll() error {
	if len(d.pendingMaps) > 0 {
		browser.YieldIfBusy()
	}
	d.updateMaps()
	return d.takeError()
}

func (d *device) Wait(submission uint64) error {
	browser.Await(d.host.Call("wait", d.handle, submission))
	d.updateMaps()
	return d.takeError()
}

func (d *device) GetSurfaceCapabilities(driver.Handle) (formats, presentModes []uint32) {
	return []uint32{uint32(getCanvasFormat())}, []uint32{driver.PresentFifo}
}

func (d *device) ConfigureSurface(surface driver.Handle, config driver.SurfaceConfiguration) error {
	d.surfaceConfig = config
	return d.checkResult(configureSurface(d.handle, toNumber(surface), browser.GetAddress(&d.surfaceConfig)))
}

func (d *device) AcquireTexture(surface driver.Handle) (driver.Handle, uint32, error) {
	handle := acquireTexture(toNumber(surface))
	return driver.Handle(max(handle, 0)), driver.SurfaceOptimal, d.checkResult(handle)
}

func (d *device) Present(surface, texture driver.Handle) error {
	defer release(toNumber(texture))
	return d.checkResult(present(d.handle, toNumber(surface), toNumber(texture)))
}
