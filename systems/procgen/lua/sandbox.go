package lua

import (
	"context"
	"fmt"
	"regexp"
	"runtime"
	"runtime/metrics"
	"strings"
	"time"

	glua "github.com/yuin/gopher-lua"
)

// maxMemory limits the heap's growth while a script runs.
const maxMemory = 1 << 30

// newLimitedContext returns a context that is cancelled, with a cause, at limit or at maxMemory.
func newLimitedContext(limit *timeLimit) (context.Context, func()) {
	ctx, cancel := context.WithCancelCause(context.Background())
	sample := []metrics.Sample{{Name: "/memory/classes/heap/objects:bytes"}}
	getHeapBytes := func() uint64 {
		metrics.Read(sample)
		return sample[0].Value.Uint64()
	}
	heapLimit := getHeapBytes() + maxMemory
	go func() {
		for ticks := time.Tick(10 * time.Millisecond); ctx.Err() == nil; {
			select {
			case <-limit.timer.C:
				cancel(fmt.Errorf("the script was stopped at its time limit of %v; check for an infinite loop", limit.timeout))
			case <-ticks:
				if getHeapBytes() > heapLimit {
					cancel(fmt.Errorf("the script was stopped at its memory limit of %d MiB; check for an infinite loop", maxMemory>>20))
				}
			}
		}
	}()
	if runtime.GOARCH == "wasm" {
		return &yieldingContext{Context: ctx}, func() { cancel(nil) }
	}
	return ctx, func() { cancel(nil) }
}

// disabledGlobals are removed from standard Lua. Text passed to load would bypass the checks of compile.
var disabledGlobals = []string{
	"io", "os", "debug", "package", "coroutine", "require", "module", "dofile", "loadfile", "load", "loadstring", "collectgarbage", "_printregs",
}

var disabledGlobalUse = regexp.MustCompile(`(?:^|[^\w.:])(` + strings.Join(disabledGlobals, "|") + `)\s*[.("']`)

func formatDisabledGlobalHint(line string) string {
	if use := disabledGlobalUse.FindStringSubmatch(line); use != nil {
		return fmt.Sprintf("; a script has no %q: it sees g, asset, procgen, args, math, string and table", use[1])
	}
	return ""
}

// openLibraries opens the standard libraries that have no access outside the interpreter.
func (s *script) openLibraries(state *glua.LState) {
	for _, open := range []glua.LGFunction{glua.OpenBase, glua.OpenTable, glua.OpenMath} {
		state.Push(state.NewFunction(open))
		state.Call(0, 0)
	}
	for _, name := range disabledGlobals {
		state.SetGlobal(name, glua.LNil)
	}
	state.SetGlobal("print", state.NewFunction(s.print))
	caller := &protectedCaller{}
	state.SetFuncs(state.G.Global, map[string]glua.LGFunction{"pcall": caller.pcall, "xpcall": caller.xpcall})
	state.SetFuncs(state.G.Global, baseFunctions)
	state.SetFuncs(state.GetGlobal("table").(*glua.LTable), tableFunctions)
	correctMathLibrary(state, state.GetGlobal("math").(*glua.LTable))

	stringLibrary, stringMetatable := state.SetFuncs(state.NewTable(), stringFunctions), state.SetFuncs(state.NewTable(), arithmeticOperators)
	stringMetatable.RawSetString("__index", stringLibrary)
	state.SetGlobal("string", stringLibrary)
	state.SetMetatable(glua.LString(""), stringMetatable)
}

func (s *script) print(state *glua.LState) int {
	words := make([]string, state.GetTop())
	for i := range words {
		words[i] = formatValue(state, state.Get(i+1))
	}
	_, _ = fmt.Fprintln(s.Output, strings.Join(words, "\t")) // as in Lua, a failed print is not the script's error
	return 0
}

// checkLength rejects a string that one call would allocate before the memory limit is polled.
func checkLength(state *glua.LState, function string, bytes float64) {
	if bytes > maxMemory/4 {
		state.RaiseError("%s: the result would be longer than the limit of %d MiB", function, maxMemory/4>>20)
	}
}
