package main

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
)

var (
	sand, stone, clay = mgl32.Vec3{0.78, 0.62, 0.4}, mgl32.Vec3{0.56, 0.46, 0.34}, mgl32.Vec3{0.52, 0.22, 0.13}
	grass, bark       = mgl32.Vec3{0.17, 0.33, 0.07}, mgl32.Vec3{0.16, 0.09, 0.05}
)

// treeLine is the distance from the centre at which the trees end, and the hills soon begin.
const treeLine = 50

// paving lists the rings of the plaza from the centre outwards.
var paving = []struct {
	radius float64 // of the outer edge
	color  mgl32.Vec3
}{{4.2, stone}, {7.2, sand}, {9.8, stone}, {12.6, sand}, {15.8, clay}, {19.4, grass}, {22.6, sand}, {23, stone}}

func addPark(world *ecs.World, random randomSource) error {
	ground, err := asset.FromGeometry(buildPlaza(random), buildTerrain(random))
	if err != nil {
		return err
	}
	meshes := ecs.NewMap2[components.Transform, components.Mesh](world)
	meshes.NewEntity(nil, &components.Mesh{Model: ground})
	for _, leaves := range []mgl32.Vec3{{0.15, 0.33, 0.06}, {0.08, 0.24, 0.07}, {0.26, 0.38, 0.05}, {0.1, 0.3, 0.1}, {0.6, 0.28, 0.04}} {
		tree, err := asset.FromGeometry(
			buildLathe(6, newColorGenerator(bark, random), [][2]float64{{0.27, 0}, {0.16, 2.2}}),
			buildLathe(8, newColorGenerator(leaves, random), [][2]float64{{0, 1.7}, {1.5, 2.1}, {2, 3.2}, {1.7, 4.4}, {0.9, 5.3}, {0, 5.6}}),
		)
		if err != nil {
			return err
		}
		meshes.NewBatchFn(26, func(_ ecs.Entity, transform *components.Transform, mesh *components.Mesh) {
			size := float32(random.inRange(0.7, 1.3))
			transform.Position = getCirclePoint(random.inRange(0, 2*math.Pi), random.inRange(26, treeLine))
			transform.Rotation = components.Facing(getCirclePoint(random.inRange(0, 2*math.Pi), 1))
			transform.Scale, mesh.Model = components.Some(mgl32.Vec3{size, size, size}), tree
		})
	}
	return nil
}

// quadBuilder builds geometry from flat-coloured quads. It has no normals, so the model gets flat ones.
type quadBuilder struct{ asset.Geometry }

// addRing adds a circle of quads. corner returns the point at an angle, on the inner (0) or outer (1) edge.
func (f *quadBuilder) addRing(count int, corner func(angle float64, edge int) mgl32.Vec3, color func() mgl32.Vec3) {
	for i := range count {
		from, to := 2*math.Pi*float64(i)/float64(count), 2*math.Pi*float64(i+1)/float64(count)
		quad, fill := [4]mgl32.Vec3{corner(from, 0), corner(from, 1), corner(to, 1), corner(to, 0)}, color().Vec4(1)
		for _, k := range []int{0, 1, 2, 0, 2, 3} {
			f.Positions, f.Colors = append(f.Positions, quad[k]), append(f.Colors, fill)
		}
	}
}

// newColorGenerator returns a generator of colours with a random brightness variation.
func newColorGenerator(color mgl32.Vec3, random randomSource) func() mgl32.Vec3 {
	return func() mgl32.Vec3 { return color.Mul(float32(random.inRange(0.94, 1.06))) }
}

// plazaSides is the number of quads in each ring of the plaza and the terrain, so that adjacent rings share vertices.
const plazaSides = 96

func buildPlaza(random randomSource) *asset.Geometry {
	var f quadBuilder
	inner := 0.0
	for _, p := range paving {
		ringCount := math.Ceil((p.radius - inner) / 0.7)
		width := (p.radius - inner) / ringCount
		for range int(ringCount) {
			f.addRing(plazaSides, func(angle float64, edge int) mgl32.Vec3 { return getCirclePoint(angle, inner+width*float64(edge)) }, newColorGenerator(p.color, random))
			inner += width
		}
	}
	return &f.Geometry
}

// buildTerrain builds the terrain: widening rings that rise into hills and fade into the haze.
func buildTerrain(random randomSource) *asset.Geometry {
	const growth = 1.16
	var f quadBuilder
	for inner := paving[len(paving)-1].radius; inner < 400; inner *= growth {
		distant := float32(min(0.8, (inner-23)/400))
		color := grass.Mul(1 - distant).Add(mgl32.Vec3{0.42, 0.56, 0.7}.Mul(distant))
		radii := [2]float64{inner, inner * growth}
		f.addRing(plazaSides, func(angle float64, edge int) mgl32.Vec3 { return getTerrainPoint(angle, radii[edge]) }, newColorGenerator(color, random))
	}
	return &f.Geometry
}

func getTerrainPoint(angle, radius float64) mgl32.Vec3 {
	hillHeight := 1.5 + math.Sin(5*angle+radius/30) + 0.5*math.Sin(11*angle-radius/17)
	return getCirclePoint(angle, radius).Add(mgl32.Vec3{0, float32(max(0, radius-1.2*treeLine) * 0.045 * hillHeight), 0})
}

// buildLathe builds a surface of revolution around Y from a profile of radii and heights, from bottom to top.
func buildLathe(sides int, color func() mgl32.Vec3, profile [][2]float64) *asset.Geometry {
	var f quadBuilder
	for i := range len(profile) - 1 {
		f.addRing(sides, func(angle float64, edge int) mgl32.Vec3 {
			point := profile[i+1-edge]
			return getCirclePoint(angle, point[0]).Add(mgl32.Vec3{0, float32(point[1]), 0})
		}, color)
	}
	return &f.Geometry
}
