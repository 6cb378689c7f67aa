package simplify

import (
	"math"
	"math/rand/v2"
	"reflect"
	"slices"
	"strconv"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
)

func checkLevels(t *testing.T, mesh *Mesh, levels []Level) {
	t.Helper()
	previous := Level{Indices: mesh.Indices}
	for i, level := range levels {
		if len(level.Indices) == 0 || len(level.Indices) >= len(previous.Indices) || !(level.Error >= previous.Error) || math.IsInf(float64(level.Error), 0) {
			t.Fatalf("level %d has %d indices and error %v, after %d and %v", i, len(level.Indices), level.Error, len(previous.Indices), previous.Error)
		}
		if used := slices.Compact(slices.Sorted(slices.Values(level.Indices))); len(used) != len(level.Vertices) || int(used[len(used)-1]) != len(used)-1 {
			t.Fatalf("level %d uses %d of its %d vertices", i, len(used), len(level.Vertices))
		}
		for _, vertex := range level.Vertices {
			if length := newVector(vertex.Position).length(); math.IsNaN(length) || math.IsInf(length, 0) {
				t.Fatalf("level %d has position %v", i, vertex.Position)
			}
		}
		previous = level
	}
}

func TestChainHalvesAndIsDeterministic(t *testing.T) {
	mesh := newSphere(24)
	levels := buildNonEmptyChain(t, mesh)
	checkLevels(t, mesh, levels)
	if count := len(levels[0].Indices); count > len(mesh.Indices)/2 || count < len(mesh.Indices)*4/10 {
		t.Errorf("the first level has %d indices, expected about half of %d", count, len(mesh.Indices))
	}
	if count := len(levels[len(levels)-1].Indices) / 3; count > 6 {
		t.Errorf("the last level has %d triangles, expected at most 6", count)
	}
	if !reflect.DeepEqual(levels, BuildChain(mesh)) {
		t.Error("a second run returned different levels")
	}
}

// The plate and the dome share their normals, with a narrow bevel between them, as hard-surface models do.
func TestFlatFaceKeepsItsNormalBesideABevel(t *testing.T) {
	const rowCount, domeRowCount = 10, 8
	var mesh Mesh
	appendGrid(&mesh, 48, rowCount, func(u, v float64) (position, normal vector) {
		sin, cos := math.Sincos(2 * math.Pi * math.Mod(u, 1))
		row := int(math.Round(v * rowCount))
		switch row {
		case 0: // The plate is a triangle fan from each corner of a square.
			return vector{math.Copysign(1.5, cos), math.Copysign(1.5, sin), 0}, vector{0, 0, 1}
		case 1:
			return vector{cos, sin, 0}.scale(1.02), vector{0, 0, 1}
		}
		radius, height := math.Sincos(math.Pi / 2 * float64(rowCount-row) / domeRowCount)
		position = vector{radius * cos, radius * sin, height}
		return position, vector{position.x, position.y, max(height, 0.7)}.normalize()
	})
	mesh.UVs = nil
	for i, level := range buildNonEmptyChain(t, &mesh)[:2] {
		var tiltSum, plateArea float64
		for k, triangle := range getLevelTriangles(level) {
			if max(triangle[0].length(), triangle[1].length(), triangle[2].length()) < 1.3 {
				continue
			}
			area := sumAreas([][3]vector{triangle})
			for _, index := range level.Indices[3*k:][:3] {
				tiltSum, plateArea = tiltSum+area*math.Acos(min(float64(level.Vertices[index].Normal[2]), 1)), plateArea+area
			}
		}
		if tilt := tiltSum / plateArea; !(tilt <= 0.01) {
			t.Errorf("level %d: the plate's normals have a mean tilt of %.3f rad, expected at most 0.01", i, tilt)
		}
	}
}

func TestFlatGridCollapsesWithoutError(t *testing.T) {
	levels := buildNonEmptyChain(t, newFlatGrid(32))
	level := levels[slices.IndexFunc(levels, func(level Level) bool { return len(level.Indices) <= 3*4 })]
	if area := sumAreas(getLevelTriangles(level)); level.Error > 1e-4 || math.Abs(area-1) > 1e-4 {
		t.Errorf("%d triangles have error %v and area %v, expected 0 and 1", len(level.Indices)/3, level.Error, area)
	}
	for _, vertex := range level.Vertices {
		if vertex.UV.Sub(vertex.Position.Vec2()).Len() > 1e-4 {
			t.Errorf("UV at %v is %v, expected the same coordinates", vertex.Position, vertex.UV)
		}
	}
}

func TestSphereErrorIsNearSagitta(t *testing.T) {
	for _, level := range buildNonEmptyChain(t, newSphere(64)) {
		count := float64(len(level.Indices) / 3)
		if count > 2100 || count < 20 {
			continue
		}
		// An inscribed equilateral triangle of area 4π/count, with circumradius r, is r²/2 below the sphere at its centre.
		sagitta := 4 * math.Pi / count * 4 / (3 * math.Sqrt(3)) / 2
		if ratio := float64(level.Error) / sagitta; ratio < 0.3 || ratio > 1.5 {
			t.Errorf("%v triangles have error %v, expected 0.3 to 1.5 times %v", count, level.Error, sagitta)
		}
		// The mean projected area of a convex body is a quarter of its area.
		if ratio := sumAreas(getLevelTriangles(level)) / (4 * math.Pi); math.Abs(ratio-1) > 0.04 {
			t.Errorf("%v triangles have %v of the sphere's coverage, expected 1 ± 0.04", count, ratio)
		}
	}
}

func TestErrorMatchesBruteForceDistance(t *testing.T) {
	mesh, random := newHills(24), rand.New(rand.NewPCG(1, 2))
	measureDistances := func(from, to [][3]vector) []float64 {
		distances := make([]float64, 200)
		for i := range distances {
			triangle, u, v := from[random.IntN(len(from))], math.Sqrt(random.Float64()), random.Float64()
			point := triangle[0].scale(1 - u).add(triangle[1].scale(u * v)).add(triangle[2].scale(u * (1 - v)))
			distances[i] = math.Inf(1)
			for _, other := range to {
				distances[i] = min(distances[i], getReferenceDistance(point, other))
			}
		}
		return distances
	}
	for _, level := range buildNonEmptyChain(t, mesh) {
		original, simplified := getMeshTriangles(mesh), getLevelTriangles(level)
		distances := slices.Sorted(slices.Values(append(measureDistances(original, simplified), measureDistances(simplified, original)...)))
		if measured := distances[len(distances)*95/100]; float64(level.Error) < 0.7*measured || float64(level.Error) > 2.5*measured {
			t.Errorf("%d triangles have error %v, expected 0.7 to 2.5 times the 95th percentile %v", len(simplified), level.Error, measured)
		}
	}
}

func TestTrianglesDoNotFlip(t *testing.T) {
	for name, test := range map[string]struct {
		mesh       *Mesh
		getOutward func(triangle [3]vector) vector
	}{
		"hills":  {newHills(48), func([3]vector) vector { return vector{0, 0, 1} }},
		"sphere": {newSphere(32), func(triangle [3]vector) vector { return triangle[0] }},
	} {
		for _, level := range buildNonEmptyChain(t, test.mesh) {
			for _, triangle := range getLevelTriangles(level) {
				// Two triangles back to back cannot both face away from the centre.
				if len(level.Indices) > 6 && getAreaNormal(triangle[0], triangle[1], triangle[2]).dot(test.getOutward(triangle)) <= 0 {
					t.Errorf("%s, %d triangles: %v faces inward", name, len(level.Indices)/3, triangle)
				}
			}
		}
	}
}

func TestSeamsStayClosedAndChartsStayApart(t *testing.T) {
	// The hemispheres are red and blue charts, 10 apart in V.
	mesh := newSphere(32)
	count := uint32(len(mesh.Positions))
	mesh.Positions, mesh.Normals = slices.Repeat(mesh.Positions, 2), slices.Repeat(mesh.Normals, 2)
	for _, uv := range mesh.UVs[:count] {
		mesh.UVs = append(mesh.UVs, uv.Add(mgl32.Vec2{0, 10}))
	}
	for i := len(mesh.Indices) / 2; i < len(mesh.Indices); i++ {
		mesh.Indices[i] += count
	}
	mesh.SampleTexture = func(uv, _ mgl32.Vec2) mgl32.Vec4 {
		if uv[1] > 5 {
			return mgl32.Vec4{1, 0, 0, 1}
		}
		return mgl32.Vec4{0, 0, 1, 1}
	}
	for _, level := range buildNonEmptyChain(t, mesh) {
		triangles, edgeBalance := getLevelTriangles(level), map[[2]vector]int{}
		for i, triangle := range triangles {
			isUpper := level.Vertices[level.Indices[3*i]].UV[1] > 5
			for corner, position := range triangle {
				edgeBalance[[2]vector{position, triangle[(corner+1)%3]}]++
				edgeBalance[[2]vector{triangle[(corner+1)%3], position}]--
				if v := level.Vertices[level.Indices[3*i+corner]].UV[1]; isUpper && (v < 10.499 || v > 11.001) || !isUpper && (v < -0.001 || v > 0.501) {
					t.Fatalf("%d triangles: triangle %d has V %v, outside its chart", len(triangles), i, v)
				}
				if len(triangles) >= 20 && math.Abs(position.z) > 2*float64(level.Error) && position.z > 0 != isUpper {
					t.Fatalf("%d triangles with error %v: a chart crosses the equator to z = %v", len(triangles), level.Error, position.z)
				}
			}
		}
		for edge, balance := range edgeBalance {
			if balance != 0 {
				t.Fatalf("%d triangles: edge %v is open", len(triangles), edge)
			}
		}
	}
}

func TestUnweldedFlatMeshSimplifiesLikeWeldedMesh(t *testing.T) {
	var mesh Mesh
	for _, triangle := range getMeshTriangles(newSphere(32)) {
		for _, position := range triangle {
			mesh.Indices, mesh.Positions = append(mesh.Indices, uint32(len(mesh.Positions))), append(mesh.Positions, position.toVec3())
			mesh.Normals = append(mesh.Normals, getAreaNormal(triangle[0], triangle[1], triangle[2]).normalize().toVec3())
		}
	}
	level, welded := buildNonEmptyChain(t, &mesh)[3], buildNonEmptyChain(t, newSphere(32))[3]
	if len(level.Indices) > len(welded.Indices)*11/10 || level.Error > 2*welded.Error || len(level.Vertices) > len(level.Indices)/2 {
		t.Errorf("level 3 has %d indices, %d vertices and error %v; the welded mesh has %d, %d and %v",
			len(level.Indices), len(level.Vertices), level.Error, len(welded.Indices), len(welded.Vertices), welded.Error)
	}
}

func TestAttributesOnFlatGridKeepTheirVertices(t *testing.T) {
	getBump := func(p mgl32.Vec3) float32 { return max(0, 1-4*p.Sub(mgl32.Vec3{0.5, 0.5, 0}).Len()) }
	for name, addAttribute := range map[string]func(mesh *Mesh, bump float32){
		"colour": func(mesh *Mesh, bump float32) { mesh.Colors = append(mesh.Colors, mgl32.Vec4{bump, bump, bump, 1}) },
		"skin": func(mesh *Mesh, bump float32) {
			mesh.Deformations = append(mesh.Deformations, Deformation{Skin: mgl32.Vec4{bump}})
		},
		"morph": func(mesh *Mesh, bump float32) {
			mesh.Deformations = append(mesh.Deformations, Deformation{Morph: mgl32.Vec3{0, 0, 0.2 * bump}})
		},
	} {
		mesh := newFlatGrid(32)
		for _, position := range mesh.Positions {
			addAttribute(mesh, getBump(position))
		}
		levels := buildNonEmptyChain(t, mesh)
		insideCount := 0
		for _, vertex := range levels[3].Vertices {
			if getBump(vertex.Position) > 0 {
				insideCount++
			}
		}
		// The bump has a fifth of the area.
		if insideCount < len(levels[3].Vertices)*2/5 {
			t.Errorf("%s: %d of %d vertices are on the bump, expected at least two fifths", name, insideCount, len(levels[3].Vertices))
		}
		if level := levels[len(levels)-3]; level.Error < 0.01 {
			t.Errorf("%s: %d triangles have error %v, expected at least 0.01", name, len(level.Indices)/3, level.Error)
		}
	}
}

func TestPrunedComponentsKeepTheirCoverage(t *testing.T) {
	mesh, random := &Mesh{DoubleSided: true}, rand.New(rand.NewPCG(3, 4))
	getRandomVector := func() vector { return vector{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()} }
	for range 500 {
		center, right := vector{random.Float64(), random.Float64(), random.Float64()}, getRandomVector().normalize()
		up := right.cross(getRandomVector()).normalize()
		appendGrid(mesh, 1, 1, func(u, v float64) (vector, vector) {
			return center.add(right.scale(0.02 * u)).add(up.scale(0.02 * v)), right.cross(up)
		})
	}
	levels := buildNonEmptyChain(t, mesh)
	if count := len(levels[len(levels)-1].Indices) / 3; count > 4 {
		t.Errorf("the last level has %d triangles, expected at most 4", count)
	}
	// The leaves hardly overlap, so their coverage is proportional to their area.
	for _, level := range levels {
		if ratio := sumAreas(getLevelTriangles(level)) / sumAreas(getMeshTriangles(mesh)); math.Abs(ratio-1) > 0.2 {
			t.Errorf("%d triangles have %v of the original area, expected 1 ± 0.2", len(level.Indices)/3, ratio)
		}
	}
}

func TestHostileMeshesGiveValidChains(t *testing.T) {
	random := rand.New(rand.NewPCG(5, 6))
	newMesh := func(vertexCount, triangleCount int, getPosition func(i int) vector, getTriangle func(i int) [3]int) *Mesh {
		var mesh Mesh
		for i := range vertexCount {
			mesh.Positions = append(mesh.Positions, getPosition(i).toVec3())
		}
		for i := range triangleCount {
			for _, index := range getTriangle(i) {
				mesh.Indices = append(mesh.Indices, uint32(index%vertexCount))
			}
		}
		return &mesh
	}
	const count = 20000
	getCirclePoint := func(i int) vector {
		sin, cos := math.Sincos(2 * math.Pi * float64(i) / count)
		return vector{cos, sin, 0}.scale(float64(min(i, 1)))
	}
	getRandomPoint := func(int) vector { return vector{random.Float64(), random.Float64(), random.Float64()} }
	getRandomTriangle := func(int) [3]int { return [3]int{random.IntN(count), random.IntN(count), random.IntN(count)} }
	getStripTriangle := func(i int) [3]int { return [3]int{i, i + 1, i + 2} }
	for name, mesh := range map[string]*Mesh{
		"empty":       {},
		"coincident":  newMesh(count, count, func(int) vector { return vector{1, 2, 3} }, getStripTriangle),
		"collinear":   newMesh(2000, 2000, func(i int) vector { return vector{float64(i), 0, 0} }, getStripTriangle),
		"duplicates":  newMesh(3, count, getRandomPoint, getStripTriangle),
		"fan":         newMesh(count+2, count, getCirclePoint, func(i int) [3]int { return [3]int{0, i + 1, i + 2} }),
		"shared edge": newMesh(count+2, count, getCirclePoint, func(i int) [3]int { return [3]int{0, 1, i + 2} }),
		"random":      newMesh(1000, 3000, getRandomPoint, getRandomTriangle),
		"huge":        newMesh(200, 200, func(i int) vector { return getRandomPoint(i).scale(3e38) }, getStripTriangle),
		"denormal":    newMesh(200, 200, func(i int) vector { return getRandomPoint(i).scale(1e-42) }, getStripTriangle),
		"NaN":         newMesh(200, 200, func(i int) vector { return vector{math.Sqrt(float64(i - 1)), 0, 1} }, getStripTriangle),
	} {
		t.Run(name, func(t *testing.T) { checkLevels(t, mesh, BuildChain(mesh)) })
	}
}

func TestFindClosestPointMatchesReference(t *testing.T) {
	random := rand.New(rand.NewPCG(7, 8))
	getPoint := func() vector { return vector{random.NormFloat64(), random.NormFloat64(), random.NormFloat64()} }
	for range 5000 {
		p, triangle := getPoint(), [3]vector{getPoint(), getPoint(), getPoint()}
		distanceSquared, _ := findClosestPoint(p, triangle[0], triangle[1], triangle[2])
		if expected := getReferenceDistance(p, triangle); math.Abs(math.Sqrt(distanceSquared)-expected) > 1e-9 {
			t.Fatalf("distance from %v to %v is %v, expected %v", p, triangle, math.Sqrt(distanceSquared), expected)
		}
	}
}

func BenchmarkBuildChain(b *testing.B) {
	for _, rowCount := range []int{32, 256} {
		mesh := newSphere(rowCount)
		b.Run(strconv.Itoa(len(mesh.Indices)/3), func(b *testing.B) {
			b.ReportAllocs()
			for b.Loop() {
				BuildChain(mesh)
			}
			b.ReportMetric(float64(b.N*len(mesh.Indices)/3)/b.Elapsed().Seconds()/1e6, "Mtriangles/s")
		})
	}
}
