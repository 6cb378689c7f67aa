package wgsl

import (
	"fmt"
	"regexp"
	"strconv"
	"strings"

	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/shaders"
)

// A Source is a user shader's WGSL, followed by the wrapper that the engine appends. It maps compiler errors to the user's files.
type Source struct {
	// Text is the source to compile. UnrewrittenText lacks the rewriting, so it has the original lines and
	// columns. SizeCheckText, if set, fails to compile with a division by zero if an array is over the size limit.
	Text, UnrewrittenText, SizeCheckText string
	// VariableBytes is a lower bound on the size of all but workgroup variables.
	VariableBytes float64

	name string
	code shaders.Code
}

// AppendWrapper appends text to each version of the source. A line that ends in "// header N" maps to line N of the file.
func (s *Source) AppendWrapper(text string) {
	s.Text, s.UnrewrittenText = s.Text+text, s.UnrewrittenText+text
	if s.SizeCheckText != "" {
		s.SizeCheckText += text
	}
}

// GetWrapperLine returns the line of UnrewrittenText with this number, or "" if that is not in the wrapper.
func (s *Source) GetWrapperLine(number int) string {
	if lines := strings.Split(s.UnrewrittenText, "\n"); number > len(s.code.Lines) && number <= len(lines) {
		return lines[number-1]
	}
	return ""
}

var (
	headerMark = regexp.MustCompile(`// header (\d+)$`)
	// These match naga's messages, and then those of Tint, which Chromium compiles with.
	unknownName   = regexp.MustCompile("(?:no definition in scope for identifier|invalid field accessor|unresolved (?:value|type|call target)|struct member):? [`']?(\\w+)")
	invalidMember = regexp.MustCompile(`accessor|struct member|cannot index into`)
)

// LocateError returns message, a compiler error at a line and column of UnrewrittenText, with the user's file and line.
func (s *Source) LocateError(line, column int, message string) error {
	lines := s.code.Lines
	if line < 1 || line > strings.Count(s.UnrewrittenText, "\n")+1 {
		return fmt.Errorf("%s: %s", s.name, message)
	}
	if line <= len(lines) {
		written := strings.Split(s.code.Text, "\n")[line-1]
		return fmt.Errorf("%v:%d: %s\n\t%s", lines[line-1], column, message, strings.TrimSpace(written))
	}
	if mark := headerMark.FindStringSubmatch(s.GetWrapperLine(line)); mark != nil {
		number, _ := strconv.Atoi(mark[1])
		return fmt.Errorf("%v: %s; give it another name", shaders.Line{File: s.name, Number: number}, message)
	}
	return fmt.Errorf("%v: at the end of the WGSL: %s", lines[len(lines)-1], message)
}

// ExplainSizeCheckError returns the error for an array over the size limit, if message, from compiling SizeCheckText, means that.
func (s *Source) ExplainSizeCheckError(line int, message string) error {
	if !strings.Contains(strings.ToLower(message), "division by zero") {
		return nil
	}
	return newSizeLimitError(s.code.Lines[min(max(line, 1), len(s.code.Lines))-1], "the array is too large")
}

// CheckSoftwareLimit rejects variables too large for a software adapter. Lavapipe's compile time is quadratic in their size.
func (s *Source) CheckSoftwareLimit(location shaders.Line) error {
	const maxBytes = 8 << 10
	if s.VariableBytes <= maxBytes {
		return nil
	}
	return fmt.Errorf("%v: the shader's variables take at least %.0f bytes, over the limit of %d bytes on a software adapter; store large data in a column or a bound list",
		location, s.VariableBytes, maxBytes)
}

// FindUnknownName returns the identifier or member that a compiler error reports as undeclared, or "".
func FindUnknownName(message string) string {
	if match := unknownName.FindStringSubmatch(message); match != nil {
		return match[1]
	}
	return ""
}

// SuggestParam returns a suffix for a compiler error that is about a param which is not among names, and otherwise "".
func (s *Source) SuggestParam(message string, names []string) string {
	if name := FindUnknownName(message); name == "params" || name != "" && strings.Contains(s.UnrewrittenText, "params."+name) {
		return "; the header declares no such param" + textfile.FormatSuggestion(name, names)
	}
	return ""
}
