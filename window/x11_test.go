//go:build cgo && linux && !wayland

package window

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"strings"
	"testing"

	"github.com/go-gl/glfw/v3.3/glfw"

	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

func openWindowFixture(t *testing.T, options Options) *windowFixture {
	gputest.UsePrivateDisplay(t)
	f := newWindowFixture(t, options)
	f.waitUntil("focus", f.Focused)
	return f
}

func TestKeysMatchGLFW(t *testing.T) {
	for key, expected := range map[Key]glfw.Key{
		KeySpace: glfw.KeySpace, KeyApostrophe: glfw.KeyApostrophe, KeyComma: glfw.KeyComma, KeyMinus: glfw.KeyMinus,
		KeyPeriod: glfw.KeyPeriod, KeySlash: glfw.KeySlash, KeySemicolon: glfw.KeySemicolon, KeyEqual: glfw.KeyEqual,
		KeyLeftBracket: glfw.KeyLeftBracket, KeyBackslash: glfw.KeyBackslash, KeyRightBracket: glfw.KeyRightBracket,
		KeyGraveAccent: glfw.KeyGraveAccent, Key9: glfw.Key9, KeyZ: glfw.KeyZ, KeyLeft: glfw.KeyLeft, KeyEnd: glfw.KeyEnd,
		KeyPause: glfw.KeyPause, KeyF12: glfw.KeyF12, KeyPadEqual: glfw.KeyKPEqual, KeyMenu: glfw.KeyLast,
		MouseRight: glfw.Key(glfw.MouseButtonRight), MouseMiddle: glfw.Key(glfw.MouseButtonMiddle),
		Key(ButtonLeft): glfw.Key(glfw.ButtonDpadLeft), Key(ButtonGuide): glfw.Key(glfw.ButtonGuide),
	} {
		if int(key) != int(expected) {
			t.Errorf("key is %d, expected %d", key, expected)
		}
	}
}

func TestMouse(t *testing.T) {
	f := openWindowFixture(t, Options{Width: 320, Height: 240})
	var mouseDelta, wheel [2]float32
	f.frame = func() {
		dx, dy := f.MouseDelta()
		_, notches := f.Wheel()
		mouseDelta, wheel[1] = [2]float32{mouseDelta[0] + dx, mouseDelta[1] + dy}, wheel[1]+notches
	}
	left, top := f.platform.(*glfwWindow).win.GetPos()
	f.runXdotool(fmt.Sprintf("mousemove %d %d", left+50, top+60))
	f.waitUntil("position", func() bool { return f.Mouse() == [2]float32{50, 60} })
	mouseDelta = [2]float32{}
	f.runXdotool("mousemove_relative -- 7 -3 click 4 click 4 click 3")
	f.waitUntil("click", func() bool { return f.Released(MouseRight) })
	f.expectKey(MouseRight, true, true, true)
	if mouseDelta != [2]float32{7, -3} || wheel != [2]float32{0, 2} {
		t.Errorf("the mouse delta is %v and the wheel %v, expected [7 -3] and [0 2]", mouseDelta, wheel)
	}

	mouseDelta = [2]float32{}
	f.SetCaptured(true)
	for i := range 12 { // Further than the screen is wide.
		f.Next()
		f.runXdotool("mousemove_relative 100 0")
		f.waitUntil("captured movement", func() bool { return mouseDelta[0] >= float32(100*(i+1)) })
	}
	f.SetCaptured(false)
	f.waitUntil("cursor back where it was", func() bool { return f.Mouse() == [2]float32{57, 57} })
	if mouseDelta != [2]float32{1200, 0} {
		t.Errorf("the captured mouse delta is %v, expected [1200 0]", mouseDelta)
	}
}

func TestPresentingAfterEachWindowChange(t *testing.T) {
	f := openWindowFixture(t, Options{Title: "first", Width: 320, Height: 240})
	screen := f.startPresenting("-nobdrs -id WINDOW")
	waitForImage := screen.waitForImage
	waitForImage(320, 240)
	f.runXdotool("windowsize WINDOW 500 300")
	waitForImage(500, 300)
	f.SetVSync(false)
	f.SetFullscreen(true)
	waitForImage(gputest.ScreenWidth, gputest.ScreenHeight)
	f.SetFullscreen(false)
	waitForImage(500, 300)
	f.resize(200, 100)
	waitForImage(200, 100)
	f.runXdotool("windowminimize WINDOW")
	if f.waitForSize(0, 0); !screen.skipped {
		t.Error("a minimised window was drawn to")
	}
	f.runXdotool("windowactivate WINDOW")
	waitForImage(200, 100)

	f.SetTitle("second ✓")
	f.waitUntil("title", func() bool { return f.runXdotool("getwindowname WINDOW") == "second ✓" })
	f.waitUntil("focus", f.Focused)
	f.runXdotool("key alt+F4")
	f.waitUntil("request to close", func() bool { return !f.Next() })
	screen.surface.Release()
	f.Close()
	f.Close()
	if f.Next() {
		t.Error("Next is true after Close, expected false")
	}
}

// GLFW reads its display and scale once, so each case needs a process.
func TestOpenInChildProcess(t *testing.T) {
	if os.Getenv("WINDOW_TEST_CHILD") != "" {
		win, err := Open(Options{Width: 200, Height: 100})
		if err != nil {
			fmt.Println("no display:", errors.Is(err, ErrNoDisplay))
			return
		}
		fmt.Println("opened:", win.width, win.height, win.Scale())
		return
	}
	if _, err := exec.LookPath("xrdb"); err != nil {
		testenv.SkipOrFail(t, "%v", err)
	}
	gputest.UsePrivateDisplay(t)
	xrdb := func(flag string) {
		cmd := exec.Command("xrdb", "-nocpp", flag)
		if cmd.Stdin = strings.NewReader("Xft.dpi: 192\n"); cmd.Run() != nil {
			t.Error("xrdb failed")
		}
	}
	xrdb("-load")
	defer xrdb("-remove")
	for display, expected := range map[string]string{"": "no display: true", "nonsense": "no display: true", os.Getenv("DISPLAY"): "opened: 400 200 2"} {
		cmd := exec.Command(os.Args[0], "-test.run=^"+t.Name()+"$")
		cmd.Env = append(os.Environ(), "WINDOW_TEST_CHILD=1", "DISPLAY="+display)
		if output, err := cmd.CombinedOutput(); err != nil || !strings.Contains(string(output), expected) {
			t.Errorf("DISPLAY=%s returned %v and %s, expected %s", display, err, output, expected)
		}
	}
}
