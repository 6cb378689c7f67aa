package gpu

import (
	"errors"
	"fmt"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// Errors that callers can distinguish with errors.Is.
var (
	ErrNoLibrary   = driver.ErrNoLibrary
	ErrNoAdapter   = driver.ErrNoAdapter
	ErrOutOfMemory = driver.ErrOutOfMemory
	// ErrDeviceLost is permanent: close the device and open another.
	ErrDeviceLost = driver.ErrDeviceLost
	ErrClosed     = errors.New("gpu: device is closed")
	ErrReleased   = errors.New("used after Release")
)

func errorf(format string, args ...any) error { return fmt.Errorf("gpu: "+format, args...) }

// checkError returns err, a result of the back end. After a loss it stops further calls to the back end.
func (d *Device) checkError(err error) error {
	if err != nil && d.terminalError == nil && errors.Is(err, ErrDeviceLost) {
		d.terminalError = err
	}
	return err
}
