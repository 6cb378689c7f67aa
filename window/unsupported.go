//go:build !js && !(cgo && (linux || windows || darwin))

package window

import "fmt"

func openPlatformWindow(Options, *input) (platformWindow, error) {
	return nil, fmt.Errorf("%w: windows need a build for Linux, Windows or macOS with CGO_ENABLED=1", ErrNoDisplay)
}
