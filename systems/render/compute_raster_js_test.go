package render_test

import (
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

// SwiftShader snaps vertices to 1/16 pixel, and GPUs to 1/256, so one sample of a pixel often differs. That is why
// TestComputeRaster does not run on it.
func TestComputeRasterInBrowser(t *testing.T) {
	runRenderTestsOn(t, gputest.OpenDevice(t, gpu.Options{}), map[string]func(*renderFixture){"entities and a domain": func(f *renderFixture) {
		ground, model := f.setRasterView(), f.createModel(newBall(vec{}, 0.8, red))
		for label, items := range map[string][]item{"entities": newBallField(model), "a domain": {newDomain(newField(rasterFieldSide, 2), model)}} {
			actual := f.expectRasterized(label, 64, 0.01, append(items, ground)...)
			f.expectDifferent(label, actual, f.renderImage(ground), 64, 0.2)
		}
	}})
}
