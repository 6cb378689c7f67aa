package main

import (
	"errors"
	"fmt"
	"io/fs"
	"math"
	"os"
	"slices"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
	"github.com/sinew/sinew/window"
)

// A graphSubject is the domains of a graph, with a marker, a sprite or a model from --mesh on each point.
type graphSubject struct {
	domain   components.Domain
	material components.Material
	// mesh is from --mesh, and has no model without that flag.
	mesh     components.Mesh
	style    pointStyle
	instance *procgen.Instance
	// items contains one for the main result, and then one for each named domain.
	items   []sinew.Item
	seconds float64
	// framesLeft counts down to the frame that --out saves.
	framesLeft int

	watcher *fileWatcher[*asset.Graph] // nil with --out
	// reloadErr is the error of the last reload, if that failed.
	reloadErr error
}

const graphID = 1

func (c *viewCmd) openGraph() (_ subject, err error) {
	if c.Clip != "" || c.Crowd != 1 || c.Camera != nil {
		return nil, fmt.Errorf("%s: --clip, --crowd and --camera are for models; give a graph its values with --set", c.File)
	}
	if !(c.Time >= 0 && c.Time < 1e6) {
		return nil, fmt.Errorf("--time is %v, expected a value in [0, 1e6) for a graph", c.Time)
	}
	s := &graphSubject{seconds: c.Time, framesLeft: c.Frames, material: components.Material{Shader: c.Shader}}
	for _, path := range c.Mesh {
		model, err := loadModel(path, c.getLoadOptions()...)
		if err != nil {
			return nil, err
		}
		s.domain.Variants = append(s.domain.Variants, components.Mesh{Model: model})
	}
	if meshes := s.domain.Variants; len(meshes) > 0 {
		s.mesh, s.domain.Variants = meshes[0], meshes[1:]
	}
	s.style = pointStyle{prefersSprites: c.hasSpriteFlag(), prefersMarkers: c.Material != "" || c.Shader != components.ShaderAuto}
	if s.style.sprite, err = c.loadSprite(c.getLoadOptions()...); err != nil {
		return nil, err
	}
	if c.Out != "" {
		s.domain.Graph, err = c.load(c.File, os.DirFS)
	} else {
		s.watcher, s.domain.Graph, err = watchFiles(func(open func(dir string) fs.FS) (*asset.Graph, error) { return c.load(c.File, open) })
	}
	return s, err
}

func (s *graphSubject) initCamera(v *viewer) error {
	s.instance = v.engine.Procgen().Instance(graphID)
	if err := s.instance.SetGraph(s.domain.Graph); err != nil {
		return err
	}
	printGraphWarning(s.instance)
	if err := stepWithProgress(v.engine.Device(), s.instance, int(math.Round(s.seconds/s.instance.Status().StepLength))); err != nil {
		return err
	}
	if status := s.instance.Status(); status.Steps == 0 && !status.TimeIndependent && s.hasVaryingCount() {
		if s.framesLeft == 1 && v.window == nil && s.isEmpty() {
			fmt.Fprintln(os.Stderr, "sinew: warning: the graph has no points at time 0; pass --time or --frames")
		}
		// Particles have yet to spread out, so the camera frames where they will be.
		const previewSeconds, maxPreviewSteps = 0.5, 600
		return errors.Join(s.instance.Step(int(min(previewSeconds/status.StepLength, maxPreviewSteps))), s.fitToPoints(v, true), s.instance.Reset())
	}
	return s.fitToPoints(v, true)
}

// listOutputNames starts with the empty name of the main result.
func (s *graphSubject) listOutputNames() []string {
	return slices.Insert(s.instance.OutputNames(), 0, "")
}

func (s *graphSubject) hasVaryingCount() bool {
	return slices.ContainsFunc(s.listOutputNames(), func(name string) bool {
		output, err := s.instance.Output(name)
		return err == nil && output.Status().Capacity > 0
	})
}

func (s *graphSubject) isEmpty() bool {
	snapshot, err := s.instance.Read("P")
	return err == nil && snapshot.Count == 0
}

// fitToPoints selects what to draw on the current points of each output and, if moveCamera is true, frames them all.
func (s *graphSubject) fitToPoints(v *viewer, moveCamera bool) error {
	s.items = nil
	pointBounds, drawnBounds := asset.EmptyBounds(), asset.EmptyBounds()
	for i, name := range s.listOutputNames() {
		output, err := s.instance.Output(name)
		if err != nil {
			return err
		}
		item := sinew.Item{ID: graphID + uint64(i), Domain: &components.Domain{Source: graphID, Output: name}, Material: &s.material}
		box, margin, err := s.style.apply(&item, output)
		if err != nil {
			return err
		}
		if name == "" {
			if item.Domain = &s.domain; s.mesh.Model != nil {
				item.Mesh, item.Sprite, margin = &s.mesh, nil, s.mesh.Model.Bounds.Size().Len()
			}
		}
		s.items = append(s.items, item)
		pointBounds.Merge(box)
		drawnBounds.Merge(box.Expanded(margin))
	}
	if moveCamera {
		orbit := components.OrbitAround(drawnBounds, v.aspect)
		if sides := pointBounds.Size(); 4*sides[1] < sides[2] {
			orbit.Pitch, orbit.Distance = 0.55, 1.15*orbit.Distance // view a flat domain from above
		}
		v.setOrbit(orbit)
	}
	return nil
}

func (s *graphSubject) add(v *viewer) error {
	var err error
	if v.window != nil {
		err = errors.Join(s.reload(v), s.readKeys(v))
	} else if s.framesLeft--; s.framesLeft == 0 && s.instance.Status().Steps > 0 {
		err = s.fitToPoints(v, true)
	}
	for _, item := range s.items {
		v.engine.Add(item)
	}
	return err
}

// reload switches to a newly saved graph, unless it has an error.
func (s *graphSubject) reload(v *viewer) error {
	apply := func(graph *asset.Graph) error {
		err := s.instance.SetGraph(graph)
		if err == nil {
			s.domain.Graph = graph
			printGraphWarning(s.instance)
		}
		return err
	}
	if !s.watcher.reload(&s.reloadErr, apply) {
		return nil
	}
	return s.fitToPoints(v, false)
}

func (s *graphSubject) readKeys(v *viewer) error {
	switch keys := v.window; {
	case keys.Pressed(window.KeySpace):
		s.instance.SetPaused(!s.instance.Status().Paused)
	case keys.Pressed(window.KeyRight):
		s.instance.SetPaused(true)
		return s.instance.Step(1)
	case keys.Pressed(window.KeyR):
		return s.instance.Reset()
	case keys.Pressed(window.KeyF):
		return s.fitToPoints(v, true)
	}
	return nil
}

func (s *graphSubject) formatCaption() string {
	status := s.instance.Status()
	text := fmt.Sprintf("%d points, step %d, %.2f s", status.Count, status.Steps, status.Time)
	if status.Dropped > 0 {
		text += fmt.Sprintf(", %.1f s dropped", status.Dropped)
	}
	if status.Overflow > 0 {
		text += fmt.Sprintf(", %d particles over the capacity", status.Overflow)
	}
	if status.Paused {
		text += ", paused"
	}
	return text + "\nspace: pause   right: step   R: reset   F: frame" + formatReloadError(s.reloadErr)
}

func (s *graphSubject) getMaterial() *components.Material { return &s.material }
