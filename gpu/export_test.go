package gpu

import (
	"reflect"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// destroyDevice is a command that only tests bind. Its target is the device.
var destroyDevice = func() driver.Command {
	driver.Commands = append(driver.Commands, "DeviceDestroy")
	return driver.Command(len(driver.Commands) - 1)
}()

// Destroy loses wgpu-native's device without this package noticing, as a driver reset would.
func (d *Device) Destroy() {
	defer d.lock().Unlock()
	handle := reflect.ValueOf(d.backend).Elem().FieldByName("handle").Uint()
	_ = d.backend.Record(destroyDevice, driver.Handle(handle), driver.Args{})
}

// WrapBackend replaces the device's back end with wrap's result.
func (d *Device) WrapBackend(wrap func(driver.Device) driver.Device) { d.backend = wrap(d.backend) }

// IsConfigured reports whether the next Acquire can skip configuring the surface.
func (s *Surface) IsConfigured() bool { return s.config != surfaceConfig{} }

// The staging ring's intervals.
const (
	TrimIntervalFrames = trimIntervalFrames
	IdleTimeoutSubmits = idleTimeoutSubmits
)
