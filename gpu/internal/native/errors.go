//go:build !wasm

package native

import (
	"errors"
	"fmt"
	"strings"
	"sync"
	"sync/atomic"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// nativeError is wgpu-native's report of a call that it rejects.
type nativeError struct{ report string }

func (e *nativeError) Error() string { return "gpu: " + joinCauses(e.report) }

// joinCauses converts a report's indented chain of causes into one line.
func joinCauses(report string) string {
	var causes []string
	for line := range strings.Lines(report) {
		if line = strings.TrimSpace(line); line != "" && line != "Validation Error" && line != "Caused by:" {
			causes = append(causes, line)
		}
	}
	return strings.Join(causes, ": ")
}

// classifyReport examines the last cause too, since wgpu-native gives most failures the type of a validation error.
func classifyReport(report string, errorType uint32) error {
	switch causes := joinCauses(report); {
	case strings.HasSuffix(causes, "Parent device is lost"):
		return fmt.Errorf("%w: %s", driver.ErrDeviceLost, causes)
	case errorType == cErrorOutOfMemory || strings.HasSuffix(causes, "Not enough memory left."):
		return fmt.Errorf("%w: %s", driver.ErrOutOfMemory, causes)
	}
	return &nativeError{report}
}

// errorSlot stores the first error that a callback delivers.
type errorSlot struct{ err atomic.Pointer[error] }

func (s *errorSlot) put(err error) { s.err.CompareAndSwap(nil, &err) }

func (s *errorSlot) take() error {
	if s.err.Load() == nil { // A load is much cheaper than a swap, and this runs after every command.
		return nil
	}
	return *s.err.Swap(nil)
}

// A process can create only a few callbacks, so all devices share them, and userdata1 is the key in devicesByID.
// Each device has its own WebGPU instance, and wgpu-native has no threads, so a callback always runs inside a call on
// that device.
var (
	devicesByID                                  sync.Map
	requestCallback, errorCallback, lossCallback uintptr
)

// onRequest receives an adapter or a device, whose callbacks have the same signature.
func (d *device) onRequest(handle uintptr, message string) {
	if d.requestedHandle = handle; handle == 0 {
		d.pendingError.put(classifyReport(message, 0))
	}
}

func (d *device) onError(errorType uintptr, message string) {
	switch err := classifyReport(message, uint32(errorType)); {
	case errors.Is(err, driver.ErrDeviceLost):
		d.onLoss(0, message)
	case compileReport.MatchString(joinCauses(message)):
		d.pendingCompileError.put(err)
	default:
		d.pendingError.put(err)
	}
}

func (d *device) onLoss(_ uintptr, message string) {
	d.nativeLost.Store(true)
	d.lostError.put(fmt.Errorf("%w: %s", driver.ErrDeviceLost, joinCauses(message)))
}

func (d *device) LostError() error {
	if err := d.lostError.err.Load(); err != nil {
		return *err
	}
	return nil
}

// takeError returns the device's loss, or else returns and clears the error of the calls since the last takeError.
func (d *device) takeError() error { return d.resolveError(&d.caller, d.pendingError.take()) }

// resolveError returns the device's loss, or else err. c is the calling goroutine's.
func (d *device) resolveError(c *caller, err error) error {
	if err != nil && errors.Is(err, driver.ErrOutOfMemory) && d.probeNativeLoss(c) {
		// wgpu-native loses the device unless the failed allocation was a new buffer or texture itself.
		d.lostError.err.Store(new(fmt.Errorf("%w: %w", driver.ErrDeviceLost, err)))
	}
	if lost := d.LostError(); lost != nil {
		return lost
	}
	return err
}

// probeNativeLoss reports whether wgpu-native regards the device as lost. WebGPU has no query for that, but creating
// an encoder is cheap and fails without aborting.
func (d *device) probeNativeLoss(c *caller) bool {
	c.call(releaseFunctions[driver.KindEncoder], c.call(createFunctions[driver.KindEncoder], d.handle, 0))
	return d.nativeLost.Load()
}

// probeLoss returns the device's loss, before a call that would abort after one. If a concurrent compilation loses
// the device between the two calls, the second still aborts.
func (d *device) probeLoss() error {
	d.probeNativeLoss(&d.caller)
	return d.LostError()
}
