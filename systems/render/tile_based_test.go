package render_test

import (
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestTileBasedPathDrawsTheSameImage(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){"moving shadow under the sky": func(f *renderFixture) {
		*f.environment(), f.cameraTransform = components.Environment{}, components.LookAt(vec{0, 2, 5}, vec{})
		floor, box := newMesh(asset.Plane(6, 6), nil, nil), meshFactory.newBox(white, newTransform(0, 1, 0), nil)
		render := func(tileBased bool) testImage {
			f.Renderer().ActTileBased(tileBased)
			// The first frame leaves samples and shadow texels that the second must replace.
			box.Transform.Position[0] = -1
			f.renderImage(floor, box)
			box.Transform.Position[0] = 1
			return f.renderImage(floor, box)
		}
		// The hardware's resolve rounds to half floats.
		f.expectSimilar("cleared and loaded", render(true), render(false), 1, 0)
	}})
}
