package loaders_test

import (
	"errors"
	"fmt"
	"log"
	"testing/fstest"

	"github.com/sinew/sinew/internal/demo/character"
	"github.com/sinew/sinew/loaders"
)

func ExampleGLTF() {
	// Any fs.FS will do. This one is an embed.FS.
	model, err := loaders.GLTF(character.FS, character.File)
	if err != nil {
		log.Fatal(err)
	}
	for _, warning := range model.Warnings {
		log.Print(warning)
	}
	walk, err := model.Clip("Walk")
	if err != nil {
		log.Fatal(err)
	}
	fmt.Println(walk.Name, walk.Duration > 0)
	// Output: Walk true
}

func ExampleMemoryLimit() {
	_, err := loaders.GLTF(character.FS, character.File, loaders.MemoryLimit(64<<10), loaders.SkipImages())
	fmt.Println(errors.Is(err, loaders.ErrTooLarge))
	// Output: true
}

func ExampleGLTF_damaged() {
	files := fstest.MapFS{"tree.gltf": {Data: []byte(`{"asset": {"version": "2.0"}, "nodes": [{"mesh": 3}]}`)}}
	_, err := loaders.GLTF(files, "tree.gltf")
	fmt.Println(err)
	// Output: tree.gltf: nodes[0]: meshes[3] does not exist: the file has 0
}
