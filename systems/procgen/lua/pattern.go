package lua

import (
	"context"
	"strings"

	glua "github.com/yuin/gopher-lua"
)

const (
	noMatch = -1
	// openCapture and positionCapture are the end offsets of an unfinished capture and of "()".
	openCapture, positionCapture = -1, -2
	// maxMatchDepth bounds the recursion, which takes a level for each capture and quantifier of the pattern.
	maxMatchDepth = 5000
)

// A matcher matches a Lua 5.1 pattern (section 5.4.1 of its manual) against a subject by backtracking.
type matcher struct {
	state            *glua.LState
	subject, pattern string
	isAnchored       bool
	start, end       int // offsets of the last match
	captures         []capture
	attemptCount     int
}

type capture struct{ start, end int }

// newMatcher takes the subject and the pattern from the first two arguments. A leading "^" is literal unless allowAnchor.
func newMatcher(state *glua.LState, allowAnchor bool) *matcher {
	m := &matcher{state: state, subject: checkString(state, 1), pattern: checkString(state, 2)}
	if allowAnchor {
		m.pattern, m.isAnchored = strings.CutPrefix(m.pattern, "^")
	}
	return m
}

func (m *matcher) search(offset int) bool {
	for m.start = offset; m.start <= len(m.subject); m.start++ {
		m.captures = m.captures[:0]
		if m.end = m.match(m.start, m.pattern, 0); m.end != noMatch || m.isAnchored {
			return m.end != noMatch
		}
	}
	return false
}

// getCapture returns a capture of the last match, counted from 0. Without captures, the first is the whole match.
func (m *matcher) getCapture(index int) glua.LValue {
	switch {
	case index == 0 && len(m.captures) == 0:
		return glua.LString(m.subject[m.start:m.end])
	case index >= len(m.captures):
		m.state.RaiseError("invalid capture index %%%d", index+1)
	case m.captures[index].end == openCapture:
		m.state.RaiseError("unfinished capture")
	case m.captures[index].end == positionCapture:
		return glua.LNumber(m.captures[index].start + 1)
	}
	return glua.LString(m.subject[m.captures[index].start:m.captures[index].end])
}

// pushCaptures pushes the captures, and returns their count. If minCount is 1, the whole match replaces absent ones.
func (m *matcher) pushCaptures(minCount int) int {
	count := max(len(m.captures), minCount)
	for i := range count {
		m.state.Push(m.getCapture(i))
	}
	return count
}

// match returns the offset at which a match of pattern from offset ends, or noMatch.
func (m *matcher) match(offset int, pattern string, depth int) int {
	if depth > maxMatchDepth {
		m.state.RaiseError("the pattern has more than %d captures and quantifiers", maxMatchDepth)
	}
	// Backtracking can take exponential time.
	if m.attemptCount++; m.attemptCount%4096 == 0 && m.state.Context().Err() != nil {
		m.state.RaiseError("%v", context.Cause(m.state.Context()))
	}
	for pattern != "" && offset != noMatch {
		switch {
		case pattern[0] == '(':
			return m.matchCaptureStart(offset, pattern, depth+1)
		case pattern[0] == ')':
			return m.matchCaptureEnd(offset, pattern[1:], depth+1)
		case pattern == "$":
			if offset < len(m.subject) {
				return noMatch
			}
			return offset
		case strings.HasPrefix(pattern, "%b"):
			offset, pattern = m.matchBalanced(offset, pattern[2:])
		case strings.HasPrefix(pattern, "%f"):
			offset, pattern = m.matchFrontier(offset, pattern[2:])
		case len(pattern) > 1 && pattern[0] == '%' && isDigit(pattern[1]):
			offset, pattern = m.matchBackReference(offset, int(pattern[1])-'1'), pattern[2:]
		default:
			class, rest := m.cutClass(pattern)
			if rest != "" && strings.Contains("?*+-", rest[:1]) {
				return m.matchRepetition(offset, class, rest[0], rest[1:], depth+1)
			}
			if !m.matchesAt(offset, class) {
				return noMatch
			}
			offset, pattern = offset+1, rest
		}
	}
	return offset
}

func (m *matcher) matchRepetition(offset int, class string, quantifier byte, rest string, depth int) int {
	if quantifier == '-' {
		for ; ; offset++ {
			if end := m.match(offset, rest, depth); end != noMatch || !m.matchesAt(offset, class) {
				return end
			}
		}
	}
	count := 0
	for m.matchesAt(offset+count, class) && (quantifier != '?' || count == 0) {
		count++
	}
	for ; count > 0 || count == 0 && quantifier != '+'; count-- {
		if end := m.match(offset+count, rest, depth); end != noMatch {
			return end
		}
	}
	return noMatch
}

func (m *matcher) matchCaptureStart(offset int, pattern string, depth int) int {
	started, rest := capture{offset, openCapture}, pattern[1:]
	if strings.HasPrefix(rest, ")") {
		started.end, rest = positionCapture, rest[1:]
	}
	m.captures = append(m.captures, started)
	end := m.match(offset, rest, depth)
	if end == noMatch {
		m.captures = m.captures[:len(m.captures)-1]
	}
	return end
}

func (m *matcher) matchCaptureEnd(offset int, rest string, depth int) int {
	index := len(m.captures) - 1
	for index >= 0 && m.captures[index].end != openCapture {
		index--
	}
	if index < 0 {
		m.state.RaiseError("invalid pattern capture: ')' has no '('")
	}
	m.captures[index].end = offset
	end := m.match(offset, rest, depth)
	if end == noMatch {
		m.captures[index].end = openCapture
	}
	return end
}

func (m *matcher) matchBackReference(offset, index int) int {
	if index < 0 || index >= len(m.captures) || m.captures[index].end == openCapture {
		m.state.RaiseError("invalid capture index %%%d", index+1)
	}
	if text, isText := m.getCapture(index).(glua.LString); isText && strings.HasPrefix(m.subject[offset:], string(text)) {
		return offset + len(text)
	}
	return noMatch
}

// matchBalanced matches %b with the two delimiters that start pattern.
func (m *matcher) matchBalanced(offset int, pattern string) (end int, rest string) {
	if len(pattern) < 2 {
		m.state.RaiseError("unbalanced pattern: '%%b' needs two characters")
	}
	if !strings.HasPrefix(m.subject[offset:], pattern[:1]) {
		return noMatch, ""
	}
	for i, openCount := offset+1, 1; i < len(m.subject); i++ {
		switch m.subject[i] {
		case pattern[1]:
			if openCount--; openCount == 0 {
				return i + 1, pattern[2:]
			}
		case pattern[0]:
			openCount++
		}
	}
	return noMatch, ""
}

// matchFrontier matches %f with the set that starts pattern. The bytes beyond the subject's ends count as 0.
func (m *matcher) matchFrontier(offset int, pattern string) (end int, rest string) {
	if !strings.HasPrefix(pattern, "[") {
		m.state.RaiseError("missing '[' after '%%f' in pattern")
	}
	set, rest := m.cutClass(pattern)
	var previous, next byte
	if offset > 0 {
		previous = m.subject[offset-1]
	}
	if offset < len(m.subject) {
		next = m.subject[offset]
	}
	if isInSet(previous, set) || !isInSet(next, set) {
		return noMatch, ""
	}
	return offset, rest
}

// cutClass splits pattern after its first item that matches one byte: a character, an escape or a set.
func (m *matcher) cutClass(pattern string) (class, rest string) {
	length := 1
	switch pattern[0] {
	case '%':
		if length = 2; len(pattern) < length {
			m.state.RaiseError("malformed pattern (ends with '%%')")
		}
	case '[':
		if strings.HasPrefix(pattern, "[^") {
			length++
		}
		// The first member may be "]".
		for first := length; length < len(pattern) && (length == first || pattern[length] != ']'); length++ {
			if pattern[length] == '%' {
				length++
			}
		}
		if length++; length > len(pattern) {
			m.state.RaiseError("malformed pattern (missing ']')")
		}
	}
	return pattern[:length], pattern[length:]
}

func (m *matcher) matchesAt(offset int, class string) bool {
	if offset >= len(m.subject) {
		return false
	}
	switch c := m.subject[offset]; class[0] {
	case '.':
		return true
	case '%':
		return isInClass(c, class[1])
	case '[':
		return isInSet(c, class)
	default:
		return c == class[0]
	}
}

// isInSet reports whether c is in set, which includes its brackets.
func isInSet(c byte, set string) bool {
	members, isNegated := strings.CutPrefix(set[1:len(set)-1], "^")
	for members != "" {
		var isMember bool
		switch {
		case members[0] == '%' && len(members) > 1:
			isMember, members = isInClass(c, members[1]), members[2:]
		case len(members) > 2 && members[1] == '-':
			isMember, members = members[0] <= c && c <= members[2], members[3:]
		default:
			isMember, members = members[0] == c, members[1:]
		}
		if isMember {
			return !isNegated
		}
	}
	return isNegated
}

func isDigit(c byte) bool { return c-'0' < 10 }

// isInClass reports whether c matches "%" followed by name, in C's default locale.
func isInClass(c, name byte) bool {
	const lowerCaseBit = 'a' - 'A'
	isLetter := (c|lowerCaseBit)-'a' < 26
	var isMember bool
	switch name | lowerCaseBit {
	case 'a':
		isMember = isLetter
	case 'c':
		isMember = c < ' ' || c == 0x7f
	case 'd':
		isMember = isDigit(c)
	case 'l':
		isMember = c-'a' < 26
	case 'p':
		isMember = c > ' ' && c < 0x7f && !isLetter && !isDigit(c)
	case 's':
		isMember = strings.IndexByte(whitespace, c) >= 0
	case 'u':
		isMember = c-'A' < 26
	case 'w':
		isMember = isLetter || isDigit(c)
	case 'x':
		isMember = isDigit(c) || (c|lowerCaseBit)-'a' < 6
	case 'z':
		isMember = c == 0
	default:
		return c == name
	}
	return isMember == (name&lowerCaseBit != 0)
}
