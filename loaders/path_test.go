package loaders_test

import (
	"errors"
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"

	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/loaders"
)

func TestPathsAreNormalized(t *testing.T) {
	model, err := fs.ReadFile(character.FS, character.CoarseFile)
	if err != nil {
		t.Fatal(err)
	}
	for _, loader := range []struct {
		contents string
		load     func(fs.FS, string) error
	}{
		{string(model), func(fsys fs.FS, name string) error { _, err := loaders.GLTF(fsys, name); return err }},
		{radianceHeader + "-Y 1 +X 8\n" + runs, func(fsys fs.FS, name string) error { _, err := loaders.Texture(fsys, name); return err }},
		{"@compute @workgroup_size(1) fn main() {}", func(fsys fs.FS, name string) error { _, err := loaders.ComputeShader(fsys, name); return err }},
	} {
		fsys := fstest.MapFS{"assets/hero.x": {Data: []byte(loader.contents)}}
		for name, expected := range map[string]string{
			"./assets/hero.x": "", `assets\hero.x`: "",
			"hero.x": `did you mean "assets/hero.x"?`, "assets/Hero.x": `did you mean "hero.x"?`,
			"/assets/hero.x": "must be relative", "../hero.x": "must be relative",
		} {
			err := loader.load(fsys, name)
			if (err == nil) != (expected == "") || err != nil && !strings.Contains(err.Error(), expected) ||
				errors.Is(err, fs.ErrNotExist) != strings.HasPrefix(expected, "did") {
				t.Errorf("%s returned %v, expected %q", name, err, expected)
			}
		}
		if loader.load(nil, "hero.x") == nil {
			t.Error("a nil file system was accepted, expected an error")
		}
	}
}
