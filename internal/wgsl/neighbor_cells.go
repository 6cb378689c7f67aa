package wgsl

import (
	"regexp"
	"slices"
	"strconv"
	"strings"
)

// A cellCoordinate is an integer: offset, plus a multiple of each coordinate of the centre's cell.
type cellCoordinate struct {
	offset int
	center [3]int
	// isUnsigned is true for a u32, which must not be negative here, since it would wrap around.
	isUnsigned bool
}

// maxCellOffset keeps a product within an i32.
const maxCellOffset = 1 << 15

func (c cellCoordinate) isConstant() bool { return c.center == [3]int{} }

func (c cellCoordinate) isValid() bool {
	return max(c.offset, -c.offset) <= maxCellOffset && (!c.isUnsigned || c.isConstant() && c.offset >= 0)
}

// A cellEvaluator runs the outer loops of a cellLoop, for any centre.
type cellEvaluator struct {
	*cellLoop
	counters map[*declaration]cellCoordinate
	// visited contains the offset of each cell from the centre's, in order.
	visited [][3]int
}

// findCellOrder sets periods if the outer loops visit the 27 cells around a position, with the axes nested in any order.
func (l *cellLoop) findCellOrder(outer []countingLoop) bool {
	e := cellEvaluator{cellLoop: l, counters: map[*declaration]cellCoordinate{}}
	if !e.runLoops(outer) || len(e.visited) != 27 {
		return false
	}
	for axis := range l.periods {
		l.periods[axis] = slices.IndexFunc(e.visited, func(offset [3]int) bool { return offset[axis] != -1 })
	}
	if !slices.Equal(slices.Sorted(slices.Values(l.periods[:])), []int{1, 3, 9}) {
		return false
	}
	for i, offset := range e.visited {
		if offset != [3]int{i/l.periods[0]%3 - 1, i/l.periods[1]%3 - 1, i/l.periods[2]%3 - 1} {
			return false
		}
	}
	return true
}

// runLoops reports whether each cell that loops visit is at a known offset from the centre's.
func (e *cellEvaluator) runLoops(loops []countingLoop) bool {
	if len(loops) == 0 {
		var offset [3]int
		for axis := range offset {
			var center [3]int
			center[axis] = 1
			c, ok := e.evaluate(e.cell, axis)
			if offset[axis] = c.offset; !ok || c.center != center {
				return false
			}
		}
		e.visited = append(e.visited, offset)
		return true
	}
	loop := loops[0]
	counter, isCounterKnown := e.evaluateDeclaration(loop.counter, 0)
	limit, isLimitKnown := e.evaluate(loop.limit, 0)
	if !isCounterKnown || !isLimitKnown || counter.center != limit.center {
		return false
	}
	defer delete(e.counters, loop.counter)
	for ; counter.offset < limit.offset+boolToInt(loop.isInclusive); counter.offset++ {
		if e.counters[loop.counter] = counter; !e.takeStep() || !e.runLoops(loops[1:]) {
			return false
		}
	}
	return true
}

var integerType = regexp.MustCompile(`^([iu]32|vec3([iu]|<[iu]32>)?)$`)

// convert gives c a type. It fails for any but an integer or a vector of three, which may have no type argument.
func (c cellCoordinate) convert(typeName string) (cellCoordinate, bool) {
	if typeName != "vec3" {
		c.isUnsigned = strings.Contains(typeName, "u")
	}
	return c, integerType.MatchString(typeName) && c.isValid()
}

func (e *cellEvaluator) evaluateDeclaration(d *declaration, axis int) (c cellCoordinate, ok bool) {
	if c, ok = e.evaluate(d.initializer, axis); ok && e.getToken(d.name+1) == ":" {
		return c.convert(e.getText(span{d.name + 2, d.initializer.from - 1}))
	}
	return c, ok
}

// evaluate returns one component of s. A scalar is the same for every axis.
func (e *cellEvaluator) evaluate(s span, axis int) (c cellCoordinate, ok bool) {
	if s = e.removeParentheses(s); s.from >= s.to || !e.takeStep() {
		return c, false
	}
	expression := e.parseExpression(s)
	if left, operator, right := expression.splitLast(); operator != "" {
		a, isLeftKnown := e.evaluate(left, axis)
		b, isRightKnown := e.evaluate(right, axis)
		c, ok = a.apply(operator, b)
		return c, ok && isLeftKnown && isRightKnown
	}
	first, last := e.getToken(s.from), e.getToken(s.to-1)
	switch d := e.findDeclaration(s.from); {
	case len(expression.operands) > 1:
		return c, false
	case first == "-":
		operand, isKnown := e.evaluate(span{s.from + 1, s.to}, axis)
		c, ok = c.apply("-", operand)
		return c, ok && isKnown
	case e.getToken(s.to-2) == "." && (last == "x" || last == "y" || last == "z"):
		return e.evaluate(span{s.from, s.to - 2}, int(last[0]-'x'))
	case s.to > s.from+1:
		return e.evaluateCall(s, axis)
	case d == nil:
		value, err := strconv.ParseInt(strings.TrimRight(first, "iu"), 0, 16)
		return cellCoordinate{offset: int(value), isUnsigned: strings.HasSuffix(first, "u")}, err == nil
	default:
		if c, ok = e.counters[d]; ok || !e.keepsValue(d) {
			return c, ok
		}
		return e.evaluateDeclaration(d, axis)
	}
}

func (e *cellEvaluator) evaluateCall(s span, axis int) (c cellCoordinate, ok bool) {
	if arguments := e.matchCall(s, "zero_grid_cell"); len(arguments) == 1 {
		c.center[axis] = 1
		return c, e.matchCenter(arguments[0])
	}
	open := e.skipType(s.from)
	if e.getToken(open) != "(" || e.skipBrackets(open) != s.to || e.functions[e.getToken(s.from)] != nil {
		return c, false
	}
	switch arguments, _ := e.parseList(open); len(arguments) {
	case 1:
		c, ok = e.evaluate(arguments[0], axis)
	case 3:
		c, ok = e.evaluate(arguments[axis], 0)
	}
	c, isConverted := c.convert(e.getText(span{s.from, open}))
	return c, ok && isConverted
}

func (c cellCoordinate) apply(operator string, other cellCoordinate) (cellCoordinate, bool) {
	c.isUnsigned = c.isUnsigned || other.isUnsigned
	switch {
	case operator == "+" || operator == "-":
		sign := 1 - 2*boolToInt(operator == "-")
		c.offset += sign * other.offset
		for axis := range c.center {
			c.center[axis] += sign * other.center[axis]
		}
	case !c.isConstant() || !other.isConstant():
		return c, false
	case operator == "*":
		c.offset *= other.offset
	case c.offset < 0 || other.offset <= 0:
		return c, false
	case operator == "/":
		c.offset /= other.offset
	default:
		c.offset %= other.offset
	}
	return c, c.isValid()
}

// matchCenter reports whether s is an invariant name, and the same one as in every earlier call.
func (l *cellLoop) matchCenter(s span) bool {
	if s = l.resolve(s); s.to != s.from+1 || l.findDeclaration(s.from) == nil || !l.isInvariant(s) {
		return false
	}
	if l.center == 0 {
		l.center = s.from
	}
	return l.findDeclaration(s.from) == l.findDeclaration(l.center)
}
