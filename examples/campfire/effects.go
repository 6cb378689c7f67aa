package main

import (
	"image"
	"image/color"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

// The IDs of the emitters.
const flameID, smokeID, embersID, fireflyID = 1, 2, 3, 4

func newEmitter(id uint64, height float32, sprite components.Sprite, inputs procgen.Inputs) sinew.Item {
	return sinew.Item{
		ID: id, Transform: &components.Transform{Position: mgl32.Vec3{0, height, 0}},
		Domain: &components.Domain{Graph: procgen.Op("sim.particles", inputs)}, Sprite: &sprite,
	}
}

func newFlame() sinew.Item {
	return newEmitter(flameID, 0.15, components.Sprite{AlphaMode: components.AlphaAdditive, Stretch: 0.12}, procgen.Inputs{
		"rate": 220, "lifetime": []float32{0.5, 1}, "radius": mgl32.Vec3{0.27, 0.05, 0.27}, "gravity": mgl32.Vec3{0, 3.2, 0}, "turbulence": 1.6,
		"size":  []float32{0.25, 0.34, 0.2, 0.04},
		"color": []mgl32.Vec4{{1.6, 0.7, 0.1, 0}, {1.6, 0.5, 0.05, 0.35}, {1.5, 0.28, 0.02, 0.45}, {0.9, 0.08, 0, 0}},
	})
}

func newSmoke() sinew.Item {
	sprite := components.Sprite{
		Texture: asset.NewTexture(paintSmokeSheet()), Flipbook: components.Flipbook{Columns: sheetSide, Rows: sheetSide}, Lit: true, RandomAngle: true,
	}
	return newEmitter(smokeID, 0.8, sprite, procgen.Inputs{
		"rate": 14, "lifetime": []float32{2.5, 4}, "radius": 0.15, "velocity": mgl32.Vec3{0, 0.8, 0}, "gravity": mgl32.Vec3{0.12, 0, 0}, "turbulence": 0.3,
		"size": []float32{0.5, 1.2, 1.8}, "color": []mgl32.Vec4{{0.03, 0.03, 0.03, 0}, {0.06, 0.07, 0.09, 0.5}, {0.2, 0.25, 0.3, 0.3}, {0.5, 0.5, 0.5, 0}},
	})
}

// newEmbers has a capacity beyond what its rate needs, for the bursts.
func newEmbers() sinew.Item {
	return newEmitter(embersID, 0.3, components.Sprite{AlphaMode: components.AlphaAdditive, Stretch: 0.05}, procgen.Inputs{
		"rate": 18, "capacity": 1000, "lifetime": []float32{0.8, 2.2}, "radius": 0.2, "velocity": mgl32.Vec3{0, 2, 0}, "spread": 1.4, "drag": 0.8, "turbulence": 3,
		"size": []float32{0.03, 0.015}, "color": []mgl32.Vec4{{20, 8, 1.5, 1}, {10, 2, 0.2, 1}, {4, 0.3, 0, 0}},
	})
}

func newFirefly() sinew.Item {
	return newEmitter(fireflyID, 0, components.Sprite{AlphaMode: components.AlphaAdditive}, procgen.Inputs{
		"rate": 90, "lifetime": 1.2, "worldSpace": true, "spread": 0.04, "size": []float32{0.07, 0.03, 0}, "color": []mgl32.Vec3{{2, 5, 1}, {0.1, 0.8, 0.6}},
	})
}

const sheetSide = 4

// paintSmokeSheet draws a puff that breaks into lobes, which drift apart from frame to frame.
func paintSmokeSheet() image.Image {
	const frameSize, lobeCount = 48, 9
	sheet := image.NewNRGBA(image.Rect(0, 0, sheetSide*frameSize, sheetSide*frameSize))
	for i := range sheet.Rect.Dx() * sheet.Rect.Dy() {
		x, y := i%sheet.Rect.Dx(), i/sheet.Rect.Dx()
		progress := float64(y/frameSize*sheetSide+x/frameSize) / (sheetSide * sheetSide)
		u, v, density := 2*float64(x%frameSize)/frameSize-1, 2*float64(y%frameSize)/frameSize-1, 0.0
		for lobe := range lobeCount {
			sin, cos := math.Sincos(2.4*float64(lobe) + progress)
			distance := (0.35 + 0.25*progress) * math.Sqrt(float64(lobe)/lobeCount)
			density += math.Pow(max(1-math.Hypot(u-distance*cos, v-distance*sin)/0.42, 0), 2)
		}
		sheet.SetNRGBA(x, y, color.NRGBA{255, 255, 255, uint8(255 * math.Tanh(density))})
	}
	return sheet
}
