package wgsl

import (
	"slices"
	"strings"

	"github.com/sinew/sinew/shaders"
)

// orderBinding lists the points in cell order.
const orderBinding = "gorder"

// A neighborRewriter optimizes the loops in which a shader visits the neighbour grid. It keeps the number of lines.
type neighborRewriter struct {
	*tokenStream
	functions map[string]*function
	// mutableNames contains the writable bindings and the variables of module scope.
	mutableNames map[string]bool
	// positionBindings contains the read bindings of the column that the grid is built from.
	positionBindings []string
}

func (a *Analysis) newNeighborRewriter(text string) *neighborRewriter {
	c := tokenize(text, a.code.Lines)
	return &neighborRewriter{tokenStream: c, functions: c.findFunctions(), mutableNames: map[string]bool{}}
}

// FindNeighborReads returns those of bindings that a loop over neighbours reads, and whose reads can be replaced.
// It reports false if there is no such loop.
func (a *Analysis) FindNeighborReads(bindings []string) (read []string, hasLoop bool) {
	r, names := a.newNeighborRewriter(a.UnrewrittenText), map[string]bool{}
	for i, t := range r.tokens {
		if t.text == "for" || t.text == "while" || t.text == "loop" {
			loop := span{i, r.skipBrackets(r.findInSpan(span{i, len(r.tokens)}, "{"))}
			if t.line.File != shaders.GridModule && (r.contains(loop, orderBinding) || r.contains(loop, "zero_grid_next")) {
				r.collectNames(loop, names)
			}
		}
	}
	isUnsuitable := func(name string) bool { return !names[name] || !r.isOnlyIndexed(name) }
	return slices.DeleteFunc(slices.Clone(bindings), isUnsuitable), len(names) > 0 && r.isOnlyIndexed(orderBinding)
}

// OptimizeNeighborLoops puts the neighbour iterator in the loops that allow it. It then replaces each read name[index] of
// gorder and of the cached bindings with zero_load_name(u32(index)), which the caller must define.
func (a *Analysis) OptimizeNeighborLoops(cached, positions, writable, bindings []string) {
	r := a.newNeighborRewriter(a.UnrewrittenText)
	r.positionBindings = positions
	for _, name := range writable {
		r.mutableNames[name] = true
	}
	r = a.newNeighborRewriter(r.replaceCellLoops())
	text := r.replaceReads(append(slices.Clone(cached), orderBinding))
	a.Text = rewriteShortCircuits(tokenize(text, a.code.Lines), bindings)
}

func (c *tokenStream) contains(s span, text string) bool {
	return slices.ContainsFunc(c.tokens[s.from:s.to], func(t token) bool { return t.text == text })
}

// collectNames adds the tokens of s, other than members, and those of the functions that it calls.
func (r *neighborRewriter) collectNames(s span, names map[string]bool) {
	for i := s.from; i < s.to; i++ {
		if name := r.getToken(i); !names[name] && r.getToken(i-1) != "." {
			if names[name] = true; r.functions[name] != nil {
				r.collectNames(r.functions[name].body, names)
			}
		}
	}
}

func (r *neighborRewriter) isUse(i int, name string) bool {
	return r.getToken(i) == name && r.getToken(i-1) != "."
}

// isOnlyIndexed is false if a declaration may shadow name, or if it or an element may have its address taken.
func (r *neighborRewriter) isOnlyIndexed(name string) bool {
	for i := range r.tokens {
		if r.isUse(i, name) && (r.getToken(i+1) != "[" || r.followsAddressOperator(i)) {
			return false
		}
	}
	return true
}

func (r *neighborRewriter) replaceReads(names []string) string {
	replacements := map[int]string{}
	for i, t := range r.tokens {
		if slices.Contains(names, t.text) && r.isUse(i, t.text) {
			replacements[i], replacements[i+1], replacements[r.skipBrackets(i+1)-1] = "zero_load_"+t.text, "(u32(", "))"
		}
	}
	return r.replaceInText(replacements)
}

func (c *tokenStream) getEndOffset(i int) int {
	if i < 0 {
		return 0
	}
	return c.tokens[i].offset + len(c.tokens[i].text)
}

// replaceTokens returns the text of s and the space before it, with the tokens at the indices in replacements replaced.
func (c *tokenStream) replaceTokens(s span, replacements map[int]string) string {
	var text strings.Builder
	for i := s.from; i < s.to; i++ {
		text.Write(c.text[c.getEndOffset(i-1):c.tokens[i].offset])
		if replacement, ok := replacements[i]; ok {
			text.WriteString(replacement)
		} else {
			text.WriteString(c.getToken(i))
		}
	}
	return text.String()
}

func (c *tokenStream) replaceInText(replacements map[int]string) string {
	return c.replaceTokens(span{0, len(c.tokens)}, replacements) + string(c.text[c.getEndOffset(len(c.tokens)-1):])
}
