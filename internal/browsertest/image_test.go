package browsertest

import (
	"image"
	"image/png"
	"os"
	"os/exec"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
)

// expectSimilar compares images of SwiftShader and lavapipe, which differ in rounding, texture filtering and the edges of triangles.
func expectSimilar(t *testing.T, actual, expected image.Image) {
	t.Helper()
	const maxMeanError, outlierError, maxOutlierFraction = 1.0, 32, 0.005 // errors are of 255
	bounds := expected.Bounds()
	if actual.Bounds() != bounds {
		t.Fatalf("the bounds are %v, expected %v", actual.Bounds(), bounds)
	}
	var errorSum, outlierCount float64
	for y := range bounds.Dy() {
		for x := range bounds.Dx() {
			r0, g0, b0, _ := actual.At(x, y).RGBA()
			r1, g1, b1, _ := expected.At(x, y).RGBA()
			difference := float64(max(max(r0, r1)-min(r0, r1), max(g0, g1)-min(g0, g1), max(b0, b1)-min(b0, b1))) / 257
			if errorSum += difference; difference > outlierError {
				outlierCount++
			}
		}
	}
	pixelCount := float64(bounds.Dx() * bounds.Dy())
	t.Logf("the mean error is %.3f, and %.3f%% of pixels are outliers", errorSum/pixelCount, 100*outlierCount/pixelCount)
	if errorSum/pixelCount > maxMeanError || outlierCount/pixelCount > maxOutlierFraction {
		t.Errorf("expected at most %v and %v%%; -artifacts keeps the images", maxMeanError, 100*maxOutlierFraction)
	}
	saveArtifact(t, "browser.png", actual)
	saveArtifact(t, "native.png", expected)
}

func saveArtifact(t *testing.T, name string, img image.Image) {
	file := must(os.Create(filepath.Join(t.ArtifactDir(), name)))
	requireNoError(t, png.Encode(file, img))
	requireNoError(t, file.Close())
}

func TestFirstProgramMatchesNative(t *testing.T) {
	const width, height = 240, 180
	p := openTab(t, width, height)
	// With the clock stopped, every frame shows the clip's first pose.
	p.navigate(buildSite(t, modulePath+"/examples/first"), `performance.now = () => 0;
		const {getCurrentTexture} = GPUCanvasContext.prototype;
		GPUCanvasContext.prototype.getCurrentTexture = function () { globalThis.hasPresented = true; return getCurrentTexture.call(this); }`)

	engine := must(sinew.New(sinew.Options{Width: width, Height: height}))
	defer engine.Close()
	engine.Add(sinew.Item{Mesh: &components.Mesh{Model: must(loaders.GLTFFile("../../examples/first/figure.glb"))}, Animator: &components.Animator{Clip: "Walk"}})
	requireNoError(t, engine.Frame(0))

	p.waitForExpression(`globalThis.hasPresented || document.querySelector("#status pre")`)
	expectSimilar(t, p.takeScreenshot(), must(engine.Image()))
}

// compareCommand runs a command that writes the image of its --out flag, natively and in the browser.
func compareCommand(t *testing.T, packagePath string, args ...string) {
	directory := t.TempDir()
	runGo := func(environment []string, goArgs ...string) {
		command := exec.Command("go", goArgs...)
		command.Dir, command.Env = "../..", append(os.Environ(), environment...)
		if output, err := command.CombinedOutput(); err != nil {
			t.Fatalf("go %s: %v\n%s", goArgs[0], err, output)
		}
	}
	readImage := func(name string) image.Image {
		file := must(os.Open(name))
		defer file.Close()
		return must(png.Decode(file))
	}
	wasmPath, nativePath, browserPath := filepath.Join(directory, "game.wasm"), filepath.Join(directory, "native.png"), filepath.Join(directory, "browser.png")
	runGo(nil, append([]string{"run", packagePath}, append(args, "--out", nativePath)...)...)
	runGo([]string{"GOOS=js", "GOARCH=wasm"}, "build", "-trimpath", "-ldflags=-s -w", "-o", wasmPath, packagePath)
	var output strings.Builder
	if exitCode, err := Execute(openTab(t, 16, 16).ctx, wasmPath, append(args, "--out", browserPath), &output); exitCode != 0 || err != nil {
		t.Fatalf("the exit status is %d and the error is %v, expected 0 and none:\n%s", exitCode, err, &output)
	}
	expectSimilar(t, readImage(browserPath), readImage(nativePath))
}

func TestDungeonMatchesNative(t *testing.T) { compareCommand(t, "./examples/dungeon") }

func TestFlockMatchesNative(t *testing.T) {
	compareCommand(t, "./cmd/sinew", "view", must(filepath.Abs("../../examples/flock/flock.lua")), "--set", "count=300", "--frames", "10", "--size", "240x180")
}
