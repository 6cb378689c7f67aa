package main

import (
	"errors"
	"math"
	"math/rand/v2"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// levelRows has one character for each square metre, with X along a row and Z down the rows:
//
//	# wall    | bars     O pillar    b barrel    t wall torch    B brazier    ~ water    c crystal
//	@ hero    e enemy    s sword     * seal
var levelRows = []string{
	"###########################",
	"#bb.t..#~~~~~~~~~~~#..t..b#",
	"#b.....#~~~c~~~~~c~#.....b#",
	"#...e..#~~~~~~~~~~~#...e..#",
	"#t.....#....e......|......#",
	"#......#t.O.....O..|B.....#",
	"###..###.......e...|......#",
	"#b.....|...........###..###",
	"#....B.|.....*.....#.....t#",
	"#......|.........B.#e.....#",
	"#.....e#..O.....O..#......#",
	"#t.....#t....s............#",
	"#bb....#bb..............bb#",
	"###..#######.@.#######..###",
	"#..........#...#..........#",
	"#t..e................e...t#",
	"#b.......................b#",
	"###########################",
}

const (
	sceneLayer    = iota // what the main camera draws
	colliderLayer        // what blocks movement
	minimapLayer         // what the minimap's camera draws
)

var (
	up            = mgl32.Vec3{0, 1, 0}
	swordEmissive = mgl32.Vec3{0.3, 0.7, 1.4}
)

// A level is the static entities, and the positions of the others.
type level struct {
	*resources
	items, colliders []sinew.Item
	flameLights      []*components.Light
	altarMesh        *components.Mesh
	// markers contains the positions of each character of the rows.
	markers map[rune][]mgl32.Vec3
	random  *rand.Rand
	err     error
}

func buildLevel(r *resources, rows []string) (*level, error) {
	l := &level{resources: r, markers: map[rune][]mgl32.Vec3{}, random: rand.New(rand.NewPCG(1, 2))}
	for z, row := range rows {
		for x, cell := range row {
			position := mgl32.Vec3{float32(x), 0, float32(z)}
			l.markers[cell] = append(l.markers[cell], position)
			l.addCell(cell, position)
		}
	}
	for _, position := range l.markers['t'] {
		for _, wall := range l.markers['#'] {
			if offset := wall.Sub(position); offset.Len() == 1 {
				mount := position.Add(offset.Mul(0.25)).Add(up.Mul(1.45))
				l.addModel(r.torch, mount).Material.NoShadow = true
				l.addFlame(mount, 0.55, offset.Mul(-0.6))
				break
			}
		}
	}
	return l, l.err
}

func (l *level) addCell(cell rune, position mgl32.Vec3) {
	switch cell {
	case '#':
		// Each course is two blocks, at right angles to those of the course below.
		for i := range 10 {
			size, offset := mgl32.Vec3{1, 0.4, 1}, up.Mul(0.4*float32(i/2)+0.2)
			axis := 2 * ((i/2 + int(position.X()+position.Z())) % 2)
			size[axis], offset[axis] = 0.5, 0.5*float32(i%2)-0.25
			l.addBlock(position.Add(offset), size, 0.09)
		}
		l.addCollider(position, mgl32.Vec3{1, 2, 1})
		return
	case '~', 'c':
		water := l.addModel(l.block, position.Sub(up.Mul(0.75)))
		water.Material.Custom.Shader, water.Material.NoShadow = l.waterShader, true
		l.addCollider(position, mgl32.Vec3{1, 0.6, 1})
		if cell == 'c' {
			l.addCrystals(position)
		}
		return
	case '|':
		for i := range 3 {
			l.addModel(l.bar, position.Add(mgl32.Vec3{0, 0, float32(i-1) / 3}))
		}
		l.addCollider(position, mgl32.Vec3{0.2, 0.6, 1})
	case 'O':
		l.addModel(l.pillar, position)
		l.addCollider(position, mgl32.Vec3{0.7, 2, 0.7})
	case 'b':
		l.addModel(l.barrel, position).Transform.Scale = components.Some(mgl32.Vec3{1, 0.8 + 0.4*l.random.Float32(), 1})
		l.addCollider(position, mgl32.Vec3{0.8, 0.9, 0.8})
	case 'B':
		l.addModel(l.brazier, position)
		l.addFlame(position.Add(up.Mul(0.72)), 1, up.Mul(0.2))
		l.addCollider(position, mgl32.Vec3{0.6, 0.8, 0.6})
	case 's':
		l.altarMesh = l.addModel(l.altar, position).Mesh
		l.altarMesh.Parts = []components.Part{{Name: "Sword", Material: &components.Material{Emissive: swordEmissive}}}
	case '*':
		seal := l.addModel(asset.Plane(4.4, 4.4), position.Add(up.Mul(0.02)))
		*seal.Material = newAdditiveMaterial(l.sealShader)
	}
	l.addBlock(position.Sub(up.Mul(0.26)), mgl32.Vec3{1, 0.5, 1}, 0.04)
}

func (l *level) addModel(model *asset.Model, position mgl32.Vec3) sinew.Item {
	item := sinew.Item{Transform: &components.Transform{Position: position}, Mesh: &components.Mesh{Model: model}, Material: &components.Material{}}
	l.items = append(l.items, item)
	return item
}

// addBlock adds a stone with a random shade. It is up to maxGrowth larger than size, and never smaller, so no light passes between two.
func (l *level) addBlock(center, size mgl32.Vec3, maxGrowth float32) {
	size = size.Add(mgl32.Vec3{l.random.Float32(), l.random.Float32(), l.random.Float32()}.Mul(maxGrowth))
	block := l.addModel(l.block, center)
	block.Transform.Scale = components.Some(size)
	block.Material.Color = components.Some(mgl32.Vec3{0.3 + 0.04*l.random.Float32(), 0.31, 0.31}.Mul(0.65 + 0.5*l.random.Float32()).Vec4(1))
	block.Material.Custom.Shader = l.stoneShader
	l.err = errors.Join(l.err, block.Material.Custom.Set("size", size[:]...))
}

// addCollider adds a box that stands on position and is not drawn. Characters slide along it, and not along the uneven blocks.
func (l *level) addCollider(position, size mgl32.Vec3) {
	collider := sinew.Item{
		Transform: &components.Transform{Position: position.Add(up.Mul(size.Y() / 2))},
		Shape:     &components.Shape{Kind: components.Box, Size: components.Some(size), CollisionOnly: true, Layer: colliderLayer},
	}
	l.items, l.colliders = append(l.items, collider), append(l.colliders, collider)
}

func (l *level) addLight(position, color mgl32.Vec3, intensity float32) *components.Light {
	light := &components.Light{Kind: asset.PointLight, Color: components.Some(color), Intensity: intensity, Range: 10}
	l.items = append(l.items, sinew.Item{Transform: &components.Transform{Position: position}, Light: light})
	return light
}

// newAdditiveMaterial returns a material that adds the shader's colour to the image. It casts no shadow, so animating it renders no shadow map.
func newAdditiveMaterial(shader *asset.MaterialShader) components.Material {
	return components.Material{Shader: components.ShaderUnlit, AlphaMode: components.AlphaAdditive, Custom: components.CustomShader{Shader: shader}}
}

func (l *level) addFlame(base mgl32.Vec3, height float32, lightOffset mgl32.Vec3) {
	l.items = append(l.items, newFlame(len(l.flameLights), base, height))
	l.flameLights = append(l.flameLights, l.addLight(base.Add(up.Mul(height/2)).Add(lightOffset), mgl32.Vec3{1, 0.38, 0.1}, 0))
}

func (l *level) addCrystals(position mgl32.Vec3) {
	for i := range 6 {
		crystal, scale := l.addModel(l.crystal, position.Sub(up.Mul(0.4))), 1.5-0.15*float32(i)
		crystal.Transform.Rotation = mgl32.QuatRotate(2.4*float32(i), up).Mul(mgl32.QuatRotate(0.16*float32(i), mgl32.Vec3{1, 0, 0}))
		crystal.Transform.Scale = components.Some(mgl32.Vec3{scale, scale, scale})
		*crystal.Material = components.Material{Color: components.Some(mgl32.Vec4{0.02, 0.15, 0.25, 1}), Emissive: mgl32.Vec3{0.01, 0.3, 0.6}.Mul(scale), NoShadow: true}
	}
	l.addLight(position.Add(mgl32.Vec3{0, 1.5, 0.9}), mgl32.Vec3{0.1, 0.65, 1}, 12)
}

// flickerLights changes the flames' intensities. Unlike moving a light, that renders no shadow map.
func (l *level) flickerLights(time float64) {
	for i, light := range l.flameLights {
		phase := 9*time + 2.4*float64(i)
		light.Intensity = float32(24 + 2*math.Sin(phase) + math.Sin(2.3*phase))
	}
}
