package website

import (
	"bytes"
	"context"
	"embed"
	"fmt"
	"html/template"
	"io"
	"os"
	"path/filepath"
)

//go:embed *.html
var templates embed.FS

// Options describe a site.
type Options struct {
	// Packages are patterns as go build takes them. If they match several programs, the site is a gallery with a directory for each.
	Packages        []string
	OutputDirectory string
	// Assets are relative paths of files and directories to copy beside each program.
	Assets []string
	// Log receives a line for each program.
	Log io.Writer
}

// Build writes a site. It replaces its own files in the output directory, and leaves any others.
func Build(ctx context.Context, options Options) error {
	for _, assetPath := range options.Assets {
		if err := checkAssetPath(assetPath, options.OutputDirectory); err != nil {
			return err
		}
	}
	programs, err := listPrograms(ctx, options.Packages)
	if err != nil {
		return err
	}
	if len(programs) == 1 {
		return buildProgram(ctx, programs[0], options.OutputDirectory, options)
	}
	for _, p := range programs {
		if err := buildProgram(ctx, p, filepath.Join(options.OutputDirectory, p.Name), options); err != nil {
			return err
		}
	}
	return writeIndex(options.OutputDirectory, "gallery.html", programs)
}

func buildProgram(ctx context.Context, p program, outputDirectory string, options Options) error {
	wasmPath := filepath.Join(outputDirectory, "game.wasm")
	if _, err := runGo(ctx, append([]string{"build", "-trimpath", "-ldflags=-s -w", "-o", wasmPath}, p.arguments...)...); err != nil {
		return err
	}
	module, err := os.ReadFile(wasmPath)
	if err != nil {
		return err
	}
	if module, err = mergeDataSegments(module); err != nil {
		return fmt.Errorf("%s: %w", wasmPath, err)
	}
	if err := writeFile(wasmPath, module); err != nil {
		return err
	}
	fmt.Fprintf(options.Log, "Built %s (%.1f MB before compression)\n", wasmPath, float64(len(module))/1e6)
	modules, err := WriteRuntime(ctx, outputDirectory)
	if err != nil {
		return err
	}
	if err := writeAssets(options.Assets, outputDirectory); err != nil {
		return err
	}
	return writeIndex(outputDirectory, "game.html", map[string]any{"Name": p.Name, "Size": len(module), "Modules": modules})
}

func writeIndex(outputDirectory, templateName string, data any) error {
	var page bytes.Buffer
	if err := template.Must(template.ParseFS(templates, templateName)).Execute(&page, data); err != nil {
		return err
	}
	return writeFile(filepath.Join(outputDirectory, "index.html"), page.Bytes())
}
