package main

import (
	"image/color"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

var (
	magenta   = systems.LineStyle{Color: color.NRGBA{R: 255, B: 200, A: 255}}
	greenLine = systems.LineStyle{Color: color.NRGBA{G: 160, A: 255}}
)

var debugLineStrip = strip{"debug-lines", []tile{
	{label: "DrawBox", subject: ball, annotate: func(engine *sinew.Engine) {
		box := asset.Bounds{Min: mgl32.Vec3{-0.5, 0, -0.5}, Max: mgl32.Vec3{0.5, 1.2, 0.5}}
		engine.DebugLines().DrawBox(box, mgl32.HomogRotate3DY(0.4), magenta)
	}},
	{label: "DrawCapsule", subject: figure, annotate: func(engine *sinew.Engine) {
		engine.DebugLines().DrawCapsule(mgl32.Vec3{0, 0.3, 0.2}, mgl32.Vec3{0, 1.05, 0.2}, 0.3, magenta)
	}},
	{label: "DrawSkeleton, NoDepthTest", subject: figure, annotate: func(engine *sinew.Engine) {
		engine.DebugLines().DrawSkeleton(subjectID, systems.LineStyle{Color: magenta.Color, NoDepthTest: true})
	}},
	// The cast is against the frame of the previous tile, which has the same figure.
	{label: "a sphere cast, with its normal", subject: figure, annotate: drawSphereCast},
}}

func drawSphereCast(engine *sinew.Engine) {
	const radius = 0.15
	ray, lines := systems.Ray{Origin: mgl32.Vec3{0.9, 1.25, 0.2}, Direction: mgl32.Vec3{-0.96, -0.28, 0}}, engine.DebugLines()
	if hit, ok := engine.CastSphere(ray, radius, raycast.Filter{}); ok {
		center := ray.At(hit.Distance)
		lines.DrawLine(ray.Origin, center, magenta)
		lines.DrawCapsule(center, center, radius, magenta)
		lines.DrawLine(hit.Point, hit.Point.Add(hit.Normal.Mul(0.4)), systems.LineStyle{Color: color.Black})
	}
}
