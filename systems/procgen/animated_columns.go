package procgen

import (
	"cmp"
	"slices"
)

// dependsOnTime reports whether n or a node upstream of it changes with the clock. It skips the nodes in visited.
func (n *node) dependsOnTime(visited map[*node]bool) bool {
	if visited[n] {
		return false
	}
	visited[n] = true
	return n.isSolver() || n.program != nil && n.program.isTimeDependent() ||
		slices.ContainsFunc(n.getDependencies(), func(dependency *node) bool { return dependency.dependsOnTime(visited) })
}

// findAnimatedColumns returns the columns of the domain node n whose values can change with the clock. Unlike
// isTimeDependent, it ignores a param that a shader declares and does not read.
func (n *node) findAnimatedColumns() []string {
	if n.animatedColumns == nil {
		n.animatedColumns = []string{}
		changed := n.findChangedColumns()
		for _, c := range n.columns {
			isForwarded := n.domain != nil && !slices.Contains(n.ownedColumns, c.name) || slices.Contains(n.followedColumns, c.name)
			if slices.Contains(changed, c.name) || isForwarded && n.domain.isAnimated(c.name) {
				n.animatedColumns = append(n.animatedColumns, c.name)
			}
		}
	}
	return n.animatedColumns
}

func (n *node) hasAnimatedColumn() bool { return len(n.findAnimatedColumns()) > 0 }

// isAnimated reports whether a column, or with an empty name the point count, can change with the clock.
func (n *node) isAnimated(name string) bool {
	if name == "" {
		return n.hasLiveCount && n.hasAnimatedColumn()
	}
	return slices.Contains(n.findAnimatedColumns(), name)
}

// findChangedColumns returns the columns that n itself writes with values that can change with the clock.
func (n *node) findChangedColumns() []string {
	switch {
	case n.particles != nil:
		return n.columnNames()
	case n.isSolver():
		return n.program.getWrittenColumns()
	case n.program != nil && n.readsAnimatedInput(), n.prepare != nil && slices.ContainsFunc(n.getDependencies(), (*node).hasAnimatedColumn):
		return n.ownedColumns
	}
	return nil
}

func (p *program) getWrittenColumns() (names []string) {
	for _, pass := range p.passes {
		for _, b := range pass.bindings {
			if b.Writes && !b.scratch {
				names = append(names, b.column)
			}
		}
	}
	return names
}

// listReadColumns returns the columns that the passes read, directly or through a reduction.
func (p *program) listReadColumns() (columns []columnReference) {
	for _, pass := range p.passes {
		if pass.UsesGrid {
			columns = append(columns, columnReference{name: "P"})
		}
		for _, b := range pass.bindings {
			if b.column != "" && (!b.Writes || !p.overwrites) {
				columns = append(columns, columnReference{b.source, b.column})
			}
		}
		for _, u := range pass.uniforms {
			if u.wired != nil && pass.Tokens["."+u.Name] {
				columns = append(columns, u.wired.inputs...)
			}
		}
	}
	return columns
}

func (p *program) readsClock() bool {
	return slices.ContainsFunc(p.passes, func(pass *pass) bool {
		return slices.ContainsFunc(pass.uniforms, func(u uniform) bool {
			return pass.Tokens["."+u.Name] && (u.Name == "time" || u.Name == "frame" || u.wired != nil && u.wired.usesClock)
		})
	})
}

// readsAnimatedInput reports whether the program of n reads the clock or an animated column.
func (n *node) readsAnimatedInput() bool {
	return n.program.readsClock() || slices.ContainsFunc(n.program.listReadColumns(), func(c columnReference) bool {
		return cmp.Or(c.source, n.domain).isAnimated(c.name)
	})
}

// readsDomainAnimation reports whether the program of n binds or reduces a column of another node that is animated by the
// same node as its domain.
func (n *node) readsDomainAnimation() bool {
	var sources []*node
	for _, c := range n.program.listReadColumns() {
		if c.source != nil && c.source.isAnimated(c.name) {
			sources = append(sources, c.source)
		}
	}
	isRead := map[nodeKey]bool{}
	for _, upstream := range sortTopologically(sources) {
		isRead[upstream.key] = true
	}
	return slices.ContainsFunc(sortTopologically([]*node{n.domain}), func(upstream *node) bool { return isRead[upstream.key] && upstream.hasAnimatedColumn() })
}
