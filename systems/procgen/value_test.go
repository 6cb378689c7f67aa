package procgen_test

import (
	"fmt"
	"math"
	"math/rand/v2"
	"slices"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/google/go-cmp/cmp"
	"github.com/google/go-cmp/cmp/cmpopts"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/procgen/lua"
)

func newOutputs(domain *asset.Graph, outputs in) *asset.Graph {
	return op("graph.outputs", in{"domain": domain, "outputs": outputs})
}

func newReduction(name, mode string) *asset.Graph {
	return op("attribute.reduce", in{"name": name, "mode": mode})
}

func newMath(operation string, a, b any) *asset.Graph {
	return op("value.math", in{"operation": operation, "a": a, "b": b})
}

func readValues(t *testing.T, instance *procgen.Instance, names ...string) map[string][]float64 {
	t.Helper()
	readback, err := instance.ReadValuesAsync(names...)
	requireNoError(t, err)
	snapshot, err := readback.Wait()
	requireNoError(t, err)
	return snapshot.Values
}

func loadScript(script string) (*asset.Graph, error) {
	return lua.Load(fstest.MapFS{"a.lua": {Data: []byte(script)}}, "a.lua", lua.Options{})
}

func TestSumCountAndArgReductions(t *testing.T) {
	system, _ := newSystem(t)
	const count = 70_001 // more than one value for each invocation of the reduction
	random := rand.New(rand.NewPCG(1, 2))
	positions, weights, ids := make([]mgl32.Vec3, count), make([]int32, count), make([]uint32, count)
	var sum, nonzeroCount float64
	for i := range count {
		positions[i], weights[i], ids[i] = mgl32.Vec3{float32(i), float32(-i), 1}, random.Int32N(2000)-1000, math.MaxUint32-uint32(i)
		if sum += float64(weights[i]); weights[i] != 0 {
			nonzeroCount++
		}
	}
	positions[0][2] = float32(math.NaN())
	lowest, highest := slices.Index(weights, slices.Min(weights)), slices.Index(weights, slices.Max(weights))
	outputs := in{
		"sum": newReduction("w", "sum"), "nonzero": newReduction("w", "count"), "finite": newReduction("P", "count"),
		"all": op("attribute.reduce", in{"mode": "count"}), "argmin": newReduction("w", "argmin"), "argmax": newReduction("w", "argmax"),
		"lowestId": newReduction("id", "argmin"), // Adjacent ids are equal as f32s.
		"corner":   newReduction("P", "argmax"),
		"position": op("attribute.reduce", in{"name": "w", "mode": "argmin", "select": "P"}),
		"id":       op("attribute.reduce", in{"name": "w", "mode": "argmax", "select": "id"}),
	}
	instance := cookGraph(t, system, newOutputs(op("points.data", in{"columns": in{"P": positions, "w": weights, "id": ids}}), outputs))
	expected := map[string][]float64{
		"sum": {sum}, "nonzero": {nonzeroCount}, "finite": {count - 1}, "all": {count}, "argmin": {float64(lowest)}, "argmax": {float64(highest)},
		"lowestId": {count - 1}, "corner": {count - 1, 1, 1}, "position": {float64(lowest), float64(-lowest), 1}, "id": {float64(ids[highest])},
	}
	if diff := cmp.Diff(expected, readValues(t, instance)); diff != "" {
		t.Errorf("values (-expected +actual):\n%s", diff)
	}

	requireNoError(t, instance.SetGraph(newOutputs(setColumn(setColumn(newRow(0), "w", 1), "id", 1), outputs)))
	expectEqual(t, "no points", readValues(t, instance, "sum", "all", "argmin", "position"),
		map[string][]float64{"sum": {0}, "all": {0}, "argmin": {-1}, "position": {0, 0, 0}})
}

func TestMathOperationsOnCPUAndGPU(t *testing.T) {
	system, _ := newSystem(t)
	a, b := []float64{-2, 0, 2.25, -1.5}, []float64{3, 0, 0.5, -0.5}
	length := math.Sqrt(4 + 2.25*2.25 + 2.25)
	outputs, expected := in{}, map[string][]float64{}
	for operation, result := range map[string][]float64{
		"add": {1, 0, 2.75, -2}, "subtract": {-5, 0, 1.75, -1}, "multiply": {-6, 0, 1.125, 0.75}, "divide": {-2.0 / 3, 0, 4.5, 3},
		"modulo": {1, 0, 0.25, 0}, "power": {-8, 1, 1.5, 0}, "min": {-2, 0, 0.5, -1.5}, "max": {3, 0, 2.25, -0.5}, "dot": {-4.125},
	} {
		outputs[operation+"OnCPU"], outputs[operation+"OnGPU"] = newMath(operation, a, b), newMath(operation, newReduction("a", "max"), b)
		expected[operation+"OnCPU"], expected[operation+"OnGPU"] = result, result
	}
	for operation, result := range map[string][]float64{
		"abs": {2, 0, 2.25, 1.5}, "floor": {-2, 0, 2, -2}, "sqrt": {0, 0, 1.5, 0}, "length": {length}, "normalize": {-2 / length, 0, 2.25 / length, -1.5 / length},
		"sin": {-0.909297, 0, 0.778073, -0.997495}, "cos": {-0.416147, 1, -0.628174, 0.070737},
	} {
		outputs[operation+"OnCPU"], outputs[operation+"OnGPU"] = newMath(operation, a, nil), newMath(operation, newReduction("a", "max"), nil)
		expected[operation+"OnCPU"], expected[operation+"OnGPU"] = result, result
	}
	instance := cookGraph(t, system, newOutputs(setColumn(newRow(1), "a", a), outputs))
	// WGSL allows sin and cos an absolute error of 2^-11.
	if diff := cmp.Diff(expected, readValues(t, instance), cmpopts.EquateApprox(0, 1.0/2048)); diff != "" {
		t.Errorf("values (-expected +actual):\n%s", diff)
	}
	if !instance.Status().TimeIndependent {
		t.Error("TimeIndependent is false for constant expressions, expected true")
	}
}

func TestExpressionsFeedUniformsAtEveryStepWithoutReadback(t *testing.T) {
	system, device := newSystem(t)
	s := newShader(t, "rw x:f32, rw seen:vec4<f32>", "k:float, tint:color, last:uint, offset:int",
		"x[i] += params.k; seen[i] = vec4(params.tint.x, params.tint.w, f32(params.last), f32(params.offset));")
	clock := op("value.clock", nil)
	instance := cookGraph(t, system, newSolverNode(setColumn(newRow(3), "x", 1), s, in{"dt": 1, "uniforms": in{
		"k":      newMath("add", newReduction("x", "sum"), clock),
		"tint":   []any{newReduction("x", "max"), []int{0, 0}},
		"last":   op("value.swizzle", in{"value": newReduction("P", "argmax"), "components": "x"}),
		"offset": newMath("multiply", op("attribute.reduce", in{"mode": "count"}), -1.5),
	}}))
	mapCount := device.Stats().Maps
	requireNoError(t, instance.Step(3))
	expectEqual(t, "readbacks", device.Stats().Maps-mapCount, 0)
	expectX(t, "x = 4x + time, three times", instance, 70)
	expectEqual(t, "the last step's params", readFloats(t, instance, "seen")[:4], []float32{17, 1, 2, -5})
	requireNoError(t, instance.Set("k", 1))
	requireNoError(t, instance.Step(1))
	expectX(t, "a constant replacing an expression", instance, 71)
}

func TestLuaOperatorsOnValues(t *testing.T) {
	system, _ := newSystem(t)
	graph, err := loadScript(`
		local top, time = g.attribute.reduce{ name = "P", mode = "max" }, g.value.clock()
		local doubled = time
		for i = 1, 60 do doubled = (doubled + doubled) / 2 end
		local shared = top.x
		for i = 1, 40 do shared = (shared + shared) / 2 end
		return g.graph.outputs{ domain = g.points.grid{ countX = 5, countZ = 3 }, outputs = {
			a = -top + { 1, 2, 3 } * time, b = { top.zx, time % 0.75, 7 }, c = 2 ^ top.x / (1 - time), d = doubled, e = shared, f = "2" * time,
			g = math.max(math.floor(math.sqrt(top.x + 3)), 1, math.abs(-time - 1)), h = math.min(top, 1.5) * math.cos(time - 2) + math.sin(0),
		} }`)
	requireNoError(t, err)
	instance := cookGraph(t, system, graph)
	requireNoError(t, instance.Step(120))
	expectEqual(t, "values", readValues(t, instance), map[string][]float64{"a": {0, 4, 5}, "b": {1, 2, 0.5, 7}, "c": {-4}, "d": {2}, "e": {2}, "f": {4}, "g": {3}, "h": {1.5, 0, 1}})
}

func TestValueErrorMessages(t *testing.T) {
	for expression, expected := range map[string]string{
		"top + { 1, 2 }":           `a.lua:2|3 and 2 components`,
		"own + { 1, 2 }":           `"v"|3 and 2 components`,
		"top.w":                    `a.lua:2|3 component(s)|no w`,
		"top.size":                 `a.lua:2|no field "size"`,
		"{ top, top }":             `6 components`,
		"{ top, 1, 1, 1, 1 }":      `5 entries`,
		"points * 2":               `a.lua:2|yields a domain, but a value is needed`,
		"math.tan(top)":            `a.lua:2|math.tan|value.math`,
		"top + nil":                `a.lua:2|arithmetic on a nil`,
		"top + 0 / 0":              `"b"|finite`,
		"g.value.math{ a = top }":  `"add"|add "b"`,
		"g.value.vector{x=1, z=1}": `"y" is required`,
		"g.value.math{ operation = 'abs', a = 1, b = 1 }":                     `remove "b"`,
		"g.value.swizzle{ value = top, components = 'xry' }":                  `"components"|"xry"`,
		"g.attribute.reduce{ mode = 'sum' }":                                  `"name" is required`,
		"g.attribute.reduce{ name = 'P', select = 'P' }":                      `"select"|argmin`,
		"g.attribute.reduce{ name = 'P', select = 'P', mode = 'argmin' }":     `"select"|is a Vec3`,
		"g.attribute.reduce{ name = 'Q' }":                                    `"v"|no column "Q"`,
		"g.mesh.normals{ domain = g.graph.outputs{domain=points,outputs={}}}": `must be the last node`,
	} {
		t.Run(expression, func(t *testing.T) {
			_, err := loadScript(fmt.Sprintf(`local points = g.points.grid() local top, own = g.attribute.reduce{ domain = points, name = "P" }, g.attribute.reduce{ name = "P" }
				return g.graph.outputs{ domain = points, outputs = { v = %s } }`, expression))
			expectError(t, err, strings.Split(expected, "|")...)
		})
	}
}
