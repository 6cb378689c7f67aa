package systems_test

import (
	"fmt"
	"image/color"
	"math"
	"testing"

	"github.com/sinew/sinew/systems"
)

// A label on a dark rectangle that fits it.
func ExampleOverlay() {
	var overlay systems.Overlay // A game gets this from its engine.
	const label = "Level 3\nGo!"
	width, height := overlay.TextSize(16, label)
	overlay.Rect(10, 10, width+8, height+8, color.NRGBA{A: 160})
	overlay.Text(14, 14, 16, color.White, label)
	fmt.Println(height, len(overlay.Quads))
	// Output: 40 10
}

func TestTextLayout(t *testing.T) {
	var o systems.Overlay
	width := func(size float32, text string) float32 {
		w, _ := o.TextSize(size, text)
		return w
	}
	if baseWidth := width(20, "wide line"); width(20, "\uFEFFwide line\r\nab") != baseWidth || width(20, "\ta") != width(20, "    a") {
		t.Error("a byte order mark, CRLF or a tab changes the layout")
	}
	if small, large := width(100, "Sinew"), width(1000, "Sinew"); math.Abs(float64(large/small)-10) > 0.2 {
		t.Errorf("the widths at sizes 100 and 1000 are %v and %v, expected a ratio of 10", small, large)
	}
	for _, size := range []float32{0, -1, float32(math.NaN()), float32(math.Inf(1))} {
		if o.Text(0, 0, size, nil, "a"); len(o.Quads) > 0 {
			t.Fatalf("text of size %v is drawn", size)
		}
	}
	if o.Text(0, 0, 20, nil, "語\xff"); len(o.Quads) != 2 {
		t.Errorf("a missing glyph and a bad byte give %d quads, expected a replacement glyph for each", len(o.Quads))
	}
}

func TestGlyphsStayInsideAtlasPage(t *testing.T) {
	var o systems.Overlay
	for size := float32(1); size < 400; size += 3 {
		o.Reset()
		o.Text(0, 0, size, nil, "W@Æj")
		for _, q := range o.Quads {
			if min(q.UV[0], q.UV[1]) <= 0 || max(q.UV[2], q.UV[3]) >= 1 {
				t.Fatalf("at size %v a glyph has UVs %v, expected them inside (0, 1)", size, q.UV)
			}
		}
	}
}

func TestOverlayAllocatesNothing(t *testing.T) {
	var o systems.Overlay
	var textColor color.Color = color.White
	if n := testing.AllocsPerRun(10, func() {
		o.Reset()
		o.Rect(0, 0, 9, 9, textColor)
		o.Text(0, 0, 14, textColor, "16.7 ms")
	}); n != 0 {
		t.Errorf("a steady-state frame allocates %v times, expected 0", n)
	}
}
