package cli

import (
	"bytes"
	"fmt"
	"image"
	"image/png"
	"os"
	"path/filepath"
	"strconv"
	"strings"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/window"
)

// A Size is a flag such as 1280x720.
type Size struct{ Width, Height int }

// UnmarshalText implements [encoding.TextUnmarshaler].
func (s *Size) UnmarshalText(text []byte) error {
	width, height, _ := strings.Cut(strings.ToLower(string(text)), "x")
	var widthErr, heightErr error
	s.Width, widthErr = strconv.Atoi(width)
	s.Height, heightErr = strconv.Atoi(height)
	if widthErr != nil || heightErr != nil || s.Width < 1 || s.Height < 1 {
		return fmt.Errorf("the size is %q, expected positive WxH, such as 1280x720", text)
	}
	return nil
}

// A PNGName is a flag that names an output image. An invalid name is rejected before any frame is drawn.
type PNGName string

// UnmarshalText implements [encoding.TextUnmarshaler].
func (n *PNGName) UnmarshalText(text []byte) error {
	if extension := strings.ToLower(filepath.Ext(string(text))); extension != ".png" && extension != "" {
		return fmt.Errorf("the file name is %s, expected the extension .png", text)
	}
	*n = PNGName(text)
	return nil
}

// SavePNG writes an image to a file.
func SavePNG(path string, img image.Image) error {
	var encoded bytes.Buffer
	if err := png.Encode(&encoded, img); err != nil {
		return fmt.Errorf("%s: %w", path, err)
	}
	return os.WriteFile(path, encoded.Bytes(), 0o666)
}

// ControlOrbit rotates orbit with the left mouse button, pans it with the right and zooms it with the wheel. It reports whether orbit
// changed.
func ControlOrbit(orbit *components.Orbit, input *window.Window) bool {
	before := *orbit
	if input.Held(window.MouseLeft) {
		orbit.Drag(input.MouseDelta())
	}
	if input.Held(window.MouseRight) {
		orbit.Pan(input.MouseDelta())
	}
	_, notches := input.Wheel()
	orbit.Zoom(notches)
	return *orbit != before
}
