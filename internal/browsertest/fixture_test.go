package browsertest

import (
	"bytes"
	"context"
	"fmt"
	"image"
	"image/png"
	"io"
	"log"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"slices"
	"strings"
	"sync"
	"testing"
	"time"

	"github.com/chromedp/cdproto/cdp"
	"github.com/chromedp/cdproto/input"
	"github.com/chromedp/cdproto/page"
	"github.com/chromedp/chromedp"

	"github.com/sinew/sinew/internal/website"
)

const (
	modulePath = "github.com/sinew/sinew"
	// waitTimeout allows for compiling a scene's pipelines on SwiftShader.
	waitTimeout = 5 * time.Minute
)

var (
	browser context.Context
	// siteRoot is the directory that siteURL serves.
	siteRoot, siteURL string
)

func TestMain(m *testing.M) {
	var stop func()
	var err error
	if browser, stop, err = StartChromium(context.Background()); err != nil {
		log.Fatal(err)
	}
	defer stop()
	siteRoot = must(os.MkdirTemp("", "sinew-sites-"))
	defer os.RemoveAll(siteRoot)
	files := http.FileServer(http.Dir(siteRoot))
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if strings.HasSuffix(r.URL.Path, "probe/game.wasm") {
			w.Header().Set("Content-Type", "application/octet-stream") // as a host that does not know the type would send
		}
		files.ServeHTTP(w, r)
	}))
	defer server.Close()
	siteURL = server.URL
	m.Run()
}

func must[T any](value T, err error) T {
	if err != nil {
		panic(err)
	}
	return value
}

func requireNoError(t *testing.T, err error) {
	t.Helper()
	if err != nil {
		t.Fatal(err)
	}
}

// buildSite builds a package, once, and returns the URL of its page.
func buildSite(t *testing.T, packagePath string, assets ...string) string {
	t.Helper()
	name := filepath.Base(packagePath)
	if _, err := os.Stat(filepath.Join(siteRoot, name)); err != nil {
		options := website.Options{Packages: []string{packagePath}, OutputDirectory: filepath.Join(siteRoot, name), Assets: assets, Log: io.Discard}
		requireNoError(t, website.Build(t.Context(), options))
	}
	return siteURL + "/" + name + "/"
}

// A tab fails its test if the console has a warning or an error that the test does not expect.
type tab struct {
	t   *testing.T
	ctx context.Context

	mu sync.Mutex
	// lines were logged and have not been waited for.
	lines, problems []string
}

func openTab(t *testing.T, width, height int64) *tab {
	t.Helper()
	ctx, closeTab := chromedp.NewContext(browser)
	p := &tab{t: t, ctx: ctx}
	p.do(chromedp.EmulateViewport(width, height))
	var reader sync.WaitGroup
	messages := chromedp.Console(ctx)
	reader.Go(func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			p.mu.Lock()
			if message.Type == chromedp.ConsoleLog {
				p.lines = append(p.lines, strings.Split(message.Text, "\n")...)
			} else {
				p.problems = append(p.problems, message.URL+": "+message.Text)
			}
			p.mu.Unlock()
		}
	})
	t.Cleanup(func() {
		if t.Failed() {
			screenshot, _ := chromedp.Run(ctx, chromedp.CaptureScreenshot()) // The tab may have crashed.
			requireNoError(t, os.WriteFile(filepath.Join(t.ArtifactDir(), "page.png"), screenshot, 0o666))
		}
		closeTab()
		reader.Wait()
		for _, problem := range p.problems {
			t.Errorf("the console has: %s", problem)
		}
		if t.Failed() {
			t.Logf("the output is %q", p.lines)
		}
	})
	return p
}

func (p *tab) do(actions ...chromedp.Action[chromedp.Void]) {
	p.t.Helper()
	requireNoError(p.t, chromedp.Do(p.ctx, actions...))
}

func (p *tab) call[P, R any](command cdp.Command[P, R], params P) R {
	p.t.Helper()
	result, err := chromedp.Call(p.ctx, command, params)
	requireNoError(p.t, err)
	return result
}

// navigate opens url, where setupScript runs before the page's own.
func (p *tab) navigate(url, setupScript string) {
	p.t.Helper()
	p.call(page.AddScriptToEvaluateOnNewDocument, page.AddScriptToEvaluateOnNewDocumentParams{Source: setupScript})
	p.do(chromedp.Navigate(url))
}

func (p *tab) evaluate(script string) {
	p.t.Helper()
	p.do(chromedp.Evaluate[chromedp.Void](script, chromedp.EvalAwaitPromise))
}

func (p *tab) waitUntil(description string, condition func() bool) {
	p.t.Helper()
	for deadline := time.Now().Add(waitTimeout); !condition(); time.Sleep(50 * time.Millisecond) {
		if time.Now().After(deadline) {
			p.t.Fatalf("timed out waiting for %s", description)
		}
	}
}

func (p *tab) waitForExpression(expression string) {
	p.t.Helper()
	p.waitUntil(expression, func() bool { return must(chromedp.Run(p.ctx, chromedp.Evaluate[bool]("Boolean("+expression+")"))) })
}

// waitForText waits until the page shows text.
func (p *tab) waitForText(text string) {
	p.t.Helper()
	p.waitForExpression(fmt.Sprintf("document.body.innerText.includes(%q)", text))
}

// waitForLine waits until the program has printed values as fmt.Println would, and consumes that line.
func (p *tab) waitForLine(values ...any) {
	p.t.Helper()
	line := strings.TrimSpace(fmt.Sprintln(values...))
	p.waitForEntry(&p.lines, line, func(entry string) bool { return entry == line })
}

// waitForProblem waits until the console has a warning or an error that contains text, and consumes it.
func (p *tab) waitForProblem(text string) {
	p.t.Helper()
	p.waitForEntry(&p.problems, text, func(entry string) bool { return strings.Contains(entry, text) })
}

func (p *tab) waitForEntry(entries *[]string, description string, matches func(string) bool) {
	p.t.Helper()
	p.waitUntil(description, func() bool {
		p.mu.Lock()
		defer p.mu.Unlock()
		index := slices.IndexFunc(*entries, matches)
		if index >= 0 {
			*entries = slices.Delete(*entries, index, index+1)
		}
		return index >= 0
	})
}

func (p *tab) sendKey(eventType input.DispatchKeyEventType, code string) {
	p.t.Helper()
	p.call(input.DispatchKeyEvent, input.DispatchKeyEventParams{Type: eventType, Code: code, Key: code})
}

func (p *tab) tapKey(code string) {
	p.t.Helper()
	p.sendKey("keyDown", code)
	p.sendKey("keyUp", code)
}

func (p *tab) takeScreenshot() image.Image {
	return must(png.Decode(bytes.NewReader(must(chromedp.Run(p.ctx, chromedp.CaptureScreenshot())))))
}
