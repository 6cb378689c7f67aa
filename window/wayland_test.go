//go:build cgo && linux && wayland

package window

import (
	"errors"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"sync"
	"testing"
	"time"

	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

// A Wayland window is not on the screen, and has no input, until it has presented a frame.
func openPresentFixture(t *testing.T, options Options) *presentFixture {
	useCompositor(t)
	p := newWindowFixture(t, options).startPresenting("-root")
	p.waitUntil("focus", p.Focused)
	return p
}

func openWindowFixture(t *testing.T, options Options) *windowFixture {
	return openPresentFixture(t, options).windowFixture
}

func TestPresentingAfterEachWindowChange(t *testing.T) {
	p := openPresentFixture(t, Options{Width: 320, Height: 240})
	p.waitForImage(320, 240)
	p.resize(200, 100)
	p.waitForImage(200, 100)
	p.SetVSync(false)
	p.SetFullscreen(true)
	p.waitForImage(compositorWidth, compositorHeight)
	p.SetFullscreen(false)
	p.waitForImage(200, 100)

	origin := p.findPresentedBounds().Min
	// Weston receives the X11 pointer's position only when that enters its screen, and GLFW only when it moves.
	p.runXdotool(fmt.Sprintf("mousemove 0 0 mousemove %d %d mousemove_relative 1 1 click 1", origin.X+49, origin.Y+59))
	p.waitUntil("click", func() bool { return p.Released(MouseLeft) })
	if x, y := p.Mouse().Elem(); x != 50 || y != 60 {
		t.Errorf("the mouse is at %v, %v, expected 50, 60", x, y)
	}
	p.Close() // Before its surface, which must outlive that.
	p.surface.Release()
}

func TestNoCompositor(t *testing.T) {
	t.Setenv("WAYLAND_DISPLAY", "")
	if _, err := Open(Options{}); !errors.Is(err, ErrNoDisplay) {
		t.Errorf("got %v, expected ErrNoDisplay", err)
	}
}

// The size of the screen that useCompositor provides.
const (
	compositorWidth  = 800
	compositorHeight = 600
)

// useCompositor points WAYLAND_DISPLAY at a Weston of this process's own. Its output is a window on the private X display, so
// X11's tools can type into it and take screenshots.
func useCompositor(tb testing.TB) {
	tb.Helper()
	gputest.UsePrivateDisplay(tb)
	if _, err := exec.LookPath("weston"); err != nil {
		testenv.SkipOrFail(tb, "Wayland tests need weston: %v", err)
	}
	socket, err := startCompositor()
	if err != nil {
		tb.Fatal(err)
	}
	tb.Setenv("WAYLAND_DISPLAY", socket)
}

var startCompositor = sync.OnceValues(func() (string, error) {
	name := fmt.Sprint("sinew-wayland-", os.Getpid())
	weston := exec.Command("weston", "--backend=x11-backend.so", "--use-pixman", "--no-config", "--idle-time=0", "--socket="+name,
		fmt.Sprint("--width=", compositorWidth), fmt.Sprint("--height=", compositorHeight))
	weston.Env = append(os.Environ(), "XDG_RUNTIME_DIR="+os.TempDir())
	if err := gputest.StartDaemon(weston); err != nil {
		return "", err
	}
	socket := filepath.Join(os.TempDir(), name)
	for start := time.Now(); time.Since(start) < time.Minute; time.Sleep(10 * time.Millisecond) {
		if _, err := os.Stat(socket); err == nil {
			return socket, nil
		}
	}
	return "", errors.New("weston did not start")
})
