//go:build cgo && linux && !wayland

package window

import (
	"fmt"
	"os"
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/sinew/sinew/gpu"
)

const hasPosition = true

// preparePlatform fails before GLFW would log an error on a machine with no display.
func preparePlatform() error {
	if os.Getenv("DISPLAY") == "" {
		return fmt.Errorf("%w: DISPLAY is not set", ErrNoDisplay)
	}
	return nil
}

func getNativeWindow(w *glfw.Window) gpu.NativeWindow {
	return gpu.NativeWindow{System: gpu.X11, Display: uintptr(unsafe.Pointer(glfw.GetX11Display())), Window: uintptr(w.GetX11Window())}
}

func onResize(*glfwWindow) {}
