package wgsl

import (
	"fmt"
	"slices"

	"github.com/sinew/sinew/shaders"
)

// An Analysis describes a compute shader whose entry point has been converted to an ordinary function.
type Analysis struct {
	Source

	// EntryName(EntryArguments) calls the entry point, which is declared at EntryLine.
	EntryName, EntryArguments string
	EntryLine                 shaders.Line
	// UsesWorkgroup is true if the shader can observe how its invocations are grouped. WorkgroupSize is valid only then.
	UsesWorkgroup   bool
	WorkgroupSize   int
	WorkgroupFields []WorkgroupField
	// WorkgroupBytes is a lower bound on the size of the workgroup variables.
	WorkgroupBytes float64

	// Strides maps a binding's name to its index pattern. It is nil if the analysis is inconclusive.
	Strides map[string]*StrideUse
	// LengthFunctions maps a binding's name to the function that replaces arrayLength(&name), for the caller to define.
	LengthFunctions map[string]string
	// ReadsBufferSize is true if some other call of arrayLength remains.
	ReadsBufferSize bool
	// Tokens contains the tokens outside the grid module. A member access is also present as ".member".
	Tokens map[string]bool
}

// Analyze validates and rewrites the shader in the file name. bindings lists its storage arrays, and builtins maps
// each supported @builtin to the expression that supplies it.
func Analyze(name string, source shaders.Code, bindings []string, builtins map[string]string) (*Analysis, error) {
	a, c := &Analysis{Source: Source{name: name, code: source}, LengthFunctions: map[string]string{}, Tokens: map[string]bool{}}, tokenize(source.Text, source.Lines)
	if err := a.extractEntryPoint(c, name, builtins); err != nil {
		return nil, err
	}
	for i, t := range c.tokens {
		if t.line.File != shaders.GridModule {
			a.Tokens[t.text] = true
			if c.getToken(i-1) == "." {
				a.Tokens["."+t.text] = true
			}
		}
	}
	a.WorkgroupFields, a.Strides = c.findWorkgroupFields(), c.findStrides(a.EntryName, bindings)
	for _, field := range a.WorkgroupFields {
		a.WorkgroupBytes += field.bytes
	}
	a.replaceArrayLengths(c, bindings)
	a.UnrewrittenText = string(c.text)
	c = tokenize(a.UnrewrittenText, source.Lines) // without the erased tokens
	if err := a.checkVariableSizes(c); err != nil {
		return nil, err
	}
	a.Text = rewriteShortCircuits(c, bindings)
	return a, nil
}

// replaceArrayLengths lets the caller report a length below a buffer's own: WGSL has no empty arrays, and a buffer may be padded.
func (a *Analysis) replaceArrayLengths(c *tokenStream, bindings []string) {
	for i := c.findSequence(0, "arrayLength", "("); i >= 0; i = c.findSequence(i+1, "arrayLength", "(") {
		k := slices.Index(bindings, c.getToken(i+3))
		name := fmt.Sprint("zero_len", k)
		if k < 0 || c.getToken(i+2) != "&" || c.getToken(i+4) != ")" || len(name) > len(c.getToken(i)) {
			a.ReadsBufferSize = true
			continue
		}
		c.eraseTokens(i, i+1)
		c.eraseTokens(i+2, i+4)
		copy(c.text[c.tokens[i].offset:], name)
		a.LengthFunctions[bindings[k]] = name
	}
}
