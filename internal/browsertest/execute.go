package browsertest

import (
	"context"
	"crypto/rand"
	_ "embed"
	"encoding/json"
	"errors"
	"fmt"
	"io"
	"net/http"
	"net/http/httptest"
	"os"
	"strings"

	"github.com/chromedp/cdproto/inspector"
	"github.com/chromedp/cdproto/runtime"
	"github.com/chromedp/chromedp"

	"github.com/sinew/sinew/internal/website"
)

//go:embed execute.js
var executeScript string

const executePage = `<!doctype html><link rel="icon" href="data:,">
<script type="importmap">{"imports": {"sinew/": "./sinew/"}}</script>
<body style="margin: 0"><canvas></canvas>`

// Execute runs a WebAssembly file in a tab, with a canvas, this process's working directory and files, and the variables
// of its environment that the tests read. It returns the exit status.
func Execute(tab context.Context, wasmPath string, args []string, output io.Writer) (exitCode int, err error) {
	siteDirectory, err := os.MkdirTemp("", "sinew-wasmexec-")
	if err != nil {
		return 0, err
	}
	defer os.RemoveAll(siteDirectory)
	if _, err := website.WriteRuntime(tab, siteDirectory); err != nil {
		return 0, err
	}
	routes := http.NewServeMux()
	routes.Handle("GET /sinew/", http.FileServer(http.Dir(siteDirectory)))
	routes.HandleFunc("GET /{$}", func(w http.ResponseWriter, _ *http.Request) { _, _ = io.WriteString(w, executePage) })
	routes.HandleFunc("GET /game.wasm", func(w http.ResponseWriter, r *http.Request) { http.ServeFile(w, r, wasmPath) })
	routes.HandleFunc("GET /execute.js", func(w http.ResponseWriter, _ *http.Request) {
		w.Header().Set("Content-Type", "text/javascript")
		_, _ = io.WriteString(w, executeScript)
	})
	routes.Handle("POST /fs", &fileService{})
	// The random prefix keeps other local users and pages from the file service.
	prefix := "/" + rand.Text()
	server := httptest.NewServer(http.StripPrefix(prefix, routes))
	defer server.Close()

	ctx, cancel := context.WithCancelCause(tab)
	defer cancel(nil)
	err = chromedp.Listen(ctx, func(event any) {
		switch event := event.(type) {
		case *runtime.EventBindingCalled:
			_, _ = io.WriteString(output, event.Payload)
		case *inspector.EventTargetCrashed:
			cancel(errors.New("the tab crashed"))
		}
	})
	if err == nil {
		_, err = chromedp.Call(ctx, runtime.AddBinding, runtime.AddBindingParams{Name: "writeOutput"})
	}
	if err == nil {
		err = chromedp.Do(ctx, chromedp.Navigate(server.URL+prefix+"/"))
	}
	if err != nil {
		return 0, err
	}
	options, err := json.Marshal(map[string]any{"args": args, "env": listEnvironment()})
	if err != nil {
		return 0, err
	}
	script := fmt.Sprintf(`import("./execute.js").then(({execute}) => execute(%s))`, options)
	if exitCode, err = chromedp.Run(ctx, chromedp.Evaluate[int](script, chromedp.EvalAwaitPromise)); err != nil {
		return 0, errors.Join(err, context.Cause(ctx))
	}
	return exitCode, nil
}

// listEnvironment omits most variables, since Go's loader has room for only 8 KiB.
func listEnvironment() map[string]string {
	workingDirectory, _ := os.Getwd() // Without one, relative paths fail with an error of their own.
	variables := map[string]string{"PWD": workingDirectory}
	for _, variable := range os.Environ() {
		name, value, _ := strings.Cut(variable, "=")
		if strings.HasPrefix(name, "SINEW_") || name == "CI" || name == "TMPDIR" || name == "GOGC" || name == "GODEBUG" {
			variables[name] = value
		}
	}
	return variables
}
