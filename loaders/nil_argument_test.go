package loaders_test

import (
	"strings"
	"testing"

	"github.com/sinew/sinew/loaders"
)

func TestNilFileSystemIsNamed(t *testing.T) {
	_, modelErr := loaders.GLTF(nil, "a.glb")
	_, textureErr := loaders.Texture(nil, "a.png")
	_, shaderErr := loaders.ComputeShader(nil, "a.computeShader")
	for loader, err := range map[string]error{"GLTF": modelErr, "Texture": textureErr, "ComputeShader": shaderErr} {
		if expected := "the file system is nil"; err == nil || !strings.Contains(err.Error(), expected) {
			t.Errorf("%s returned %v, expected %q in it", loader, err, expected)
		}
	}
}

func TestNilOptionIsIgnored(t *testing.T) {
	file, _, _ := newTriangleFile()
	if partCount := len(mustLoad(t, file, nil).Parts); partCount != 1 {
		t.Errorf("the model has %d parts, expected 1", partCount)
	}
}
