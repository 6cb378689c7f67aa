package browsertest

import (
	"fmt"
	"image"
	"image/color"
	"testing"

	"github.com/sinew/sinew/internal/testutil/gputest"
)

// drawExample runs an example for frameCount frames of 0.1 s, and returns the last.
func drawExample(t *testing.T, name string, frameCount int) image.Image {
	p := openTab(t, 480, 270)
	p.navigate(buildSite(t, modulePath+"/examples/"+name), fmt.Sprintf(`globalThis.frameCount = 0;
		performance.now = () => 100 * frameCount;
		const {getCurrentTexture} = GPUCanvasContext.prototype, {requestAnimationFrame} = globalThis;
		GPUCanvasContext.prototype.getCurrentTexture = function () { frameCount++; return getCurrentTexture.call(this); };
		globalThis.requestAnimationFrame = callback => requestAnimationFrame(time => { if (frameCount < %d) callback(time); });`, frameCount))
	p.waitForExpression(fmt.Sprintf(`frameCount >= %d || document.querySelector("#status pre")`, frameCount))
	screenshot := p.takeScreenshot()
	saveArtifact(t, name+".png", screenshot)
	return screenshot
}

func TestCampfireDrawsItsFlameOnEvenGround(t *testing.T) {
	img := drawExample(t, "campfire", 12)
	getRed := func(x, y int) int { return int(color.RGBAModel.Convert(img.At(x, y)).(color.RGBA).R) }
	if red := getRed(240, 170); red < 200 {
		t.Errorf("the flame's red is %d, expected at least 200", red)
	}
	for y := 235; y < 260; y++ {
		if near, far := getRed(240, y+1), getRed(240, y); near > far+2 {
			t.Errorf("the ground's red rises from %d to %d after row %d, expected it to fall with the distance from the fire", far, near, y)
		}
	}
}

func TestArmyDrawsBothVariants(t *testing.T) {
	img := drawExample(t, "army", 3)
	orange := gputest.FindPixelBounds(img, func(r, g, b int) bool { return r > g+70 && r > b+110 })
	blue := gputest.FindPixelBounds(img, func(r, g, b int) bool { return b > g+60 && b > r+110 })
	if orange.Empty() || blue.Empty() || orange.Min.X >= blue.Min.X || orange.Max.X >= blue.Max.X {
		t.Errorf("the orange army covers %v and the blue one %v, expected orange on the left", orange, blue)
	}
}
