package main

import (
	"fmt"
	"os"

	"github.com/alecthomas/kong"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/loaders"
)

type commands struct {
	View    viewCmd    `cmd:"" help:"Show a model or a .lua graph in a window, or save an image of it."`
	Inspect inspectCmd `cmd:"" help:"List a model's meshes, joints, clips, materials, extensions and warnings."`
	Export  exportCmd  `cmd:"" help:"Write a model's posed triangles as an OBJ file."`
	Cook    cookCmd    `cmd:"" help:"Run a .lua graph and write its columns as CSV or PLY."`
	Nodes   nodesCmd   `cmd:"" help:"Search and describe the ops that graphs are made of."`
	Bench   benchCmd   `cmd:"" help:"Time the animation and skinning of a model, or the steps of a graph."`
	Web     webCmd     `cmd:"" help:"Build a game for the browser, as a directory that any static host can serve."`
	Setup   setupCmd   `cmd:"" help:"Install wgpu-native and report the adapter."`
}

func main() {
	if err := run(os.Args[1:]); err != nil {
		fmt.Fprintln(os.Stderr, "sinew:", err)
		os.Exit(1)
	}
}

func run(args []string) error {
	parser, err := kong.New(&commands{}, kong.Name("sinew"), kong.Description("The tool of Sinew, a 3D subsystem for Go games."),
		kong.WithHyphenPrefixedParameters(true))
	if err != nil {
		return err
	}
	context, err := parser.Parse(args)
	if err != nil {
		return fmt.Errorf("%w (see sinew --help)", err)
	}
	return context.Run()
}

type loadFlags struct {
	Scene       string `help:"The scene to read, by name or index, instead of the file's default." placeholder:"S"`
	MemoryLimit int64  `help:"Reject a file that needs more than this many MiB." default:"2048" placeholder:"MIB"`
}

func (f *loadFlags) getLoadOptions() []loaders.Option {
	return []loaders.Option{loaders.Scene(f.Scene), loaders.MemoryLimit(min(f.MemoryLimit, 1<<42) << 20)}
}

// loadModel prints the model's warnings.
func loadModel(path string, options ...loaders.Option) (*asset.Model, error) {
	model, err := loaders.GLTFFile(path, options...)
	if err != nil {
		return nil, err
	}
	for _, warning := range model.Warnings {
		fmt.Fprintf(os.Stderr, "sinew: warning: %s: %s\n", path, warning)
	}
	return model, nil
}
