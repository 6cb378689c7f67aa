package shaders_test

import (
	"fmt"
	"io/fs"
	"regexp"
	"strings"
	"testing"

	"github.com/sinew/sinew/shaders"
)

// These tests keep out of the built-in WGSL what naga 27 translates wrongly for Direct3D 12 or Metal, or FXC rejects.
// They match text, so they find the usual spellings and not every one.

var (
	commentPattern  = regexp.MustCompile(`//.*`)
	functionPattern = regexp.MustCompile(`(?ms)^(@\w+[^\n]*?\s+)?fn \w+\((?:[^\n]*\}$|.*?^\})`)
	structPattern   = regexp.MustCompile(`(?s)struct (\w+) \{.*?\}`)
	// offsetBuiltinPattern matches the built-ins that Direct3D lacks, and naga computes where an entry point reads them.
	offsetBuiltinPattern = regexp.MustCompile(`@builtin\((?:vertex_index|instance_index|num_workgroups)\) (\w+)`)
	localVectorPattern   = regexp.MustCompile(`(?:var (\w+)(?::| =) (?:vec|mat)\d|(\w+): ptr<function, (?:vec|mat)\d)`)
	localPattern         = regexp.MustCompile(`(?:var (\w+)|(\w+): ptr<function)`)
	fragmentWPattern     = regexp.MustCompile(`\bin\.clip\.w\b`)
	metalKeywordPattern  = regexp.MustCompile(`@location\(\d+\)(?: @\w+(?:\([^)]*\))?)* (vertex|fragment|kernel|device|thread|threadgroup|constant|half|signed|short|long)\b`)
)

const dynamicIndexWrite = `\[[^\]\n]*[a-z_][^\]\n]*\](?:\.\w+)? ?(?:[-+*/|&^]?=[^=]|\+\+|--)`

var literalIndexPattern = regexp.MustCompile(`\[\d+u\]`)

// findUnportableCode describes each problem in source. structMembers maps struct names to their offset built-ins.
func findUnportableCode(source string, structMembers map[string][]string) (problems []string) {
	report := func(text, pattern, cause string) {
		for _, match := range regexp.MustCompile(pattern).FindAllString(text, -1) {
			problems = append(problems, fmt.Sprintf("%q: %s", match, cause))
		}
	}
	source = literalIndexPattern.ReplaceAllString(commentPattern.ReplaceAllString(source, ""), "[0]")
	report(source, fragmentWPattern.String(), "on Direct3D 12 a fragment's position.w is w, not 1 / w")
	report(source, metalKeywordPattern.String(), "naga does not rename a varying that is a keyword in Metal")
	report(source, `\bcontinuing\b`, "on Metal this block reevaluates the expressions of the loop's body")
	for _, match := range functionPattern.FindAllStringSubmatch(source, -1) {
		function, isEntryPoint := match[0], match[1] != ""
		for _, local := range localVectorPattern.FindAllStringSubmatch(function, -1) {
			report(function, `[^.\w]`+local[1]+local[2]+`\)?`+dynamicIndexWrite, "FXC cannot write to a vector or matrix by a dynamic index")
		}
		for _, local := range localPattern.FindAllStringSubmatch(function, -1) {
			report(function, `[^.\w]`+local[1]+local[2]+`\)?(?:\.\w+)+`+dynamicIndexWrite, "FXC cannot write to a member of a local struct by a dynamic index")
		}
		if !isEntryPoint {
			continue
		}
		const doubleOffset = "on Direct3D 12 a let of this built-in gets the draw's offset twice"
		for _, builtin := range offsetBuiltinPattern.FindAllStringSubmatch(function, -1) {
			report(function, `let \w+ = `+builtin[1]+`;`, doubleOffset)
		}
		for name, members := range structMembers {
			for _, parameter := range regexp.MustCompile(`(\w+): `+name+`[,)]`).FindAllStringSubmatch(function, -1) {
				p := parameter[1]
				repaired := "set_builtins(" + p + ", " + p + "." + strings.Join(members, ", "+p+".") + ")"
				report(strings.ReplaceAll(function, repaired, ""), `[^.\w]`+p+`[,);]`, "on Direct3D 12 a copy of this struct has wrong built-ins")
				report(function, `let \w+ = `+p+`\.(?:`+strings.Join(members, "|")+`);`, doubleOffset)
			}
		}
	}
	return problems
}

func collectOffsetBuiltins(source string, structMembers map[string][]string) {
	for _, declaration := range structPattern.FindAllStringSubmatch(source, -1) {
		for _, member := range offsetBuiltinPattern.FindAllStringSubmatch(declaration[0], -1) {
			structMembers[declaration[1]] = append(structMembers[declaration[1]], member[1])
		}
	}
}

func TestBuiltInShadersAvoidUnportableCode(t *testing.T) {
	sources, structMembers := map[string]string{}, map[string][]string{}
	err := fs.WalkDir(shaders.Files, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := shaders.Files.ReadFile(name)
		sources[name] = string(data)
		collectOffsetBuiltins(sources[name], structMembers)
		return err
	})
	if err != nil {
		t.Fatal(err)
	}
	// On Direct3D 12 procgen's adaptToBackend makes this statement unreachable.
	sources["procgen/grid.wgsl"] = strings.Replace(sources["procgen/grid.wgsl"], "(*walk).runs[(*walk).run_count] = run;", "", 1)
	for name, source := range sources {
		for _, problem := range findUnportableCode(source, structMembers) {
			t.Errorf("%s: %s", name, problem)
		}
	}
}

func TestFindUnportableCodeReportsEachPattern(t *testing.T) {
	const input = "struct Input { @builtin(num_workgroups) counts: vec3u }\n"
	for source, expectedCount := range map[string]int{
		"fn f(k: u32) { var v = vec4(0u); v[k] = 1u; }":                                 1,
		"fn f(k: u32) {\n    var v: vec3f;\n    v[k + 1u] += 1.0;\n    v[2u] = 0.0;\n}": 1,
		"fn f(w: ptr<function, Walk>) { (*w).runs[(*w).count] = 1u; }":                  1,
		"fn f(k: u32) { var a = array<u32, 4>(); a[k] = 1u; }":                          0,
		input + "@compute @workgroup_size(1)\nfn main(in: Input) { f(in); }":            1,
		input + "@compute @workgroup_size(1)\nfn main(in: Input) { f(in.counts); }":     0,
		"@vertex\nfn vs(@builtin(vertex_index) index: u32) { let i = index; }":          1,
		"@fragment\nfn fs(in: Varyings) { f(in.clip.w); }":                              1,
		"struct Varyings { @location(0) @interpolate(flat) fragment: u32 }":             1,
		"fn f() { loop { continuing { break if true; } } }":                             1,
	} {
		structMembers := map[string][]string{}
		collectOffsetBuiltins(source, structMembers)
		if problems := findUnportableCode(source, structMembers); len(problems) != expectedCount {
			t.Errorf("%s: the problems are %q, expected %d", source, problems, expectedCount)
		}
	}
}

func TestSplitDispatchMatchesTheShader(t *testing.T) {
	for _, count := range []int{1, 65535, 65536, 65537, 1 << 24} {
		width, height := shaders.SplitDispatch(count)
		if max(width, height) > 65535 || width*height < count || width*(height-1) >= count {
			t.Errorf("SplitDispatch(%d) is %d by %d", count, width, height)
		}
		declaration := fmt.Sprintf("const WORKGROUPS_PER_ROW = %du;", width)
		if height > 1 && !strings.Contains(shaders.Source("procgen/invocation.wgsl"), declaration) {
			t.Errorf("procgen/invocation.wgsl lacks %q", declaration)
		}
	}
}
