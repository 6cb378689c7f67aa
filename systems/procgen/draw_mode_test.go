package procgen_test

import (
	"image"
	"image/color"
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// buildQuad returns a square of side 8 that faces +Z, with every UV at (0.25, 0.5).
func buildQuad(t *testing.T, material *asset.Material) *asset.Model {
	uv := mgl32.Vec2{0.25, 0.5}
	model, err := asset.FromGeometry(&asset.Geometry{
		Positions: []mgl32.Vec3{{-4, -4, 0}, {4, -4, 0}, {4, 4, 0}, {-4, 4, 0}}, UVs: []mgl32.Vec2{uv, uv, uv, uv},
		Indices: []uint32{0, 1, 2, 0, 2, 3}, Material: material,
	})
	requireNoError(t, err)
	return model
}

func TestWrittenUVColumnIsDrawn(t *testing.T) {
	s := newRenderFixture(t)
	pixels := image.NewNRGBA(image.Rect(0, 0, 2, 1))
	pixels.Set(0, 0, color.NRGBA{R: 255, A: 255})
	pixels.Set(1, 0, color.NRGBA{B: 255, A: 255})
	material := asset.NewMaterial()
	material.BaseColorMap.Texture = asset.NewTexture(pixels)
	vertices := op("mesh.vertices", in{"model": buildQuad(t, material)})
	s.spawnDomain(vertices, nil)
	if pixel := s.expectCoverage("model UVs", 0, -4, -4, 4, 4).RGBAAt(32, 32); pixel.R/2 < pixel.B {
		t.Errorf("the pixel at u = 0.25 is %v, expected red", pixel)
	}
	s.spawnDomain(newComputeNode(vertices, newShader(t, "rw uv:vec2<f32>", "", "uv[i].x += 0.5;"), nil), nil)
	if pixel := s.expectCoverage("written UVs", 0, -4, -4, 4, 4).RGBAAt(32, 32); pixel.B/2 < pixel.R {
		t.Errorf("the pixel at u = 0.75 is %v, expected blue", pixel)
	}
}

func TestMeshIsDrawnOnEachVertexOfSurface(t *testing.T) {
	s := newRenderFixture(t)
	s.spawnDomain(op("mesh.grid", in{"countX": 2, "countZ": 2, "spacing": 6}), asset.Box(2, 2, 2))
	if pixel := s.expectCoverage("boxes on a grid", 0, -4, -1, 4, 1).RGBAAt(32, 32); pixel.A != 0 {
		t.Errorf("the pixel between the boxes is %v, expected transparent", pixel)
	}
	quad := buildQuad(t, nil)
	s.spawnDomain(op("mesh.vertices", in{"model": quad}), quad)
	s.expectCoverage("the source model", 0, -4, -4, 4, 4)
	s.item.Mesh.Model = asset.Box(2, 2, 2)
	s.expectCoverage("another model", 0, -5, -5, 5, 5)
}

func TestIgnoredInputsAreReported(t *testing.T) {
	s := newRenderFixture(t)
	s.spawnDomain(op("mesh.vertices", in{"model": buildQuad(t, nil)}), nil)
	s.item.Animator = &components.Animator{}
	expectError(t, s.runFrame(0), "Animator", "rest pose")
	s.expectCoverage("after the error", 0, -4, -4, 4, 4)
	for name, c := range map[string]struct {
		value    []int
		expected string
	}{"orient": {[]int{1, 0, 0}, "Vec4 quaternion"}, "scale": {[]int{1, 2}, "Float or Vec3"}, "Cd": {[]int{1, 0}, "is a Vec2"}} {
		s.spawnDomain(setColumn(newRow(1), name, c.value), asset.Box(2, 2, 2))
		expectError(t, s.runFrame(0), name, c.expected)
		s.expectCoverage("after the error", 0, -1, -1, 1, 1)
	}
}

func TestDrawnNormalsFollowPositions(t *testing.T) {
	s := newRenderFixture(t)
	rotated, err := asset.FromGeometry(&asset.Geometry{
		Positions: []mgl32.Vec3{{-4, -4, -8}, {4, -4, -8}, {4, 4, 8}, {-4, 4, 8}}, Indices: []uint32{0, 1, 2, 0, 2, 3},
	})
	requireNoError(t, err)
	s.spawnDomain(op("mesh.vertices", in{"model": rotated}), nil)
	expected := s.expectCoverage("authored slope", 0, -4, -4, 4, 4).RGBAAt(32, 32)
	shear := newShader(t, "rw P:f32", "k:float", "P[i * 3u + 2u] = params.k * P[i * 3u + 1u];")
	instance := s.spawnDomain(newComputeNode(op("mesh.vertices", in{"model": buildQuad(t, nil)}), shear, nil), nil)
	flat := s.expectCoverage("flat", 0, -4, -4, 4, 4).RGBAAt(32, 32)
	requireNoError(t, instance.Set("k", 2))
	actual := s.expectCoverage("sheared", 0, -4, -4, 4, 4).RGBAAt(32, 32)
	if difference := int(actual.G) - int(expected.G); max(difference, -difference) > 1 || actual == flat {
		t.Errorf("the sheared quad is %v, expected %v; the flat one is %v", actual, expected, flat)
	}
	expectEqual(t, "column N", readFloats(t, instance, "N")[:3], []float32{0, 0, 1})
}

func TestSolverColorIsNotDrawnBeforeFirstStep(t *testing.T) {
	s := newRenderFixture(t)
	box := asset.Box(4, 4, 4)
	s.spawnDomain(newRow(1), box)
	expected := s.expectCoverage("no Cd", 0, -2, -2, 2, 2).RGBAAt(32, 32)
	s.spawnDomain(newSolverNode(newRow(1), newShader(t, "rw Cd:f32", "", "Cd[i * 3u] = 1.0;"), nil), box)
	if pixel := s.expectCoverage("before the first step", 0, -2, -2, 2, 2).RGBAAt(32, 32); pixel != expected {
		t.Errorf("the pixel before the first step is %v, expected %v", pixel, expected)
	}
	if pixel := s.expectCoverage("after it", 0.02, -2, -2, 2, 2).RGBAAt(32, 32); pixel.R/2 < pixel.B {
		t.Errorf("the pixel after the first step is %v, expected red", pixel)
	}
}

func TestCenteredMeshIsCenteredOnEachPoint(t *testing.T) {
	s := newRenderFixture(t)
	s.spawnDomain(setColumn(setColumn(newRow(1), "v", []int{-3, 0, 0}), "scale", 2), buildPointerModel(t))
	s.item.Mesh.Centered = true
	s.expectCoverage("rotated and scaled", 0, -4, -2, 4, 2)
}
