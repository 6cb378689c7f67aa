package gputest

import (
	"encoding/binary"
	"image"
	"image/color"
	"os/exec"
	"strings"
	"testing"
	"time"

	"github.com/sinew/sinew/internal/testutil/testenv"
)

// WindowDriver sends input to the window of a running program, and reads its pixels.
type WindowDriver struct {
	tb     testing.TB
	window string
}

// RunProgram runs a program's main on a private display, and waits for its window, which has this title. When the test ends, the
// driver closes the window, and main must return.
func RunProgram(tb testing.TB, title string, main func()) *WindowDriver {
	tb.Helper()
	Device(tb).Close()
	UsePrivateDisplay(tb)
	if _, err := exec.LookPath("xwd"); err != nil {
		testenv.SkipOrFail(tb, "%v", err)
	}
	ended, d := make(chan bool), &WindowDriver{tb: tb}
	go func() {
		main()
		close(ended)
	}()
	d.waitUntil("its window has the focus", func() bool {
		output, _ := exec.Command("xdotool", "getactivewindow", "getwindowname").Output() // It fails while there is none.
		return strings.TrimSpace(string(output)) == title
	})
	d.window = strings.TrimSpace(string(d.runCommand("xdotool", "getactivewindow")))
	tb.Cleanup(func() {
		d.SendInput("key alt+F4")
		select {
		case <-ended:
		case <-time.After(time.Minute):
			tb.Error("main did not return within a minute of its window closing")
		}
	})
	return d
}

// SendInput runs an xdotool command, in which WINDOW is replaced by the window's ID.
func (d *WindowDriver) SendInput(command string) {
	d.tb.Helper()
	d.runCommand("xdotool", strings.Fields(strings.ReplaceAll(command, "WINDOW", d.window))...)
}

// WaitForImage waits until the X server's image of the window satisfies predicate.
func (d *WindowDriver) WaitForImage(description string, predicate func(*image.RGBA) bool) {
	d.tb.Helper()
	d.waitUntil("it shows "+description, func() bool { return predicate(decodeXWD(d.runCommand("xwd", "-silent", "-id", d.window))) })
}

func (d *WindowDriver) waitUntil(description string, done func() bool) {
	d.tb.Helper()
	for start := time.Now(); !done(); time.Sleep(20 * time.Millisecond) {
		if time.Since(start) > time.Minute {
			d.tb.Fatalf("timed out after a minute waiting until %s", description)
		}
	}
}

func (d *WindowDriver) runCommand(program string, args ...string) []byte {
	d.tb.Helper()
	output, err := exec.Command(program, args...).Output()
	if err != nil {
		d.tb.Fatalf("%s %v: %v", program, args, err)
	}
	return output
}

func decodeXWD(dump []byte) *image.RGBA {
	field := func(i int) int { return int(binary.BigEndian.Uint32(dump[4*i:])) }
	width, height, bytesPerPixel, stride := field(4), field(5), field(11)/8, field(12)
	img, pixels := image.NewRGBA(image.Rect(0, 0, width, height)), dump[len(dump)-height*stride:]
	for y := range height {
		for x := range width {
			bgr := pixels[y*stride+x*bytesPerPixel:]
			img.SetRGBA(x, y, color.RGBA{bgr[2], bgr[1], bgr[0], 255})
		}
	}
	return img
}
