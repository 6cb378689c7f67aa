package render_test

import (
	"fmt"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestBlendDepth(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){"coplanar": checkCoplanarBlend, "behind": checkBlendBehindOpaque})
}

// createTiledSquare returns an unlit square that faces +Z and has tileCount × tileCount quads.
func (f *renderFixture) createTiledSquare(halfSize float32, tileCount int, color vec, mode asset.AlphaMode, alpha float32) *asset.Model {
	var tiles []*asset.Geometry
	getEdge := func(index int) float32 { return halfSize * (2*float32(index)/float32(tileCount) - 1) }
	for i := range tileCount * tileCount {
		x, y := i%tileCount, i/tileCount
		tile := newRectangle(getEdge(x), getEdge(y), getEdge(x+1), getEdge(y+1), color)
		tile.Material.Unlit, tile.Material.AlphaMode, tile.Material.BaseColor[3] = true, mode, alpha
		tiles = append(tiles, tile)
	}
	return f.createModel(tiles...)
}

func checkCoplanarBlend(f *renderFixture) {
	for _, c := range []struct {
		floorMode                     asset.AlphaMode
		floorHalfSize, alpha, spacing float32
	}{
		{asset.AlphaOpaque, 1, 0.5, 0}, {asset.AlphaOpaque, 50, 0.5, 0}, {asset.AlphaOpaque, 50, 1, 0}, {asset.AlphaOpaque, 3, 1, 0},
		{asset.AlphaOpaque, 3, 0.5, 1e-6}, {asset.AlphaMask, 3, 0.5, 0}, {asset.AlphaBlend, 3, 0.5, 0},
	} {
		floor, decal := f.createTiledSquare(c.floorHalfSize, 1, blue, c.floorMode, 1), f.createTiledSquare(0.9, 3, red, asset.AlphaBlend, c.alpha)
		for _, height := range []float32{0, 3} {
			f.setOrthographic(height)
			for _, degrees := range []float32{0, 30, 70, 86} {
				createItem := func(model *asset.Model, offset float32) item {
					transform := withRotation(newTransform(0, 0, -3), -degrees, vec{1, 0.2, 0}.Normalize())
					transform.Position = transform.Position.Add(transform.Rotation.Rotate(vec{0, 0, offset}))
					return newMesh(model, transform, nil)
				}
				expected := f.renderImage(createItem(decal, c.spacing)).sumPixels()[0]
				for _, items := range [][]item{{createItem(floor, 0), createItem(decal, c.spacing)}, {createItem(decal, c.spacing), createItem(floor, 0)}} {
					if actual := f.renderImage(items...).sumPixels()[0]; expected < 10 || actual < 0.999*expected || actual > 1.001*expected {
						f.Errorf("%+v, Height %v, %v degrees: the sum of red is %.1f, expected %.1f as without the floor", c, height, degrees, actual, expected)
					}
				}
			}
		}
	}
}

func checkBlendBehindOpaque(f *renderFixture) {
	floor := f.createTiledSquare(3, 1, blue, asset.AlphaOpaque, 1)
	for _, camera := range []components.Camera{{}, {Height: 3, Far: 100}} {
		for _, alpha := range []float32{0.5, 1} {
			f.camera = camera
			decal := f.createTiledSquare(0.9, 3, red, asset.AlphaBlend, alpha)
			p := f.renderImage(newMesh(floor, newTransform(0, 0, -3), nil), newMesh(decal, newTransform(0, 0, -3.001), nil))
			f.expectUniformColor(fmt.Sprintf("alpha %v, 1 mm behind, camera %+v", alpha, camera), p, blue)
		}
	}
}
