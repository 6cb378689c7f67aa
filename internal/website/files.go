package website

import (
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinew/sinew/internal/browser"
)

const runtimeDirectory = "sinew"

func writeFile(name string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(name), 0o777); err != nil {
		return err
	}
	return os.WriteFile(name, data, 0o666)
}

// WriteRuntime writes the JavaScript modules to sinew/ in outputDirectory, and returns their relative URLs. They must
// match the program, so they come from the versions of Sinew and of Go that the current module builds with.
func WriteRuntime(ctx context.Context, outputDirectory string) (urls []string, err error) {
	files := fs.FS(browser.Files)
	if directory, err := runGo(ctx, "list", "-f", "{{.Dir}}", modulePath+"/internal/browser"); err == nil {
		files = os.DirFS(strings.TrimSpace(string(directory)))
	}
	goRoot, err := runGo(ctx, "env", "GOROOT")
	if err != nil {
		return nil, err
	}
	copyModule := func(fsys fs.FS, name string) error {
		data, err := fs.ReadFile(fsys, name)
		if err != nil {
			return err
		}
		url := path.Join(runtimeDirectory, path.Base(name))
		urls = append(urls, url)
		return writeFile(filepath.Join(outputDirectory, url), data)
	}
	names, err := fs.Glob(files, "js/*.js")
	if err != nil {
		return nil, err
	}
	for _, name := range names {
		if err := copyModule(files, name); err != nil {
			return nil, err
		}
	}
	err = copyModule(os.DirFS(strings.TrimSpace(string(goRoot))), "lib/wasm/wasm_exec.js")
	return urls, err
}

// checkAssetPath returns an error unless a game can open the copy of assetPath by the same path.
func checkAssetPath(assetPath, outputDirectory string) error {
	first, _, _ := strings.Cut(filepath.ToSlash(filepath.Clean(assetPath)), "/")
	if !filepath.IsLocal(assetPath) || slices.Contains([]string{".", runtimeDirectory, "index.html", "game.wasm", "files.json"}, first) {
		return fmt.Errorf("the asset path is %s, expected a relative one below the working directory that is not a name of the site's own", assetPath)
	}
	source, err := filepath.Abs(assetPath)
	if err != nil {
		return err
	}
	output, err := filepath.Abs(outputDirectory)
	if err != nil {
		return err
	}
	if relative, err := filepath.Rel(source, output); err == nil && filepath.IsLocal(relative) {
		return fmt.Errorf("the output directory is %s, expected one outside the assets in %s", outputDirectory, assetPath)
	}
	_, err = os.Stat(assetPath)
	return err
}

// writeAssets copies files and directories, and lists their sizes in files.json, since HTTP cannot list a directory.
func writeAssets(assetPaths []string, outputDirectory string) error {
	sizes, files := map[string]int{}, os.DirFS(".")
	for _, assetPath := range assetPaths {
		err := fs.WalkDir(files, filepath.ToSlash(filepath.Clean(assetPath)), func(name string, entry fs.DirEntry, err error) error {
			if err != nil || entry.IsDir() {
				return err
			}
			data, err := fs.ReadFile(files, name)
			if err != nil {
				return err
			}
			sizes[name] = len(data)
			return writeFile(filepath.Join(outputDirectory, name), data)
		})
		if err != nil {
			return err
		}
	}
	manifest, err := json.Marshal(sizes)
	if err != nil {
		return err
	}
	return writeFile(filepath.Join(outputDirectory, "files.json"), manifest)
}
