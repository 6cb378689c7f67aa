package gputest

import (
	"errors"
	"os"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

// Device opens a device at WebGPU's default limits, so that overruns show on any adapter, and closes it when the test
// ends. The test fails if the device was lost or raised an error that no call returned.
func Device(tb testing.TB) *gpu.Device {
	tb.Helper()
	return OpenDevice(tb, gpu.Options{DefaultLimits: true})
}

// OpenDevice is Device with other options: benchmarks need the adapter's own limits.
func OpenDevice(tb testing.TB, options gpu.Options) *gpu.Device {
	tb.Helper()
	if os.Getenv("XDG_RUNTIME_DIR") == "" {
		_ = os.Setenv("XDG_RUNTIME_DIR", os.TempDir()) // Mesa complains without it, and does nothing worse.
	}
	dev, err := gpu.Open(options)
	if errors.Is(err, gpu.ErrNoLibrary) || errors.Is(err, gpu.ErrNoAdapter) {
		testenv.SkipOrFail(tb, "%v", err)
	}
	if err != nil {
		tb.Fatal(err)
	}
	tb.Cleanup(func() {
		if err := dev.Err(); err != nil && !errors.Is(err, gpu.ErrClosed) {
			tb.Errorf("uncaptured GPU error: %v", err)
		}
		dev.Close()
	})
	return dev
}
