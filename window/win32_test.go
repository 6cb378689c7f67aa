//go:build cgo && windows

package window

import (
	"testing"
	"unsafe"

	"golang.org/x/sys/windows"

	"github.com/sinew/sinew/gpu"
)

func openWindowFixture(t *testing.T, options Options) *windowFixture {
	return newWindowFixture(t, options)
}

// user32 calls a function on the handle that a surface would be given.
//
//go:uintptrescapes
func (f *windowFixture) user32(name string, args ...uintptr) uintptr {
	result, _, _ := windows.NewLazySystemDLL("user32.dll").NewProc(name).Call(append([]uintptr{f.NativeWindow().Window}, args...)...)
	return result
}

func (f *windowFixture) setKeyW(down bool) {
	const wmKeyDown, wmKeyUp, scanCode, released = 0x100, 0x101, 0x11 << 16, 3 << 30
	if down {
		f.user32("PostMessageW", wmKeyDown, 'W', scanCode|1)
	} else {
		f.user32("PostMessageW", wmKeyUp, 'W', scanCode|released|1)
	}
}

func TestNativeHandlesReferToTheWindow(t *testing.T) {
	const gwlpInstance, swMinimize, swRestore, wmClose = ^uintptr(5), 6, 9, 0x10
	f := openWindowFixture(t, Options{Width: 320, Height: 240})
	if native := f.NativeWindow(); native.System != gpu.Win32 || native.Display != f.user32("GetWindowLongPtrW", gwlpInstance) {
		t.Errorf("got %+v, expected Win32 and the window's HINSTANCE", native)
	}
	f.resize(200, 100)
	width, height := int(200*f.Scale()), int(100*f.Scale())
	f.waitForSize(width, height)
	var client windows.Rect
	if f.user32("GetClientRect", uintptr(unsafe.Pointer(&client))); int(client.Right) != width || int(client.Bottom) != height {
		t.Errorf("the client rectangle is %+v, expected %d×%d", client, width, height)
	}
	f.SetFullscreen(true)
	f.waitUntil("full screen", func() bool { return f.width > width })
	f.SetFullscreen(false)
	f.waitForSize(width, height)
	f.user32("ShowWindow", swMinimize)
	f.waitForSize(0, 0)
	f.user32("ShowWindow", swRestore)
	f.waitForSize(width, height)
	f.user32("PostMessageW", wmClose, 0, 0)
	f.waitUntil("request to close", func() bool { return !f.Next() })
}
