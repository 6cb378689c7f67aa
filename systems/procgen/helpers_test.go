package procgen_test

import (
	"os"
	"runtime"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/procgen/lua"
)

func TestMain(m *testing.M) { testenv.Main(m) }

type in = procgen.Inputs

var op = procgen.Op

// failureReporter is implemented by testing.T and rapid.T.
type failureReporter interface {
	Helper()
	Fatalf(string, ...any)
}

func requireNoError(t failureReporter, err error) {
	t.Helper()
	if err != nil {
		t.Fatalf("%v", err)
	}
}

// tintWording converts what naga says into what Chromium's compiler does.
var tintWording = strings.NewReplacer("`", "'", "recursive", "cyclic dependency")

func expectError(t *testing.T, err error, parts ...string) {
	t.Helper()
	if err == nil {
		t.Fatalf("the error is nil, expected one that contains %q", parts)
	}
	for _, part := range parts {
		if runtime.GOOS == "js" {
			part = tintWording.Replace(part)
		}
		if !strings.Contains(err.Error(), part) {
			t.Errorf("the error is %q, expected it to contain %q", err, part)
		}
	}
}

func newSystem(t *testing.T) (*procgen.System, *gpu.Device) {
	t.Helper()
	device := gputest.Device(t)
	system := procgen.New(device)
	t.Cleanup(func() {
		system.Close()
		if live := device.Stats().Live; live != (gpu.Counts{}) {
			t.Errorf("live objects after Close are %+v, expected none", live)
		}
	})
	return system, device
}

func cookGraph(t failureReporter, system *procgen.System, graph *asset.Graph) *procgen.Instance {
	t.Helper()
	instance, err := system.Cook(graph)
	requireNoError(t, err)
	return instance
}

func readSnapshot(t failureReporter, instance *procgen.Instance) *procgen.Snapshot {
	t.Helper()
	snapshot, err := instance.Read()
	requireNoError(t, err)
	return snapshot
}

func readFloats(t failureReporter, instance *procgen.Instance, name string) []float32 {
	t.Helper()
	snapshot, err := instance.Read(name)
	requireNoError(t, err)
	return snapshot.Columns[0].Floats
}

func castToVectors(flat []float32) []mgl32.Vec3 { return gpu.Slice[mgl32.Vec3](gpu.Bytes(flat)) }

// runGraph cooks graph, runs steps and returns the result.
func runGraph(t failureReporter, system *procgen.System, graph *asset.Graph, steps int) *procgen.Snapshot {
	t.Helper()
	instance := cookGraph(t, system, graph)
	defer instance.Close()
	requireNoError(t, instance.Step(steps))
	return readSnapshot(t, instance)
}

func parseShader(t failureReporter, text string) *asset.ComputeShader {
	t.Helper()
	shader, err := loaders.ComputeShader(fstest.MapFS{"test.computeShader": {Data: []byte(text)}}, "test.computeShader")
	requireNoError(t, err)
	return shader
}

// buildHeader returns a shader header for bindings such as "w:f32, rw P:f32, rw c:f32:3, grid" and params such as "k:float,
// count:int".
func buildHeader(bindings, params string) string {
	text := "bindings:\n"
	for entry := range strings.SplitSeq(strings.Replace(bindings, "grid", "gcfg:f32, grange:u32, gorder:u32", 1), ", ") {
		entry, writes := strings.CutPrefix(entry, "rw ")
		parts := strings.Split(entry, ":")
		text += "  - { name: " + parts[0] + ", element: " + strings.Join(parts[1:], ", lanes: ") + ", access: " + map[bool]string{true: "read_write", false: "read"}[writes] + " }\n"
	}
	text += "params:\n"
	for _, entry := range strings.Fields(strings.ReplaceAll(params, ",", "")) {
		text += "  - { name: " + strings.Replace(entry, ":", ", type: ", 1) + " }\n"
	}
	if strings.Contains(bindings, "grid") {
		text += "#include \"@builtin::systems.procgen.grid\"\n"
	}
	return text
}

// newShader returns a shader that runs body for the point i.
func newShader(t failureReporter, bindings, params, body string) *asset.ComputeShader {
	t.Helper()
	return parseShader(t, buildHeader(bindings, params)+"@compute @workgroup_size(64)\nfn main(@builtin(global_invocation_id) id: vec3<u32>) { let i = id.x;\n"+body+"\n}\n")
}

func newRow(count int) *asset.Graph { return op("points.grid", in{"countX": count, "countZ": 1}) }

func newPoints(positions []mgl32.Vec3) *asset.Graph {
	return op("points.data", in{"columns": in{"P": positions}})
}

func setColumn(domain *asset.Graph, name string, value any) *asset.Graph {
	return op("attribute.set", in{"domain": domain, "name": name, "value": value})
}

func loadWorkload(t *testing.T, name string, args in) *asset.Graph {
	t.Helper()
	graph, err := lua.Load(os.DirFS(testenv.Shared(t, "workloads")), name, lua.Options{Args: args})
	requireNoError(t, err)
	return graph
}
