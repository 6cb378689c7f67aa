//go:build !wasm

package native

import (
	"regexp"
	"strconv"
	"strings"
	"unicode/utf8"

	"github.com/sinew/sinew/gpu/internal/driver"
)

// wgpu-native does not implement GetCompilationInfo, so a shader's error is read from the human-readable report:
//
//	Shader validation error: Function [0] 'f' is invalid
//	  ┌─ name:1:1
//	1 │ ╭ fn f(a: f32, b: u32) {
//	2 │ │   let d = a + b;
//	  │ │           ^^^^^ naga::ir::Expression [3]
//	  │ ╰────────────────^ naga::ir::Function [0]
//	  = Expression [3] is invalid
var (
	reportHeadline = regexp.MustCompile(`(?m)^\s*Shader (?:'.*' parsing|validation) error: (.*)$`)
	reportPosition = regexp.MustCompile(`(?m)┌─ .*:(\d+):(\d+)$`)
	reportMark     = regexp.MustCompile(`(?m)^( *(\d+) │.*)\n( +│[ │╭─]*)\^`)
	reportNote     = regexp.MustCompile(`(?m)^\s*= (.*)$`)
	// reportNoise is the compiler's own numbering, which means nothing to an author.
	reportNoise  = regexp.MustCompile(`Expression \[\d+\] is invalid: | \[\d+\]| Some\(\[\d+\]\)`)
	reportScalar = regexp.MustCompile(`Scalar\(Scalar \{ kind: (Float|Uint|Sint|Bool), width: [14] \}\)`)
	scalarNames  = map[string]string{"Float": "f32", "Uint": "u32", "Sint": "i32", "Bool": "bool"}
)

func parseShaderError(wgsl, report string) *driver.ShaderError {
	e := &driver.ShaderError{Report: report, Message: extractReportMessage(report)}
	if m := reportPosition.FindStringSubmatch(report); m != nil {
		e.Line, _ = strconv.Atoi(m[1])
		e.Column, _ = strconv.Atoi(m[2])
	}
	// That position is the earliest mark's, often a whole function's. The last mark is on the error itself.
	if marks := reportMark.FindAllStringSubmatch(report, -1); marks != nil {
		m, lines := marks[len(marks)-1], strings.Split(wgsl, "\n")
		if line, _ := strconv.Atoi(m[2]); line >= 1 && line <= len(lines) {
			e.Line, e.Column = line, findMarkedColumn(lines[line-1], m[1], m[3])
		}
	}
	return e
}

func extractReportMessage(report string) string {
	m := reportHeadline.FindStringSubmatch(report)
	if m == nil {
		return joinCauses(report)
	}
	message := m[1]
	for _, note := range reportNote.FindAllStringSubmatch(report, -1) {
		message += ": " + note[1]
	}
	return reportScalar.ReplaceAllStringFunc(reportNoise.ReplaceAllString(message, ""), func(scalar string) string {
		return scalarNames[reportScalar.FindStringSubmatch(scalar)[1]]
	})
}

// findMarkedColumn returns the column of source that a mark points at. The report shows source after a gutter, with its
// tabs expanded, and the mark after indent.
func findMarkedColumn(source, excerpt, indent string) int {
	const tabStop = 4
	var starts []int
	width := 0
	for _, r := range strings.TrimRight(source, " \t\r") {
		starts = append(starts, width)
		if width++; r == '\t' {
			width += -width & (tabStop - 1)
		}
	}
	gutter := utf8.RuneCountInString(strings.TrimRight(excerpt, " \r")) - width
	for i, start := range starts {
		if gutter+start >= utf8.RuneCountInString(indent) {
			return i + 1
		}
	}
	return len(starts) + 1
}
