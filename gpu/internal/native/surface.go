//go:build !wasm

package native

import (
	"cmp"
	"slices"

	"github.com/sinew/sinew/gpu/internal/driver"
)

func (d *device) GetSurfaceCapabilities(surface driver.Handle) (formats, presentModes []uint32) {
	capabilities := new(cSurfaceCapabilities)
	if uint32(d.call(wgpu.SurfaceGetCapabilities, surface, d.adapter, d.pin(capabilities))) == cSuccess {
		defer d.callByValue(wgpu.SurfaceCapabilitiesFreeMembers, capabilities)
	}
	return slices.Clone(capabilities.formats.Slice()), slices.Clone(capabilities.presentModes.Slice())
}

func (d *device) ConfigureSurface(surface driver.Handle, config driver.SurfaceConfiguration) error {
	if err := d.probeLoss(); err != nil {
		return err
	}
	config.Device = d.handle
	return d.callChecked(wgpu.SurfaceConfigure, surface, d.pin(&config))
}

func (d *device) AcquireTexture(surface driver.Handle) (driver.Handle, uint32, error) {
	acquired := new(cSurfaceTexture)
	err := d.probeLoss()
	if err == nil {
		err = d.callChecked(createFunctions[driver.KindSurfaceTexture], surface, d.pin(acquired))
	}
	return acquired.texture, acquired.status, err
}

func (d *device) Present(surface, texture driver.Handle) error {
	if err := d.probeLoss(); err != nil {
		return cmp.Or(err, d.Release(driver.KindSurfaceTexture, texture))
	}
	// A failure consumes the texture too, but releasing it then would try to discard it, and abort.
	if uint32(d.call(wgpu.SurfacePresent, surface)) == cSuccess {
		d.call(releaseFunctions[driver.KindSurfaceTexture], texture)
	}
	return d.takeError()
}
