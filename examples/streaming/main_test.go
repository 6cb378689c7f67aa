package main

import (
	"errors"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/loaders"
)

func TestEachModelIsDrawnAndFreed(t *testing.T) {
	gputest.Device(t)
	named := func(name string) loader {
		return func() (*asset.Model, error) { return loaders.GLTF(assets.FS, name) }
	}
	box := func() (*asset.Model, error) { return asset.Box(1, 1, 1), nil }
	var report strings.Builder
	err := stream(&report, []loader{named("figure.glb"), box, named("absent.glb")})
	const rest = ` triangles in [1-9]\d* draws.*\nunloading freed [1-9]\d* bytes.*\n`
	if !regexp.MustCompile(`^figure.glb: \d{4}`+rest+`.*: 12`+rest+`$`).MatchString(report.String()) || !errors.Is(err, fs.ErrNotExist) {
		t.Errorf("the error is %v, expected fs.ErrNotExist after two reports; the output is:\n%s", err, &report)
	}
}
