package wgsl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinew/sinew/shaders"
)

// The validation dispatch sees neither reads nor the branches of later steps, so the source is also checked for a column
// that is indexed with the wrong stride. The check applies only where the index must be wrong: it is the point's index
// times a constant, and the shader has no condition that could select a subset of the point indices.

// A StrideUse summarizes how a shader indexes one binding.
type StrideUse struct {
	// MaxStride is the largest factor of a point index, and Line is where it occurs.
	MaxStride int
	Line      shaders.Line
	// ScalarOnly is true if every use of the binding is indexed by exactly a point index.
	ScalarOnly bool
}

// An indexValue describes an integer as a function of a point index.
type indexValue struct {
	// stride is nonzero for a point index times stride, plus something else if hasOffset.
	stride    int
	hasOffset bool
	// derived is true for any value computed from a point index, other than by reading an array.
	derived bool
}

var pointIndex = indexValue{stride: 1, derived: true}

// A strideAnalysis follows point indices from the entry point through let declarations and calls.
type strideAnalysis struct {
	*tokenStream
	functions map[string]*function
	uses      map[string]*StrideUse
	// restricted is true if some condition depends on a point index, other than the usual comparison with the count.
	restricted bool
	visited    map[string]bool
}

// An indexScope maps the names in a function, and "name.x" for the invocation ID, to their values.
type indexScope map[string]indexValue

// findStrides returns the uses of bindings by name, or nil if they prove nothing.
func (c *tokenStream) findStrides(entryName string, bindings []string) map[string]*StrideUse {
	a := strideAnalysis{tokenStream: c, functions: c.findFunctions(), uses: map[string]*StrideUse{}, visited: map[string]bool{}}
	entry, builtin := a.functions[entryName], c.findSequence(0, "global_invocation_id", ")")
	if entry == nil || builtin < 0 {
		return nil
	}
	for _, name := range bindings {
		a.uses[name] = &StrideUse{ScalarOnly: true}
	}
	id := c.getToken(builtin + 2)
	if a.visitFunction(entry, indexScope{id: {derived: true}, id + ".x": pointIndex}); a.restricted {
		return nil
	}
	return a.uses
}

func (a *strideAnalysis) visitFunction(f *function, scope indexScope) {
	for i := f.body.from; i < f.body.to && !a.restricted; i++ {
		name, rest := a.getToken(i), span{i + 1, f.body.to}
		switch {
		case a.getToken(i-1) == ".":
		case name == "let" || name == "var" || name == "const":
			a.visitDeclaration(span{i, a.findInSpan(rest, ";")}, scope)
		case name == "switch":
			a.restricted = a.isDerived(span{i + 1, a.findInSpan(rest, "{")}, scope)
		case name == "if" || name == "while":
			a.visitCondition(span{i + 1, min(a.findInSpan(rest, "{"), a.findInSpan(rest, ";"))}, scope)
		case name == "for":
			header := span{i + 2, a.skipBrackets(i + 1)}
			initializer := span{header.from, a.findInSpan(header, ";")}
			a.visitDeclaration(initializer, scope)
			a.visitCondition(span{initializer.to + 1, a.findInSpan(span{initializer.to + 1, header.to}, ";")}, scope)
		case name == "select" && a.getToken(i+1) == "(":
			if arguments, _ := a.parseList(i + 1); len(arguments) > 0 {
				a.visitCondition(arguments[len(arguments)-1], scope)
			}
		case a.functions[name] != nil && a.getToken(i+1) == "(":
			a.visitCall(i, scope)
		case a.uses[name] != nil:
			a.visitBinding(i, scope)
		case isWord(name) && strings.Contains(";{}", a.getToken(i-1)) && a.getToken(i+1) != "(" && a.getToken(i+1) != "[":
			if a.isDerived(span{i + 1, a.findInSpan(rest, ";")}, scope) { // an assignment
				scope[name] = indexValue{derived: true}
			}
		}
	}
}

func (a *strideAnalysis) visitDeclaration(s span, scope indexScope) {
	name, value := a.getToken(s.from+1), a.classifyIndex(span{a.findInSpan(s, "=") + 1, s.to}, scope)
	// Blocks are not tracked, so a name with two different declarations has no known value.
	if previous, declared := scope[name]; a.getToken(s.from) != "let" || declared && previous != value {
		value = indexValue{derived: value.derived || previous.derived}
	}
	delete(scope, name+".x")
	scope[name] = value
}

var countExpression = regexp.MustCompile(`^((u32\()?params\.count\)?|arrayLength\(&\w+\)|arrayLength\(&P\)/3u?)$`)

func (a *strideAnalysis) visitCondition(s span, scope indexScope) {
	e := a.parseExpression(s)
	if len(e.operands) == 1 && a.getToken(s.from) == "(" && a.skipBrackets(s.from) == s.to {
		a.visitCondition(span{s.from + 1, s.to - 1}, scope)
		return
	}
	if parts := e.split("&&", "||"); len(parts) > 1 {
		for _, part := range parts {
			a.visitCondition(part, scope)
		}
		return
	}
	if sides := e.split("<", ">", "<=", ">=", "==", "!="); len(sides) == 2 && a.classifyIndex(sides[0], scope) == pointIndex {
		isInequality := slices.Contains(e.operators, "<") || slices.Contains(e.operators, ">=")
		if isInequality && countExpression.MatchString(a.getText(sides[1])) {
			return
		}
	}
	a.restricted = a.restricted || a.isDerived(s, scope)
}

func (a *strideAnalysis) visitCall(call int, scope indexScope) {
	const maxVisits = 1000
	f, calleeScope := a.functions[a.getToken(call)], indexScope{}
	if strings.HasPrefix(a.tokens[f.body.from].line.File, "@") {
		return
	}
	arguments, _ := a.parseList(call + 1)
	for k, parameter := range f.parameters {
		if k < len(arguments) {
			calleeScope[a.getToken(parameter)] = a.classifyIndex(arguments[k], scope)
		}
	}
	if signature := fmt.Sprint(a.getToken(call), calleeScope); !a.visited[signature] {
		a.visited[signature] = true
		a.restricted = a.restricted || len(a.visited) > maxVisits
		a.visitFunction(f, calleeScope)
	}
}

func (a *strideAnalysis) visitBinding(i int, scope indexScope) {
	use, index := a.uses[a.getToken(i)], indexValue{}
	if _, shadowed := scope[a.getToken(i)]; !shadowed && a.getToken(i+1) == "[" {
		index = a.classifyIndex(span{i + 2, a.skipBrackets(i+1) - 1}, scope)
	}
	if use.ScalarOnly = use.ScalarOnly && index == pointIndex; index.stride > use.MaxStride {
		use.MaxStride, use.Line = index.stride, a.tokens[i].line
	}
}

func (a *strideAnalysis) classifyIndex(s span, scope indexScope) indexValue {
	if value, ok := scope[a.getText(s)]; ok {
		return value
	}
	e, unknown := a.parseExpression(s), indexValue{derived: a.isDerived(s, scope)}
	if !unknown.derived || slices.ContainsFunc(e.operators, func(operator string) bool { return operator != "+" && operator != "*" }) {
		return unknown
	}
	if terms := e.split("+"); len(terms) > 1 {
		for _, term := range terms {
			if value := a.classifyIndex(term, scope); value.stride > 0 {
				return indexValue{value.stride, true, true}
			}
		}
		return unknown
	}
	if len(e.operands) == 2 {
		for k, operand := range e.operands {
			value := a.classifyIndex(operand, scope)
			if factor, known := a.evaluateConstant(e.operands[1-k], new(int)); known && factor > 0 {
				value.stride *= factor
				return value
			}
		}
	}
	open := s.from + boolToInt(a.getToken(s.from) == "u32" || a.getToken(s.from) == "i32")
	if a.getToken(open) == "(" && a.skipBrackets(open) == s.to {
		return a.classifyIndex(span{open + 1, s.to - 1}, scope)
	}
	return unknown
}

func (a *strideAnalysis) isDerived(s span, scope indexScope) bool {
	for i := s.from; i < s.to; i++ {
		switch f := a.functions[a.getToken(i)]; {
		case a.getToken(i) == "[":
			i = a.skipBrackets(i) - 1
		case f != nil && a.getToken(i+1) == "(" && !slices.Contains([]string{"bool", "u32", "i32"}, a.getToken(f.body.from-1)):
			i = a.skipBrackets(i+1) - 1 // It returns data, not an index or a condition.
		case scope[a.getToken(i)].derived && a.getToken(i-1) != ".":
			return true
		}
	}
	return false
}
