package render_test

import (
	"bytes"
	"encoding/binary"
	"image"
	"image/color"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"golang.org/x/image/font"
	"golang.org/x/image/font/gofont/gomonobold"
	"golang.org/x/image/font/opentype"
	"golang.org/x/image/math/fixed"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders"
)

func TestOverlayFont(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){"kerning": checkFontKerning, "large size": checkFontAtLargeSize, "errors": checkFontErrors})
}

// loadKernedFont returns Go Mono Bold, whose em is 2,048 units, with a kern table in which "AV" has -512.
func (f *renderFixture) loadKernedFont() *asset.Font {
	original, err := opentype.Parse(gomonobold.TTF)
	f.requireNoError(err)
	left, _ := original.GlyphIndex(nil, 'A')
	right, _ := original.GlyphIndex(nil, 'V')
	data := append(bytes.Clone(gomonobold.TTF), make([]byte, -len(gomonobold.TTF)&3)...)
	offset, directory := len(data), data[12:][:16*binary.BigEndian.Uint16(data[4:])]
	records := slices.Collect(slices.Chunk(bytes.Clone(directory), 16))
	// The table replaces the last one, a hinting program.
	table := []int16{0, 1, 0, 20, 1, 1, 6, 0, 0, int16(left), int16(right), -512}
	records[len(records)-1], err = binary.Append([]byte("kern"), binary.BigEndian, []uint32{0, uint32(offset), uint32(2 * len(table))})
	f.requireNoError(err)
	slices.SortFunc(records, bytes.Compare)
	copy(directory, slices.Concat(records...))
	data, err = binary.Append(data, binary.BigEndian, table)
	f.requireNoError(err)
	loaded, err := loaders.Font(fstest.MapFS{"kerned.ttf": {Data: data}}, "kerned.ttf")
	f.requireNoError(err)
	return loaded
}

func (f *renderFixture) newFontDrawer(source *asset.Font, size int) (testImage, *font.Drawer) {
	face, err := opentype.NewFace(source, &opentype.FaceOptions{Size: float64(size), DPI: 72, Hinting: font.HintingFull})
	f.requireNoError(err)
	pixels := newBlackImage()
	return pixels, &font.Drawer{Dst: pixels.RGBA, Src: image.White, Face: face}
}

func checkFontKerning(f *renderFixture) {
	kerned := f.loadKernedFont()
	writer := f.Overlay().WithFont(kerned)
	// The font's advance is 0.6 em, its ascent 0.9448 em, and its line height 1.1558 em.
	expected, drawer := f.newFontDrawer(kerned, 20)
	for _, glyph := range []struct {
		text string
		x, y int
	}{{"A", 3, 29}, {"V", 3 + 12 - 5, 29}, {"A", 3 + 24 - 5, 29}, {"Ω", 3 + 36 - 5, 29}, {"V", 3, 52}, {"ж", 3 + 12, 52}} {
		drawer.Dot = fixed.P(glyph.x, glyph.y)
		drawer.DrawString(glyph.text)
	}
	// The same characters in the Go font are cached apart.
	f.Overlay().TextSize(20, "AVΩж")
	writer.Text(3, 10, 20, color.White, "AVAΩ\nVж")
	f.expectSimilar("against font.Drawer", expected, f.renderImage(), 2, 0)
	if width, height := writer.TextSize(20, "AVAΩ\nVж"); width != 43 || int(height) != 46 {
		f.Errorf("the text measures %v by %v, expected 43 by 46.2", width, height)
	}
	missingWidth, _ := writer.TextSize(20, "語")
	if expectedWidth, _ := f.Overlay().TextSize(20, "語"); missingWidth != expectedWidth {
		f.Errorf("a missing character is %v wide, expected the Go font's %v", missingWidth, expectedWidth)
	}
	if allocations := testing.AllocsPerRun(3, func() { writer.TextSize(20, "AVAΩ") }); allocations != 0 {
		f.Errorf("laying out cached glyphs allocates %v times, expected 0", allocations)
	}
}

// At this size the glyph exceeds the smallest atlas page.
func checkFontAtLargeSize(f *renderFixture) {
	kerned := f.loadKernedFont()
	expected, drawer := f.newFontDrawer(kerned, 1024)
	drawer.Dot = fixed.P(-80, 320)
	drawer.DrawString("A")
	f.Overlay().WithFont(kerned).Text(-80, 320-967.5, 1024, color.White, "A")
	f.expectDifferent("the edge is in view", newBlackImage(), expected, 128, 0.1)
	f.expectSimilar("against font.Drawer", expected, f.renderImage(), 2, 0)
}

func checkFontErrors(f *renderFixture) {
	for name, data := range map[string][]byte{"empty.ttf": nil, "truncated.ttf": gomonobold.TTF[:300], "web.woff2": []byte("wOF2")} {
		if _, err := loaders.Font(fstest.MapFS{name: {Data: data}}, name); err == nil || !strings.Contains(err.Error(), name) {
			f.Errorf("the error is %v, expected it to name %s", err, name)
		}
	}
	width, _ := f.Overlay().WithFont(&asset.Font{}).TextSize(20, "AV")
	if expected, _ := f.Overlay().TextSize(20, "AV"); width != expected {
		f.Errorf("in a zero Font the width is %v, expected the Go font's %v", width, expected)
	}
}
