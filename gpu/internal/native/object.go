//go:build !wasm

package native

import (
	"cmp"
	"errors"
	"fmt"
	"regexp"
	"strings"
	"sync"
	"unsafe"

	"github.com/sinew/sinew/gpu/internal/driver"
)

func (d *device) Create(kind driver.Kind, parent driver.Handle, desc driver.Descriptor) (driver.Handle, error) {
	parent = cmp.Or(parent, driver.Select(kind == driver.KindSurface, d.instance, d.handle))
	handle := d.call(createFunctions[kind], parent, d.pin(desc.GetHeader()))
	if err := d.takeError(); err != nil {
		d.call(releaseFunctions[kind], handle)
		return 0, err
	}
	return handle, nil
}

// compileReport distinguishes the error of a Compile from that of a concurrent call, by the function that it names.
var compileReport = regexp.MustCompile(`^In wgpuDeviceCreate(ShaderModule|ComputePipeline|RenderPipeline)`)

func (d *device) Compile(kind driver.Kind, descs []driver.Descriptor) ([]driver.Handle, error) {
	handles := make([]driver.Handle, len(descs))
	var group sync.WaitGroup
	for i, desc := range descs {
		group.Go(func() {
			c := new(caller)
			handles[i] = c.call(createFunctions[kind], d.handle, c.pin(desc.GetHeader()))
		})
		if d.usesFXC {
			group.Wait() // wgpu 27's shader cache shares FXC's blobs, whose reference counts are not atomic.
		}
	}
	group.Wait()
	err := d.resolveError(new(caller), d.pendingCompileError.take())
	if err == nil {
		return handles, nil
	}
	for _, handle := range handles {
		callC(releaseFunctions[kind], handle)
	}
	if rejected, ok := errors.AsType[*nativeError](err); ok && kind == driver.KindShaderModule {
		source := (*driver.ShaderSourceWGSL)(unsafe.Pointer(descs[0].GetHeader().NextInChain))
		return nil, parseShaderError(copyStringView(&source.Code), rejected.report)
	}
	if d.usesFXC && strings.Contains(err.Error(), "FXC") {
		err = fmt.Errorf("%w; put dxcompiler.dll beside the executable to compile with DXC, or set %s=vulkan", err, driver.BackendEnvVar)
	}
	return nil, err
}

// Release never destroys a resource that commands may use, since wgpu-native aborts when it submits those.
func (d *device) Release(kind driver.Kind, handle driver.Handle) error {
	function := releaseFunctions[kind]
	if kind == driver.KindSurfaceTexture && d.probeNativeLoss(&d.caller) {
		// A lost device cannot discard the texture, and wgpu-native aborts on releasing either the texture or a surface
		// that still has it. Destroying the texture frees the surface, and so the window, for the next device.
		function = wgpu.TextureDestroy
	}
	d.call(function, handle)
	return d.pendingError.take()
}
