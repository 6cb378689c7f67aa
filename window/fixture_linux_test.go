//go:build cgo

package window

import (
	"encoding/binary"
	"errors"
	"fmt"
	"image"
	"os/exec"
	"strings"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

func (f *windowFixture) runCommand(program, args string) []byte {
	f.t.Helper()
	if _, err := exec.LookPath(program); err != nil {
		testenv.SkipOrFail(f.t, "%v", err)
	}
	args = strings.ReplaceAll(args, "WINDOW", fmt.Sprint(f.NativeWindow().Window))
	output, err := exec.Command(program, strings.Fields(args)...).Output()
	if err != nil {
		f.t.Fatalf("%s %s: %v", program, args, err)
	}
	return output
}

// runXdotool sends input through xdotool.
func (f *windowFixture) runXdotool(args string) string {
	f.t.Helper()
	return strings.TrimSpace(string(f.runCommand("xdotool", args)))
}

func (f *windowFixture) setKeyW(down bool) {
	f.runXdotool(map[bool]string{true: "keydown w", false: "keyup w"}[down])
}

// presentFixture clears a window to one colour in every frame.
type presentFixture struct {
	*windowFixture
	surface *gpu.Surface
	view    string // xwd's arguments for an image that contains the window
	red     float64
	skipped bool // the last frame
}

func (f *windowFixture) startPresenting(view string) *presentFixture {
	dev := gputest.Device(f.t)
	surface, err := dev.NewSurface(f.Window)
	if err != nil {
		f.t.Fatal(err)
	}
	p, enc := &presentFixture{windowFixture: f, surface: surface, view: view}, dev.NewEncoder("frame")
	f.frame = func() {
		view, err := surface.Acquire()
		if p.skipped = view == nil; !p.skipped {
			colour := [4]float64{p.red, 0x80 / 255.0, 0, 1}
			enc.BeginRenderPass(gpu.RenderPassDesc{Colors: []gpu.ColorAttachment{{View: view, Clear: colour}}}).End()
		}
		if err := errors.Join(err, enc.Submit(), surface.Present()); err != nil {
			f.t.Fatal(err)
		}
	}
	return p
}

// waitForImage waits until the X server's own image has a rectangle of this size in a new colour.
func (p *presentFixture) waitForImage(width, height int) {
	p.t.Helper()
	p.waitForSize(width, height)
	p.red = 1 - p.red
	p.waitUntil(fmt.Sprintf("image of %d×%d", width, height), func() bool { return p.findPresentedBounds().Size() == image.Pt(width, height) })
}

func (p *presentFixture) findPresentedBounds() (bounds image.Rectangle) {
	dump := p.runCommand("xwd", "-silent "+p.view)
	field := func(i int) int { return int(binary.BigEndian.Uint32(dump[4*i:])) }
	width, height, bytesPerPixel, stride := field(4), field(5), field(11)/8, field(12)
	pixels, expected := dump[len(dump)-height*stride:], [3]byte{0, 0x80, byte(p.red * 0xff)}
	for y := range height {
		for x := range width {
			if [3]byte(pixels[y*stride+x*bytesPerPixel:]) == expected {
				bounds = bounds.Union(image.Rect(x, y, x+1, y+1))
			}
		}
	}
	return bounds
}
