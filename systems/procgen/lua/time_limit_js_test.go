package lua_test

import (
	"io/fs"
	"strings"
	"testing"
	"testing/fstest"
	"time"

	"github.com/sinew/sinew/systems/procgen/lua"
)

func TestTimeLimitStopsALoopWithoutPreemption(t *testing.T) {
	for _, script := range []string{"while true do end", "pcall(function() while true do end end)\nwhile true do end"} {
		if _, err := loadScript(script, lua.Options{Timeout: 50 * time.Millisecond}); err == nil || !strings.Contains(err.Error(), "time limit of 50ms") {
			t.Errorf("%s: the error is %v, expected the time limit", script, err)
		}
	}
}

// A slowFS delays each Open, as a network does.
type slowFS struct {
	files fs.FS
	delay time.Duration
}

func (s slowFS) Open(name string) (fs.File, error) {
	time.Sleep(s.delay)
	return s.files.Open(name)
}

func TestTimeLimitExcludesDownloads(t *testing.T) {
	const timeout = 2 * time.Second
	assets := slowFS{fstest.MapFS{"a.computeShader": {Data: []byte("@compute @workgroup_size(1) fn main() {}")}}, timeout}
	_, err := loadScript(`pcall(asset.resolve, "a", "computeShader") return g.op.points.grid({})`, lua.Options{Assets: assets, Timeout: timeout})
	if err != nil {
		t.Error(err)
	}
}
