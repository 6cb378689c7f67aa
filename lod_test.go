package sinew_test

import (
	"bytes"
	"math"
	"slices"
	"testing"
	"weak"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/raycast"
)

func disableLOD(engines ...*sinew.Engine) {
	for _, engine := range engines {
		engine.Renderer().Environment.LODError = components.Float(0)
	}
}

// renderFrom draws items from eye, looking at the origin, and returns the pixels.
func renderFrom(t *testing.T, engine *sinew.Engine, eye mgl32.Vec3, items ...sinew.Item) []byte {
	t.Helper()
	engine.Add(sinew.Item{Transform: new(components.LookAt(eye, mgl32.Vec3{})), Camera: &components.Camera{}})
	for _, item := range items {
		engine.Add(item)
	}
	requireNoError(t, engine.Frame(0))
	return must(engine.Image()).Pix
}

// computeMeanDifference compares the color channels of two images, in levels of 255.
func computeMeanDifference(a, b []byte) float64 {
	var sum float64
	for i := range a {
		sum += math.Abs(float64(a[i]) - float64(b[i]))
	}
	return sum / float64(len(a)/4*3)
}

func TestLOD(t *testing.T) {
	engine := newEngine(t, sinew.Options{})
	engine.Renderer().Resize(320, 180)
	for name, check := range map[string]func(*testing.T, *sinew.Engine){
		"crowd": checkSimplifiedCrowd, "dolly": checkDolly, "scale": checkLevelFollowsScale, "ray": checkRayHitsFullDetail,
		"release": checkLevelsAreFreed, "depth prepass": checkOccludersKeepOrder,
	} {
		engine.Renderer().Environment = components.Environment{}
		t.Run(name, func(t *testing.T) { check(t, engine) })
	}
}

func checkSimplifiedCrowd(t *testing.T, engine *sinew.Engine) {
	mesh, eye := &components.Mesh{Model: loadCharacter()}, mgl32.Vec3{0, 12, 24}
	items := []sinew.Item{{Mesh: &components.Mesh{Model: asset.Plane(60, 60)}}}
	for i := range 36 {
		items = append(items, sinew.Item{
			Transform: &components.Transform{Position: mgl32.Vec3{float32(i%6*4 - 10), 0, float32(i/6*4 - 10)}},
			Mesh:      mesh, Animator: &components.Animator{Clip: "Walk", Time: float64(i) / 37},
		})
	}
	empty := renderFrom(t, engine, eye, items[0])
	simplified := renderFrom(t, engine, eye, items...)
	triangleCount, vertexCount, view := engine.Renderer().Stats().Triangles, engine.Stats().SkinnedVertices, engine.View()
	disableLOD(engine)
	full := renderFrom(t, engine, eye, items...)
	if fullCount := engine.Renderer().Stats().Triangles; triangleCount > fullCount/2 || vertexCount == 0 || vertexCount >= engine.Stats().SkinnedVertices {
		t.Errorf("drew %d of %d triangles and skinned %d of %d vertices, expected fewer", triangleCount, fullCount, vertexCount, engine.Stats().SkinnedVertices)
	}
	if difference := computeMeanDifference(simplified, full); difference > 2 {
		t.Errorf("the mean difference is %v, expected at most 2", difference)
	}
	// A figure and its shadow change the pixels around them about as much at any level.
	for i, item := range items[1:] {
		pixel, _ := view.Project(item.Transform.Position)
		measure := func(image []byte) (sum float64) {
			for y := int(pixel[1]) - 8; y < int(pixel[1])+2; y++ {
				first := 4 * (y*320 + int(pixel[0]) - 8)
				sum += computeMeanDifference(image[first:][:4*16], empty[first:][:4*16])
			}
			return sum
		}
		if ratio := measure(simplified) / measure(full); !(ratio > 0.8 && ratio < 1.25) {
			t.Errorf("figure %d has %v times its contrast at full detail, expected within [0.8, 1.25]", i, ratio)
		}
	}
}

// checkDolly moves away from a sphere, and at each change of level steps back to where the finer one was drawn.
func checkDolly(t *testing.T, engine *sinew.Engine) {
	engine.Renderer().Environment = components.Environment{LODError: components.Float(1), NoShadows: true, Background: components.Some(mgl32.Vec3{})}
	sphere := sinew.Item{Mesh: &components.Mesh{Model: asset.Sphere(1)}}
	countTriangles := func(distance float32) int {
		pixels, view := renderFrom(t, engine, mgl32.Vec3{0, 0, distance}, sphere), engine.View()
		var area float64
		for i := 0; i < len(pixels); i += 4 {
			area += float64(min(pixels[i+2], 1))
		}
		// The silhouette subtends asin(1 / distance). A pixel that it only touches counts in full, which adds under half a pixel.
		expected := float64(view.Projection[5]) * 90 / math.Sqrt(float64(distance*distance-1))
		if radius := math.Sqrt(area / math.Pi); radius < expected-1 || radius > expected+1.5 {
			t.Errorf("at %v m the radius is %v pixels, expected within 1 of %v", distance, radius, expected)
		}
		return engine.Renderer().Stats().Triangles
	}
	const step = 1.15
	counts := []int{countTriangles(3)}
	for distance := float32(3 * step); distance < 40; distance *= step {
		if count, previous := countTriangles(distance), counts[len(counts)-1]; count != previous {
			if counts = append(counts, count); count > previous || countTriangles(distance/step) != count {
				t.Errorf("at %v m the triangles went through %v, expected fewer each time, and no change on stepping back", distance, counts)
			}
		}
	}
	if len(counts) < 3 || countTriangles(3) < counts[0] {
		t.Errorf("the triangle counts were %v, expected several levels, and the first again when near", counts)
	}
}

func checkLevelFollowsScale(t *testing.T, engine *sinew.Engine) {
	engine.Renderer().Environment.LODError = components.Float(1)
	mesh := &components.Mesh{Model: asset.Sphere(1)}
	var counts []int
	for i, c := range []struct{ scale, distance float32 }{{1, 8}, {100, 800}, {1, 800}} {
		transform := &components.Transform{Scale: components.Some(mgl32.Vec3{c.scale, c.scale, c.scale})}
		renderFrom(t, engine, mgl32.Vec3{0, 0, c.distance}, sinew.Item{ID: uint64(1 + i), Mesh: mesh, Transform: transform})
		counts = append(counts, engine.Renderer().Stats().Triangles)
	}
	if counts[0] != counts[1] || counts[2] >= counts[0] || counts[2] == 0 {
		t.Errorf("the triangle counts are %v, expected the same for the same size on screen, and then fewer", counts)
	}
}

func checkRayHitsFullDetail(t *testing.T, engine *sinew.Engine) {
	sphere := asset.Sphere(1)
	renderFrom(t, engine, mgl32.Vec3{0, 0, 500}, sinew.Item{Mesh: &components.Mesh{Model: sphere}})
	if count := engine.Renderer().Stats().Triangles; count > len(sphere.Indices)/3/20 {
		t.Fatalf("%d triangles were drawn, expected a coarse level", count)
	}
	hit, ok := engine.Raycast(systems.Ray{Origin: mgl32.Vec3{0.6, 0, 5}, Direction: mgl32.Vec3{0, 0, -1}}, raycast.Filter{})
	if !ok || mgl32.Abs(hit.Distance-4.2) > 0.005 {
		t.Errorf("the ray hit (%v) at %v m, expected 4.2", ok, hit.Distance)
	}
}

func checkLevelsAreFreed(t *testing.T, engine *sinew.Engine) {
	draw := func() weak.Pointer[asset.Model] {
		item := sinew.Item{Mesh: &components.Mesh{Model: loadCharacter()}, Animator: &components.Animator{Clip: "Walk"}}
		before := renderFrom(t, engine, mgl32.Vec3{0, 0, 30}, item)
		engine.ReleaseModel(item.Mesh.Model)
		if !bytes.Equal(renderFrom(t, engine, mgl32.Vec3{0, 0, 30}, item), before) || engine.Renderer().Stats().Triangles >= len(item.Mesh.Model.Indices)/3 {
			t.Error("after ReleaseModel the image differs or is not simplified")
		}
		return weak.Make(item.Mesh.Model)
	}
	var bufferCounts [2]int
	for i := range bufferCounts {
		model := draw()
		collectAssets(t, func() error { return engine.Frame(0) })
		if bufferCounts[i] = engine.Device().Stats().Live.Buffers; model.Value() != nil {
			t.Fatal("the model is alive")
		}
	}
	if bufferCounts[1] > bufferCounts[0] {
		t.Errorf("the live buffers grow with each load: %v", bufferCounts)
	}
}

// checkOccludersKeepOrder draws coplanar walls, of which the first must show although their depth is drawn before them.
func checkOccludersKeepOrder(t *testing.T, engine *sinew.Engine) {
	wall := &components.Mesh{Model: asset.Box(4, 4, 0.1)}
	newWall := func(z float32, color mgl32.Vec4) sinew.Item {
		return sinew.Item{Mesh: wall, Transform: &components.Transform{Position: mgl32.Vec3{0, 0, z}}, Material: &components.Material{Color: components.Some(color), NoShadow: true}}
	}
	red, green, eye := mgl32.Vec4{1, 0, 0, 1}, mgl32.Vec4{0, 1, 0, 1}, mgl32.Vec3{0.5, 0.3, 5}
	expected := renderFrom(t, engine, eye, newWall(0, red))
	drawCount := engine.Renderer().Stats().DrawCalls
	if !slices.Equal(renderFrom(t, engine, eye, newWall(-1, green), newWall(0, red), newWall(0, green)), expected) {
		t.Error("the image differs from that of the first of the nearest walls alone")
	}
	if count := engine.Renderer().Stats().DrawCalls; count != drawCount+1 {
		t.Errorf("there are %d draws, expected the prepass beside the %d of one wall", count, drawCount)
	}
}
