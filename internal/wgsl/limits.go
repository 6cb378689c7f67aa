package wgsl

import (
	"fmt"
	"strings"
	"unicode"
)

// The WGSL compiler recurses on the stack of the calling thread, so a deep enough shader would crash the process.
// Drivers inline every call and take more than linear time, so a long enough one would seem to hang it.
const (
	maxNestingDepth = 500
	maxCallDepth    = 64
	maxStatements   = 10_000
)

// checkNestingDepth rejects expressions and else chains that would overflow the compiler's stack.
func (c *tokenStream) checkNestingDepth() error {
	type bracket struct{ depth, elseCount int }
	depth, open := 0, []bracket{{}}
	for i, t := range c.tokens {
		switch {
		case strings.Contains("({[", t.text):
			depth++
			open = append(open, bracket{depth: depth})
		case strings.Contains(")}]", t.text) && len(open) > 1:
			depth, open = open[len(open)-1].depth, open[:len(open)-1]
		case strings.Contains("+-*/%&|^<>", t.text), t.text == "." && !startsWithDigit(c.getToken(i-1)) && !startsWithDigit(c.getToken(i+1)):
			depth++
		}
		inner := &open[len(open)-1]
		if t.text == "}" && c.getToken(i+1) == "else" {
			inner.elseCount++
		} else if t.text == "}" {
			inner.elseCount = 0
		}
		if strings.Contains(",;}@", t.text) {
			depth = inner.depth + inner.elseCount
		}
		if depth > maxNestingDepth {
			return fmt.Errorf("%v: a statement has more than the limit of %d operators, brackets and else branches; split it with let, or use switch", t.line, maxNestingDepth)
		}
	}
	return nil
}

func startsWithDigit(text string) bool { return strings.IndexFunc(text, unicode.IsDigit) == 0 }

// A function is the span of a body and, once measured, its size with every call inlined.
type function struct {
	body span
	// parameters contains the token index of each parameter's name.
	parameters                []int
	measured                  bool
	statementCount, callDepth int
}

func (c *tokenStream) findFunctions() map[string]*function {
	functions := map[string]*function{}
	for i := c.findSequence(0, "fn"); i >= 0; i = c.findSequence(i, "fn") {
		open := c.findSequence(i, "{")
		if open < 0 {
			break
		}
		f := &function{body: span{open, c.skipBrackets(open)}}
		for k := i; k < open; k++ {
			if c.getToken(k+1) == ":" {
				f.parameters = append(f.parameters, k)
			}
		}
		functions[c.getToken(i+1)], i = f, f.body.to
	}
	return functions
}

// checkInlinedSize rejects an entry point over maxStatements or maxCallDepth.
func (c *tokenStream) checkInlinedSize(entry string) error {
	functions := c.findFunctions()
	if functions[entry] == nil {
		return nil // The compiler reports this error.
	}
	return c.measureInlinedSize(functions[entry], functions, 0)
}

// measureInlinedSize sets the statement count and call depth of f, which is level calls below the entry point.
func (c *tokenStream) measureInlinedSize(f *function, functions map[string]*function, level int) error {
	if f.measured {
		return nil
	}
	f.measured = true
	for i := f.body.from; i < f.body.to; i++ {
		t := c.tokens[i]
		if t.text == ";" || t.text == "{" {
			f.statementCount++
		} else if callee := functions[t.text]; callee != nil && c.getToken(i+1) == "(" {
			if level+callee.callDepth >= maxCallDepth {
				return fmt.Errorf("%v: the call depth exceeds the limit of %d functions", t.line, maxCallDepth)
			}
			if err := c.measureInlinedSize(callee, functions, level+1); err != nil {
				return err
			}
			f.statementCount, f.callDepth = f.statementCount+callee.statementCount, max(f.callDepth, callee.callDepth+1)
		}
		if f.statementCount > maxStatements {
			return fmt.Errorf("%v: the shader has more than the limit of %d statements, counting a function's at each call; use loops, or split it into passes",
				t.line, maxStatements)
		}
	}
	return nil
}
