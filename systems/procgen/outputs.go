package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"slices"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/textfile"
)

// Output returns an instance whose result is the domain that the graph's graph.outputs node calls name, or the main result
// if name is empty. It shares the solvers, settings and clock of in, and is closed with it. An entity draws an output
// through components.Domain.
func (in *Instance) Output(name string) (*Instance, error) {
	if err := in.checkCooked(); err != nil {
		return nil, err
	}
	if _, err := in.root.findDomainOutput(name); err != nil {
		return nil, err
	}
	if i := slices.IndexFunc(in.views, func(view *Instance) bool { return view.isNamedOutput && view.output == name }); i >= 0 {
		return in.views[i], nil
	}
	view := in.system.newInstance()
	view.isNamedOutput, view.output = true, name
	view.joinSimulation(in.simulation)
	return view, nil
}

// OutputNames returns the sorted names of the domains that [Instance.Output] accepts.
func (in *Instance) OutputNames() []string {
	if in.root == nil {
		return nil
	}
	return textfile.GetSortedKeys(in.root.outputs.domains)
}

// joinSimulation makes in a view of shared, and closes its own simulation if it owns one.
func (in *Instance) joinSimulation(shared *simulation) {
	in.leaveSimulation()
	in.simulation, shared.views = shared, append(shared.views, in)
	in.selectResult()
}

// leaveSimulation leaves in with no result, and with a simulation of its own that has no graph.
func (in *Instance) leaveSimulation() {
	old := in.simulation
	in.closeDrawing()
	in.simulation, in.result, in.resultState = newSimulation(in), nil, nil
	in.entity.graph, in.entity.err, in.entity.isBound = nil, nil, false
	if old.views[0] != in {
		old.views = slices.DeleteFunc(old.views, func(view *Instance) bool { return view == in })
		return
	}
	for _, view := range slices.Clone(old.views[1:]) {
		if view.isNamedOutput {
			view.Close()
		} else {
			view.leaveSimulation()
		}
	}
	old.valueOutputs.release()
	releaseExcept(old.states, nil)
}

func (in *Instance) closeDrawing() {
	in.drawing.close()
	in.drawing = nil
}

// selectResult finds the instance's output in the current graph. It has no result if the graph lacks that output.
func (in *Instance) selectResult() {
	in.result, in.resultState = nil, nil
	if in.root != nil {
		if in.result, _ = in.root.findDomainOutput(in.output); in.result != nil {
			in.resultState = findState(in.states, in.result)
		}
	}
	in.staging.trim()
}

func findState(states []*nodeState, n *node) *nodeState {
	return states[slices.IndexFunc(states, func(s *nodeState) bool { return s.key == n.key })]
}

// valueOutputs contains the evaluators of the value outputs that the GPU computes.
type valueOutputs struct {
	resourceScope
	evaluators map[*value]*valueEvaluator
}

func newValueOutputs(q *queue, root *node, states []*nodeState) (valueOutputs, error) {
	o := valueOutputs{resourceScope: resourceScope{queue: q}}
	if len(root.outputs.values) == 0 {
		return o, nil
	}
	o.evaluators = map[*value]*valueEvaluator{}
	for _, v := range root.outputs.values {
		if v.curve == nil {
			o.evaluators[v] = o.newValueEvaluator(v, func(source *node) *nodeState { return findState(states, cmp.Or(source, root.domain)) })
		}
	}
	err := q.submit()
	if err != nil {
		o.release()
	}
	return o, root.wrapNodeError(err)
}

// syncSource makes the instance of an entity a view of the simulation of domain.Source, or its own again if that is 0.
func (s *System) syncSource(in *Instance, id uint64, domain *components.Domain) error {
	if in.output != domain.Output {
		in.output = domain.Output
		in.closeDrawing()
		in.selectResult()
	}
	source := s.entities[domain.Source]
	var err error
	switch {
	case domain.Source == 0:
	case domain.Graph != nil:
		err = errors.New("and it has a Graph, expected only one of the two")
	case source == nil || source.entity.boundsFrame != s.boundsFrame || source.entity.graph == nil || source == in:
		err = errors.New("expected the ID of another entity in the frame whose Domain has a Graph")
	case in.simulation != source.simulation:
		pending := in.settings
		if in.root != nil {
			pending = nil // They were for another graph.
		}
		in.joinSimulation(source.simulation)
		return in.adoptSettings(pending)
	default:
		return nil
	}
	if in.views[0] != in || err != nil && in.root != nil {
		in.leaveSimulation()
	}
	if err != nil {
		return fmt.Errorf("procgen: the Domain.Source of entity %d is %d, %w", id, domain.Source, err)
	}
	return nil
}

// adoptSettings applies the values that were set on an entity's instance before it had a source.
func (in *Instance) adoptSettings(pending []setting) error {
	var errs []error
	for _, s := range pending {
		errs = append(errs, in.storeSetting(s))
	}
	return errors.Join(errs...)
}
