package browser

import (
	"syscall/js"
	"time"
	"unsafe"
)

//go:wasmimport sinew exportHost
func exportHost()

// GetHost returns the object that sinew.js provides, with the methods of gpu.js and window.js under "gpu" and "window".
// It is not a sync.OnceValue, whose initializer would keep a program that only loads files from starting without sinew.js.
func GetHost() js.Value {
	if host.IsUndefined() {
		exportHost()
		host = js.Global().Get("sinewHost")
		js.Global().Delete("sinewHost")
	}
	return host
}

var host js.Value

// GetAddress returns the address of p for an import, as a float64 so that it is not negative beyond 2 GiB. Since a stack
// may move before the call, p must point to the heap, and the caller must keep it alive.
func GetAddress[T any](p *T) float64 { return float64(uintptr(unsafe.Pointer(p))) }

// lastResumeTime is when the browser's event loop is last known to have run.
var lastResumeTime time.Time

// A Signal wakes one goroutine from JavaScript.
type Signal struct {
	// Func is the function for JavaScript to call. Release it when it no longer will.
	Func  js.Func
	calls chan js.Value
}

// NewSignal returns a signal that has not been called.
func NewSignal() *Signal {
	s := &Signal{calls: make(chan js.Value, 1)}
	s.Func = js.FuncOf(func(_ js.Value, args []js.Value) any {
		lastResumeTime = time.Now()
		s.calls <- append(args, js.Undefined())[0]
		return nil
	})
	return s
}

// Wait blocks until Func is called, and returns its first argument.
func (s *Signal) Wait() js.Value { return <-s.calls }

// Await blocks until promise has settled, and returns its value, or with false the reason for its rejection.
func Await(promise js.Value) (result js.Value, fulfilled bool) {
	signal := NewSignal()
	defer signal.Func.Release()
	js.Global().Get("Promise").Call("allSettled", []any{promise}).Call("then", signal.Func)
	outcome := signal.Wait().Index(0)
	if outcome.Get("status").String() == "fulfilled" {
		return outcome.Get("value"), true
	}
	return outcome.Get("reason"), false
}

// YieldIfBusy lets the browser deliver its events if Go has kept it from doing so for longer than a frame takes.
func YieldIfBusy() {
	const maxBusyTime = 20 * time.Millisecond
	if time.Since(lastResumeTime) > maxBusyTime {
		Await(GetHost().Call("waitForTask"))
	}
}
