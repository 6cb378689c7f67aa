package main

import (
	"bufio"
	"cmp"
	"errors"
	"fmt"
	"iter"
	"os"
	"path/filepath"
	"slices"
	"strconv"
	"strings"
	"unicode"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/systems/skinning"
)

type exportCmd struct {
	Model string  `arg:"" help:"A .glb or .gltf file."`
	Clip  *string `help:"The clip, by name or index. Without one, the rest pose is written." placeholder:"C"`
	Time  float64 `help:"Seconds into the clip. Past its end, the last pose is used." placeholder:"T"`
	Out   string  `short:"o" required:"" help:"The OBJ file to write." placeholder:"F.obj"`
}

func (c *exportCmd) Run() error {
	if extension := filepath.Ext(c.Out); extension != "" && !strings.EqualFold(extension, ".obj") {
		return fmt.Errorf("--out is %s, expected a .obj file", c.Out)
	}
	if err := validateTime(c.Time); err != nil {
		return err
	}
	if c.Clip == nil && c.Time != 0 {
		return errors.New("--time needs a --clip, such as --clip 0 for the first")
	}
	model, err := loadModel(c.Model, loaders.SkipImages())
	if err != nil {
		return err
	}
	item := sinew.Item{ID: 1, Mesh: &components.Mesh{Model: model}}
	if c.Clip != nil {
		if _, err := model.Clip(*c.Clip); err != nil {
			return err
		}
		item.Animator = &components.Animator{Clip: *c.Clip, Time: c.Time, Mode: components.Once}
	}
	engine, err := sinew.New(sinew.Options{NoGPU: true, Threads: 1})
	if err != nil {
		return err
	}
	defer engine.Close()
	engine.Add(item)
	if err := engine.Frame(0); err != nil {
		return err
	}
	surfaces, err := engine.Surfaces(item.ID)
	if err != nil {
		return err
	}
	file, err := os.Create(c.Out)
	if err != nil {
		return err
	}
	return errors.Join(writeOBJ(bufio.NewWriter(file), surfaces), file.Close())
}

func validateTime(seconds float64) error {
	if seconds-seconds != 0 {
		return fmt.Errorf("--time is %v, expected a finite number of seconds", seconds)
	}
	return nil
}

// writeOBJ leaves errors to Flush, since a bufio.Writer has a sticky error.
func writeOBJ(w *bufio.Writer, surfaces iter.Seq[skinning.Surface]) error {
	numbers := func(keyword string, values ...float32) {
		line := append(w.AvailableBuffer(), keyword...)
		for _, x := range values {
			line = strconv.AppendFloat(append(line, ' '), float64(x), 'g', -1, 32)
		}
		_, _ = w.Write(append(line, '\n'))
	}
	first := int64(1)
	for surface := range surfaces {
		// A name ends at the line's end, unless a backslash continues it.
		name := strings.Join(strings.FieldsFunc(surface.Name, func(r rune) bool { return r <= ' ' || r == '\\' || unicode.IsSpace(r) }), "_")
		_, _ = w.WriteString("o " + cmp.Or(name, "part") + "\n")
		for i, position := range surface.Positions {
			numbers("v", position[:]...)
			numbers("vn", surface.Normals[i][:]...)
		}
		for _, uv := range surface.UVs {
			numbers("vt", uv[0], 1-uv[1]) // OBJ's V origin is at the bottom
		}
		for triangle := range slices.Chunk(surface.Indices, 3) {
			line := append(w.AvailableBuffer(), 'f')
			for _, index := range triangle {
				number := first + int64(index)
				if line = append(strconv.AppendInt(append(line, ' '), number, 10), '/'); surface.UVs != nil {
					line = strconv.AppendInt(line, number, 10)
				}
				line = strconv.AppendInt(append(line, '/'), number, 10)
			}
			_, _ = w.Write(append(line, '\n'))
		}
		first += int64(len(surface.Positions))
	}
	return w.Flush()
}
