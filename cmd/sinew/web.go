package main

import (
	"context"
	"errors"
	"fmt"
	"net"
	"net/http"
	"os"
	"os/signal"
	"syscall"

	"github.com/sinew/sinew/internal/website"
)

type webCmd struct {
	Packages []string `arg:"" name:"package" default:"." help:"The game's main package. Several, or a pattern such as ./examples/..., make a gallery."`
	Out      string   `short:"o" help:"The directory to write: index.html, game.wasm and sinew/." placeholder:"DIR"`
	Assets   []string `sep:"none" help:"A file or directory to copy beside the game, which reads it by the same relative path. Repeatable." placeholder:"PATH"`
	Serve    bool     `help:"Serve the site on localhost until interrupted."`
	Port     uint16   `default:"8080" help:"The port for --serve, or 0 for any free one." placeholder:"N"`
}

// Run builds the site, and serves it if requested.
func (c *webCmd) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM)
	defer stop()
	options := website.Options{Packages: c.Packages, OutputDirectory: c.Out, Assets: c.Assets, Log: os.Stdout}
	if !c.Serve {
		if c.Out == "" {
			return errors.New("there is no destination, expected -o DIR or --serve")
		}
		return website.Build(ctx, options)
	}

	listener, err := net.Listen("tcp", fmt.Sprintf("127.0.0.1:%d", c.Port))
	if err != nil {
		return fmt.Errorf("%w; choose another with --port", err)
	}
	defer listener.Close()
	if c.Out == "" {
		if options.OutputDirectory, err = os.MkdirTemp("", "sinew-web-"); err != nil {
			return err
		}
		defer os.RemoveAll(options.OutputDirectory)
	}
	if err := website.Build(ctx, options); err != nil {
		return err
	}
	fmt.Printf("Serving http://%v/ (Ctrl+C to stop)\n", listener.Addr())
	return serveDirectory(ctx, listener, options.OutputDirectory)
}

func serveDirectory(ctx context.Context, listener net.Listener, directory string) error {
	files := http.FileServer(http.Dir(directory))
	server := &http.Server{Handler: http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		w.Header().Set("Cache-Control", "no-cache") // The next build may be served from the same URL.
		files.ServeHTTP(w, r)
	})}
	context.AfterFunc(ctx, func() { server.Close() })
	if err := server.Serve(listener); !errors.Is(err, http.ErrServerClosed) {
		return err
	}
	return nil
}
