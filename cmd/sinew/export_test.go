package main

import (
	"cmp"
	"encoding/json"
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/testutil/testenv"
)

// poseStats contains the statistics that three.js computed for one pose of a model.
type poseStats struct {
	Clip, Triangles    int
	Time, Area         float64
	Min, Max, Centroid mgl64.Vec3
}

func measureOBJ(t *testing.T, path string) poseStats {
	t.Helper()
	text, err := os.ReadFile(path)
	if err != nil {
		t.Fatal(err)
	}
	number := func(field string) float64 {
		field, _, _ = strings.Cut(field, "/")
		x, err := strconv.ParseFloat(field, 64)
		if err != nil {
			t.Fatal(err)
		}
		return x
	}
	var vertices []mgl64.Vec3
	var f poseStats
	for line := range strings.Lines(string(text)) {
		switch {
		case strings.HasPrefix(line, "v "):
			fields := strings.Fields(line)
			vertices = append(vertices, mgl64.Vec3{number(fields[1]), number(fields[2]), number(fields[3])})
		case strings.HasPrefix(line, "f "):
			var corners []mgl64.Vec3
			for _, field := range strings.Fields(line)[1:] {
				corners = append(corners, vertices[int(number(field))-1])
			}
			f.add([3]mgl64.Vec3(corners))
		}
	}
	if f.Area > 0 {
		f.Centroid = f.Centroid.Mul(1 / f.Area)
	}
	return f
}

func (f *poseStats) add(corners [3]mgl64.Vec3) {
	if f.Triangles++; f.Triangles == 1 {
		f.Min, f.Max = corners[0], corners[0]
	}
	area := corners[1].Sub(corners[0]).Cross(corners[2].Sub(corners[0])).Len() / 2
	f.Area += area
	for _, corner := range corners {
		f.Centroid = f.Centroid.Add(corner.Mul(area / 3))
		for axis, x := range corner {
			f.Min[axis], f.Max[axis] = min(f.Min[axis], x), max(f.Max[axis], x)
		}
	}
}

// relativeError returns the largest coordinate difference relative to the diagonal, or the relative area difference if larger.
func (f *poseStats) relativeError(other poseStats) float64 {
	relativeError, diagonal := math.Abs(f.Area-other.Area)/cmp.Or(f.Area, 1), cmp.Or(f.Max.Sub(f.Min).Len(), 1)
	for _, difference := range []mgl64.Vec3{f.Min.Sub(other.Min), f.Max.Sub(other.Max), f.Centroid.Sub(other.Centroid)} {
		for _, x := range difference {
			relativeError = max(relativeError, math.Abs(x)/diagonal)
		}
	}
	return relativeError
}

func TestExportMatchesThreeJS(t *testing.T) {
	// three.js lets these files' rotations, which are not of unit length, scale the mesh.
	tolerances := map[string]float64{"Animation_SamplerType_01.gltf": 1e-2, "SimpleSkin.gltf": 1e-3}
	root, out, models := testenv.Shared(t, "gltf"), filepath.Join(t.TempDir(), "pose.obj"), 0
	err := filepath.WalkDir(root, func(path string, _ fs.DirEntry, err error) error {
		name, extension := filepath.Base(path), filepath.Ext(path)
		if err != nil || extension != ".glb" && extension != ".gltf" {
			return err
		}
		models++
		t.Run(name, func(t *testing.T) {
			var oracle struct{ Poses []poseStats }
			text, err := os.ReadFile(strings.TrimSuffix(path, extension) + ".pose.json")
			if err := errors.Join(err, json.Unmarshal(text, &oracle)); err != nil {
				t.Fatal(err)
			}
			for i, expected := range oracle.Poses {
				args := []string{"export", path, "-o", out}
				if expected.Clip >= 0 {
					args = append(args, "--clip", strconv.Itoa(expected.Clip), "--time", fmt.Sprint(expected.Time))
				}
				t.Setenv("SINEW_KERNEL", kernel.Sets[i%len(kernel.Sets)].Name)
				if err := run(args); err != nil {
					t.Fatal(err)
				}
				got := measureOBJ(t, out)
				if relativeError := expected.relativeError(got); got.Triangles != expected.Triangles || !(relativeError <= cmp.Or(tolerances[name], 2e-4)) {
					t.Errorf("the relative error is %.1e:\ngot %+v\nexpected %+v", relativeError, got, expected)
				}
			}
		})
		return nil
	})
	if err != nil || models == 0 {
		t.Fatalf("found %d models: %v", models, err)
	}
}
