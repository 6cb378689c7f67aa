// Wasmexec runs a WebAssembly program in headless Chromium, for go test -exec and go run -exec. The exit status is the
// program's, or 1 if the page had an uncaught exception. The browser's own warnings and errors go to standard error.
//
//	wasmexec PROGRAM.wasm [ARGUMENT]...
package main

import (
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"sync/atomic"
	"syscall"

	"github.com/chromedp/chromedp"

	"github.com/sinew/sinew/internal/browsertest"
)

func main() {
	exitCode, err := run(os.Args[1:])
	if err != nil {
		fmt.Fprintln(os.Stderr, "wasmexec:", err)
		exitCode = 1
	}
	os.Exit(exitCode)
}

func run(args []string) (exitCode int, err error) {
	if len(args) == 0 {
		return 0, errors.New("there are no arguments, expected PROGRAM.wasm [ARGUMENT]")
	}
	ctx, stopSignals := signal.NotifyContext(context.Background(), os.Interrupt, syscall.SIGTERM, syscall.SIGQUIT)
	defer stopSignals()
	tab, stop, err := browsertest.StartChromium(ctx)
	if err != nil {
		return 0, err
	}
	defer stop()
	var hasException atomic.Bool
	messages := chromedp.Console(tab)
	go func() {
		for message, err := range messages {
			if err != nil {
				return
			}
			fmt.Fprintln(os.Stderr, "chromium:", message)
			hasException.CompareAndSwap(false, message.IsException())
		}
	}()
	if exitCode, err = browsertest.Execute(tab, args[0], args[1:], os.Stdout); err == nil && hasException.Load() {
		err = errors.New("the page had an uncaught exception")
	}
	return exitCode, err
}
