//go:build cgo && darwin

package window

import (
	"runtime"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/window/internal/cocoa"
)

const hasPosition = true

// Cocoa works only on the process's first thread, and locking it here is what keeps main on it.
func init() { runtime.LockOSThread() }

func preparePlatform() error {
	if err := cocoa.Start(); err != nil {
		return err
	}
	// Otherwise opening a window would change the working directory of a program in a bundle.
	glfw.InitHint(glfw.CocoaChdirResources, glfw.False)
	return nil
}

func getNativeWindow(w *glfw.Window) gpu.NativeWindow {
	return gpu.NativeWindow{System: gpu.Metal, Window: cocoa.AddMetalLayer(uintptr(w.GetCocoaWindow()))}
}

func onResize(w *glfwWindow) { cocoa.SetLayerScale(w.handles.Window, w.pixelScale[0]) }
