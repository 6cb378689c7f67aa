//go:build cgo && linux && wayland

package window

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/sinew/sinew/gpu"
)

const hasPosition = false

func preparePlatform() error {
	if os.Getenv("WAYLAND_DISPLAY") == "" && os.Getenv("WAYLAND_SOCKET") == "" {
		return fmt.Errorf("%w: this build is for Wayland, and WAYLAND_DISPLAY is not set", ErrNoDisplay)
	}
	return nil
}

func getNativeWindow(w *glfw.Window) gpu.NativeWindow {
	display, surface := unsafe.Pointer(glfw.GetWaylandDisplay()), unsafe.Pointer(w.GetWaylandWindow())
	return gpu.NativeWindow{System: gpu.Wayland, Display: uintptr(display), Window: uintptr(surface)}
}

func onResize(*glfwWindow) {}
