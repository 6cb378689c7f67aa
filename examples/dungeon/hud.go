package main

import (
	"fmt"
	"image/color"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/systems"
)

func (g *game) drawHUD(engine *sinew.Engine) {
	overlay, unit := engine.Overlay(), float32(engine.View().Height)/540
	objective := fmt.Sprintf("Enemies defeated: %d of %d", g.defeatedCount, g.enemyCount)
	if !g.hasSword {
		objective = "Take the sword"
	} else if g.defeatedCount == g.enemyCount {
		objective = "The seal is complete"
	}
	text, textColor := overlay.WithFont(g.level.font), color.NRGBA{R: 240, G: 220, B: 180, A: 255}
	overlay.Rect(10*unit, 10*unit, 250*unit, 82*unit, color.NRGBA{R: 6, G: 6, B: 14, A: 190})
	text.Text(20*unit, 14*unit, 26*unit, textColor, "The Sunken Crypt")
	overlay.Rect(20*unit, 50*unit, 226*unit, 10*unit, color.NRGBA{A: 200})
	overlay.Rect(22*unit, 52*unit, 222*unit*max(g.health, 0), 6*unit, color.NRGBA{R: 200, G: 45, B: 40, A: 255})
	text.Text(20*unit, 66*unit, 15*unit, textColor, objective)
	overlay.Rect(10*unit, 414*unit, 170*unit, 116*unit, color.NRGBA{R: 120, G: 105, B: 80, A: 255})
	overlay.Image(11*unit, 415*unit, 168*unit, 114*unit, g.minimap.target)
	text.Text(194*unit, 512*unit, 13*unit, textColor, "WASD: run     Space: attack     Tab: debug lines")
}

func (g *game) drawDebugLines() {
	lines, green := g.engine.DebugLines(), systems.LineStyle{Color: color.NRGBA{G: 255, A: 110}, NoDepthTest: true}
	for _, collider := range g.level.colliders {
		lines.DrawBox(collider.Shape.Bounds(), collider.Transform.Matrix(), green)
	}
	for _, a := range append([]*actor{g.hero}, g.enemies...) {
		body := bodyCapsule.Translate(a.Transform.Position)
		lines.DrawCapsule(body.A, body.B, body.Radius, green)
		lines.DrawSkeleton(a.ID, systems.LineStyle{NoDepthTest: true})
	}
}
