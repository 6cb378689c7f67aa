package lua

import (
	"context"
	"errors"

	glua "github.com/yuin/gopher-lua"
)

// maxProtectedDepth is the maximum nesting depth of pcall, as in Lua 5.1.
const maxProtectedDepth = 200

// callerKey is the context key for the thread that a protected call was made from.
type callerKey struct{}

// A protectedCaller implements pcall and xpcall by running the function on another Lua thread. An error makes gopher-lua
// close every upvalue of its thread, which would disconnect the closures of the surviving callers from their variables.
type protectedCaller struct {
	threads []*glua.LState // one for each depth, reused
	depth   int
}

// call calls the function at index 1 of state with the argumentCount values after it.
// It returns the results, or else the error's value.
func (p *protectedCaller) call(state *glua.LState, argumentCount int) (results []glua.LValue, errorValue glua.LValue) {
	if p.depth == maxProtectedDepth {
		state.RaiseError("stack overflow: pcall is nested more than %d deep", maxProtectedDepth)
	}
	if p.depth == len(p.threads) {
		thread, cancel := state.NewThread()
		cancel()
		thread.SetContext(context.WithValue(state.Context(), callerKey{}, state))
		p.threads = append(p.threads, thread)
	}
	thread := p.threads[p.depth]
	p.depth++
	defer func() {
		p.depth--
		thread.SetTop(0)
	}()
	for i := range 1 + argumentCount {
		thread.Push(state.Get(1 + i))
	}
	if apiErr, failed := errors.AsType[*glua.ApiError](thread.PCall(argumentCount, glua.MultRet, nil)); failed {
		return nil, apiErr.Object
	}
	for i := range thread.GetTop() {
		results = append(results, thread.Get(1+i))
	}
	return results, nil
}

func (p *protectedCaller) pcall(state *glua.LState) int {
	state.CheckAny(1)
	results, errorValue := p.call(state, state.GetTop()-1)
	if errorValue != nil {
		return returnValues(state, glua.LFalse, errorValue)
	}
	return returnValues(state, glua.LTrue) + returnValues(state, results...)
}

// xpcall runs the handler after the stack has unwound, which a script without the debug library cannot observe.
func (p *protectedCaller) xpcall(state *glua.LState) int {
	handler := state.CheckAny(2)
	results, errorValue := p.call(state, 0)
	if errorValue == nil {
		return returnValues(state, glua.LTrue) + returnValues(state, results...)
	}
	state.SetTop(0)
	if results, errorValue = p.call(state, returnValues(state, handler, errorValue)-1); errorValue != nil {
		return returnValues(state, glua.LFalse, errorValue)
	}
	return returnValues(state, glua.LFalse, append(results, glua.LNil)[0])
}
