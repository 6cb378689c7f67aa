package webgpu

import (
	"cmp"
	"slices"

	"github.com/sinew/sinew/gpu/internal/driver"
	"github.com/sinew/sinew/internal/browser"
)

// Only a mapping for reading is one in the browser. A mapping for writing lends Go memory that Unmap uploads in queue
// order, so it is ready at once.

// mapFailed is WGPUMapAsyncStatus_Error.
const mapFailed = 3

func (d *device) Map(m *driver.Mapping) error {
	if m.Mode == driver.MapModeWrite {
		m.State = driver.Mapped
		return nil
	}
	d.pendingMaps = append(d.pendingMaps, m)
	return d.checkResult(startMap(d.handle, toNumber(m.Buffer)))
}

func (d *device) updateMaps() {
	d.pendingMaps = slices.DeleteFunc(d.pendingMaps, func(m *driver.Mapping) bool {
		m.State = [...]uint32{mapFailed, driver.Mapped, driver.MapPending}[max(getMapState(toNumber(m.Buffer)), 0)]
		return m.State != driver.MapPending
	})
}

func (d *device) removePendingMap(buffer driver.Handle) {
	d.pendingMaps = slices.DeleteFunc(d.pendingMaps, func(m *driver.Mapping) bool { return m.Buffer == buffer })
}

// isMappedInBrowser distinguishes a mapping for reading from that of a readable buffer at its creation.
func isMappedInBrowser(m *driver.Mapping) bool {
	return m.Mode == driver.MapModeRead && getMapState(toNumber(m.Buffer)) > 0
}

func (d *device) GetMappedRange(m *driver.Mapping) []byte {
	memory := d.mappedCopies[m.Buffer]
	if memory == nil {
		memory = make([]byte, m.Size)
		d.mappedCopies[m.Buffer] = memory
	}
	if isMappedInBrowser(m) {
		err := d.checkResult(readMapped(toNumber(m.Buffer), browser.GetAddress(&memory[0])))
		d.pendingError = cmp.Or(d.pendingError, err)
	}
	return memory
}

func (d *device) Unmap(m *driver.Mapping, writtenBytes int) error {
	d.removePendingMap(m.Buffer)
	if isMappedInBrowser(m) {
		return d.checkResult(unmap(toNumber(m.Buffer)))
	}
	memory := d.mappedCopies[m.Buffer]
	if m.Mode == 0 {
		delete(d.mappedCopies, m.Buffer)
	}
	if memory == nil || writtenBytes == 0 || m.State != driver.Mapped {
		return nil
	}
	return d.WriteBuffer(m.Buffer, 0, memory[:(writtenBytes+3)&^3])
}
