package lua

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"io"
	"io/fs"
	"os"
	"path"
	"strings"
	"time"

	glua "github.com/yuin/gopher-lua"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/systems/procgen"
)

// Options configure a script's execution. The zero value selects the defaults.
type Options struct {
	// Args is the script's table args. Its values are numbers, booleans, strings, assets, and slices and maps of those.
	Args map[string]any
	// Assets is the root for asset.resolve and #include. It is the script's directory when nil.
	Assets fs.FS
	// Timeout limits the script's run time. It is 5 seconds when zero. In a browser it excludes loading assets.
	Timeout time.Duration
	// Output receives what the script prints. It is os.Stderr when nil.
	Output io.Writer
}

// Load runs a script and returns its validated graph: the node that it returns, or else the last domain that it created. It
// needs no GPU.
func Load(fsys fs.FS, name string, options Options) (*asset.Graph, error) {
	name, err := textfile.Locate(fsys, name)
	if err != nil {
		return nil, err
	}
	text, err := textfile.Read(fsys, name)
	if err != nil {
		return nil, err
	}
	if options.Assets == nil {
		if options.Assets, err = fs.Sub(fsys, path.Dir(name)); err != nil {
			return nil, err
		}
	}
	if options.Output == nil {
		options.Output = os.Stderr
	}
	limit := newTimeLimit(cmp.Or(options.Timeout, 5*time.Second))
	ctx, stop := newLimitedContext(limit)
	defer stop()

	s := &script{Options: options, name: name, limit: limit, resolved: map[string]glua.LValue{}}
	done := make(chan error, 1)
	go func() { done <- s.run(ctx, text) }()
	select {
	case err = <-done:
	case <-ctx.Done():
		// The interpreter stops at its next instruction and reports the line, unless it is blocked in a library call.
		select {
		case err = <-done:
		case <-time.After(time.Second):
			err = fmt.Errorf("%s: %w", name, context.Cause(ctx))
		}
	}
	if err != nil {
		return nil, err
	}
	return s.result, nil
}

// A script is the state of one execution of a file.
type script struct {
	Options
	name     string
	limit    *timeLimit
	checker  procgen.Checker
	resolved map[string]glua.LValue
	result   *asset.Graph
}

func (s *script) run(ctx context.Context, text string) error {
	state := glua.NewState(glua.Options{SkipOpenLibs: true, RegistryMaxSize: 1 << 20, RegistryGrowStep: 1 << 14})
	defer state.Close()
	s.openLibraries(state)
	if err := s.openGraphs(state); err != nil {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	chunk, err := compile(state, s.name, text)
	if err != nil {
		return err
	}
	state.SetContext(ctx)
	if err := state.CallByParam(glua.P{Fn: state.NewFunctionFromProto(chunk), NRet: 1, Protect: true}); err != nil {
		return s.formatError(ctx, text, err)
	}
	if returned := state.Get(-1); returned != glua.LNil {
		graph, _ := getUserValue(returned).(*asset.Graph)
		if graph == nil || !yieldsDomain(graph) {
			return fmt.Errorf("%s: the script must return a node that yields a domain, or nothing, but it returned a %s", s.name, describeKind(returned))
		}
		s.result = graph
	}
	if s.result == nil {
		return fmt.Errorf("%s: the script creates no points; start with a node such as g.op.points.grid({ countX = 4 })", s.name)
	}
	return nil
}

// formatError formats the interpreter's error as "file:line: cause", without its stack trace.
func (s *script) formatError(ctx context.Context, text string, err error) error {
	apiErr, ok := errors.AsType[*glua.ApiError](err)
	if !ok {
		return fmt.Errorf("%s: %w", s.name, err)
	}
	message := strings.TrimSpace(apiErr.Object.String())
	if !strings.HasPrefix(message, s.name+":") {
		message = s.name + ": " + message
	}
	if ctx.Err() != nil {
		position, _, _ := strings.Cut(message, ": ")
		return fmt.Errorf("%s: %w", position, context.Cause(ctx))
	}
	var number int
	lines := strings.Split(text, "\n")
	if _, err := fmt.Sscanf(message[len(s.name):], ":%d: attempt to", &number); err == nil && number >= 1 && number <= len(lines) {
		message += formatDisabledGlobalHint(lines[number-1])
	}
	return errors.New(message)
}
