package main

import (
	"encoding/json"
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinew/sinew/internal/testutil/testenv"
)

// expectCommandError runs the tool, and expects an error that contains all of substrings.
func expectCommandError(t *testing.T, args []string, substrings ...string) {
	t.Helper()
	err := run(args)
	for _, word := range substrings {
		if err == nil || !strings.Contains(err.Error(), word) {
			t.Errorf("sinew %s: the error is %v, expected %q in it", strings.Join(args, " "), err, word)
		}
	}
}

// captureStdout runs the tool, and returns its standard output.
func captureStdout(t *testing.T, args ...string) []byte {
	t.Helper()
	return captureStream(t, &os.Stdout, args...)
}

// captureStream runs the tool, and returns what it writes to stream.
func captureStream(t *testing.T, stream **os.File, args ...string) []byte {
	t.Helper()
	file, err := os.Create(filepath.Join(t.TempDir(), "output"))
	if err != nil {
		t.Fatal(err)
	}
	original := *stream
	*stream = file
	err = run(args)
	*stream = original
	text, readErr := os.ReadFile(file.Name())
	if err := errors.Join(err, readErr, file.Close()); err != nil {
		t.Fatal(err)
	}
	return text
}

func TestErrorsNameTheCause(t *testing.T) {
	fox, out := testenv.Shared(t, "gltf/khronos/Fox.glb"), filepath.Join(t.TempDir(), "out")
	expectCommandError(t, []string{"export", "absent.glb", "-o", out}, "absent.glb")
	expectCommandError(t, []string{"export", fox, "--clip", "Trot", "-o", out}, "Fox.glb", `"Trot"`, `"Survey", "Walk", "Run"`)
	expectCommandError(t, []string{"export", fox, "--clip", "3", "-o", out}, `no clip "3"`)
	expectCommandError(t, []string{"export", fox, "--time", "NaN", "-o", out}, "--time")
	expectCommandError(t, []string{"export", fox, "-o", out + ".glb"}, "a .obj file")
	expectCommandError(t, []string{"export", fox}, "--out")
	expectCommandError(t, []string{"bench", fox, "--crowd", "0"}, "--crowd")
	expectCommandError(t, []string{"bench", fox, "--crowd", "2000000000"}, "--crowd")
	expectCommandError(t, []string{"bench", fox, "--threads", "-1"}, "--threads")
	expectCommandError(t, []string{"view", fox, "--size", "wide"}, "--size", "1280x720")
	expectCommandError(t, []string{"view", fox, "--camera", "0"}, "--camera is 0")
	expectCommandError(t, []string{"view", fox, "--shader", "toon"}, "toon", "lambert")
	if _, err := os.Stat(out); err == nil {
		t.Error("a failed command wrote its file")
	}
}

func TestBenchReportsTheForcedKernel(t *testing.T) {
	t.Setenv("SINEW_KERNEL", "go")
	var got modelBenchResult
	if err := json.Unmarshal(captureStdout(t, "bench", testenv.Shared(t, "gltf/khronos/CesiumMan.glb"), "--crowd", "2", "--json"), &got); err != nil {
		t.Fatal(err)
	}
	if got.Kernel != "go" || got.Joints != 19 || got.Vertices != 3273 || !(got.PoseNsPerJoint > 0 && got.SkinNsPerVertex > 0) {
		t.Errorf("printed %+v", got)
	}
}
