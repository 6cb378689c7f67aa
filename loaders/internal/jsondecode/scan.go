package jsondecode

import (
	"bytes"
	"encoding/binary"
	"errors"
	"fmt"
	"math/bits"
)

const maxDepth = 1000

// A scanner reads tokens. Its first error is sticky, and moves its offset to the end of the data.
type scanner struct {
	data        []byte
	offset      int
	err         error
	errorOffset int
}

func (s *scanner) fail(err error) {
	if s.err == nil {
		s.err, s.errorOffset, s.offset = err, s.offset, len(s.data)
	}
}

func (s *scanner) failExpected(what string) {
	rest := s.data[s.offset:]
	end := bytes.IndexAny(rest, ",]}\r\n")
	if end < 0 {
		s.fail(errors.New("the text is truncated"))
		return
	}
	s.fail(fmt.Errorf("expected %s, but found %#.20q", what, rest[:max(end, 1)]))
}

// peek skips white space and returns the next byte, or 0 at the end.
func (s *scanner) peek() byte {
	for ; s.offset < len(s.data); s.offset++ {
		if c := s.data[s.offset]; c > ' ' || 1<<c&uint64(1<<' '|1<<'\n'|1<<'\r'|1<<'\t') == 0 {
			return c
		}
	}
	return 0
}

func (s *scanner) consume(c byte) {
	if s.peek() != c {
		s.failExpected("`" + string(rune(c)) + "`")
		return
	}
	s.offset++
}

func (s *scanner) consumeLiteral(word string) {
	if !bytes.HasPrefix(s.data[s.offset:], []byte(word)) {
		s.failExpected("a value")
		return
	}
	s.offset += len(word)
}

// open starts an array or object, and reports whether it has a first member.
func (s *scanner) open(opening, closing byte) bool {
	if s.consume(opening); s.peek() == closing {
		s.offset++
		return false
	}
	return s.err == nil
}

// more ends a member of an array or object, and reports whether another follows.
func (s *scanner) more(closing byte) bool {
	c := s.peek()
	if c != ',' && c != closing {
		s.failExpected("`,` or `" + string(rune(closing)) + "`")
		return false
	}
	s.offset++
	return c == ','
}

func (s *scanner) readString() []byte {
	if s.peek() != '"' {
		s.failExpected("a string")
		return nil
	}
	start := s.offset + 1
	end := findUnescapedEnd(s.data, start)
	if end < len(s.data) && s.data[end] == '"' {
		s.offset = end + 1
		return s.data[start:end:end]
	}
	for end < len(s.data) && s.data[end] == '\\' {
		end = findUnescapedEnd(s.data, end+2)
	}
	if end >= len(s.data) {
		s.offset = len(s.data)
		s.failExpected("`\"`")
		return nil
	}
	unescaped, err := unquote(s.data[start : end+1])
	if err != nil {
		s.fail(err)
		return nil
	}
	s.offset = end + 1
	return unescaped
}

// findUnescapedEnd returns the offset of the next quote, backslash or control character, or at least len(data) if there is none.
func findUnescapedEnd(data []byte, offset int) int {
	const ones = 0x0101010101010101
	for ; offset+8 <= len(data); offset += 8 {
		// Subtracting borrows from the top bit of the first byte that is 0 after the XOR, or is below a space.
		word := binary.LittleEndian.Uint64(data[offset:])
		if found := ((word ^ '"'*ones - ones) | (word ^ '\\'*ones - ones) | (word - ' '*ones)) &^ word & (0x80 * ones); found != 0 {
			return offset + bits.TrailingZeros64(found)/8
		}
	}
	for offset < len(data) && data[offset] != '"' && data[offset] != '\\' && data[offset] >= ' ' {
		offset++
	}
	return offset
}

// readNumber reads a number, and returns it as it is written.
func (s *scanner) readNumber() []byte {
	data, offset := s.data, 0
	if s.peek() == '-' {
		offset++
	}
	offset += s.offset
	end := findDigitsEnd(data, offset)
	valid := end == offset+1 || end > offset && data[offset] != '0'
	if end < len(data) && data[end] == '.' {
		offset, end = end+1, findDigitsEnd(data, end+1)
		valid = valid && end > offset
	}
	if end < len(data) && data[end]|0x20 == 'e' {
		if offset = end + 1; offset < len(data) && (data[offset] == '+' || data[offset] == '-') {
			offset++
		}
		end = findDigitsEnd(data, offset)
		valid = valid && end > offset
	}
	if !valid {
		s.failExpected("a number")
		return nil
	}
	start := s.offset
	s.offset = end
	return data[start:end]
}

func findDigitsEnd(data []byte, offset int) int {
	for offset < len(data) && data[offset]-'0' <= 9 {
		offset++
	}
	return offset
}

// skip validates and discards a value.
func (s *scanner) skip(depth int) {
	switch c := s.peek(); c {
	case '"':
		s.readString()
	case '{', '[':
		if depth == maxDepth {
			s.fail(fmt.Errorf("values are nested more than %d deep", maxDepth))
		}
		closing := c + 2 // in ASCII, for both
		for more := s.open(c, closing); more; more = s.more(closing) {
			if c == '{' {
				s.readString()
				s.consume(':')
			}
			s.skip(depth + 1)
		}
	case 't':
		s.consumeLiteral("true")
	case 'f':
		s.consumeLiteral("false")
	case 'n':
		s.consumeLiteral("null")
	default:
		s.readNumber()
	}
}
