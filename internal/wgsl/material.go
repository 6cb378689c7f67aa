package wgsl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/shaders"
)

// The functions of a material shader that the renderer calls. Each is optional.
const (
	ShadeSurface   = "shade_surface"
	DisplaceVertex = "displace_vertex"
	ShadeLight     = "shade_light"
	ShadeAmbient   = "shade_ambient"
)

var materialFunctions = []string{ShadeSurface, DisplaceVertex, ShadeLight, ShadeAmbient}

// A shaderKind describes a kind of shader that is joined to the renderer's WGSL.
type shaderKind struct {
	label string
	// functions are those that the renderer calls, and wrapperNames those that the wrapper declares.
	functions, wrapperNames []string
}

var materialKind = shaderKind{"material shader", materialFunctions, []string{"SurfaceInput", "Surface", "Vertex", "Light", "params"}}

// parse tokenizes the shader in the file name, and finds its functions.
func (k *shaderKind) parse(name string, source shaders.Code) (*Material, *tokenStream, error) {
	c := tokenize(source.Text, source.Lines)
	m := &Material{Source: Source{Text: source.Text, UnrewrittenText: source.Text, name: name, code: source}, Functions: map[string]shaders.Line{}}
	if err := c.checkSource(); err != nil {
		return nil, nil, err
	}
	return m, c, m.findFunctions(c, k)
}

var derivativeFunction = regexp.MustCompile(`^(textureSample(Bias)?|(dpdx|dpdy|fwidth)(Coarse|Fine)?)$`)

var memberDeclaration = regexp.MustCompile(`(?m)^\s+(\w+): `)

// A Material describes a material shader or a post shader.
type Material struct {
	Source
	// Functions contains the line of each function that the renderer calls and the shader defines.
	Functions map[string]shaders.Line
	// Discards is true if ShadeSurface may discard.
	Discards bool
	// UsesTime is true if any function reads the time, AnimatesAlpha if ShadeSurface does, and AnimatesCoverage if that also
	// discards or DisplaceVertex reads it.
	UsesTime, AnimatesAlpha, AnimatesCoverage bool
	// UsesPBR is true if it accesses the surface's metallic or roughness.
	UsesPBR bool
}

// AnalyzeMaterial validates the material shader in the file name. Its Text is not yet rewritten; see [Material.Link].
func AnalyzeMaterial(name string, source shaders.Code) (*Material, error) {
	m, c, err := materialKind.parse(name, source)
	if err != nil {
		return nil, err
	}
	functions := c.findFunctions()
	findDiscard := func(entry string) int {
		return c.findReachable(functions, entry, func(i int) bool { return c.getToken(i) == "discard" })
	}
	accesses := func(entry string, members ...string) bool {
		return c.findReachable(functions, entry, func(i int) bool {
			return slices.Contains(members, c.getToken(i)) && c.getToken(i-1) == "." && c.getToken(i-2) != "params"
		}) >= 0
	}
	for _, entry := range materialFunctions {
		if err := c.checkInlinedSize(entry); err != nil {
			return nil, err
		}
		if i := findDiscard(entry); i >= 0 && entry != ShadeSurface {
			return nil, fmt.Errorf("%v: %s reaches this discard, but only %s may discard", c.tokens[i].line, entry, ShadeSurface)
		}
		m.UsesTime = m.UsesTime || accesses(entry, "time")
	}
	if i := c.findReachable(functions, DisplaceVertex, func(i int) bool { return derivativeFunction.MatchString(c.getToken(i)) }); i >= 0 {
		return nil, fmt.Errorf("%v: %s reaches this %s, which needs a fragment; sample with textureSampleLevel", c.tokens[i].line, DisplaceVertex, c.getToken(i))
	}
	m.Discards, m.UsesPBR = findDiscard(ShadeSurface) >= 0, accesses(ShadeSurface, "metallic", "roughness")
	m.AnimatesAlpha = accesses(ShadeSurface, "time")
	m.AnimatesCoverage = accesses(DisplaceVertex, "time") || m.AnimatesAlpha && m.Discards
	// In WGSL, and after Link, execution continues past a discard, but the compiler takes one to end its function.
	for i := c.findSequence(0, "discard"); i >= 0; i = c.findSequence(i+1, "discard") {
		c.eraseTokens(i, i+1)
		copy(c.text[c.tokens[i].offset:], "_ = 0")
	}
	m.UnrewrittenText = string(c.text)
	return m, m.checkVariableSizes(c)
}

// SuggestMember returns a suffix for a compiler error about a misspelt member of one of the wrapper's structs, and otherwise "".
func (m *Material) SuggestMember(message string) string {
	var members []string
	for _, match := range memberDeclaration.FindAllStringSubmatch(strings.TrimPrefix(m.Text, m.code.Text), -1) {
		members = append(members, match[1])
	}
	name := FindUnknownName(message)
	if near := textfile.FindClosestName(name, members); near != "" && near != name && invalidMember.MatchString(message) {
		return fmt.Sprintf("; did you mean %q?", near)
	}
	return ""
}

// Defines reports whether the shader defines a function that the renderer calls.
func (m *Material) Defines(function string) bool {
	_, found := m.Functions[function]
	return found
}

// ExplainSignatureError returns the error for a function with the wrong signature, if the compiler's message is about a line
// of the wrapper that calls one.
func (m *Material) ExplainSignatureError(line int, message string) error {
	_, signature, found := strings.Cut(m.GetWrapperLine(line), "// expected fn ")
	if name, _, _ := strings.Cut(signature, "("); found && m.Defines(name) {
		return fmt.Errorf("%v: expected fn %s: %s", m.Functions[name], signature, message)
	}
	return nil
}

// findFunctions sets Functions, and rejects the declarations that its kind cannot have.
func (m *Material) findFunctions(c *tokenStream, kind *shaderKind) error {
	for _, stage := range []string{"vertex", "fragment", "compute"} {
		if i := c.findSequence(0, "@", stage); i >= 0 {
			return fmt.Errorf("%v: a %s has no @%s entry point; define %s", c.tokens[i].line, kind.label, stage, strings.Join(kind.functions, " or "))
		}
	}
	for _, i := range c.findModuleScopeNames() {
		switch t, keyword := c.tokens[i], c.getToken(i-1); {
		case slices.Contains(kind.wrapperNames, t.text):
			return fmt.Errorf("%v: the engine declares %s; remove this declaration, or rename it", t.line, t.text)
		case c.getToken(i-2) == "workgroup":
			return fmt.Errorf("%v: only a compute shader has workgroup memory; make %s a var<private>", t.line, t.text)
		case keyword == "override":
			return fmt.Errorf("%v: a %s cannot have an override; make %s a const, or a param in the header", t.line, kind.label, t.text)
		case keyword == "fn" && slices.Contains(kind.functions, t.text):
			m.Functions[t.text] = t.line
		}
	}
	if len(m.Functions) == 0 {
		return fmt.Errorf("%s: it defines none of the functions %s, expected at least one", m.name, strings.Join(kind.functions, ", "))
	}
	return nil
}

// findReachable returns the index of a token that matches, in the function entry or one that it calls, or -1.
func (c *tokenStream) findReachable(functions map[string]*function, entry string, matches func(i int) bool) int {
	pending, visited := []string{entry}, map[string]bool{entry: true}
	for ; len(pending) > 0 && functions[entry] != nil; pending = pending[1:] {
		body := functions[pending[0]].body
		for i := body.from; i < body.to; i++ {
			if matches(i) {
				return i
			}
			if name := c.getToken(i); functions[name] != nil && !visited[name] {
				visited[name], pending = true, append(pending, name)
			}
		}
	}
	return -1
}

// findModuleScopeNames returns the indices of the names that are declared at module scope.
func (c *tokenStream) findModuleScopeNames() (indices []int) {
	for i := 0; i < len(c.tokens); i++ {
		name := i + 1
		switch c.getToken(i) {
		case "{":
			i = c.skipBrackets(i) - 1
		case "var":
			name = c.skipType(i)
			fallthrough
		case "fn", "const", "struct", "alias", "override":
			if IsIdentifier(c.getToken(name)) {
				indices = append(indices, name)
			}
		}
	}
	return indices
}

// Link returns the source with its wrapper, which must compile, in the form that is joined to the renderer's WGSL. Each
// name of module scope has the prefix "user_", so that none collides with the renderer's or shadows a built-in function for
// it. Each discard sets is_discarded instead, which keeps derivatives valid and lets a shape test its far side.
func (m *Material) Link() string {
	wrapper := strings.Split(m.UnrewrittenText, "\n")[len(m.code.Lines):]
	for i := range wrapper {
		wrapper[i], _, _ = strings.Cut(wrapper[i], "//")
	}
	text, lines := m.code.Text+strings.Join(wrapper, "\n"), slices.Concat(m.code.Lines, make([]shaders.Line, len(wrapper)))
	return rewriteShortCircuits(tokenize(tokenize(text, lines).prefixDeclaredNames(), lines), nil)
}

func (c *tokenStream) prefixDeclaredNames() string {
	const prefix, discardFlag = "user_", "is_discarded"
	declared := map[string]bool{discardFlag: true}
	for _, i := range c.findModuleScopeNames() {
		declared[c.getToken(i)] = true
	}
	var text strings.Builder
	offset, structEnd := 0, 0
	for i, t := range c.tokens {
		if t.text == "struct" {
			structEnd = c.skipBrackets(i + 2)
		}
		// A member follows a period, or precedes a colon within a struct.
		isMember := c.getToken(i-1) == "." || i < structEnd && c.getToken(i+1) == ":"
		replacement := t.text
		switch {
		case t.text == "discard":
			replacement = discardFlag + " = true"
		case isMember || c.getToken(i-1) == "@":
		case declared[t.text] || strings.HasPrefix(t.text, prefix): // A local name must not come to shadow a prefixed one.
			replacement = prefix + t.text
		}
		text.Write(c.text[offset:t.offset])
		text.WriteString(replacement)
		offset = t.offset + len(t.text)
	}
	return text.String() + "\n"
}
