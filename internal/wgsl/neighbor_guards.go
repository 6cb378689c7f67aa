package wgsl

import (
	"fmt"
	"slices"
	"strings"
)

// A distant neighbour is one that the iterator skips. If a condition is monotonic in the distance, and has the required
// value at the least such distance, it has that value for every distant neighbour. Its guard is the condition itself,
// evaluated at that distance before the loop, so the limits may be known only at run time.

// leastSkippedDistance is half of the iterator's margin beyond the radius. The other half is for rounding.
const leastSkippedDistance = "(gcfg.radius * 1.00005)"

// isSkippable reports whether the statements of block have no effect for a distant neighbour, under the guards that it adds.
func (l *cellLoop) isSkippable(block span) bool {
	// isReached is false in an else branch that a distant neighbour may bypass.
	for isReached := true; l.takeStep(); {
		keyword := l.skipDeclarations(block)
		if l.inputs = append(l.inputs, span{block.from, keyword}); keyword == block.to || l.getToken(keyword) == "continue" {
			return true
		}
		open := l.findInSpan(span{keyword, block.to}, "{")
		if l.getToken(keyword) != "if" || open == block.to {
			return false
		}
		condition, then := span{keyword + 1, open}, span{open + 1, l.skipBrackets(open) - 1}
		l.inputs, block.from = append(l.inputs, condition), then.to+1
		isFalse, isTrue := l.findGuard(condition, false), l.findGuard(condition, true)
		continues := l.getText(then) == "continue;"
		switch {
		case isTrue != "" && continues && isReached:
			l.guards = append(l.guards, isTrue)
			return true
		case isFalse != "":
			l.guards = append(l.guards, isFalse)
		case !l.isSkippable(then):
			return false
		}
		switch l.getToken(block.from) + l.getToken(block.from+1) {
		case "elseif":
			block.from, isReached = block.from+1, isReached && (continues || isFalse != "")
		case "else{":
			end := l.skipBrackets(block.from + 1)
			if !l.isSkippable(span{block.from + 2, end - 1}) {
				return false
			}
			block.from, isReached = end, true
		default:
			isReached = true
		}
	}
	return false
}

// findGuard returns a WGSL expression under which condition has value for every distant neighbour, or "" if it finds none.
func (l *cellLoop) findGuard(condition span, value bool) string {
	condition = l.resolve(condition)
	e := l.parseExpression(condition)
	if !l.takeStep() {
		return ""
	}
	for _, operator := range []string{"||", "&&", "|", "&"} {
		if terms := e.split(operator); len(terms) > 1 {
			return l.combineGuards(terms, value, value == (operator[0] == '|'))
		}
	}
	if len(e.operands) == 1 && l.getToken(condition.from) == "!" {
		return l.findGuard(span{condition.from + 1, condition.to}, !value)
	}
	sides := e.split("<", "<=", ">", ">=")
	if len(sides) != 2 || len(e.split("==", "!=", "^")) > 1 {
		return ""
	}
	left, right, comparison := l.substituteDistance(sides[0]), l.substituteDistance(sides[1]), l.getOperator(sides[0].to)
	direction := addDirections(left.direction, -right.direction)
	if !left.isMonotonic || !right.isMonotonic || direction != 1-2*boolToInt((comparison[0] == '>') != value) {
		return ""
	}
	guard := fmt.Sprintf("((%s %s %s) == %v)", left.text, comparison, right.text, value)
	return "(" + strings.Join(slices.Concat(left.guards, right.guards, []string{guard}), " & ") + ")"
}

// combineGuards is findGuard for a logical operator, whose value one term decides if isOneEnough, and otherwise all.
func (l *cellLoop) combineGuards(terms []span, value, isOneEnough bool) string {
	var guards []string
	for _, term := range terms {
		if guard := l.findGuard(term, value); guard != "" {
			guards = append(guards, guard)
		}
	}
	switch {
	case len(guards) > 0 && isOneEnough:
		return "(" + strings.Join(guards, " | ") + ")"
	case len(guards) == len(terms):
		return "(" + strings.Join(guards, " & ") + ")"
	}
	return ""
}

// A distanceFunction is an expression of the neighbour's distance and invariants.
type distanceFunction struct {
	// isMonotonic is true if it is known to be so under guards. Otherwise the other fields are meaningless.
	isMonotonic bool
	guards      []string
	// direction is 1 if it increases with the distance, -1 if it decreases, and 0 if it is invariant.
	direction int
	// text is WGSL for its value at leastSkippedDistance.
	text string
}

// addDirections returns 0 for opposite directions too.
func addDirections(a, b int) int { return min(max(a+b, -1), 1) }

func (l *cellLoop) substituteDistance(s span) distanceFunction {
	s = l.resolve(s)
	switch {
	case s.from >= s.to || !l.takeStep():
		return distanceFunction{}
	case l.isInvariant(s):
		return distanceFunction{isMonotonic: true, text: "(" + l.getSource(s.from, s.to) + ")"}
	case l.isDistance(s):
		return distanceFunction{isMonotonic: true, direction: 1, text: leastSkippedDistance}
	case l.isSquaredDistance(s):
		return distanceFunction{isMonotonic: true, direction: 1, text: "(" + leastSkippedDistance + " * " + leastSkippedDistance + ")"}
	}
	if left, operator, right := l.parseExpression(s).splitLast(); operator != "" {
		return combineFunctions(l.substituteDistance(left), operator, l.substituteDistance(right))
	}
	for _, name := range []string{"min", "max", "saturate"} {
		if arguments := l.matchCall(s, name); len(arguments) > 0 {
			return l.substituteInCall(name, arguments)
		}
	}
	return distanceFunction{}
}

// substituteInCall requires a function that does not decrease with any argument.
func (l *cellLoop) substituteInCall(name string, arguments []span) distanceFunction {
	result, texts := distanceFunction{isMonotonic: true}, []string{}
	for _, argument := range arguments {
		f := l.substituteDistance(argument)
		result, texts = combineFunctions(result, "+", f), append(texts, f.text)
	}
	result.text = name + "(" + strings.Join(texts, ", ") + ")"
	return result
}

func combineFunctions(a distanceFunction, operator string, b distanceFunction) distanceFunction {
	f := distanceFunction{a.isMonotonic && b.isMonotonic, slices.Concat(a.guards, b.guards), 0, "(" + a.text + " " + operator + " " + b.text + ")"}
	if operator == "*" && a.direction == 0 {
		a, b = b, a
	}
	switch {
	case operator == "-":
		b.direction = -b.direction
	case operator == "+" || a.direction == 0 && b.direction == 0:
	case operator != "%" && b.direction == 0:
		f.guards = append(f.guards, "(f32("+b.text+") > 0.0)")
	default:
		f.isMonotonic = false
	}
	f.direction, f.isMonotonic = addDirections(a.direction, b.direction), f.isMonotonic && a.direction*b.direction >= 0
	return f
}
