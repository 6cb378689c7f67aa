package procgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"
)

// planFollowing decides what the solver n does about a domain that changes with the clock. follow is its input, or nil.
func (n *node) planFollowing(follow any) error {
	written := n.program.getWrittenColumns()
	isWritten := func(name string) bool { return slices.Contains(written, name) || name == pointID && n.reordered }
	animated := n.domain.findAnimatedColumns()
	unwritten := slices.DeleteFunc(slices.Clone(animated), isWritten)
	switch {
	case follow == true:
		n.followedColumns = slices.DeleteFunc(n.domain.columnNames(), isWritten)
		if len(animated) > 0 && len(unwritten) == 0 {
			return fmt.Errorf(`input "follow": the solver writes every animated column of its domain (%s), so it can follow none; %s`, strings.Join(animated, ", "), bindRemedy)
		}
		return n.checkFollowable()
	case follow == false || len(animated) == 0 || n.readsDomainAnimation():
		return nil
	case len(unwritten) == 0:
		n.warning = n.wrapNodeError(fmt.Errorf("the solver writes the animated columns of its domain (%s), so their values at step 0 are only its initial state: "+
			"confirm that with follow = false, or %s", strings.Join(animated, ", "), bindRemedy)).Error()
		return nil
	}
	remedy := "add follow = true to copy them before each step"
	if n.checkFollowable() != nil {
		remedy = bindRemedy
	}
	if n.domain.hasParticles {
		remedy = `to run the shader on particles, give it to sim.particles as "shader"; ` + remedy
	}
	return fmt.Errorf("its domain has animated columns (%s), but a solver reads its domain once: %s, or add follow = false to keep their values at step 0",
		strings.Join(unwritten, ", "), remedy)
}

const bindRemedy = "to read the node at every step, bind its attribute.column"

func (n *node) checkFollowable() error {
	if n.domain.reordered || n.domain.hasLiveCount {
		return errors.New(`input "follow": the domain's points are reordered, filtered or emitted, so they would not match the solver's; ` + bindRemedy)
	}
	return nil
}

// A follower copies the columns that a solver does not write from its domain.
type follower struct {
	copies []boundDispatch
	// version is that of the domain's state at the last copy.
	version int
}

func newFollower(s *nodeState) *follower {
	f := new(follower)
	for _, name := range s.followedColumns {
		if src, dst := s.input.buffers[name], s.buffers[name]; s.reordered {
			f.copies = append(f.copies, s.bindGather(dst, src, s.buffers[pointID], s.getColumnType(name).componentCount))
		} else {
			f.copies = append(f.copies, s.bindCopy(dst, src, s.getColumnBytes(name)))
		}
	}
	return f
}

// followDomain updates the followed columns of a solver if its domain has changed.
func (s *nodeState) followDomain() {
	f := s.follower
	if f == nil || f.version == s.input.version {
		return
	}
	f.version = s.input.version
	s.recordBoundDispatches(f.copies...)
	s.executor.invalidateCaches()
}

// getWarning returns the first warning among the nodes of the graph.
func (s *simulation) getWarning() string {
	for _, state := range s.states {
		if state.warning != "" {
			return state.warning
		}
	}
	return ""
}
