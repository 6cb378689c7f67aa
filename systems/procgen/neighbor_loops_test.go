package procgen_test

import (
	"cmp"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
)

// Each form folds the neighbours within params.limit into a hash that depends on their order.
// It reads a column of each size for the neighbour, and then for another point.
const (
	loadNeighbor = "let j = gorder[s];\nlet q = vec3(P[j * 3u], P[j * 3u + 1u], P[j * 3u + 2u]); let gap = p - q;\n"
	foldNeighbor = "hash = hash * 31u + j + tag[j] + u32(v[j * 3u + 2u] + uv[j].y + v[j / 2u * 3u]);\n"
	isOwnCell    = "all(zero_grid_cell(q) == cell)"
	foldIfNear   = loadNeighbor + "if (j != i && dot(gap, gap) < params.limit * params.limit && " + isOwnCell + ") { " + foldNeighbor + "}"
	nestedLoops  = `for (var dz = -1; dz <= 1; dz = dz + 1) { for (var dy: i32 = -1; dy < 2; dy += 1) { for (var dx = -1; dx <= 1; dx++) {
		let cell = zero_grid_cell(p) + vec3(dx, dy, dz); let span = zero_grid_range(cell);
		for (var s = span.x; s < span.y; s++) { BODY } } } }`
	singleLoop = `for (var k = 0; k < 27; k++) {
		let cell = zero_grid_cell(p) + vec3(k % 3, k / 3 % 3, k / 9) - 1; let span = zero_grid_range(cell);
		for (var s = span.x; s < span.y; s += 1u) { BODY } }`
)

var neighborLoopForms = map[string]string{
	"continue": strings.Replace(nestedLoops, "BODY", loadNeighbor+"if (j == i || dot(gap, gap) >= params.limit * params.limit) { continue; }\nif (!"+isOwnCell+") { continue; }\n"+foldNeighbor, 1),
	"if":       strings.Replace(singleLoop, "BODY", loadNeighbor+"if j != i { var d = dot(gap, gap); if "+isOwnCell+" && (d < params.limit * params.limit) { "+foldNeighbor+"} }", 1),
	"closeness": strings.Replace(singleLoop, "BODY",
		loadNeighbor+"let closeness = saturate(1.0 - length(gap) / params.limit); if (!(closeness > 0.0001) || j == i || !"+isOwnCell+") { continue; }\n"+foldNeighbor, 1),
	"negative factor": strings.Replace(singleLoop, "BODY", // The condition is always true, so the original loop must run.
		loadNeighbor+"let d = dot(gap, gap); if (j != i && "+isOwnCell+" && (d * -1.0 < -0.25 || d < 0.3)) { if (d + f32(hash) * 0.0 < params.limit * params.limit) { "+foldNeighbor+"} }", 1),
	"several ranges": strings.Replace(nestedLoops, "BODY", loadNeighbor+"if (j == i || !"+isOwnCell+") { continue; } let d = sqrt(gap.x * gap.x + gap.y * gap.y + gap.z * gap.z);\n"+
		"if (d < 0.2) { "+foldNeighbor+"} else if (2 * d < 2 * params.limit - 0.0001) { "+foldNeighbor+"}", 1),
	"x outermost": strings.NewReplacer("dx, dy, dz", "dz, dy, dx", "BODY", foldIfNear).Replace(nestedLoops),
	"y innermost": strings.NewReplacer("dx, dy, dz", "dy, dx, dz", "BODY", foldIfNear).Replace(nestedLoops),
	"not replaced": strings.Replace(singleLoop, "BODY",
		loadNeighbor+"if (j != i && dot(gap, gap) < params.limit * params.limit + f32(hash) * 0.0 && "+isOwnCell+") { "+foldNeighbor+"}", 1),
}

// cellOrders contains the axis of each of three loops, from the innermost, for a form that does not use x, y, z.
var cellOrders = map[string][3]int{"x outermost": {2, 1, 0}, "y innermost": {1, 0, 2}}

func TestOptimizedNeighborLoopsKeepTheirOrderAndValues(t *testing.T) {
	system, _ := newSystem(t)
	random := rand.New(rand.NewPCG(1, 2))
	const count = 700
	positions, velocities, uvs, tags := make([]mgl32.Vec3, count), make([]mgl32.Vec3, count), make([]mgl32.Vec2, count), make([]uint32, count)
	for i := range count {
		extent := []int{96, 24, 4}[i%3] // The dense cells take several runs.
		for k := range 3 {
			positions[i][k], velocities[i][k] = float32(random.IntN(extent)-extent/3)/16, float32(random.IntN(1000))
		}
		uvs[i], tags[i] = mgl32.Vec2{-1, float32(random.IntN(1000))}, random.Uint32()
	}
	computeHashes := func(limit float32, axes [3]int) []uint32 {
		expected := make([]uint32, count)
		for i, p := range positions {
			for k := range 27 {
				for j, q := range positions {
					isInCell := true
					for level, offset := range []int{k%3 - 1, k/3%3 - 1, k/9 - 1} {
						axis := axes[level]
						isInCell = isInCell && math.Floor(float64(q[axis])) == math.Floor(float64(p[axis]))+float64(offset)
					}
					if isInCell && j != i && p.Sub(q).LenSqr() < limit*limit {
						expected[i] = expected[i]*31 + uint32(j) + tags[j] + uint32(velocities[j][2]+uvs[j][1]+velocities[j/2][0])
					}
				}
			}
		}
		return expected
	}
	points := op("points.data", in{"columns": in{"P": positions, "v": velocities, "uv": uvs, "tag": tags}})
	for name, form := range neighborLoopForms {
		shader := newShader(t, "P:f32, v:f32, uv:vec2<f32>, tag:u32, rw result:u32, grid", "limit:float", loadPosition+"var hash = 0u;\n"+form+"\nresult[i] = hash;")
		for _, limit := range []float32{0.5, 1, 1.25} { // The last is beyond neighborRadius.
			graph := op("shader.compute", in{"domain": points, "shader": shader, "neighborRadius": 1, "uniforms": in{"limit": limit}})
			if actual, expected := runGraph(t, system, graph, 0).Column("result").Uints, computeHashes(limit, cmp.Or(cellOrders[name], [3]int{0, 1, 2})); !slices.Equal(actual, expected) {
				t.Errorf("%s, limit %v: the first hashes are %v, expected %v", name, limit, actual[:4], expected[:4])
			}
		}
	}
}
