package wgsl

import (
	"regexp"
	"slices"
	"strings"
	"unicode"
	"unicode/utf8"
)

// An expression is a sequence of operands, with the binary operator or comma that follows each but the last.
// An operand includes its unary operators, arguments, indices and members.
type expression struct {
	operands  []span
	operators []string
}

var (
	templateName      = regexp.MustCompile(`^(array|atomic|bitcast|ptr|vec[2-4]|mat[2-4]x[2-4])$`)
	compoundOperators = []string{"&&", "||", "==", "!=", "<=", ">=", "<<", ">>"}
)

func isWord(text string) bool {
	first, _ := utf8.DecodeRuneInString(text)
	return first == '_' || unicode.IsLetter(first) || unicode.IsNumber(first)
}

func (c *tokenStream) startsTemplate(i int) bool {
	return c.getToken(i+1) == "<" && templateName.MatchString(c.getToken(i))
}

// getOperator returns the operator of one or two tokens that starts at index i.
func (c *tokenStream) getOperator(i int) string {
	if i+1 < len(c.tokens) && c.tokens[i+1].offset == c.tokens[i].offset+1 {
		if pair := c.getToken(i) + c.getToken(i+1); slices.Contains(compoundOperators, pair) {
			return pair
		}
	}
	return c.getToken(i)
}

// skipBrackets returns the index after the bracket that closes the one at index open.
func (c *tokenStream) skipBrackets(open int) int {
	depth := 0
	for i := open; i < len(c.tokens); i++ {
		switch c.getToken(i) {
		case "(", "[", "{":
			depth++
		case ")", "]", "}":
			if depth--; depth <= 0 {
				return i + 1
			}
		}
	}
	return len(c.tokens)
}

// findInSpan returns the index of the first token of s, outside brackets, that equals text, or s.to.
func (c *tokenStream) findInSpan(s span, text string) int {
	for i := s.from; i < s.to; i++ {
		if c.getToken(i) == text {
			return i
		}
		if closingBrackets[c.getToken(i)] != "" {
			i = c.skipBrackets(i) - 1
		}
	}
	return s.to
}

func (c *tokenStream) removeParentheses(s span) span {
	for c.getToken(s.from) == "(" && c.skipBrackets(s.from) == s.to {
		s = span{s.from + 1, s.to - 1}
	}
	return s
}

func (c *tokenStream) followsAddressOperator(i int) bool {
	for i--; c.getToken(i) == "("; {
		i--
	}
	return c.isAddressOperator(i)
}

func (c *tokenStream) isAddressOperator(i int) bool {
	previous := c.getToken(i - 1)
	isBinary := isWord(previous) || previous == ")" || previous == "]" || previous == "." || c.getOperator(max(i-1, 0)) == "&&"
	return c.getToken(i) == "&" && !isBinary
}

func (c *tokenStream) parseExpression(s span) expression {
	var e expression
	for i := s.from; i < s.to; {
		end := c.skipOperand(span{i, s.to})
		e.operands, i = append(e.operands, span{i, end}), end
		if i < s.to {
			operator := c.getOperator(i)
			e.operators = append(e.operators, operator)
			i += 1 + boolToInt(operator != c.getToken(i))
		}
	}
	e.operators = e.operators[:max(len(e.operands)-1, 0)] // an argument list may end in a comma
	return e
}

func (c *tokenStream) skipOperand(s span) int {
	i := s.from
	for i < s.to && strings.Contains("-!~*&", c.getToken(i)) {
		i++
	}
	if c.startsTemplate(i) {
		i = c.skipType(i)
	} else if isWord(c.getToken(i)) {
		i++
	}
	for i < s.to {
		switch c.getToken(i) {
		case "(", "[":
			i = c.skipBrackets(i)
		case ".":
			i += 1 + boolToInt(isWord(c.getToken(i+1)))
		default:
			return i
		}
	}
	return s.to
}

// split returns the subexpressions between the occurrences of any of operators.
func (e expression) split(operators ...string) []span {
	var parts []span
	first := 0
	for i, operand := range e.operands {
		if i == len(e.operators) || slices.Contains(operators, e.operators[i]) {
			parts, first = append(parts, span{e.operands[first].from, operand.to}), i+1
		}
	}
	return parts
}

// splitLast returns the operands of the last of the operators with the lowest precedence. operator is empty unless e is
// arithmetic of several operands.
func (e expression) splitLast() (left span, operator string, right span) {
	isMultiplicative := func(o string) bool { return o == "*" || o == "/" || o == "%" }
	last := len(e.operators) - 1
	for i, o := range e.operators {
		if o == "+" || o == "-" {
			last = i
		} else if !isMultiplicative(o) {
			return left, "", right
		}
	}
	if last < 0 {
		return left, "", right
	}
	return span{e.operands[0].from, e.operands[last].to}, e.operators[last], span{e.operands[last+1].from, e.operands[len(e.operators)].to}
}

func (c *tokenStream) getText(s span) string {
	var text strings.Builder
	for i := s.from; i < s.to; i++ {
		text.WriteString(c.getToken(i))
	}
	return text.String()
}

func boolToInt(b bool) int {
	if b {
		return 1
	}
	return 0
}
