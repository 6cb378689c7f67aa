package wgsl

import (
	"slices"
	"strings"
)

// A declaration is a let, var, const, override or function parameter.
type declaration struct {
	// keyword is empty for a parameter.
	keyword string
	// name is a token index. initializer is empty if there is none.
	name               int
	initializer, scope span
	isModuleScope      bool
}

// isIn is false for nil.
func (d *declaration) isIn(s span) bool { return d != nil && s.contains(d.name) }

// isConstant is false for nil.
func (d *declaration) isConstant() bool {
	return d != nil && (d.keyword == "const" || d.keyword == "override")
}

// findDeclaration returns what the name at index use refers to, or nil if the text does not declare it as a value.
func (c *tokenStream) findDeclaration(use int) (found *declaration) {
	if c.getToken(use-1) == "." {
		return nil
	}
	if c.declarations == nil {
		c.indexDeclarations()
	}
	for _, d := range slices.Backward(c.declarations[c.getToken(use)]) {
		if d.isModuleScope {
			found = d
		} else if d.name == use || d.scope.contains(use) {
			return d
		}
	}
	return found
}

func (c *tokenStream) indexDeclarations() {
	c.declarations = map[string][]*declaration{}
	add := func(d *declaration) {
		c.declarations[c.getToken(d.name)] = append(c.declarations[c.getToken(d.name)], d)
	}
	for _, f := range c.findFunctions() {
		for _, name := range f.parameters {
			add(&declaration{name: name, scope: f.body})
		}
	}
	blockEnds := []int{len(c.tokens)}
	for i := 0; i < len(c.tokens); i++ {
		switch t := c.tokens[i]; t.text {
		case "{":
			blockEnds = append(blockEnds, c.skipBrackets(i))
		case "}":
			blockEnds = blockEnds[:max(len(blockEnds)-1, 1)]
		case "let", "var", "const", "override":
			name := c.skipType(i) // after an address space
			end := c.findInSpan(span{name, len(c.tokens)}, ";")
			d := &declaration{t.text, name, span{min(c.findInSpan(span{name, end}, "=")+1, end), end}, span{end, blockEnds[len(blockEnds)-1]}, len(blockEnds) == 1}
			if c.getToken(i-2) == "for" {
				d.scope.to = c.skipBrackets(c.skipBrackets(i - 1))
			}
			add(d)
			i = end
		}
	}
}

// isModified reports whether a statement in s assigns to a variable called name or to a part of it, or takes its address.
func (c *tokenStream) isModified(name string, s span) bool {
	for i := s.from; i < s.to; i++ {
		if c.getToken(i) == name && c.followsAddressOperator(i) {
			return true
		}
		previous, target := c.getToken(i-1), i
		if previous != ";" && previous != "{" && previous != "}" && (previous != "(" || c.getToken(i-2) != "for") {
			continue
		}
		for c.getToken(target) == "(" {
			target++
		}
		if c.getToken(target) == name {
			next := c.skipOperand(span{i, len(c.tokens)})
			operator := c.getToken(next) + c.getToken(next+1)
			if slices.Contains([]string{"++", "--", "<<", ">>"}, operator) || strings.Contains(operator, "=") && !slices.Contains([]string{"<=", ">=", "==", "!="}, operator) {
				return true
			}
		}
	}
	return false
}
