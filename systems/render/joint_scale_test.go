package render_test

import (
	"fmt"
	"slices"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

func TestJointScale(t *testing.T) {
	runRenderTests(t, map[string]func(*renderFixture){
		"single-sided quad":  checkScaledQuadMatchesRigid,
		"glass and shadow":   checkMirroredSolidMatchesRigid,
		"one mirrored joint": checkMixedWindingMatchesRigid,
	})
}

// A scaledJoint is a joint, rotated about Z by degrees, below an armature. The clip sets the scale of the armature to clipScale.
type scaledJoint struct {
	armatureScale, jointScale, clipScale vec
	degrees                              float32
}

// createScaledModel returns a model with one copy of geometry for each joint: rigid below the joint, or else all in one skinned primitive.
func (f *renderFixture) createScaledModel(geometry *asset.Geometry, skinned bool, joints ...scaledJoint) *asset.Model {
	source, merged, skin := &asset.Source{Clips: []*asset.Clip{{}}}, &asset.Geometry{Material: geometry.Material}, &asset.Skin{}
	for i, c := range joints {
		armature, joint := asset.SourceNode{Node: asset.NewNode("armature", -1)}, asset.SourceNode{Node: asset.NewNode("joint", 2*i)}
		armature.Scale, joint.Scale, joint.Rotation = c.armatureScale, c.jointScale, mgl32.QuatRotate(mgl32.DegToRad(c.degrees), vec{0, 0, 1})
		if !skinned {
			joint.Mesh = []*asset.Geometry{geometry}
		}
		source.Nodes, skin.Joints = append(source.Nodes, armature, joint), append(skin.Joints, 2*i+1)
		source.Clips[0].Tracks = append(source.Clips[0].Tracks, asset.Track{Node: 2 * i, Path: asset.Scale, Times: []float32{0}, Values: c.clipScale[:]})
		for _, index := range geometry.Indices {
			merged.Indices = append(merged.Indices, index+uint32(len(merged.Positions)))
		}
		merged.Positions, merged.Normals = append(merged.Positions, geometry.Positions...), append(merged.Normals, geometry.Normals...)
		merged.Joints = append(merged.Joints, slices.Repeat([]uint16{uint16(i)}, len(geometry.Positions))...)
	}
	if merged.Weights = slices.Repeat([]float32{1}, len(merged.Positions)); skinned {
		source.Nodes = append(source.Nodes, asset.SourceNode{Node: asset.NewNode("skin", -1), Mesh: []*asset.Geometry{merged}, Skin: skin})
	}
	model, err := asset.NewModel(source)
	f.requireNoError(err)
	return model
}

// createSlope returns a single-sided quad at x > 0 that is rotated 45° about Y.
func createSlope() *asset.Geometry {
	slope := newRectangle(0.05, -0.5, 0.3, 0.5, white)
	for i := range slope.Positions {
		slope.Positions[i][2], slope.Normals[i] = -slope.Positions[i][0], vec{1, 0, 1}.Normalize()
	}
	slope.Material.PBR = true
	return slope
}

// compareWithRigid renders the skinned and the rigid form of a model, at rest and animated, under an unmirrored and a mirrored
// entity. It returns the sum of red over the skinned renders.
func (f *renderFixture) compareWithRigid(geometry *asset.Geometry, degrees float32, scene []item, joints ...scaledJoint) (redSum float32) {
	f.environment().Ambient = components.Float(0.1)
	rigid, skinned := f.createScaledModel(geometry, false, joints...), f.createScaledModel(geometry, true, joints...)
	for _, animator := range []*components.Animator{nil, {}} {
		for _, entityScale := range []float32{1, -1} {
			render := func(model *asset.Model) testImage {
				it := newMesh(model, withRotation(withScale(newTransform(0, 0, -3), entityScale, 1, 1), degrees, yAxis), nil)
				it.Animator, it.Material = animator, &components.Material{Glass: glass{Walls: components.WallsSolid}}
				return f.renderImage(append(scene, it, newAngledLight(-30, 2))...)
			}
			actual := render(skinned)
			label := fmt.Sprintf("%+v, alpha mode %d, %v degrees, animated %v, entity scale %v", joints, geometry.Material.AlphaMode, degrees, animator != nil, entityScale)
			f.expectSimilar(label, render(rigid), actual, 2, 0.002)
			redSum += actual.sumPixels()[0]
		}
	}
	return redSum
}

var unitScale, mirrorX = vec{1, 1, 1}, vec{-1, 1, 1}

// expectSingleSided checks that a skinned slope matches the rigid one, and is visible from the front only.
func (f *renderFixture) expectSingleSided(slope *asset.Geometry, joints ...scaledJoint) {
	f.setOrthographic(3)
	if front, back := f.compareWithRigid(slope, 0, nil, joints...), f.compareWithRigid(slope, 180, nil, joints...); front < 20 || back != 0 {
		f.Errorf("%+v: the sum of red is %v from the front and %v from behind, expected at least 20 and 0", joints, front, back)
	}
}

func checkScaledQuadMatchesRigid(f *renderFixture) {
	for _, joint := range []scaledJoint{
		{mirrorX, unitScale, mirrorX, 0}, {unitScale, mirrorX, unitScale, 0}, {unitScale, unitScale, mirrorX, 0}, {mirrorX, mirrorX, unitScale, 0},
		{unitScale, vec{4, 1, 1}, unitScale, 0}, {unitScale, unitScale, vec{4, 1, 1}, 0}, {vec{3, 1, 1}, unitScale, vec{-3, 1, 0.5}, 40},
	} {
		f.expectSingleSided(createSlope(), joint)
	}
}

func checkMixedWindingMatchesRigid(f *renderFixture) {
	for _, mode := range []asset.AlphaMode{asset.AlphaOpaque, asset.AlphaMask, asset.AlphaBlend} {
		slope := createSlope()
		slope.Material.AlphaMode, slope.Material.BaseColor[3] = mode, 0.7
		f.expectSingleSided(slope, scaledJoint{unitScale, unitScale, unitScale, 0}, scaledJoint{mirrorX, unitScale, vec{-2, 1, 1}, 0})
	}
}

func checkMirroredSolidMatchesRigid(f *renderFixture) {
	f.environment().NoShadows = false
	scene := []item{newMesh(f.createStripes(0.3), newTransform(0, 0, -5), nil)}
	for _, solid := range []*asset.Model{asset.Box(1, 1, 1), asset.Sphere(0.6)} {
		for _, transmission := range []float32{0, 1} {
			geometry := &asset.Geometry{Indices: solid.Indices, Material: asset.NewMaterial()}
			for i := range solid.Primitives[0].VertexCount {
				geometry.Positions, geometry.Normals = append(geometry.Positions, solid.Vertices.Position(i)), append(geometry.Normals, solid.Vertices.Normal(i))
			}
			geometry.Material.PBR, geometry.Material.Transmission, geometry.Material.Thickness, geometry.Material.Roughness = true, transmission, 1, 0
			f.compareWithRigid(geometry, 30, scene, scaledJoint{mirrorX, unitScale, vec{1, -1, 1}, 0})
		}
	}
}
