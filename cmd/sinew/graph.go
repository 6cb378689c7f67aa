package main

import (
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"path/filepath"
	"strconv"
	"strings"
	"time"

	"github.com/schollz/progressbar/v3"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/systems/procgen/lua"
)

// graphFlags are those of every command that reads a graph.
type graphFlags struct {
	Set    []string `sep:"none" help:"Give a graph's args.k, or the param k of view's --material, a value: a number, true, false or text. May be repeated." placeholder:"k=v"`
	Assets string   `help:"Where a graph's shaders, includes and models are (default: its own directory)." placeholder:"DIR"`
}

func isGraph(path string) bool { return strings.EqualFold(filepath.Ext(path), ".lua") }

func (f *graphFlags) parseArgs() (map[string]any, error) {
	args := map[string]any{}
	for _, pair := range f.Set {
		name, text, ok := strings.Cut(pair, "=")
		if name = strings.TrimSpace(name); !ok || name == "" {
			return nil, fmt.Errorf("--set %s: expected a name and a value, as in --set count=1000", pair)
		}
		args[name] = text
		if number, err := strconv.ParseFloat(strings.TrimSpace(text), 64); err == nil {
			args[name] = number
		} else if text == "true" || text == "false" {
			args[name] = text == "true"
		}
	}
	return args, nil
}

// load reads a graph from the directories that open returns.
func (f *graphFlags) load(path string, open func(dir string) fs.FS) (*asset.Graph, error) {
	if !isGraph(path) {
		return nil, fmt.Errorf("the file is %s, expected a .lua graph", path)
	}
	args, err := f.parseArgs()
	if err != nil {
		return nil, err
	}
	script, err := os.ReadFile(path)
	if err != nil {
		return nil, err
	}
	for name := range args {
		if !strings.Contains(string(script), name) {
			fmt.Fprintf(os.Stderr, "sinew: warning: --set %s: %s does not mention args.%s\n", name, path, name)
		}
	}
	options := lua.Options{Args: args}
	if f.Assets != "" {
		options.Assets = open(f.Assets)
	}
	return lua.Load(open(filepath.Dir(path)), filepath.Base(path), options)
}

// withGraph cooks a graph to its starting state, on a device of its own.
func (f *graphFlags) withGraph(path string, use func(*gpu.Device, *procgen.Instance) error) error {
	graph, err := f.load(path, os.DirFS)
	if err != nil {
		return err
	}
	device, err := gpu.Open(gpu.Options{})
	if err != nil {
		return err
	}
	defer device.Close()
	instance, err := procgen.New(device).Cook(graph)
	if err != nil {
		return err
	}
	printGraphWarning(instance)
	return use(device, instance)
}

func printGraphWarning(instance *procgen.Instance) {
	if warning := instance.Status().Warning; warning != "" {
		fmt.Fprintln(os.Stderr, "sinew: warning:", warning)
	}
}

// printOverflowWarning requires a Read since the last step.
func printOverflowWarning(instance *procgen.Instance) {
	if count := instance.Status().Overflow; count > 0 {
		fmt.Fprintf(os.Stderr, "sinew: warning: %d particles were not spawned; raise the \"capacity\" of sim.particles\n", count)
	}
}

// stepWithProgress runs steps and waits for them, with a progress bar after the first second.
func stepWithProgress(device *gpu.Device, instance *procgen.Instance, steps int) error {
	const tick = 50 * time.Millisecond
	var bar *progressbar.ProgressBar
	start, barStart := time.Now(), 0
	for done, batch := 0, 1; done < steps; {
		began, n := time.Now(), min(batch, steps-done)
		if err := instance.Step(n); err != nil {
			return err
		}
		if err := device.Wait(); err != nil {
			return err
		}
		if done += n; time.Since(began) < tick {
			batch = 2 * n
		}
		if bar == nil && done < steps && time.Since(start) > time.Second {
			bar, barStart = progressbar.Default(int64(steps-done), "remaining steps"), done
		}
		if bar != nil {
			_ = bar.Set(done - barStart) // a progress bar error must not stop the cook
		}
	}
	return nil
}

// graphBenchResult contains means of wall time over the timed steps.
type graphBenchResult struct {
	Adapter   string  `json:"adapter"`
	Points    int     `json:"points"`
	Steps     int     `json:"steps"`
	MsPerStep float64 `json:"ms_per_step"`
}

func (c *benchCmd) runGraph() error {
	if c.Steps < 1 {
		return fmt.Errorf("--steps is %d, expected at least 1", c.Steps)
	}
	return c.withGraph(c.File, func(device *gpu.Device, instance *procgen.Instance) error {
		if err := device.Wait(); err != nil {
			return err
		}
		step := func() error { return instance.Step(1) }
		if instance.Status().TimeIndependent {
			step = instance.Reset // which cooks its shaders again
		}
		start := time.Now()
		for range c.Steps { // one by one, so that the nodes after a solver are cooked for each
			if err := step(); err != nil {
				return err
			}
		}
		if err := device.Wait(); err != nil {
			return err
		}
		elapsed := time.Since(start)
		snapshot, err := instance.Read("P") // The count in Status may be that of an earlier step.
		if err != nil {
			return err
		}
		printOverflowWarning(instance)
		result := graphBenchResult{device.Adapter().Name, snapshot.Count, c.Steps, elapsed.Seconds() * 1000 / float64(c.Steps)}
		if c.JSON {
			return json.NewEncoder(os.Stdout).Encode(result)
		}
		fmt.Printf("%s, %d points, on %s\n%.3f ms/step over %d steps\n", c.File, result.Points, device.Adapter(), result.MsPerStep, c.Steps)
		return nil
	})
}
