package procgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/textfile"
)

// A setting is a value from Instance.Set, which persists across changes of graph.
type setting struct {
	name    string
	value   *numericArray
	texture *asset.Texture // in place of value
}

// Set changes a uniform, a node's neighborRadius, a bound list, a texture, or an input of sim.particles such as rate.
// It neither compiles nor blocks, so it may be called every frame.
// If several nodes have the name, prefix the node's label: "flock.speed".
//
// A solver keeps its state, but one downstream of the changed node is reset. The value overrides the graph's, even after
// [Instance.SetGraph]. Before an entity's first frame, an invalid name or value is reported by that frame.
func (in *Instance) Set(name string, value any) error {
	if in.closed {
		return ErrClosed
	}
	s := setting{name: name, value: in.reusableArray}
	if s.value == nil {
		s.value = new(numericArray)
	}
	var err error
	if hasType[*asset.Texture](value) {
		s.texture, err = checkTexture(value)
	} else {
		err = s.value.assign(value)
	}
	if err != nil {
		return fmt.Errorf("procgen: setting %q: %w", name, err)
	}
	return in.storeSetting(s)
}

func (in *Instance) storeSetting(s setting) error {
	if in.root != nil {
		if err := in.applySetting(s); err != nil {
			return err
		}
	}
	in.reusableArray = nil
	if i := slices.IndexFunc(in.settings, func(old setting) bool { return old.name == s.name }); i >= 0 {
		in.reusableArray = in.settings[i].value
		in.settings = slices.Delete(in.settings, i, i+1)
	}
	in.settings = append(in.settings, s)
	return nil
}

func (in *Instance) applySetting(s setting) error {
	var target *nodeState
	for _, candidate := range in.states {
		if !candidate.hasSetting(s.name) {
			continue
		}
		if target != nil {
			return fmt.Errorf("procgen: %q belongs to the nodes at %s and %s; give them unique labels, and set \"label.name\"", s.name, target.origin, candidate.origin)
		}
		target = candidate
	}
	if target == nil {
		var known []string
		for _, candidate := range in.states {
			for name := range candidate.settingNames {
				known = append(known, strings.TrimPrefix(candidate.program.label+"."+name, "."))
			}
		}
		return fmt.Errorf("procgen: %w", textfile.NewUnknownNameError("uniform", s.name, known))
	}
	changed, err := target.executor.applySetting(s)
	if changed && !target.isSolver() {
		in.invalidate(target)
	}
	// Nothing was recorded, so there is nothing to submit.
	err, in.queue.err = errors.Join(err, in.queue.err), nil
	return target.wrapNodeError(err)
}

// restoreSettings applies the compatible settings to a new state.
func (in *Instance) restoreSettings(s *nodeState) {
	for _, setting := range in.settings {
		if s.hasSetting(setting.name) {
			_, _ = s.executor.applySetting(setting) // a uniform whose type has changed keeps the graph's value
		}
	}
}

func splitLabel(name string) (label, rest string) {
	if label, rest, ok := strings.Cut(name, "."); ok {
		return label, rest
	}
	return "", name
}

func (s *nodeState) hasSetting(name string) bool {
	label, name := splitLabel(name)
	for known := range s.settingNames {
		if known == name {
			return label == "" || label == s.program.label
		}
	}
	return false
}

func (s *nodeState) settingNames(yield func(string) bool) {
	if s.emitter != nil && slices.ContainsFunc(particleParameterNames, func(name string) bool { return !yield(name) }) {
		return
	}
	if s.program == nil || s.program.isHidden || s.program.radius > 0 && !yield("neighborRadius") {
		return
	}
	for _, p := range s.program.passes {
		for i := range p.textures {
			if !yield(p.textures[i].Name) {
				return
			}
		}
		if s.program.builtin {
			continue
		}
		for _, u := range p.uniforms {
			if !u.engineProvided && !yield(u.Name) {
				return
			}
		}
		for _, b := range p.bindings {
			if b.words != nil && !yield(b.Name) {
				return
			}
		}
	}
}

// applySetting applies s to every pass that has its name, and reports whether any value changed.
func (r *programExecutor) applySetting(s setting) (changed bool, err error) {
	_, name := splitLabel(s.name)
	if s.texture != nil || r.hasTexture(name) {
		return r.setTexture(name, s.texture)
	}
	if isParameter, err := r.emitter.applyParameter(s); isParameter {
		return err == nil, err
	}
	if r.emitter != nil {
		r.emitter.shaderStep = r.emitter.shaderStep[:0]
	}
	if name == "neighborRadius" && r.program.radius > 0 {
		return r.changeRadius(s.value)
	}
	for _, p := range r.passes {
		for i := range p.values {
			if v := &p.values[i]; v.Name == name && !v.engineProvided {
				constant, err := v.ConvertValue(s.value.toFloats())
				if err != nil {
					return changed, fmt.Errorf("uniform %w", err)
				}
				if v.wired != nil {
					p.params.words = nil // a reduction has overwritten the buffer
				}
				changed = changed || v.wired != nil || !slices.Equal(v.constant, constant)
				v.overrideValue = append(v.overrideValue[:0], constant...)
				v.constant, v.wired, v.evaluator = v.overrideValue, nil, nil
			}
		}
		for i := range p.bindings {
			if b := &p.bindings[i]; (b.Name == name || b.Name == "prev_"+name) && b.words != nil {
				words, err := p.convertList(b, s.value)
				if err != nil {
					return changed, fmt.Errorf("binding %q: %w", name, err)
				}
				changed = r.setList(p, i, words) || changed
			}
		}
	}
	return changed, nil
}

func (r *programExecutor) changeRadius(value *numericArray) (changed bool, err error) {
	if value.len() != 1 {
		return false, fmt.Errorf("neighborRadius has %d numbers, expected 1", value.len())
	}
	radius, err := checkNumber("positive", value.toFloats()[0])
	if err != nil {
		return false, fmt.Errorf("neighborRadius %w", err)
	}
	if radius == r.radius {
		return false, nil
	}
	r.setRadius(radius)
	return true, nil
}

// setList replaces the list of binding i. Only a change of length needs a new buffer.
func (r *programExecutor) setList(p *passExecutor, i int, words []uint32) (changed bool) {
	b := &p.bindings[i]
	if slices.Equal(b.words, words) {
		return false
	}
	if len(b.words) == len(words) {
		b.words = words
		r.writeBuffer(p.buffers[i], 0, gpu.Bytes(words))
		return true
	}
	old := b.words
	if b.words = words; !r.bindLists(p) {
		b.words = old
	}
	return r.err == nil
}
