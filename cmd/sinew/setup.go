package main

import (
	"cmp"
	"context"
	"errors"
	"fmt"
	"os"
	"os/signal"
	"runtime"
	"strings"

	"github.com/sinew/sinew/cmd/sinew/internal/install"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/wgpulib"
)

type setupCmd struct {
	Target string `help:"Fetch another platform's library, such as windows/amd64. Needs --into." placeholder:"OS/ARCH"`
	Into   string `help:"Put the library in this directory, beside a game, instead of in your cache." placeholder:"DIR"`
}

// Run installs wgpu-native for this machine and reports its adapter, or copies it into a directory.
func (c *setupCmd) Run() error {
	ctx, stop := signal.NotifyContext(context.Background(), os.Interrupt)
	defer stop()
	const host = runtime.GOOS + "/" + runtime.GOARCH
	options := install.Options{Target: cmp.Or(c.Target, host), Dir: c.Into, Log: os.Stderr}
	switch {
	case c.Into != "":
		return installLibrary(ctx, options)
	case options.Target != host:
		return fmt.Errorf("--target is %s, which is not this machine, so --into DIR is required", c.Target)
	}

	// With SINEW_WGPU set the cache is not searched, so installing there would have no effect.
	dev, err := gpu.Open(gpu.Options{})
	if errors.Is(err, gpu.ErrNoLibrary) && os.Getenv(wgpulib.EnvVar) == "" {
		if options.Dir, err = wgpulib.CacheDir(); err != nil {
			return err
		}
		options.Headers = true
		if err = installLibrary(ctx, options); err != nil {
			return err
		}
		dev, err = gpu.Open(gpu.Options{})
	}
	if err != nil {
		return err
	}
	defer dev.Close()
	fmt.Printf("wgpu-native %s is ready. Adapter: %v\n", wgpulib.Version, dev.Adapter())
	return nil
}

func installLibrary(ctx context.Context, options install.Options) error {
	path, err := install.Install(ctx, options)
	if err == nil {
		fmt.Println("Installed", path)
		if strings.HasPrefix(options.Target, "windows/") {
			fmt.Println("It needs VCRUNTIME140.dll, from the Microsoft Visual C++ Redistributable: install that, or put the DLL in the same directory.")
		}
	}
	return err
}
