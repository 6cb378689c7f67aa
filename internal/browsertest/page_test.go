package browsertest

import (
	"fmt"
	"image/color"
	"os"
	"path/filepath"
	"testing"

	cdpbrowser "github.com/chromedp/cdproto/browser"
	"github.com/chromedp/cdproto/emulation"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/chromedp"

	"github.com/sinew/sinew/window"
)

var red, blue = color.RGBA{R: 255, A: 255}, color.RGBA{B: 255, A: 255}

func buildProbe(t *testing.T) string { return buildSite(t, "./testdata/probe", "testdata/assets") }

// openProbe runs testdata/probe in a page of 120×80.
func openProbe(t *testing.T, setupScript string) *tab {
	p := openTab(t, 120, 80)
	p.navigate(buildProbe(t), setupScript)
	p.waitForLine("size 120 80 1")
	return p
}

func (p *tab) waitForPixel(x, y int, expected color.RGBA) {
	p.t.Helper()
	p.waitUntil(fmt.Sprintf("pixel %d,%d to be %v", x, y, expected), func() bool { return color.RGBAModel.Convert(p.takeScreenshot().At(x, y)) == expected })
}

func (p *tab) sendMouse(eventType input.DispatchMouseEventType, x, y float64, button input.MouseButton, buttons int64) {
	p.t.Helper()
	p.call(input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: eventType, X: x, Y: y, Button: button, Buttons: buttons, ClickCount: 1})
}

func (p *tab) click(x, y float64) {
	p.sendMouse("mousePressed", x, y, "left", 1)
	p.sendMouse("mouseReleased", x, y, "left", 0)
}

func TestKeyboard(t *testing.T) {
	p := openProbe(t, "")
	p.waitForLine("focused true")
	for code, key := range map[string]window.Key{
		"KeyW": window.KeyW, "KeyZ": window.KeyZ, "Digit9": window.Key9, "Slash": window.KeySlash, "BracketRight": window.KeyRightBracket, "Tab": window.KeyTab,
		"ArrowUp": window.KeyUp, "End": window.KeyEnd, "Pause": window.KeyPause, "F10": window.KeyF10, "NumpadEqual": window.KeyPadEqual, "AltRight": window.KeyRightAlt,
	} {
		p.tapKey(code)
		p.waitForLine("pressed", key)
		p.waitForLine("released", key)
	}
	p.tapKey("KeyV") // Events must arrive without vsync too.
	p.sendKey("keyDown", "Space")
	p.waitForLine("pressed", window.KeySpace)
	p.evaluate("document.activeElement.blur()")
	p.waitForLine("released", window.KeySpace)
	p.waitForLine("focused false")
}

func TestMouseAndPointerLock(t *testing.T) {
	p := openProbe(t, "")
	p.sendMouse("mouseMoved", 10, 20, "none", 0)
	p.waitForLine("mouse [10 20]")
	p.sendMouse("mousePressed", 10, 20, "left", 1)
	p.sendMouse("mousePressed", 10, 20, "right", 3)
	p.sendMouse("mouseMoved", 15, 17, "left", 3)
	p.waitForLine("pressed", window.MouseLeft)
	p.waitForLine("pressed", window.MouseRight)
	p.waitForLine("delta 5 -3")
	p.sendMouse("mouseReleased", 15, 17, "left", 2)
	p.sendMouse("mouseReleased", 15, 17, "right", 0)
	p.waitForLine("released", window.MouseLeft)
	p.waitForLine("released", window.MouseRight)
	p.call(input.DispatchMouseEvent, input.DispatchMouseEventParams{Type: "mouseWheel", X: 15, Y: 17, DeltaX: 1, DeltaY: -200})
	p.waitForLine("wheel 2")

	p.tapKey("KeyC")
	p.waitForExpression("document.pointerLockElement")
	// The protocol has no relative motion.
	p.evaluate(`document.pointerLockElement.dispatchEvent(new PointerEvent("pointermove", {movementX: 500, movementY: -7}))`)
	p.waitForLine("delta 500 -7")
	p.evaluate("document.exitPointerLock()")
	p.waitForExpression("!document.pointerLockElement")
	p.click(15, 17)
	p.waitForExpression("document.pointerLockElement")
	p.tapKey("KeyC")
	p.waitForExpression("!document.pointerLockElement")
}

func TestTouchAndGamepad(t *testing.T) {
	p := openProbe(t, "navigator.getGamepads = () => [null, globalThis.gamepad]")
	p.call(emulation.SetTouchEmulationEnabled, emulation.SetTouchEmulationEnabledParams{Enabled: true})
	p.call(input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchStart", TouchPoints: []*input.TouchPoint{{X: 30, Y: 40}}})
	p.waitForLine("touch [30 40] false")
	p.waitForLine("pressed", window.MouseLeft)
	p.call(input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchMove", TouchPoints: []*input.TouchPoint{{X: 90, Y: 40}}})
	p.waitForLine("delta 60 0")
	p.call(input.DispatchTouchEvent, input.DispatchTouchEventParams{Type: "touchEnd", TouchPoints: []*input.TouchPoint{}})
	p.waitForLine("touch [90 40] true")

	// The W3C standard mapping: the stick is pushed forwards, 7 is the right trigger, and 14 is left on the pad.
	p.evaluate(`globalThis.gamepad = {connected: true, mapping: "standard", axes: [0, -1, 0, 0],
		buttons: Array.from({length: 16}, (_, i) => ({value: {7: 0.25, 14: 1}[i] ?? 0}))}`)
	p.waitForLine("gamepad true [0 1] 0.25 true false")
}

func TestCanvasFollowsSizeAndPixelRatio(t *testing.T) {
	p := openProbe(t, "")
	p.waitForPixel(119, 79, red)
	p.waitForExpression(`document.title === "Probe"`)
	p.do(chromedp.EmulateViewport(90, 100, chromedp.EmulateScale(2)))
	p.waitForLine("size 180 200 2")
	p.waitForExpression(`document.querySelector("canvas").width === 180`)
	p.waitForPixel(179, 199, red)
	p.sendMouse("mouseMoved", 10, 20, "none", 0)
	p.waitForLine("mouse [20 40]")
}

func TestFullscreen(t *testing.T) {
	p := openProbe(t, "")
	p.waitForLine("fullscreen false")
	p.tapKey("KeyF")
	p.waitForLine("fullscreen true")
	p.waitForExpression("document.fullscreenElement")
	p.evaluate("document.exitFullscreen()") // as Escape does
	p.waitForLine("fullscreen false")
}

func TestHiddenPageActsAsAMinimisedWindow(t *testing.T) {
	p := openProbe(t, "")
	windowID := p.call(cdpbrowser.GetWindowForTarget, cdpbrowser.GetWindowForTargetParams{}).WindowID
	p.call(cdpbrowser.SetWindowBounds, cdpbrowser.SetWindowBoundsParams{WindowID: windowID, Bounds: &cdpbrowser.Bounds{WindowState: "minimized"}})
	p.waitForLine("size 0 0 1")
	p.evaluate(`document.querySelector("canvas").dispatchEvent(new KeyboardEvent("keydown", {code: "KeyW"}))`)
	p.waitForLine("pressed", window.KeyW)
	p.call(cdpbrowser.SetWindowBounds, cdpbrowser.SetWindowBoundsParams{WindowID: windowID, Bounds: &cdpbrowser.Bounds{WindowState: "normal"}})
	p.waitForLine("size 120 80 1")
}

func TestNewDeviceReplacesALostOne(t *testing.T) {
	p := openProbe(t, `const {requestDevice} = GPUAdapter.prototype;
		GPUAdapter.prototype.requestDevice = async function (options) { return globalThis.device = await requestDevice.call(this, options); }`)
	p.waitForPixel(1, 1, red)
	p.evaluate("device.destroy()")
	p.waitForLine("lost true")
	p.waitForPixel(1, 1, blue)
}

func TestReleasedTexturesAreDestroyed(t *testing.T) {
	p := openProbe(t, `const {destroy} = GPUTexture.prototype;
		GPUTexture.prototype.destroy = function () { console.log("destroyed " + this.width); destroy.call(this); }`)
	p.waitForPixel(1, 1, red)
	p.do(chromedp.EmulateViewport(90, 80))
	p.waitForLine("destroyed 120")
}

func TestAssetsAreReadOverHTTP(t *testing.T) {
	p := openProbe(t, "")
	p.tapKey("KeyR")
	p.waitForLine("file nested/a #1.txt: Hello over HTTP")
	p.waitForLine("absent true")
	p.waitForProblem("absent.txt")
	p.waitForLine("open saved.txt: Read-only file system")
}

func TestPageShowsHowTheProgramEnded(t *testing.T) {
	for code, text := range map[string]string{"KeyP": "panic: the P key", "KeyE": "the E key", "KeyQ": "The game has ended"} {
		t.Run(code, func(t *testing.T) {
			p := openProbe(t, "")
			p.waitForExpression(`document.querySelector("progress").position === 1`)
			p.tapKey(code)
			p.waitForText(text)
		})
	}
}

func TestPageSaysWhenThereIsNoWebGPU(t *testing.T) {
	for script, text := range map[string]string{
		"delete Navigator.prototype.gpu":                  "This browser has no WebGPU.",
		"navigator.gpu.requestAdapter = async () => null": "This browser has no WebGPU adapter.",
	} {
		p := openTab(t, 120, 80)
		p.navigate(buildProbe(t), script)
		p.waitForText(text)
	}
}

func TestGameRunsOnACanvasOfAnotherPage(t *testing.T) {
	url := buildProbe(t)
	requireNoError(t, os.WriteFile(filepath.Join(siteRoot, "own.html"), must(os.ReadFile("testdata/own.html")), 0o666))
	p := openTab(t, 200, 200)
	p.do(chromedp.EmulateViewport(200, 200, chromedp.EmulateScale(2)))
	p.navigate(url+"../own.html", "")
	p.waitForLine("size 120 80 2") // The page gives the canvas no size, so it has that of window.Options.
	p.waitForPixel(2*79, 2*59, red)
	p.sendMouse("mouseMoved", 25, 30, "none", 0)
	p.waitForLine("mouse [10 20]")
	p.tapKey("KeyS")
	p.waitForLine("size 100 140 2")
	p.evaluate(`document.querySelector("button").click()`)
	p.waitForText("Thanks for playing")
}
