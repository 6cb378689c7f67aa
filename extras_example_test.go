package sinew_test

import (
	"fmt"
	"log"
	"testing/fstest"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
)

func Example_spawnPoints() {
	level := must(loaders.GLTF(fstest.MapFS{"level.gltf": {Data: []byte(`{"asset": {"version": "2.0"}, "nodes": [
		{"name": "Crypt", "translation": [10, 0, 0], "scale": [2, 2, 2], "children": [1]},
		{"name": "Empty", "translation": [1, 0, 3], "extras": {"spawn": "skeleton", "count": 3}}]}`)}}, "level.gltf"))
	spawn := func(kind string, count int, t components.Transform) { fmt.Println(count, kind, "at", t.Position) }

	for i, node := range level.Skeleton.Nodes {
		var properties struct {
			Spawn string
			Count int
		}
		if err := node.Extras.Unmarshal(&properties); err != nil {
			log.Printf("node %q: %v", node.Name, err)
		} else if properties.Spawn != "" {
			spawn(properties.Spawn, properties.Count, components.TransformFromMatrix(level.Rest.Nodes[i]))
		}
	}
	// Output: 3 skeleton at [12 0 6]
}
