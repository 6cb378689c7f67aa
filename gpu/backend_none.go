//go:build nogpu || wasip1

package gpu

import (
	"fmt"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// openBackend fails in a build without package native, whose import makes a program load the system's C library.
var openBackend = func(Options) (driver.Device, error) {
	return nil, fmt.Errorf("%w: this program was built with -tags nogpu or for WASI", ErrNoLibrary)
}
