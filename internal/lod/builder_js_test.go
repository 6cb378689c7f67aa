package lod

import (
	"syscall/js"
	"testing"
)

func TestBackgroundBuildYieldsToEventLoop(t *testing.T) {
	builder, ticks := GetBuilder(newModel(t, newMeshNode(newTube(192, 192), 1))), make(chan struct{}, 1)
	onTick := js.FuncOf(func(js.Value, []js.Value) any {
		ticks <- struct{}{}
		return nil
	})
	defer onTick.Release()
	tickCount := 0
	for ; builder.Poll() == nil; tickCount++ {
		js.Global().Call("setTimeout", onTick, 0)
		<-ticks
	}
	// A build that does not yield has ended after two, and this one has dozens of slices.
	if tickCount < 4 {
		t.Errorf("the event loop ran %d times during the build, expected at least 4", tickCount)
	}
}
