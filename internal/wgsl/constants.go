package wgsl

import (
	"strconv"
	"strings"
)

// evaluateConstant evaluates a constant integer expression. stepCount bounds the recursion, since a constant may be cyclic.
func (c *tokenStream) evaluateConstant(s span, stepCount *int) (int, bool) {
	if *stepCount++; *stepCount > 200 || s.from >= s.to {
		return 0, false
	}
	for _, operators := range []string{"<", "+-", "*/"} {
		if i := c.findLastOperator(s, operators); i >= 0 {
			a, okA := c.evaluateConstant(span{s.from, i - boolToInt(operators == "<")}, stepCount)
			b, okB := c.evaluateConstant(span{i + 1, s.to}, stepCount)
			results := map[string]int{"+": a + b, "-": a - b, "*": a * b, "/": a / max(b, 1), "<": a << (b & 31)}
			return results[c.getToken(i)], okA && okB
		}
	}
	first := c.getToken(s.from)
	switch {
	case first == "u32" || first == "i32":
		return c.evaluateConstant(span{s.from + 1, s.to}, stepCount)
	case first == "(":
		return c.evaluateConstant(span{s.from + 1, s.to - 1}, stepCount)
	case s.to > s.from+1:
		return 0, false
	}
	if d := c.findDeclaration(s.from); d.isConstant() {
		return c.evaluateConstant(d.initializer, stepCount)
	}
	value, err := strconv.ParseInt(strings.TrimRight(first, "ui"), 0, 32)
	return int(value), err == nil
}

// findLastOperator returns the index of the last token of s, outside parentheses, that is in operators, or -1.
func (c *tokenStream) findLastOperator(s span, operators string) int {
	last := -1
	for i := s.from; i < s.to; i++ {
		if c.getToken(i) == "(" {
			i = c.skipBrackets(i) - 1
		} else if strings.Contains(operators, c.getToken(i)) {
			last = i
		}
	}
	return last
}
