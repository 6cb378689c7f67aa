//go:build cgo && windows

package window

import (
	"unsafe"

	"github.com/go-gl/glfw/v3.3/glfw"
	"golang.org/x/sys/windows"

	"github.com/sinew/sinew/gpu"
)

const hasPosition = true

func preparePlatform() error { return nil }

func getNativeWindow(w *glfw.Window) gpu.NativeWindow {
	var program windows.Handle
	_ = windows.GetModuleHandleEx(windows.GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT, nil, &program) // A program always has one.
	return gpu.NativeWindow{System: gpu.Win32, Display: uintptr(program), Window: uintptr(unsafe.Pointer(w.GetWin32Window()))}
}

func onResize(*glfwWindow) {}
