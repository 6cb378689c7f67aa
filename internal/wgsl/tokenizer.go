package wgsl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"

	"github.com/sinew/sinew/shaders"
)

// A tokenStream contains WGSL source text and its tokens.
type tokenStream struct {
	text   []byte
	tokens []token
	// declarations lists those of each name, outer before inner, once findDeclaration has needed them.
	declarations map[string][]*declaration
}

type token struct {
	text   string
	offset int
	line   shaders.Line
}

var (
	tokenPattern      = regexp.MustCompile(`[\pL\pN_]+|\S|\n`)
	identifierPattern = regexp.MustCompile(`^[\pL_][\pL\d_]*$`)
)

// IsIdentifier reports whether text is letters, digits and underscores, and does not start with a digit.
func IsIdentifier(text string) bool { return identifierPattern.MatchString(text) }

func tokenize(text string, lines []shaders.Line) *tokenStream {
	c := &tokenStream{text: []byte(text)}
	for _, span := range tokenPattern.FindAllStringIndex(text, -1) {
		if t := text[span[0]:span[1]]; t == "\n" && len(lines) > 0 {
			lines = lines[1:]
		} else if len(lines) > 0 {
			c.tokens = append(c.tokens, token{t, span[0], lines[0]})
		}
	}
	return c
}

// getToken returns the text of the token at index i, or "" if i is out of range.
func (c *tokenStream) getToken(i int) string {
	if i < 0 || i >= len(c.tokens) {
		return ""
	}
	return c.tokens[i].text
}

// findSequence returns the first index, at or after from, at which sequence occurs, or -1.
func (c *tokenStream) findSequence(from int, sequence ...string) int {
	for i := from; i+len(sequence) <= len(c.tokens); i++ {
		if slices.EqualFunc(c.tokens[i:i+len(sequence)], sequence, func(t token, text string) bool { return t.text == text }) {
			return i
		}
	}
	return -1
}

var closingBrackets = map[string]string{"(": ")", "{": "}", "[": "]"}

// checkCharacters rejects non-ASCII spaces, punctuation and symbols.
func (c *tokenStream) checkCharacters() error {
	for _, t := range c.tokens {
		if first, _ := utf8.DecodeRuneInString(t.text); first > unicode.MaxASCII && unicode.In(first, unicode.Zs, unicode.P, unicode.S) {
			return fmt.Errorf("%v: the character %#U is not valid in WGSL; replace it with an ASCII character", t.line, first)
		}
	}
	return nil
}

// checkBrackets rejects unbalanced brackets, on which parseList would not terminate.
func (c *tokenStream) checkBrackets() error {
	var open []token
	for _, t := range c.tokens {
		switch t.text {
		case "(", "{", "[":
			open = append(open, t)
		case ")", "}", "]":
			if len(open) == 0 {
				return fmt.Errorf("%v: this %q has no opening bracket", t.line, t.text)
			}
			last := open[len(open)-1]
			if open = open[:len(open)-1]; closingBrackets[last.text] != t.text {
				return fmt.Errorf("%v: this %q is not closed before the %q at %v", last.line, last.text, t.text, t.line)
			}
		}
	}
	if len(open) > 0 {
		return fmt.Errorf("%v: this %q is never closed", open[len(open)-1].line, open[len(open)-1].text)
	}
	return nil
}

// A span is a half-open range of token indices.
type span struct{ from, to int }

func (s span) contains(i int) bool { return s.from <= i && i < s.to }

// parseList returns the comma-separated items after the bracket at index open, and the index after the closing bracket.
func (c *tokenStream) parseList(open int) (items []span, end int) {
	from, depth := open+1, 0
	for end = from; depth >= 0; end++ {
		switch text := c.getToken(end); text {
		case "(", "{", "[":
			depth++
		case ")", "}", "]":
			depth--
		}
		if depth < 0 || (depth == 0 && c.getToken(end) == ",") {
			if end > from {
				items = append(items, span{from, end})
			}
			from = end + 1
		}
	}
	return items, end
}

// parseAttributes returns the arguments, by name, of the attributes at index i, and the index after them.
func (c *tokenStream) parseAttributes(i int) (found map[string][]span, end int) {
	found = map[string][]span{}
	for c.getToken(i) == "@" && IsIdentifier(c.getToken(i+1)) {
		name := c.getToken(i + 1)
		if found[name], i = nil, i+2; c.getToken(i) == "(" {
			found[name], i = c.parseList(i)
		}
	}
	return found, i
}

// eraseTokens replaces tokens with spaces, which preserves the lines and columns of the others.
func (c *tokenStream) eraseTokens(from, to int) {
	for _, t := range c.tokens[from:to] {
		copy(c.text[t.offset:], strings.Repeat(" ", len(t.text)))
	}
}

// skipType returns the index after the type at index start.
func (c *tokenStream) skipType(start int) int {
	i := start + 1
	for depth := 0; i < len(c.tokens) && c.getToken(i) != ";" && (depth > 0 || (i == start+1 && c.getToken(i) == "<")); i++ {
		switch {
		case c.getToken(i) == "(":
			i = c.skipBrackets(i) - 1
		case c.getToken(i) == "<" && c.getToken(i+1) != "<" && c.getToken(i-1) != "<":
			depth++
		case c.getToken(i) == ">":
			depth--
		}
	}
	return i
}

func (c *tokenStream) getSource(from, to int) string {
	if to = min(to, len(c.tokens)); from >= to {
		return ""
	}
	last := c.tokens[to-1]
	return string(c.text[c.tokens[from].offset : last.offset+len(last.text)])
}
