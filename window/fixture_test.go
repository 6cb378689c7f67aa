//go:build cgo && (linux || windows)

package window

import (
	"fmt"
	"testing"
	"time"
)

// windowFixture is a real window. Each platform's tests add setKeyW, which presses or releases a key.
type windowFixture struct {
	*Window
	t     *testing.T
	frame func() // runs after each Next
}

func newWindowFixture(t *testing.T, options Options) *windowFixture {
	win, err := Open(options)
	if err != nil {
		t.Fatal(err)
	}
	t.Cleanup(win.Close)
	return &windowFixture{Window: win, t: t, frame: func() {}}
}

// waitUntil runs frames until one satisfies condition.
func (f *windowFixture) waitUntil(description string, condition func() bool) {
	f.t.Helper()
	for start := time.Now(); time.Since(start) < 20*time.Second; time.Sleep(2 * time.Millisecond) {
		f.Next()
		if f.frame(); condition() {
			return
		}
	}
	f.t.Fatalf("timed out waiting for %s; the size is %d×%d and the mouse at %v", description, f.width, f.height, f.Window.frame.mouse)
}

func (f *windowFixture) waitForSize(width, height int) {
	f.t.Helper()
	f.waitUntil(fmt.Sprintf("size of %d×%d", width, height), func() bool { w, h := f.FramebufferSize(); return w == width && h == height })
}

func (f *windowFixture) resize(width, height int) {
	f.t.Helper()
	if err := f.SetSize(width, height); err != nil {
		f.t.Fatal(err)
	}
}

func (f *windowFixture) expectKey(k Key, held, pressed, released bool) {
	f.t.Helper()
	if f.Held(k) != held || f.Pressed(k) != pressed || f.Released(k) != released {
		f.t.Errorf("key %d: held, pressed and released are %v, %v, %v, expected %v, %v, %v", k, f.Held(k), f.Pressed(k), f.Released(k), held, pressed, released)
	}
}

func TestKeys(t *testing.T) {
	f := openWindowFixture(t, Options{Width: 320, Height: 240})
	f.setKeyW(true)
	f.waitUntil("press", func() bool { return f.Held(KeyW) })
	f.expectKey(KeyW, true, true, false)
	f.Next()
	f.expectKey(KeyW, true, false, false)
	f.setKeyW(false)
	f.waitUntil("release", func() bool { return !f.Held(KeyW) })
	f.expectKey(KeyW, false, false, true)

	f.setKeyW(true) // Down and up with no frame between.
	f.setKeyW(false)
	time.Sleep(300 * time.Millisecond) // A compositor has to forward them.
	f.waitUntil("tap", func() bool { return f.Released(KeyW) })
	f.expectKey(KeyW, true, true, true)
	f.Next()
	f.expectKey(KeyW, false, false, false)
	f.waitUntil("time passing", func() bool { return f.Delta() > 0 })
}
