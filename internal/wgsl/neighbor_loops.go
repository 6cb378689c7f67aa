package wgsl

import (
	"fmt"
	"maps"
	"slices"
	"strings"

	"github.com/sinew/sinew/shaders"
)

// A loop over the 27 cells around a point visits six times as many candidates as its distance test accepts. The neighbour
// iterator rejects most of those sooner, and yields the others in the same order. It replaces a loop of this form:
//
//	for (var dz = -1; dz <= 1; dz++) { for dy ... { for dx ... {      or with the axes in another order, or one loop
//	    let cell = zero_grid_cell(p) + vec3(dx, dy, dz);
//	    let span = zero_grid_range(cell);
//	    for (var s = span.x; s < span.y; s++) {
//	        ...                                                       has no effect for a distant neighbour, and no break
//
// The body is kept, tests included. The original loop still runs if they may accept a neighbour beyond the grid's radius.
type cellLoop struct {
	*neighborRewriter
	// whole is the outermost statement, and body is the contents of the innermost.
	whole, body span
	// cell is the argument of zero_grid_range, and slot is the innermost variable.
	cell span
	slot *declaration
	// center is the index of a use of the name whose cell is in the middle, or 0 until one is found.
	center int
	// periods contains, for each axis, the number of cells after which its coordinate changes.
	periods [3]int
	// inputs contains the code that runs for a distant neighbour.
	inputs []span
	// guards contains WGSL conditions, under all of which the body has no effect for a distant neighbour.
	guards []string
	// stepCount is compared with maxAnalysisSteps.
	stepCount int
}

// maxAnalysisSteps bounds the expansion of declarations in one loop, which may be exponential or cyclic.
const maxAnalysisSteps = 10_000

func (l *cellLoop) takeStep() (isWithinLimit bool) {
	l.stepCount++
	return l.stepCount <= maxAnalysisSteps
}

// replaceCellLoops returns the text with the iterator in each loop of the form of cellLoop.
func (r *neighborRewriter) replaceCellLoops() string {
	for i, t := range r.tokens {
		if t.text == "var" && r.getToken(i+1) == "<" {
			r.mutableNames[r.getToken(r.skipType(i))] = true
		}
	}
	replacements := map[int]string{}
	for _, f := range r.functions {
		if r.tokens[f.body.from].line.File == shaders.GridModule || !r.contains(f.body, "zero_grid_range") || r.mayNamePointer(f) {
			continue
		}
		for i := f.body.from; i < f.body.to; i++ {
			if loop := (cellLoop{neighborRewriter: r}); r.getToken(i) == "for" && loop.parse(i) {
				// Reads of the invocation's own point are from the cache again afterwards.
				replacements[i], replacements[loop.whole.to-1] = loop.formatIterator()+" else { for", "} } zero_grid_select(zero_slot);"
				i = loop.whole.to - 1
			}
		}
	}
	return r.replaceInText(replacements)
}

// mayNamePointer is false if f takes addresses only to pass them to a call, so that no name in it hides a write.
func (r *neighborRewriter) mayNamePointer(f *function) bool {
	for i := f.body.from; i < f.body.to; i++ {
		isArgument := r.getToken(i-1) == "," || r.getToken(i-1) == "(" && isWord(r.getToken(i-2))
		if r.isAddressOperator(i) && !isArgument {
			return true
		}
	}
	// An alias may be a pointer type.
	return slices.ContainsFunc(f.parameters, func(name int) bool {
		return r.getToken(name+2) == "ptr" || r.findSequence(0, "alias", r.getToken(name+2)) >= 0
	})
}

// formatIterator returns, on one line, the if statement that runs the body under the iterator.
func (l *cellLoop) formatIterator() string {
	// Each neighbour is in the cell that is being visited, so the compiler removes the usual test for that.
	replacements, declarations := map[int]string{}, "let zero_cell = zero_grid_cell(zero_walk.position); "
	for i := l.body.from; i < l.body.to; i++ {
		replacement, name := "", l.getToken(i)
		if name == "zero_grid_cell" && l.isNeighborPosition(span{i + 2, l.skipBrackets(i+1) - 1}) {
			replacement = "zero_cell"
		} else if name == orderBinding && l.getToken(i+3) == "]" && l.findDeclaration(i+2) == l.slot {
			replacement = "zero_walk.index"
		}
		if replacement != "" {
			replacements[i] = replacement
			for end := l.skipBrackets(i + 1); i+1 < end; i++ {
				replacements[i+1] = ""
			}
		}
	}
	if l.cell.to == l.cell.from+1 {
		declarations += "let " + l.getToken(l.cell.from) + " = zero_cell; "
	}
	return strings.ReplaceAll(fmt.Sprintf("if (%s & zero_grid_is_finite(%s)) { var zero_walk = zero_grid_walk(%[2]s); "+
		"while (zero_grid_batch_in_order(&zero_walk, vec3(%du, %du, %du))) { while (zero_grid_next(&zero_walk)) { %s { let %s = zero_walk.slot; { %s } } } } }",
		strings.Join(l.guards, " & "), l.getToken(l.center), l.periods[0], l.periods[1], l.periods[2], declarations, l.getToken(l.slot.name), l.replaceTokens(l.body, replacements)), "\n", " ")
}

// A countingLoop is a for statement that declares a variable, and increments it while it is below a limit.
type countingLoop struct {
	counter     *declaration
	limit, body span
	isInclusive bool
}

func (r *neighborRewriter) parseCountingLoop(i int) (l countingLoop, ok bool) {
	if l.counter = r.findDeclaration(i + 3); r.getToken(i) != "for" || r.getToken(i+1) != "(" || r.getToken(i+2) != "var" || !l.counter.isIn(span{i + 3, i + 4}) {
		return l, false
	}
	name, headerEnd := r.getToken(i+3), r.skipBrackets(i+1)-1
	l.body = span{headerEnd + 2, r.skipBrackets(headerEnd+1) - 1}
	conditionStart := l.counter.initializer.to + 1
	conditionEnd := r.findInSpan(span{conditionStart, headerEnd}, ";")
	comparison := r.getOperator(conditionStart + 1)
	l.limit, l.isInclusive = span{conditionStart + 1 + len(comparison), conditionEnd}, comparison == "<="
	update := strings.TrimRight(r.getText(span{conditionEnd + 1, headerEnd}), "ui")
	isIncrement := slices.Contains([]string{name + "++", name + "+=1", name + "=" + name + "+1"}, update)
	return l, isIncrement && r.getToken(headerEnd+1) == "{" && r.getToken(conditionStart) == name && (comparison == "<" || l.isInclusive)
}

// skipDeclarations returns the index of the first statement of s that is not a declaration.
func (r *neighborRewriter) skipDeclarations(s span) int {
	for s.from < s.to && slices.Contains([]string{"let", "var", "const"}, r.getToken(s.from)) {
		s.from = r.findInSpan(s, ";") + 1
	}
	return min(s.from, s.to)
}

// parse reports whether the statement at index start has the form of a cellLoop.
func (l *cellLoop) parse(start int) bool {
	var outer []countingLoop
	inner, ok := l.parseCountingLoop(start)
	for l.whole = (span{start, inner.body.to + 1}); ok && !l.matchSlotLoop(inner); {
		parent := inner.body
		outer, l.inputs = append(outer, inner), append(l.inputs, span{parent.from, l.skipDeclarations(parent)})
		inner, ok = l.parseCountingLoop(l.skipDeclarations(parent))
		ok = ok && inner.body.to+1 == parent.to
	}
	return ok && !l.contains(l.body, "break") && l.findCellOrder(outer) && l.isSkippable(l.body) && len(l.guards) > 0 && l.isBodyIndependent()
}

// matchSlotLoop reports whether loop runs over the result of zero_grid_range, and if so makes it the innermost.
func (l *cellLoop) matchSlotLoop(loop countingLoop) bool {
	findRange := func(s span, member string) span {
		if s = l.resolve(s); l.getToken(s.to-2) != "." || l.getToken(s.to-1) != member {
			return span{}
		}
		return l.resolve(span{s.from, s.to - 2})
	}
	call := findRange(loop.counter.initializer, "x")
	arguments := l.matchCall(call, "zero_grid_range")
	if len(arguments) != 1 || findRange(loop.limit, "y") != call || loop.isInclusive {
		return false
	}
	l.body, l.slot, l.cell = loop.body, loop.counter, arguments[0]
	return true
}

// isBodyIndependent reports whether the inputs have no side effect, and the body needs only the cell and the slot.
func (l *cellLoop) isBodyIndependent() bool {
	reachable := map[string]bool{}
	for _, input := range l.inputs {
		l.collectNames(input, reachable)
		for i := input.from; i < input.to; i++ {
			if l.isAddressOperator(i) {
				return false
			}
		}
	}
	if slices.ContainsFunc(slices.Collect(maps.Keys(l.mutableNames)), func(name string) bool { return reachable[name] }) {
		return false
	}
	for i := l.body.from; i < l.body.to; i++ {
		if d := l.findDeclaration(i); d.isIn(span{l.whole.from, l.body.from}) {
			isCell := l.cell.to == l.cell.from+1 && d == l.findDeclaration(l.cell.from)
			if !isCell && d != l.slot || l.isModified(l.getToken(i), l.body) {
				return false
			}
		}
	}
	return true
}

// resolve follows s through parentheses and the constant declarations of the loop.
func (l *cellLoop) resolve(s span) span {
	s = l.removeParentheses(s)
	if d := l.findDeclaration(s.from); s.to == s.from+1 && d.isIn(l.whole) && l.keepsValue(d) && d.initializer.from < d.initializer.to {
		return l.resolve(d.initializer)
	}
	return s
}

// keepsValue reports whether d has its initial value throughout the loop.
func (l *cellLoop) keepsValue(d *declaration) bool {
	if d.keyword != "var" || d.isModuleScope {
		return d.keyword != "var"
	}
	scope := span{d.name, l.whole.to}
	// A loop that begins after the declaration could repeat this one after a later assignment.
	for i := d.name; i < l.whole.from; i++ {
		if l.getToken(i) == "{" {
			scope.to = max(scope.to, l.skipBrackets(i))
		}
	}
	return !l.isModified(l.getToken(d.name), scope)
}

// isInvariant reports whether s can be evaluated once, before the loop.
func (l *cellLoop) isInvariant(s span) bool {
	for i := s.from; i < s.to; i++ {
		if d := l.findDeclaration(i); d != nil && (d.isIn(l.whole) || !l.keepsValue(d)) {
			return false
		}
	}
	return true
}

// matchCall returns the arguments of s if it is a call of the built-in function name.
func (r *neighborRewriter) matchCall(s span, name string) []span {
	isShadowed := r.functions[name] != nil && !strings.HasPrefix(name, "zero_")
	if r.getToken(s.from) != name || r.getToken(s.from+1) != "(" || r.skipBrackets(s.from+1) != s.to || isShadowed {
		return nil
	}
	arguments, _ := r.parseList(s.from + 1)
	return arguments
}
