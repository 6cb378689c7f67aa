package main

import (
	"cmp"
	"fmt"
	"slices"
	"strconv"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/benchscene"
	"github.com/sinew/sinew/window"
)

type modelSubject struct {
	*benchscene.Crowd
	camera *int
	clip   int
	// variant is the index of Mesh.Variant, or -1.
	variant int
}

func (c *viewCmd) openModel() (subject, error) {
	if err := validateTime(c.Time); err != nil {
		return nil, err
	}
	model, err := loadModel(c.File, c.getLoadOptions()...)
	if err != nil {
		return nil, err
	}
	c.warnIfOverexposed(model, c.File)
	s := &modelSubject{variant: -1}
	if s.Crowd, err = newCrowd(model, c.Crowd, c.Clip, c.Time); err != nil {
		return nil, err
	}
	if s.Material.Shader, s.Mesh.Variant = c.Shader, c.Variant; c.Variant != "" {
		if s.variant, err = model.FindVariant(c.Variant); err != nil {
			return nil, err
		}
	}
	if clip, err := model.Clip(c.Clip); err == nil {
		s.clip = slices.Index(model.Clips, clip)
	}
	if c.Camera != nil {
		if *c.Camera < 0 || *c.Camera >= len(model.Cameras) {
			return nil, fmt.Errorf("%s: --camera is %d, expected an index in [0, %d)", c.File, *c.Camera, len(model.Cameras))
		}
		s.camera = c.Camera
	}
	return s, nil
}

func (s *modelSubject) initCamera(v *viewer) error {
	v.setOrbit(components.OrbitAround(s.Bounds(), v.aspect))
	if s.camera != nil {
		v.camera, v.parent = components.Camera{ModelCamera: components.Some(*s.camera)}, &components.Parent{ID: s.Item(0).ID}
	}
	return nil
}

func (s *modelSubject) add(v *viewer) error {
	if v.window != nil && len(s.Animators) > 0 {
		s.readKeys(v.window)
	}
	if v.window != nil && v.window.Pressed(window.KeyV) {
		s.selectNextVariant()
	}
	for i := range s.Transforms {
		v.engine.Add(s.Item(i))
	}
	return nil
}

// selectNextVariant cycles through the model's variants and its own materials.
func (s *modelSubject) selectNextVariant() {
	variants := s.Mesh.Model.Variants
	if s.variant++; s.variant == len(variants) {
		s.variant, s.Mesh.Variant = -1, ""
		return
	}
	s.Mesh.Variant = variants[s.variant].Name
	if found, _ := s.Mesh.Model.FindVariant(s.Mesh.Variant); found != s.variant || s.Mesh.Variant == "" {
		s.Mesh.Variant = strconv.Itoa(s.variant)
	}
}

func (s *modelSubject) readKeys(keys *window.Window) {
	clips, before := s.Mesh.Model.Clips, s.clip
	if keys.Pressed(window.KeyRight) {
		s.clip = (s.clip + 1) % len(clips)
	}
	if keys.Pressed(window.KeyLeft) {
		s.clip = (s.clip + len(clips) - 1) % len(clips)
	}
	for i := range s.Animators {
		animator := &s.Animators[i]
		if s.clip != before {
			phase := animator.Time / max(float64(clips[before].Duration), 1e-9)
			animator.CrossFade(s.clipName(), 0.2)
			animator.Time, animator.Paused = phase*float64(clips[s.clip].Duration), false
		}
		if keys.Pressed(window.KeySpace) {
			animator.Paused = !animator.Paused
		}
	}
}

// clipName returns the current clip's name, or its index where the name does not resolve to it.
func (s *modelSubject) clipName() string {
	clip := s.Mesh.Model.Clips[s.clip]
	if found, _ := s.Mesh.Model.Clip(clip.Name); found == clip && clip.Name != "" {
		return clip.Name
	}
	return strconv.Itoa(s.clip)
}

func (s *modelSubject) formatCaption() string {
	caption := "drag: orbit   right drag: pan   wheel: zoom"
	if len(s.Animators) > 0 {
		caption = fmt.Sprintf("clip %s   left, right: change   space: pause", s.clipName())
	}
	if len(s.Mesh.Model.Variants) > 0 {
		caption += fmt.Sprintf("\nvariant %s   V: change", cmp.Or(s.Mesh.Variant, "none"))
	}
	return caption
}

func (s *modelSubject) getMaterial() *components.Material { return &s.Material }
