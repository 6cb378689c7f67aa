package main

import (
	"fmt"
	"io"
	"log"
	"os"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/examples/assets"
	"github.com/sinew/sinew/loaders"
)

type loader func() (*asset.Model, error)

type game struct {
	engine *sinew.Engine
	ticks  <-chan time.Time
	mesh   components.Mesh // draws nothing while its Model is nil
}

func (g *game) run(frames int) (err error) {
	for ; frames > 0 && err == nil; frames-- {
		<-g.ticks
		g.engine.Add(sinew.Item{Mesh: &g.mesh})
		err = g.engine.Frame(1.0 / 60)
	}
	return err
}

func (g *game) runUntilLoaded(load loader) error {
	var model *asset.Model
	loaded := make(chan error, 1)
	go func() {
		var err error
		model, err = load()
		loaded <- err
	}()
	for {
		if err := g.run(1); err != nil {
			return err
		}
		select {
		case err := <-loaded:
			g.mesh.Model = model
			return err
		default:
		}
	}
}

// unload frees the model's GPU memory at once, without waiting for a garbage collection.
func (g *game) unload() error {
	g.engine.ReleaseModel(g.mesh.Model)
	g.mesh.Model = nil
	return g.run(1)
}

func stream(report io.Writer, models []loader) error {
	engine, err := sinew.New(sinew.Options{Width: 320, Height: 180})
	if err != nil {
		return err
	}
	defer engine.Close()
	g := game{engine: engine, ticks: time.Tick(time.Second / 60)}
	for _, load := range models {
		if err := g.runUntilLoaded(load); err != nil {
			return err
		}
		if err := g.run(1); err != nil {
			return err
		}
		times, drawn, bufferBytes := engine.Stats(), engine.Renderer().Stats(), engine.Device().Stats().BufferBytes
		fmt.Fprintf(report, "%s: %d triangles in %d draws; its first frame took %v, of which recording %v\n",
			g.mesh.Model.Name, drawn.Triangles, drawn.DrawCalls, times.Total, times.Recording)
		if err := g.unload(); err != nil {
			return err
		}
		fmt.Fprintf(report, "unloading freed %d bytes of buffers\n", bufferBytes-engine.Device().Stats().BufferBytes)
	}
	return nil
}

func main() {
	var models []loader
	for _, path := range os.Args[1:] {
		models = append(models, func() (*asset.Model, error) { return loaders.GLTFFile(path) })
	}
	if models == nil {
		figure := func() (*asset.Model, error) { return loaders.GLTF(assets.FS, "figure.glb") }
		models = []loader{figure, figure, figure}
	}
	if err := stream(os.Stdout, models); err != nil {
		log.Fatal(err)
	}
}
