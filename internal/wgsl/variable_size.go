package wgsl

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinew/sinew/shaders"
)

// maxVariableBytes limits each array type, and the sum of a shader's function and private variables.
// Drivers keep those on a stack, and crash or hang if they are very large.
const maxVariableBytes = 256 << 10

// A typeSize is the size of a type in bytes, without padding.
type typeSize struct {
	// bytes counts 1 for an array length that evaluateConstant cannot compute. formula is then a WGSL expression for the size.
	bytes   float64
	formula string
}

func (s typeSize) getFormula() string {
	if s.formula == "" {
		return fmt.Sprintf("%.1f", min(s.bytes, 2*maxVariableBytes))
	}
	return s.formula
}

type typeSizer struct {
	*tokenStream
	// declarations maps the name of a struct or alias to the index of its keyword.
	declarations map[string]int
	cache        map[string]typeSize
}

// checkVariableSizes sets VariableBytes, and rejects arrays and variables over maxVariableBytes. It sets SizeCheckText if only
// the compiler can evaluate some array lengths.
func (a *Source) checkVariableSizes(c *tokenStream) error {
	s := typeSizer{c, map[string]int{}, map[string]typeSize{}}
	for i, t := range c.tokens {
		if t.text == "struct" || t.text == "alias" {
			s.declarations[c.getToken(i+1)] = i
		}
	}
	type insertion struct {
		offset int
		text   string
	}
	var insertions []insertion
	for i, t := range c.tokens {
		if t.text == "var" && c.getToken(i+2) != "workgroup" {
			// The token after the colon or equals sign is the type, or the type's constructor.
			if a.VariableBytes += s.computeSize(c.skipType(i)+2, 0).bytes; a.VariableBytes > maxVariableBytes {
				return newSizeLimitError(t.line, fmt.Sprintf("the shader's variables take at least %.0f bytes", a.VariableBytes))
			}
		}
		length, isArray := c.getArrayLength(i)
		if !isArray {
			continue
		}
		size := s.computeSize(i, 0)
		if size.bytes > maxVariableBytes {
			return newSizeLimitError(t.line, fmt.Sprintf("the array takes at least %.0f bytes", size.bytes))
		}
		if size.formula != "" { // A size over the limit divides by zero.
			insertions = append(insertions, insertion{c.tokens[length.from].offset, "u32("},
				insertion{c.tokens[length.to].offset, fmt.Sprintf(") / u32(%s <= %d.0)", size.formula, maxVariableBytes)})
		}
	}
	if len(insertions) == 0 {
		return nil
	}
	slices.SortStableFunc(insertions, func(a, b insertion) int { return a.offset - b.offset })
	var text strings.Builder
	offset := 0
	for _, in := range insertions {
		text.Write(c.text[offset:in.offset])
		text.WriteString(in.text)
		offset = in.offset
	}
	text.Write(c.text[offset:])
	a.SizeCheckText = text.String()
	return nil
}

// newSizeLimitError returns the error for an array or a set of variables that is over the size limit.
func newSizeLimitError(location shaders.Line, cause string) error {
	return fmt.Errorf("%v: %s, over the limit of %d bytes; store large data in a column or a bound list", location, cause, maxVariableBytes)
}

func (c *tokenStream) getArrayLength(i int) (length span, ok bool) {
	if c.getToken(i) != "array" || c.getToken(i+1) != "<" {
		return span{}, false
	}
	comma, end := c.skipType(i+2), c.skipType(i)
	length = span{comma + 1, end - 1 - boolToInt(c.getToken(end-2) == ",")}
	return length, c.getToken(comma) == "," && c.getToken(end-1) == ">" && length.from < length.to
}

// computeSize returns the size of the type at index i, which is nested in depth other types.
func (s *typeSizer) computeSize(i, depth int) typeSize {
	const maxFormulaLength = 4096
	name := s.getToken(i)
	size, cached := s.cache[name]
	if cached || depth > maxNestingDepth {
		return size
	}
	size.bytes = 4 * float64(countComponents(name))
	if length, ok := s.getArrayLength(i); ok {
		size = s.computeArraySize(s.computeSize(i+2, depth+1), length)
	} else if declaration, ok := s.declarations[name]; ok {
		s.cache[name] = size // An invalid type may contain itself.
		if s.getToken(declaration) == "alias" {
			size = s.computeSize(declaration+3, depth+1)
		} else {
			size = s.computeStructSize(declaration+3, depth+1)
		}
		if len(size.formula) > maxFormulaLength {
			size.formula = ""
		}
		s.cache[name] = size
	}
	return size
}

func (s *typeSizer) computeArraySize(element typeSize, length span) typeSize {
	size := element
	count, known := s.evaluateConstant(length, new(int))
	if known {
		size.bytes *= float64(max(count, 1))
	}
	if !known || element.formula != "" {
		size.formula = fmt.Sprintf("%s * f32(%s)", element.getFormula(), s.getText(length))
	}
	return size
}

func (s *typeSizer) computeStructSize(firstMember, depth int) (size typeSize) {
	var formulas []string
	known := true
	for _, i := s.parseAttributes(firstMember); s.getToken(i+1) == ":"; _, i = s.parseAttributes(s.skipType(i+2) + 1) {
		member := s.computeSize(i+2, depth)
		size.bytes, formulas, known = size.bytes+member.bytes, append(formulas, member.getFormula()), known && member.formula == ""
	}
	if !known {
		size.formula = "(" + strings.Join(formulas, " + ") + ")"
	}
	return size
}
