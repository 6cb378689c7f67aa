package main

import (
	"embed"
	"errors"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

//go:embed *.computeShader
var files embed.FS

// addFlock creates one entity whose Domain is a simulation on the GPU. Its Mesh is drawn on every point, oriented along v.
func addFlock(world *ecs.World) error {
	shader, shaderErr := loaders.ComputeShader(files, "flock.computeShader")
	bird, birdErr := asset.FromGeometry(newHalfBird(1), newHalfBird(-1))
	if err := errors.Join(shaderErr, birdErr); err != nil {
		return err
	}
	flock := procgen.Op("sim.shader", procgen.Inputs{
		"domain":         procgen.Op("points.sphere", procgen.Inputs{"count": 900}),
		"shader":         shader,
		"neighborRadius": 1.5,
	})
	ecs.NewMap2[components.Domain, components.Mesh](world).NewEntity(&components.Domain{Graph: flock}, &components.Mesh{Model: bird})
	return nil
}

// newHalfBird is the side of a swallow towards +X or -X. It flies along +Z with its wings raised.
func newHalfBird(side float32) *asset.Geometry {
	const beak, breast, back, flank, rump, fork, wrist, wingtip = 0, 1, 2, 3, 4, 5, 6, 7
	dark, pale := mgl32.Vec4{0.025, 0.035, 0.08, 1}, mgl32.Vec4{0.5, 0.45, 0.4, 1}
	g := &asset.Geometry{
		Positions: []mgl32.Vec3{
			beak: {0, 0, 0.19}, breast: {0, -0.05, 0.07}, back: {0, 0.04, 0.08}, flank: {0.045 * side, 0, 0.1},
			rump: {0, 0, -0.1}, fork: {0.06 * side, 0, -0.25}, wrist: {0.16 * side, 0.11, 0.11}, wingtip: {0.36 * side, 0.2, -0.08},
		},
		Colors: []mgl32.Vec4{dark, pale, dark, dark, dark, dark, dark, dark},
	}
	for _, t := range [][3]uint32{
		{beak, flank, back}, {beak, breast, flank}, {back, flank, rump}, {breast, rump, flank},
		{rump, back, fork}, {flank, wrist, rump}, {wrist, wingtip, rump},
	} {
		if side < 0 {
			t[1], t[2] = t[2], t[1] // mirroring reverses the winding
		}
		g.Indices = append(g.Indices, t[:]...)
	}
	return g
}
