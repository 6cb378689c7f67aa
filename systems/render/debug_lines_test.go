package render_test

import (
	"image/color"
	"math"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
)

func TestDebugLines(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"width and color": checkLineWidthAndColor, "depth test": checkLineDepthTest, "near plane": checkLineThroughNearPlane,
		"box and capsule": checkDebugBoxAndCapsule, "skeleton": checkDebugSkeleton,
	})
}

func checkLineWidthAndColor(f *renderFixture) {
	f.setOrthographic(imageSize)
	f.environment().NoToneMap, f.environment().Exposure = false, components.Float(0.1)
	draw := func() {
		f.DebugLines().DrawLine(vec{-20, 0, -5}, vec{20, 0, -50}, systems.LineStyle{Color: color.Gray{Y: 188}, Width: components.Float(4)})
		f.DebugLines().DrawLine(vec{-20, 10, -5}, vec{20, 10, -5}, systems.LineStyle{Width: components.Float(0)})
		f.DebugLines().DrawLine(vec{float32(math.NaN())}, vec{20, 10, -5}, systems.LineStyle{})
	}
	draw()
	f.Overlay().Rect(60, 40, 2, 16, color.Black)
	pixels := f.renderImage()
	for y := range imageSize {
		expected := black
		if y >= 46 && y < 50 {
			expected = white.Mul(0.503)
		}
		f.expectPixel("across the line", pixels, 40, y, expected)
	}
	f.expectPixel("beyond the cap", pixels, 71, 48, black)
	f.expectPixel("under the overlay", pixels, 60, 48, black)
	if allocations := testing.AllocsPerRun(3, func() {
		f.DebugLines().DrawLine(vec{-20, 0, -5}, vec{20, 0, -5}, systems.LineStyle{})
		f.requireNoError(f.runFrame(0))
	}); allocations != 0 || f.Renderer().Stats().UploadedBytes != 0 {
		f.Errorf("a static frame allocates %v times and uploads %d bytes, expected 0", allocations, f.Renderer().Stats().UploadedBytes)
	}
	f.expectSimilar("cleared in the next frame", newBlackImage(), f.renderImage(), 0, 0)
}

func checkLineDepthTest(f *renderFixture) {
	wall := newMesh(f.createModel(newRectangle(-9, -9, 9, 9, blue)), newTransform(0, 0, -10), nil)
	// The line passes through the wall at x = 0, which is pixel 48.
	for _, height := range []float32{0, 8} {
		f.setOrthographic(height)
		for noDepthTest, expected := range map[bool]vec{false: blue, true: white} {
			f.DebugLines().DrawLine(vec{-2, 0, -6}, vec{3, 0, -16}, systems.LineStyle{NoDepthTest: noDepthTest})
			f.DebugLines().DrawLine(vec{0, 1, -10}, vec{0, 3, -10}, systems.LineStyle{})
			pixels := f.renderImage(wall)
			f.expectPixel("in front of the wall", pixels, 44, 48, white)
			f.expectPixel("behind the wall", pixels, 56, 48, expected)
			f.expectPixel("on the wall", pixels, 48, 25, white)
		}
	}
}

func checkLineThroughNearPlane(f *renderFixture) {
	f.DebugLines().DrawLine(vec{0, -1, 500}, vec{0, -1, -10}, systems.LineStyle{})
	f.DebugLines().DrawLine(vec{-1, 0, 3}, vec{1, 0, 3}, systems.LineStyle{})
	pixels, end := f.renderImage(), 48+int(getFocalLength(imageSize)/10)
	f.expectSimilar("above the far end", newBlackImage().crop(0, 0, imageSize, end-1), pixels.crop(0, 0, imageSize, end-1), 0, 0)
	for y := end + 1; y < imageSize; y++ {
		f.expectPixel("on the line", pixels, 48, y, white)
		f.expectPixel("beside the line", pixels, 49, y, black)
	}
}

func checkDebugBoxAndCapsule(f *renderFixture) {
	f.setOrthographic(imageSize)
	style := systems.LineStyle{Width: components.Float(3)}
	f.DebugLines().DrawBox(asset.Bounds{Min: vec{-5, -10, -1}, Max: vec{5, 10, 1}}, mgl32.Translate3D(-30, 0, -20), style)
	if count := len(f.DebugLines().Lines); count != 12 {
		f.Errorf("a box has %d lines, expected 12", count)
	}
	f.DebugLines().DrawCapsule(vec{20, -10, -20}, vec{20, 10, -20}, 15, style)
	pixels := f.renderImage()
	for _, pixel := range [][2]int{{13, 48}, {23, 48}, {18, 38}, {18, 58}, {53, 48}, {83, 48}, {68, 23}, {68, 73}, {78, 27}, {57, 68}} {
		f.expectPixel("on an edge", pixels, pixel[0], pixel[1], white)
	}
	for _, pixel := range [][2]int{{18, 48}, {60, 48}, {82, 24}} {
		f.expectPixel("between edges", pixels, pixel[0], pixel[1], black)
	}
}

func checkDebugSkeleton(f *renderFixture) {
	f.setOrthographic(imageSize)
	// The clip moves the only joint along X at 1 m/s, and the skeleton must not lag it.
	figure := withAnimationTime(newMesh(f.createSkinnedModel(newRectangle(-1, -1, 1, 1, black)), newTransform(0, 10, -5), nil), 0)
	figure.ID = 7
	f.DebugLines().DrawSkeleton(7, systems.LineStyle{NoDepthTest: true})
	f.requireNoError(f.runFrame(20, figure))
	pixels, err := f.Image()
	f.requireNoError(err)
	f.expectPixel("the joint", testImage{pixels}, 68, 38, white)
	f.expectPixel("the node that is no joint", testImage{pixels}, 48, 38, black)

	rod, err := asset.NewModel(&asset.Source{Nodes: []asset.SourceNode{
		{Node: asset.NewNode("root", -1)}, {Node: asset.Node{Parent: 0, Translation: vec{0, -30, 0}, Rotation: mgl32.QuatIdent(), Scale: white}},
	}})
	f.requireNoError(err)
	figure.Mesh.Model, figure.Animator = rod, nil
	f.DebugLines().DrawSkeleton(7, systems.LineStyle{})
	f.expectPixel("the bone", f.renderImage(figure), 48, 55, white)
	f.DebugLines().DrawSkeleton(8, systems.LineStyle{})
	if err := f.runFrame(0, figure); err == nil || !strings.Contains(err.Error(), "DrawSkeleton: entity 8") {
		f.Errorf("the error is %v, expected it to name entity 8", err)
	}
}
