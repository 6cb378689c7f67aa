package main

import (
	"go/build"
	"slices"
	"testing"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/loaders"
)

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

func TestExampleDoesNotImportECS(t *testing.T) {
	source, err := build.ImportDir(".", 0)
	if requireNoError(t, err); slices.Contains(source.Imports, "github.com/sinew/sinew/ecs") {
		t.Error("the example imports ecs, expected no ECS")
	}
}

func TestClickRemovesRunnerUnderCursor(t *testing.T) {
	model, err := loaders.GLTF(assets.FS, "figure.glb")
	requireNoError(t, err)
	engine, err := sinew.New(sinew.Options{NoGPU: true})
	requireNoError(t, err)
	defer engine.Close()
	g := game{engine: engine, mesh: components.Mesh{Model: model}}
	for range 3 {
		g.spawn()
		g.move(0.6)
		requireNoError(t, g.draw(0.6))
	}
	chest, err := engine.Joint(2, "Chest")
	requireNoError(t, err)
	pixel, _ := engine.View().Project(chest.Col(3).Vec3())
	if g.removeAt(pixel); len(g.runners) != 2 || g.runners[0].id != 1 || g.runners[1].id != 3 {
		t.Errorf("%d runners remain, the first with ID %d, expected IDs 1 and 3", len(g.runners), g.runners[0].id)
	}
}
