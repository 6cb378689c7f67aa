package wgsl

import (
	"fmt"
	"regexp"
	"slices"
	"strings"

	"github.com/sinew/sinew/shaders"
)

var (
	halfPrecisionToken = regexp.MustCompile(`^(f16|(vec[2-4]|mat[2-4]x[2-4])h|[0-9]+(e[0-9]+)?h)$`)
	swizzle            = regexp.MustCompile(`^([xyzw]{1,4}|[rgba]{1,4})$`)
	typeMismatch       = regexp.MustCompile(`(?i)convert|conversion|type|argument|store|assign`)
	vectorType         = regexp.MustCompile(`\b[vV]ec([2-4]|tor)`)
)

// CheckHalfPrecision returns an error for the first use of f16. The compiler's errors for it vary, and may have no line.
func CheckHalfPrecision(source shaders.Code) error {
	for _, t := range tokenize(source.Text, source.Lines).tokens {
		if halfPrecisionToken.MatchString(t.text) {
			return fmt.Errorf("%v: f16 is not supported; use f32, and pack2x16float and unpack2x16float to store two values in a u32", t.line)
		}
	}
	return nil
}

// ExplainScalarIndexing returns a replacement for the compiler's message about line, if that line uses an element of one
// of f32Bindings as a vector. Otherwise it returns "".
func ExplainScalarIndexing(source shaders.Code, line shaders.Line, message string, f32Bindings []string) string {
	c := tokenize(source.Text, source.Lines)
	for i, t := range c.tokens {
		if t.line == line && slices.Contains(f32Bindings, t.text) && c.getToken(i-1) != "." && c.getToken(i+1) == "[" {
			if explanation := describeScalarUse(c, i, message); explanation != "" {
				return explanation
			}
		}
	}
	return ""
}

// describeScalarUse explains message if the element of the f32 binding at index i is used as a vector.
func describeScalarUse(c *tokenStream, i int, message string) string {
	name, end := c.getToken(i), c.skipBrackets(i+1)
	index := c.getSource(i+2, end-1)
	hasStride := len(c.parseExpression(span{i + 2, end - 1}).operands) > 1
	if hasStride {
		index = "i"
	}
	cause := fmt.Sprintf("%s is an array of f32, in which a Vec3 is three consecutive elements", name)
	element := func(component int) string {
		return strings.Replace(fmt.Sprintf("%s[%s * 3u + %du]", name, index, component), " + 0u]", "]", 1)
	}
	member := c.getToken(end + 1)
	if c.getToken(end) == "." && swizzle.MatchString(member) && invalidMember.MatchString(message) {
		component := strings.IndexByte("xyzwrgba", member[0]) % 4
		return fmt.Sprintf("%s; for .%c write %s", cause, member[0], element(min(component, 2)))
	}
	// The compiler's error for a store does not always name the types, so an index with no stride is evidence too.
	isStore := strings.Contains(";{}", c.getToken(i-1))
	switch namesVector := vectorType.MatchString(message); {
	case !typeMismatch.MatchString(message), !isStore && hasStride:
		return ""
	case !namesVector && (hasStride || !isStore || !storesVector(c, end)):
		return ""
	case isStore:
		return fmt.Sprintf("%s; assign each component: %s = value.x; %s = value.y; %s = value.z;", cause, element(0), element(1), element(2))
	}
	return fmt.Sprintf("%s; to read one write vec3(%s, %s, %s)", cause, element(0), element(1), element(2))
}

// storesVector reports whether the assignment whose operator is at index i has a whole vector as an operand:
// a constructor, or a name that is declared with one.
func storesVector(c *tokenStream, i int) bool {
	end := c.findInSpan(span{i, len(c.tokens)}, ";")
	return slices.ContainsFunc(c.parseExpression(span{c.findInSpan(span{i, end}, "=") + 1, end}).operands, func(operand span) bool {
		if operand.to == operand.from+1 {
			declaration := max(c.findSequence(0, "let", c.getToken(operand.from)), c.findSequence(0, "var", c.getToken(operand.from)))
			return declaration >= 0 && vectorType.MatchString(c.getToken(declaration+3))
		}
		return vectorType.MatchString(c.getToken(operand.from)) && c.getToken(operand.to-1) == ")"
	})
}
