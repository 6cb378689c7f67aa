package main

import (
	"errors"
	"fmt"
	"maps"
	"math"
	"os"
	"path/filepath"
	"runtime"
	"slices"
	"strconv"
	"strings"
	"sync"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems/procgen"
)

type cookCmd struct {
	File   string `arg:"" help:"A .lua graph."`
	Steps  int    `help:"How many steps to run (default: 0, the starting state)." placeholder:"N"`
	Output string `help:"The named domain to write, from graph.outputs (default: the main result)." placeholder:"NAME"`
	graphFlags
	Out string `short:"o" required:"" help:"The .csv or .ply file to write." placeholder:"F.csv"`
}

// A tableFormat is a header, a line of numbers for each point, and if hasFaces a line for each triangle of a mesh.
type tableFormat struct {
	header    func(snapshot *procgen.Snapshot, triangleCount int) (string, error)
	separator byte
	hasFaces  bool
}

var tableFormats = map[string]tableFormat{".csv": {formatCSVHeader, ',', false}, ".ply": {formatPLYHeader, ' ', true}}

func (c *cookCmd) Run() error {
	format, ok := tableFormats[strings.ToLower(filepath.Ext(c.Out))]
	if !ok {
		return fmt.Errorf("--out is %s, expected a .csv or .ply file", c.Out)
	}
	if c.Steps < 0 {
		return fmt.Errorf("--steps is %d, expected at least 0", c.Steps)
	}
	if _, err := os.Stat(filepath.Dir(c.Out)); err != nil { // fail before a long cook
		return fmt.Errorf("%s: %w", c.Out, err)
	}
	return c.withGraph(c.File, func(device *gpu.Device, instance *procgen.Instance) error {
		instance, err := instance.Output(c.Output)
		if err != nil {
			return err
		}
		snapshot, err := instance.Read()
		if err != nil {
			return err
		}
		var triangles []uint32
		if format.hasFaces {
			triangles = instance.Triangles()
		}
		header, err := format.header(snapshot, len(triangles)/3) // may reject the columns, also before the cook
		if err == nil && c.Steps > 0 {
			if err := stepWithProgress(device, instance, c.Steps); err != nil {
				return err
			}
			if snapshot, err = instance.Read(); err != nil {
				return err
			}
			header, err = format.header(snapshot, len(triangles)/3) // The steps may have changed the point count.
		}
		if err != nil {
			return fmt.Errorf("%s: %w", c.Out, err)
		}
		if triangles != nil {
			flipTextureCoordinates(snapshot)
		}
		printOverflowWarning(instance)
		return errors.Join(format.write(c.Out, header, snapshot, triangles), printValueOutputs(instance))
	})
}

func printValueOutputs(instance *procgen.Instance) error {
	readback, err := instance.ReadValuesAsync()
	if err != nil {
		return err
	}
	snapshot, err := readback.Wait()
	if err != nil {
		return err
	}
	for _, name := range slices.Sorted(maps.Keys(snapshot.Values)) {
		line := []byte(name + " =")
		for _, x := range snapshot.Values[name] {
			if line = append(line, ' '); x == float64(int64(x)) { // A float32 would round a large Uint.
				line = strconv.AppendInt(line, int64(x), 10)
			} else {
				line = appendFloat(line, x)
			}
		}
		fmt.Printf("%s\n", line)
	}
	return nil
}

// getComponentNames returns a name for each of c's components: c.Name for a scalar, else c.Name, separator and the axis.
func getComponentNames(c procgen.Column, separator string) []string {
	if c.Lanes == 1 {
		return []string{c.Name}
	}
	var names []string
	for _, axis := range "xyzw"[:c.Lanes] {
		names = append(names, c.Name+separator+string(axis))
	}
	return names
}

func formatCSVHeader(s *procgen.Snapshot, _ int) (string, error) {
	var names []string
	for _, c := range s.Columns {
		names = append(names, getComponentNames(c, ".")...)
	}
	return strings.Join(names, ",") + "\n", nil
}

func (f tableFormat) write(path, header string, s *procgen.Snapshot, triangles []uint32) error {
	file, err := os.Create(path)
	if err != nil {
		return err
	}
	_, err = file.WriteString(header)
	// Formatting floats dominates a large cook, so each core formats a block of rows.
	blocks := make([][]byte, runtime.GOMAXPROCS(0))
	for first := 0; first < s.Count && err == nil; first += len(blocks) * blockRows {
		var workers sync.WaitGroup
		for k := range blocks {
			workers.Go(func() { blocks[k] = f.appendBlock(blocks[k][:0], s, first+k*blockRows) })
		}
		workers.Wait()
		for k := 0; k < len(blocks) && err == nil; k++ {
			_, err = file.Write(blocks[k])
		}
	}
	if err == nil {
		err = writePLYFaces(file, triangles)
	}
	return errors.Join(err, file.Close())
}

const blockRows = 1 << 15

// appendBlock writes a line for each point of the block that starts at first.
func (f tableFormat) appendBlock(text []byte, s *procgen.Snapshot, first int) []byte {
	for i := first; i < min(first+blockRows, s.Count); i++ {
		for k := range s.Columns {
			c := &s.Columns[k]
			for lane := range c.Lanes {
				text = append(appendComponent(text, c, i*c.Lanes+lane), f.separator)
			}
		}
		text[len(text)-1] = '\n'
	}
	return text
}

func appendComponent(line []byte, c *procgen.Column, k int) []byte {
	switch {
	case c.Uints != nil:
		return strconv.AppendUint(line, uint64(c.Uints[k]), 10)
	case c.Ints != nil:
		return strconv.AppendInt(line, int64(c.Ints[k]), 10)
	}
	return appendFloat(line, float64(c.Floats[k]))
}

// appendFloat formats a float32 with the fewest digits that round-trip.
func appendFloat(line []byte, x float64) []byte {
	format := byte('g')
	if size := math.Abs(x); size >= 1 && size <= procgen.MaxPoints { // print an index as an integer
		format = 'f'
	}
	return strconv.AppendFloat(line, x, format, -1, 32)
}
