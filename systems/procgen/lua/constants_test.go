package lua

import (
	"fmt"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	glua "github.com/yuin/gopher-lua"
)

// buildPointScript returns a script that lists pointCount distinct points in form, and prints their count and the number
// that differ from (i + 0.25, -i - 0.5, i + 0.75).
func buildPointScript(form pointForm, pointCount int) string {
	var script strings.Builder
	script.WriteString("local function vec(x, y, z) return { x, y, z } end\n" + form.prefix)
	for i := 1; i <= pointCount; i++ {
		fmt.Fprintf(&script, form.item, i)
	}
	script.WriteString(form.suffix + `
		local errorCount = 0
		for i, p in ipairs(P) do
			if p[1] ~= i + 0.25 or p[2] ~= -i - 0.5 or p[3] ~= i + 0.75 then errorCount = errorCount + 1 end
		end
		print(#P, errorCount)
		return g.points.data{ columns = { P = P } }`)
	return script.String()
}

type pointForm struct {
	name                 string
	prefix, item, suffix string
	pointCounts          []int
}

var pointForms = []pointForm{
	{"literal", "local P = {", "{%[1]d.25,-%[1]d.5,%[1]d.75},\n", "}", []int{10_000, 100_000}},
	{"calls", "local P = {", "vec(%[1]d.25,-%[1]d.5,%[1]d.75),\n", "}", []int{10_000, 30_000}},
	{"statements", "local P = {}\n", "P[%[1]d]={%[1]d.25,-%[1]d.5,%[1]d.75}\n", "", []int{10_000}},
}

// The compiler searches a function's constants for each literal, so its time is linear if their count is bounded.
func TestLargePointListsCompileToBoundedConstants(t *testing.T) {
	const maxConstantCount = 500
	for _, form := range pointForms {
		for _, pointCount := range form.pointCounts {
			t.Run(fmt.Sprintf("%s/%d", form.name, pointCount), func(t *testing.T) {
				script, state := buildPointScript(form, pointCount), glua.NewState()
				defer state.Close()
				chunk, err := compile(state, "points.lua", script)
				if err != nil {
					t.Fatal(err)
				}
				if len(chunk.Constants) > maxConstantCount {
					t.Errorf("the chunk has %d constants, expected at most %d", len(chunk.Constants), maxConstantCount)
				}
				var output strings.Builder
				_, err = Load(fstest.MapFS{"points.lua": {Data: []byte(script)}}, "points.lua", Options{Output: &output, Timeout: 5 * time.Minute})
				if expected := fmt.Sprintf("%d\t0\n", pointCount); err != nil || output.String() != expected {
					t.Errorf("printed %q with error %v, expected %q", output.String(), err, expected)
				}
			})
		}
	}
}

// BenchmarkLoadPointList's ns/point should not grow with the count.
func BenchmarkLoadPointList(b *testing.B) {
	for _, form := range pointForms {
		for _, pointCount := range form.pointCounts {
			b.Run(fmt.Sprintf("%s/%d", form.name, pointCount), func(b *testing.B) {
				files := fstest.MapFS{"points.lua": {Data: []byte(buildPointScript(form, pointCount))}}
				for b.Loop() {
					if _, err := Load(files, "points.lua", Options{Output: &strings.Builder{}, Timeout: 5 * time.Minute}); err != nil {
						b.Fatal(err)
					}
				}
				b.ReportMetric(float64(b.Elapsed())/float64(b.N*pointCount), "ns/point")
			})
		}
	}
}
