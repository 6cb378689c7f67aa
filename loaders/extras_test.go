package loaders_test

import (
	"encoding/json"
	"errors"
	"strings"
	"testing"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders"
)

func TestExtrasAreRawJSON(t *testing.T) {
	f, primitive, _ := newTriangleFile()
	primitive["material"] = f.Add("materials", object{"extras": []int{1, 2}})
	node := f.At("nodes", 0)
	node["name"] = "Node"
	node["extras"], f.At("meshes", 0)["extras"] = json.RawMessage(`{"id":12345678901234567890}`), "mesh"
	node["camera"] = f.Add("cameras", object{"perspective": object{"yfov": 1, "znear": 1}, "extras": 4})
	node["extensions"] = object{"KHR_lights_punctual": object{"light": 0}}
	f.Doc["extensions"] = object{"KHR_lights_punctual": object{"lights": []object{{"type": "point", "extras": false}}}}
	f.Doc["extras"], f.Doc["asset"].(object)["extras"] = object{"a": "\"}"}, object{"author": "é"}
	f.Add("nodes", object{"extras": nil})
	f.Add("scenes", object{"extras": "first"})
	f.Add("scenes", object{"nodes": []int{0, 1}, "extras": "second"})
	addAnimation(f, 0, "translation", f.Floats("VEC3", 0, 0, 0, 1, 0, 0))
	f.At("animations", 0)["extras"] = object{}

	m := mustLoad(t, f, loaders.Scene("1"))
	retargeted, _, err := m.WithClips(m)
	if err != nil {
		t.Fatal(err)
	}
	// The next load reuses the file's buffer.
	other, _, _ := newTriangleFile()
	mustLoad(t, other)
	nodes := m.Skeleton.Nodes
	expectNear(t, "extras", []asset.Extras{
		m.Extras, m.AssetExtras, m.SceneExtras, nodes[0].Extras, nodes[0].MeshExtras, nodes[1].Extras,
		m.Materials[0].Extras, m.Clips[0].Extras, retargeted.Clips[0].Extras, m.Cameras[0].Extras, m.Lights[0].Extras,
	}, []asset.Extras{`{"a":"\"}"}`, `{"author":"é"}`, `"second"`, `{"id":12345678901234567890}`, `"mesh"`, "", "[1,2]", "{}", "{}", "4", "false"})
}

func TestExtrasCountTowardMemoryLimit(t *testing.T) {
	f, _, _ := newTriangleFile()
	f.Doc["extras"] = strings.Repeat("x", 1<<20)
	if _, err := loadBytes(f.GLB(), loaders.MemoryLimit(3<<19)); !errors.Is(err, loaders.ErrTooLarge) {
		t.Errorf("the error is %v, expected ErrTooLarge", err)
	}
}
