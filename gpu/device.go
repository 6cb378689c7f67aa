package gpu

import (
	"cmp"
	"errors"
	"fmt"
	"runtime"
	"sync"
	"sync/atomic"
	"time"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// Options select a device: Backend, DefaultLimits, LowPower, Software and Debug. The zero value requests the fastest adapter
// with its own limits.
type Options = driver.Options

// Adapter describes the hardware behind a device: Name, Driver, Backend, Software, Timestamps, and the
// compressed formats that it has: BC, ETC2 and ASTC.
type Adapter = driver.Adapter

// Limits are a device's limits, under WebGPU's names, such as MaxBufferSize. Sizes are in bytes.
type Limits = driver.Limits

const isBrowser = runtime.GOOS == "js"

// Device is a GPU and its queue.
type Device struct {
	backend driver.Device
	adapter Adapter
	limits  Limits
	waited  atomic.Int64 // a time.Duration
	// pendingSubmission is the latest, or 0 once that has been waited for. mu guards it.
	pendingSubmission uint64

	// compileMu is held, before mu, for the whole of a compilation, which unlocks mu.
	compileMu sync.Mutex

	// mu is held across every other call to the back end.
	mu              sync.Mutex
	scratch         scratchDescriptors
	uncapturedError error // the first error that no call could return
	terminalError   error // why every call fails: the device is lost or closed
	liveObjects     map[*object]struct{}
	stagingRings    []*StagingRing
	counters        counters
}

// scratchDescriptors are the arguments of per-frame calls. Locals would escape to the back end, and so allocate.
type scratchDescriptors struct {
	label       []byte
	offsets     []uint32
	header      driver.Header
	colors      []driver.RenderPassColorAttachment
	depth       driver.RenderPassDepthStencilAttachment
	renderPass  driver.RenderPassDescriptor
	computePass driver.ComputePassDescriptor
	timestamps  driver.PassTimestampWrites
	src, dst    driver.TexelCopyTextureInfo
	rows        driver.TexelCopyBufferInfo
	extent      driver.Extent3D
}

// Open opens a device, through wgpu-native or a browser's WebGPU. It fails with ErrNoLibrary or ErrNoAdapter on a machine that lacks one.
func Open(options Options) (*Device, error) {
	required, source, err := driver.ResolveBackend(options.Backend, runtime.GOOS)
	if err != nil {
		return nil, err
	}
	options.Backend = required
	backend, err := openBackend(options)
	if required != "" && errors.Is(err, ErrNoAdapter) {
		return nil, fmt.Errorf("%w; only %s was tried, as %s requires", err, required, source)
	} else if err != nil {
		return nil, err
	}
	return &Device{backend: backend, adapter: backend.Adapter(), limits: backend.Limits(), liveObjects: map[*object]struct{}{}}, nil
}

// lock locks mu and returns it, for a deferred Unlock.
func (d *Device) lock() *sync.Mutex {
	d.mu.Lock()
	return &d.mu
}

// Adapter describes the hardware.
func (d *Device) Adapter() Adapter { return d.adapter }

// Limits returns the device's limits.
func (d *Device) Limits() Limits { return d.limits }

// Err returns the first error that no call was able to return, or else why the device no longer works.
func (d *Device) Err() error {
	defer d.lock().Unlock()
	return cmp.Or(d.uncapturedError, d.terminalError, d.checkError(d.backend.LostError()))
}

// Poll completes the Buffer.Map calls that the GPU is ready for, without blocking. Submitting does so too. To wait for
// a mapping, call Buffer.WaitMapped or Wait instead of Poll in a loop.
func (d *Device) Poll() error {
	defer d.lock().Unlock()
	if d.terminalError != nil {
		return d.terminalError
	}
	return d.checkError(d.backend.Poll())
}

// Wait blocks until the GPU has executed all that was submitted. It is for tools and tests, not for frames.
func (d *Device) Wait() error {
	defer d.lock().Unlock()
	return d.waitForSubmission(0)
}

// Waited returns the total time that calls on the device have spent blocked on the GPU or the display.
func (d *Device) Waited() time.Duration { return time.Duration(d.waited.Load()) }

func (d *Device) addWait(start time.Time) { d.waited.Add(int64(time.Since(start))) }

// waitForSubmission blocks until a submission has finished. Zero means the latest.
func (d *Device) waitForSubmission(submission uint64) error {
	if d.terminalError != nil {
		return d.terminalError
	}
	if submission == 0 || submission == d.pendingSubmission {
		d.pendingSubmission = 0
	}
	defer d.addWait(time.Now())
	return d.checkError(d.backend.Wait(submission))
}

// Close waits for the GPU, then releases the device and all its objects. Closing twice does nothing.
func (d *Device) Close() {
	defer d.lockForCompilation()()
	if errors.Is(d.terminalError, ErrClosed) {
		return
	}
	_ = d.waitForSubmission(0) // A lost device has nothing to wait for, and is closed anyway.
	d.terminalError = ErrClosed
	for kind := range driver.Kinds {
		for o := range d.liveObjects {
			if int(o.kind) == kind {
				o.releaseLocked()
			}
		}
	}
	d.backend.Close()
	for window, s := range surfacesByWindow.Range {
		if s.(*Surface).dev == d {
			surfacesByWindow.CompareAndDelete(window, s)
		}
	}
}
