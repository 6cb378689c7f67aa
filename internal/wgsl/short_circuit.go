package wgsl

import (
	"fmt"
	"slices"
	"strings"
)

// wgpu-native evaluates the right operand of && and || even when the left one decides the result. That is observable only
// if the right operand calls a function, so each such operator is rewritten as if statements before its own statement:
//
//	let c = a && f();   becomes   var zero_temp1 = a; if (zero_temp1) { zero_temp1 = f(); } let c = zero_temp1;
//
// Operands to its left are stored in temporaries first, which preserves the order of evaluation.
type shortCircuitRewriter struct {
	*tokenStream
	// calls contains the indices of the calls that may have side effects, and conditionalCalls those in a right operand.
	calls, conditionalCalls []int
	// runtimeNames contains the names whose values a call could change, or that may point to such values.
	runtimeNames   map[string]bool
	output         strings.Builder
	temporaryCount int
}

func rewriteShortCircuits(c *tokenStream, bindings []string) string {
	r := &shortCircuitRewriter{tokenStream: c}
	functions := c.findFunctions()
	if r.findCalls(functions); len(r.conditionalCalls) == 0 {
		return string(c.text)
	}
	r.findRuntimeNames(bindings)
	var bodies []span
	for _, f := range functions {
		if containsIndex(r.conditionalCalls, f.body) {
			bodies = append(bodies, f.body)
		}
	}
	slices.SortFunc(bodies, func(a, b span) int { return a.from - b.from })
	offset := 0
	for _, body := range bodies {
		r.output.Write(c.text[offset:c.tokens[body.from].offset])
		r.emitBlock(body.from)
		offset = c.tokens[body.to-1].offset + 1
	}
	r.output.Write(c.text[offset:])
	return r.output.String()
}

func containsIndex(sorted []int, s span) bool {
	k, _ := slices.BinarySearch(sorted, s.from)
	return k < len(sorted) && sorted[k] < s.to
}

func (r *shortCircuitRewriter) findCalls(functions map[string]*function) {
	conditional := []bool{false} // for each open bracket, whether a right operand has begun in or around it
	for i := 0; i < len(r.tokens); i++ {
		t, last := r.tokens[i], len(conditional)-1
		switch operator := r.getOperator(i); {
		case t.text == "(" || t.text == "[":
			conditional = append(conditional, conditional[last])
		case t.text == ")" || t.text == "]":
			conditional = conditional[:max(last, 1)]
		case r.startsTemplate(i):
			i = r.skipType(i) - 1
		case t.text == "," || t.text == ";" || t.text == "{":
			conditional[last] = last > 0 && conditional[last-1]
		case operator == "&&" || operator == "||":
			// The built-in modules have no side effects in a right operand.
			conditional[last] = conditional[last] || !strings.HasPrefix(t.line.File, "@")
		case r.getToken(i+1) == "(" && (functions[t.text] != nil || strings.HasPrefix(t.text, "atomic")):
			if r.calls = append(r.calls, i); conditional[last] {
				r.conditionalCalls = append(r.conditionalCalls, i)
			}
		}
	}
}

func (r *shortCircuitRewriter) findRuntimeNames(bindings []string) {
	r.runtimeNames = map[string]bool{}
	for _, name := range bindings {
		r.runtimeNames[name] = true
	}
	for i, t := range r.tokens {
		switch {
		case t.text == "var":
			r.runtimeNames[r.getToken(r.skipType(i))] = true
		case t.text == "let":
			r.runtimeNames[r.getToken(i+1)] = true
		case t.text == "ptr" && r.getToken(i-1) == ":":
			r.runtimeNames[r.getToken(i-2)] = true
		}
	}
}

// isRuntimeValue is false for a constant expression, whose abstract type a temporary would change.
func (r *shortCircuitRewriter) isRuntimeValue(s span) bool {
	for i := s.from; i < s.to; i++ {
		if r.runtimeNames[r.getToken(i)] && r.getToken(i-1) != "." && !r.findDeclaration(i).isConstant() {
			return true
		}
	}
	return containsIndex(r.calls, s)
}

func (r *shortCircuitRewriter) emit(parts ...string) {
	for _, part := range parts {
		r.output.WriteString(part)
	}
	r.output.WriteByte('\n')
}

func (r *shortCircuitRewriter) emitBlock(open int) (end int) {
	if r.getToken(open) != "{" {
		return open
	}
	end = r.skipBrackets(open)
	if !containsIndex(r.conditionalCalls, span{open, end}) {
		r.emit(r.getSource(open, end))
		return end
	}
	r.emit("{")
	for i := open + 1; i < end-1; {
		i = max(r.emitStatement(span{i, end - 1}), i+1)
	}
	r.emit("}")
	return end
}

func (r *shortCircuitRewriter) emitStatement(s span) (end int) {
	switch keyword := r.getToken(s.from); keyword {
	case "@":
		_, end = r.parseAttributes(s.from)
		return end // A statement's only attribute is diagnostic, which does not affect the result.
	case "if":
		return r.emitIf(s)
	case "{", "loop", "continuing", "case", "default":
		open := r.findInSpan(s, "{")
		r.emit(r.getSource(s.from, open))
		return r.emitBlock(open)
	case "switch":
		open := r.findInSpan(s, "{")
		r.emit("switch ", r.lowerExpression(span{s.from + 1, open}, false))
		return r.emitBlock(open)
	case "while", "for":
		return r.emitLoop(s)
	}
	end = r.findInSpan(s, ";")
	r.emitSimpleStatement(span{s.from, end})
	return end + 1
}

func (r *shortCircuitRewriter) emitIf(s span) (end int) {
	open := r.findInSpan(s, "{")
	r.emit("if ", r.lowerExpression(span{s.from + 1, open}, false))
	if end = r.emitBlock(open); r.getToken(end) != "else" {
		return end
	}
	if r.emit("else"); r.getToken(end+1) != "if" {
		return r.emitBlock(end + 1)
	}
	rest := span{end + 1, s.to}
	if !containsIndex(r.conditionalCalls, span{rest.from, r.findInSpan(rest, "{")}) {
		return r.emitIf(rest)
	}
	r.emit("{")
	end = r.emitIf(rest)
	r.emit("}")
	return end
}

// emitLoop emits a while or for statement, as a loop statement if its header needs rewriting.
func (r *shortCircuitRewriter) emitLoop(s span) (end int) {
	open := r.findInSpan(s, "{")
	if !containsIndex(r.conditionalCalls, span{s.from, open}) {
		r.emit(r.getSource(s.from, open))
		return r.emitBlock(open)
	}
	var initializer, update span
	condition := span{s.from + 1, open}
	if r.getToken(s.from) == "for" {
		initializer = span{s.from + 2, r.findInSpan(span{s.from + 2, open - 1}, ";")}
		condition = span{initializer.to + 1, r.findInSpan(span{initializer.to + 1, open - 1}, ";")}
		update = span{condition.to + 1, open - 1}
	}
	r.emit("{")
	r.emitSimpleStatement(initializer)
	if r.emit("loop {"); condition.from < condition.to {
		r.emit("if !(", r.lowerExpression(condition, false), ") { break; }")
	}
	end = r.emitBlock(open)
	r.emit("continuing {")
	r.emitSimpleStatement(update)
	r.emit("} } }")
	return end
}

// emitSimpleStatement emits a statement that has no block. s excludes its semicolon.
func (r *shortCircuitRewriter) emitSimpleStatement(s span) {
	if s.from >= s.to {
		return
	}
	if !containsIndex(r.conditionalCalls, s) {
		r.emit(r.getSource(s.from, s.to), ";")
		return
	}
	target, value := span{s.from, s.from}, span{r.findInSpan(s, "=") + 1, s.to}
	switch r.getToken(s.from) {
	case "return":
		value.from = s.from + 1
	case "break": // break if
		value.from = s.from + 2
	case "let", "var", "const":
	default: // an assignment, an increment or a call
		target.to, value.from = r.skipOperand(s), min(value.from, s.to)
	}
	targetText := r.lowerOperand(target, containsIndex(r.conditionalCalls, value))
	r.emit(targetText, " ", r.getSource(target.to, value.from), " ", r.lowerExpression(value, false), ";")
}

// lowerExpression emits the statements that must precede s, and returns the expression that replaces it.
// With evaluateNow, they include all its reads and calls, because other emitted statements follow.
func (r *shortCircuitRewriter) lowerExpression(s span, evaluateNow bool) string {
	if !evaluateNow && !containsIndex(r.conditionalCalls, s) {
		return r.getSource(s.from, s.to)
	}
	e := r.parseExpression(s)
	precedesRewrite := func(part span) bool { return evaluateNow || containsIndex(r.conditionalCalls, span{part.to, s.to}) }
	if arguments := e.split(","); len(arguments) > 1 {
		return r.replaceSpans(s, arguments, func(argument span) string { return r.lowerExpression(argument, precedesRewrite(argument)) })
	}
	for _, operator := range []string{"||", "&&"} {
		if parts := e.split(operator); len(parts) > 1 && containsIndex(r.calls, s) {
			return r.lowerLogicalChain(operator, parts)
		}
	}
	return r.replaceSpans(s, e.operands, func(operand span) string {
		text := r.lowerOperand(operand, false)
		if precedesRewrite(operand) && r.isRuntimeValue(operand) {
			return r.emitTemporary("let", text)
		}
		return text
	})
}

func (r *shortCircuitRewriter) lowerLogicalChain(operator string, parts []span) string {
	result := r.emitTemporary("var", r.lowerExpression(parts[0], false))
	condition := result
	if operator == "||" {
		condition = "!" + result
	}
	for _, part := range parts[1:] {
		r.emit("if (", condition, ") {")
		r.emit(result, " = ", r.lowerExpression(part, false), "; }")
	}
	return result
}

// lowerOperand lowers the contents of the brackets of s. With evaluateIndices, it also evaluates each index now.
func (r *shortCircuitRewriter) lowerOperand(s span, evaluateIndices bool) string {
	var contents []span
	for i := s.from; i < s.to; i++ {
		if r.startsTemplate(i) {
			i = r.skipType(i) - 1
		} else if r.getToken(i) == "(" || r.getToken(i) == "[" {
			end := min(r.skipBrackets(i), s.to)
			contents, i = append(contents, span{i + 1, end - 1}), end-1
		}
	}
	return r.replaceSpans(s, contents, func(content span) string {
		precedesRewrite := containsIndex(r.conditionalCalls, span{content.to, s.to})
		if r.getToken(content.from-1) == "[" {
			return r.lowerExpression(content, evaluateIndices || precedesRewrite)
		}
		// Parentheses that are not a call's may contain a reference, which a temporary would copy.
		isCall := content.from-1 > s.from && (isWord(r.getToken(content.from-2)) || r.getToken(content.from-2) == ">")
		return r.lowerExpression(content, isCall && precedesRewrite)
	})
}

func (r *shortCircuitRewriter) emitTemporary(keyword, value string) (name string) {
	r.temporaryCount++
	name = fmt.Sprint("zero_temp", r.temporaryCount)
	r.emit(keyword, " ", name, " = ", value, ";")
	return name
}

// replaceSpans returns the text of s, with the result of replace substituted for each of parts in order.
func (r *shortCircuitRewriter) replaceSpans(s span, parts []span, replace func(span) string) string {
	if s.from >= s.to {
		return ""
	}
	endOffset := func(s span) int { return r.tokens[s.to-1].offset + len(r.getToken(s.to-1)) }
	var text strings.Builder
	offset := r.tokens[s.from].offset
	for _, part := range parts {
		if part.from < part.to {
			text.Write(r.text[offset:r.tokens[part.from].offset])
			text.WriteString(replace(part))
			offset = endOffset(part)
		}
	}
	text.Write(r.text[offset:endOffset(s)])
	return text.String()
}
