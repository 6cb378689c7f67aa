package loaders_test

import (
	"encoding/json"
	"errors"
	"io/fs"
	"math"
	"os"
	"path"
	"slices"
	"strings"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/loaders"
)

func loadCorpusModel(t *testing.T, name string, options ...loaders.Option) *asset.Model {
	t.Helper()
	model, err := loaders.GLTFFile(testenv.Shared(t, "gltf/"+name), options...)
	if err != nil {
		t.Fatal(err)
	}
	return model
}

func widen(v mgl32.Vec3) mgl64.Vec3 { return mgl64.Vec3{float64(v[0]), float64(v[1]), float64(v[2])} }

// computeSurfaceMean returns the area of a model at rest, and the mean over it of a value given at each corner.
func computeSurfaceMean(m *asset.Model, values points) (area float64, mean mgl64.Vec3) {
	all := getCorners(m)
	for i := 0; i < len(all); i += 3 {
		a := widen(all[i])
		size := widen(all[i+1]).Sub(a).Cross(widen(all[i+2]).Sub(a)).Len() / 2
		area, mean = area+size, mean.Add(widen(values[i].Add(values[i+1]).Add(values[i+2])).Mul(size/3))
	}
	return area, mean.Mul(1 / area)
}

// The reference values beside each model come from three.js.
func TestCorpusAtRest(t *testing.T) {
	corpus, models := os.DirFS(testenv.Shared(t, "gltf")), 0
	err := fs.WalkDir(corpus, ".", func(name string, _ fs.DirEntry, err error) error {
		if extension := path.Ext(name); extension == ".glb" || extension == ".gltf" {
			models++
			t.Run(name, func(t *testing.T) { checkAtRest(t, corpus, name) })
		}
		return err
	})
	if err != nil || models == 0 {
		t.Fatalf("found %d models: %v", models, err)
	}
}

func checkAtRest(t *testing.T, corpus fs.FS, name string) {
	model, err := loaders.GLTF(corpus, name)
	if err != nil {
		t.Fatal(err)
	}
	var expected struct {
		Clips []asset.Clip
		Poses []struct {
			Triangles          int
			Min, Max, Centroid mgl64.Vec3
			Area               float64
		}
	}
	text, err := fs.ReadFile(corpus, strings.TrimSuffix(name, path.Ext(name))+".pose.json")
	if err := errors.Join(err, json.Unmarshal(text, &expected)); err != nil {
		t.Fatal(err)
	}
	var clips []asset.Clip
	for _, clip := range model.Clips {
		clips = append(clips, asset.Clip{Name: clip.Name, Duration: clip.Duration})
	}
	expectNear(t, "clips", clips, expected.Clips)
	rest, all := expected.Poses[0], getCorners(model)
	expectNear(t, "triangles", len(all)/3, rest.Triangles)
	area, centroid := computeSurfaceMean(model, all)
	bounds := model.Bounds
	if slices.ContainsFunc(model.Primitives, func(p asset.Primitive) bool { return p.Topology != asset.Triangles }) {
		// The reference values leave out points and lines.
		bounds = asset.EmptyBounds()
		for _, corner := range all {
			bounds.Add(corner)
		}
	}
	distance := max(centroid.Sub(rest.Centroid).Len(), widen(bounds.Min).Sub(rest.Min).Len(), widen(bounds.Max).Sub(rest.Max).Len())
	if relativeError := max(distance/rest.Max.Sub(rest.Min).Len(), math.Abs(area/rest.Area-1)); !(relativeError <= 2e-4) {
		t.Errorf("the relative error is %g, expected at most 2e-4", relativeError)
	}
	if slices.ContainsFunc(model.Warnings, func(warning string) bool { return strings.HasPrefix(warning, "images") }) {
		t.Errorf("an image failed: %q", model.Warnings)
	}
}

// The reference values do not cover normals and UVs, which meshopt filters and gltfpack rescales.
func TestPackedModelsMatchTheirOriginals(t *testing.T) {
	means := func(name string) (uv, normal mgl64.Vec3) {
		m := loadCorpusModel(t, name)
		var uvs, normals points
		eachCorner(m, func(part *asset.Part, vertex int, position mgl32.Vec3) {
			uv := m.UVs[vertex].Vec3(1)
			if transform := m.Materials[m.Primitives[part.Primitive].Material].BaseColorMap.Transform; transform != (mgl32.Mat3{}) {
				uv = transform.Mul3x1(uv)
			}
			normal := mgl32.TransformNormal(m.Vertices.Normal(vertex), *m.Rest.PartMatrix(part)).Normalize()
			// Normals alone cancel over a closed surface. Weighting them by position gives its volume.
			from := position.Sub(m.Bounds.Center()).Mul(10 / m.Bounds.Size().Len())
			uvs, normals = append(uvs, uv), append(normals, mgl32.Vec3{normal[0] * from[0], normal[1] * from[1], normal[2] * from[2]})
		})
		_, uv = computeSurfaceMean(m, uvs)
		_, normal = computeSurfaceMean(m, normals)
		return uv, normal
	}
	for packed, original := range map[string]string{
		"CesiumMan_quantized": "khronos/CesiumMan", "CesiumMan_meshopt": "khronos/CesiumMan", "KayKit_Knight_meshopt": "games/KayKit_Knight",
		"Fox_quantized": "khronos/Fox", "Fox_meshopt": "khronos/Fox", "Fox_meshopt_khr": "khronos/Fox",
	} {
		gotUV, gotNormal := means("packed/" + packed + ".glb")
		expectedUV, expectedNormal := means(original + ".glb")
		// gltfpack keeps 12 bits of a UV and 8 of a normal.
		if gotUV.Sub(expectedUV).Len() > 1.0/4096 || gotNormal.Sub(expectedNormal).Len() > expectedNormal.Len()/256 {
			t.Errorf("%s: the means are %v and %v, expected %v and %v", packed, gotUV, gotNormal, expectedUV, expectedNormal)
		}
	}
}

// Decoding the WebP in JPEG's full range would fail this.
func TestWebPMatchesSourceJPEG(t *testing.T) {
	got := loadCorpusModel(t, "packed/CesiumMan_webp.glb").Materials[0].BaseColorMap.Texture.Image
	expected := loadCorpusModel(t, "khronos/CesiumMan.glb").Materials[0].BaseColorMap.Texture.Image
	expectNear(t, "size", got.Rect, expected.Rect)
	var sum float64
	for i := range expected.Pix {
		sum += math.Abs(float64(got.Pix[i]) - float64(expected.Pix[i]))
	}
	if mean := sum / float64(len(expected.Pix)*3/4); mean > 2 {
		t.Errorf("the mean color difference is %.2f, expected at most 2", mean)
	}
}
