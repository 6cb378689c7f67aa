package main

import (
	"bytes"
	"context"
	"io"
	"net"
	"net/http"
	"os"
	"path/filepath"
	"strings"
	"testing"
	"testing/fstest"
)

// enterGameModule changes to a module that requires this one, with two programs that use package window and one that does not.
func enterGameModule(t *testing.T) {
	root, err := filepath.Abs("../..")
	if err != nil {
		t.Fatal(err)
	}
	const game = "package main\nimport _ \"github.com/sinew/sinew/window\"\nfunc main() {}\n"
	files := fstest.MapFS{}
	for name, text := range map[string]string{
		"go.work": "go 1.27.0\nuse .\nuse \"" + filepath.ToSlash(root) + "\"\n", "go.mod": "module game\ngo 1.27.0\n",
		"games/one/main.go": "// One has <b>markup</b>.\n" + game, "games/two/main.go": game, "games/tool/main.go": "package main\nfunc main() {}\n",
		"broken/main.go": "package main\nfunc main() { missing() }\n", "library/library.go": "package library\n", "assets/levels/1.txt": "level",
	} {
		files[name] = &fstest.MapFile{Data: []byte(text)}
	}
	t.Chdir(t.TempDir())
	if err := os.CopyFS(".", files); err != nil {
		t.Fatal(err)
	}
}

func expectFileContains(t *testing.T, name, part string) {
	t.Helper()
	if data, err := os.ReadFile(name); err != nil || !bytes.Contains(data, []byte(part)) {
		t.Errorf("%s lacks %q; the error is %v", name, part, err)
	}
}

func TestWebWritesASiteOrAGallery(t *testing.T) {
	enterGameModule(t)
	captureStdout(t, "web", "games/one/main.go", "-o", "site", "--assets", "./assets/")
	for name, part := range map[string]string{
		"index.html": "<title>one</title>", "game.wasm": "\x00asm", "sinew/sinew.js": "function run", "sinew/wasm_exec.js": "globalThis.Go",
		"assets/levels/1.txt": "level", "files.json": `{"assets/levels/1.txt":5}`,
	} {
		expectFileContains(t, filepath.Join("site", name), part)
	}

	captureStdout(t, "web", "./games/...", "-o", "gallery")
	expectFileContains(t, "gallery/index.html", `href="./one/"><h2>one</h2>One has &lt;b&gt;`)
	expectFileContains(t, "gallery/two/game.wasm", "\x00asm")
	if _, err := os.Stat("gallery/tool"); err == nil {
		t.Error("the gallery has a program without a window")
	}
}

func TestWebErrorsNameTheCause(t *testing.T) {
	enterGameModule(t)
	expectCommandError(t, []string{"web", "./games/one"}, "-o DIR or --serve")
	expectCommandError(t, []string{"web", "./absent", "-o", "site"}, "absent")
	expectCommandError(t, []string{"web", "./library", "-o", "site"}, "./library matches no main package")
	expectCommandError(t, []string{"web", "./broken", "-o", "site"}, "main.go:2", "undefined: missing")
	expectCommandError(t, []string{"web", "./games/one", "-o", "site", "--assets", "../assets"}, "../assets", "below the working directory")
	expectCommandError(t, []string{"web", "./games/one", "-o", "site", "--assets", "absent"}, "absent")
	expectCommandError(t, []string{"web", "./games/one", "-o", "assets/site", "--assets", "assets"}, "outside the assets")
}

func TestServeDirectoryUntilCancelled(t *testing.T) {
	listener, err := net.Listen("tcp", "127.0.0.1:0")
	if err != nil {
		t.Fatal(err)
	}
	_, port, _ := net.SplitHostPort(listener.Addr().String())
	expectCommandError(t, []string{"web", "--serve", "--port", port}, port, "--port")

	ctx, cancel := context.WithCancel(t.Context())
	defer cancel()
	result := make(chan error, 1)
	go func() { result <- serveDirectory(ctx, listener, ".") }()
	response, err := http.Get("http://" + listener.Addr().String() + "/doc.go")
	if err != nil {
		t.Fatal(err)
	}
	defer response.Body.Close()
	if body, err := io.ReadAll(response.Body); err != nil || !strings.Contains(string(body), "package main") {
		t.Errorf("the body is %q and the error is %v, expected doc.go", body, err)
	}
	cancel()
	if err := <-result; err != nil {
		t.Error(err)
	}
}
