package main

import (
	"cmp"
	"image"
	"image/color"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/loaders"
)

// A subject is the object at the centre of a tile.
type subject uint8

const (
	ball subject = iota
	block
	pane
	figure
	sunkenFigure
)

const subjectID = 1

// A scene is a checkered floor and wall, with a few coloured shapes in front of the wall.
type scene struct {
	background []sinew.Item
	subjects   map[subject]sinew.Item
}

func newTransform(x, y, z float32) *components.Transform {
	return &components.Transform{Position: mgl32.Vec3{x, y, z}}
}

func withRotation(t *components.Transform, angle float32, axis mgl32.Vec3) *components.Transform {
	t.Rotation = mgl32.QuatRotate(angle, axis)
	return t
}

func newScene() (*scene, error) {
	person, err := loaders.GLTF(character.FS, character.File)
	if err != nil {
		return nil, err
	}
	board, err := newCheckerboard(24, 0.4)
	if err != nil {
		return nil, err
	}
	newMaterial := func(r, g, b float32) *components.Material {
		return &components.Material{Shader: components.ShaderPhong, Color: components.Some(mgl32.Vec4{r, g, b, 1})}
	}
	right, up := mgl32.Vec3{1, 0, 0}, mgl32.Vec3{0, 1, 0}
	eye := components.LookAt(mgl32.Vec3{0, 0.95, 2.1}, mgl32.Vec3{0, 0.6, 0})
	walker := withRotation(newTransform(0, 0, 0.2), 0.5, up)
	walker.Scale = components.Some(mgl32.Vec3{0.75, 0.75, 0.75})
	return &scene{
		background: []sinew.Item{
			{Transform: &eye, Camera: &components.Camera{}},
			{Mesh: &components.Mesh{Model: board}},
			{Transform: withRotation(newTransform(0, 0, -2.4), mgl32.DegToRad(90), right), Mesh: &components.Mesh{Model: board}},
			{Transform: newTransform(-0.7, 0.35, -1.5), Shape: &components.Shape{Radius: components.Float(0.35)}, Material: newMaterial(0.8, 0.06, 0.04)},
			{Transform: newTransform(0.7, 0.6, -1.7), Shape: &components.Shape{Kind: components.Capsule, Radius: components.Float(0.22), Height: components.Float(1.2)}, Material: newMaterial(0.05, 0.25, 0.8)},
			{Transform: withRotation(newTransform(-0.1, 1, -1.9), 1.3, right), Shape: &components.Shape{Kind: components.Torus, Radius: components.Float(0.3)}, Material: newMaterial(0.9, 0.6, 0.05)},
		},
		subjects: map[subject]sinew.Item{
			ball:         {Transform: newTransform(0, 0.6, 0), Mesh: &components.Mesh{Model: asset.Sphere(0.6)}},
			block:        {Transform: withRotation(newTransform(0, 0.5, 0), 0.5, up), Mesh: &components.Mesh{Model: asset.Box(0.9, 1, 0.6)}},
			pane:         {Transform: withRotation(newTransform(0, 0.6, 0), 0.25, up), Mesh: &components.Mesh{Model: asset.Box(1.2, 1.2, 0.04)}},
			sunkenFigure: {Transform: newTransform(0, -0.6, -1), Mesh: &components.Mesh{Model: person}, Animator: &components.Animator{Clip: "Walk", Time: 0.1}},
			figure:       {Transform: walker, Mesh: &components.Mesh{Model: person}, Animator: &components.Animator{Clip: "Walk", Time: 0.1}},
		},
	}, nil
}

func newCheckerboard(squares int, side float32) (*asset.Model, error) {
	const texels = 32
	pattern := image.NewGray(image.Rect(0, 0, 2*texels, 2*texels))
	for y := range 2 * texels {
		for x := range 2 * texels {
			pattern.SetGray(x, y, color.Gray{Y: [2]uint8{235, 120}[(x/texels+y/texels)%2]})
		}
	}
	material := asset.NewMaterial()
	material.BaseColorMap.Texture = asset.NewTexture(pattern)
	half, repeats := side*float32(squares)/2, float32(squares)/2
	return asset.FromGeometry(&asset.Geometry{
		Positions: []mgl32.Vec3{{-half, 0, -half}, {-half, 0, half}, {half, 0, half}, {half, 0, -half}},
		UVs:       []mgl32.Vec2{{0, 0}, {0, repeats}, {repeats, repeats}, {repeats, 0}},
		Indices:   []uint32{0, 1, 2, 0, 2, 3},
		Material:  material,
	})
}

func (s *scene) draw(engine *sinew.Engine, t tile) (*image.RGBA, error) {
	if t.update != nil {
		if err := t.update(); err != nil {
			return nil, err
		}
	}
	item := s.subjects[t.subject]
	if t.shape != nil {
		item = sinew.Item{Transform: withRotation(newTransform(0, 0.65, 0), 0.8, mgl32.Vec3{0.8, 0.48, 0.36}), Shape: t.shape}
	}
	item.Mesh = cmp.Or(t.mesh, item.Mesh)
	item.Material, engine.Renderer().Environment = &t.material, t.environment
	if item.ID = subjectID; t.annotate != nil {
		t.annotate(engine)
	}
	engine.Add(item)
	for _, backgroundItem := range slices.Concat(s.background, t.extra) {
		engine.Add(backgroundItem)
	}
	const size, margin = 13, 4
	overlay := engine.Overlay()
	width, height := overlay.TextSize(size, t.label)
	overlay.Rect(0, 0, width+2*margin, height+margin, color.NRGBA{A: 190})
	overlay.Text(margin, margin/2, size, color.White, t.label)
	if err := engine.Frame(0); err != nil {
		return nil, err
	}
	return engine.Image()
}
