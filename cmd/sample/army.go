package main

import (
	"errors"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
)

// The army marches in fileCount circles, and has companyCount outfits.
const fileCount, rankCount, companyCount = 3, 90, 3

// addArmy creates one entity whose points march round the plaza. The GPU steers them, and poses the soldier on each by
// the columns clip and clipTime. The column variant selects the outfit of each company.
func addArmy(world *ecs.World, soldier *asset.Model, random randomSource) error {
	shader, err := loaders.ComputeShader(files, "army.computeShader")
	uniforms := procgen.Inputs{"fileCount": fileCount}
	for uniform, clipName := range map[string]string{"idleClip": "Idle", "walkClip": "Walk", "runClip": "Run"} {
		index, clipErr := soldier.FindClipIndex(clipName)
		uniforms[uniform], err = index, errors.Join(err, clipErr)
	}
	if err != nil {
		return err
	}
	army := procgen.Op("sim.shader", procgen.Inputs{
		"domain":         newRanks(random),
		"shader":         shader,
		"neighborRadius": 3,
		"uniforms":       uniforms,
	})
	meshes := make([]components.Mesh, companyCount)
	for i := range meshes {
		meshes[i] = components.Mesh{Model: soldier, Parts: newRandomOutfit(soldier, random)}
	}
	ecs.NewMap2[components.Domain, components.Mesh](world).NewEntity(&components.Domain{Graph: army, Variants: meshes[1:]}, &meshes[0])
	return nil
}

// newRanks returns the soldiers' first positions, between the plaza and the trees.
func newRanks(random randomSource) *asset.Graph {
	var positions, velocities []mgl32.Vec3
	var clipTimes, variants []float32
	for rank := range rankCount {
		angle := 2 * math.Pi * float64(rank) / rankCount
		for file := range fileCount {
			positions, velocities = append(positions, getCirclePoint(angle, 23.5+0.9*float64(file))), append(velocities, getCirclePoint(angle+math.Pi/2, character.WalkSpeed))
			clipTimes, variants = append(clipTimes, float32(random.inRange(0, 5))), append(variants, float32(rank*companyCount/rankCount))
		}
	}
	return procgen.Op("points.data", procgen.Inputs{"columns": procgen.Inputs{"P": positions, "v": velocities, "clipTime": clipTimes, "variant": variants}})
}
