package visibility

import (
	"testing"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/lod"
)

func requestChain(r *chainRequests, model *asset.Model, instanceCount int, interactive bool) *lod.Chain {
	defer r.clear()
	r.add(model, instanceCount)
	r.resolve(interactive, nil)
	return r.find(model).chain
}

func TestInteractiveFrameWaitsOnlyForACrowd(t *testing.T) {
	var r chainRequests
	model := asset.Sphere(1)
	if requestChain(&r, model, 1, true) != nil {
		t.Error("the first frame has a chain, expected it to be built in the background")
	}
	if expected := lod.GetBuilder(model).Wait(); requestChain(&r, model, 1, true) != expected {
		t.Error("a frame after the build lacks the chain")
	}
	if requestChain(&r, asset.Sphere(1), interactiveWaitCount, true) == nil {
		t.Error("a crowd's first frame lacks the chain")
	}
}

func TestOffscreenChainDoesNotDependOnTiming(t *testing.T) {
	var r chainRequests
	if requestChain(&r, asset.Sphere(1), 1, false) == nil {
		t.Error("a small model's first frame lacks the chain")
	}
	geometry := asset.Geometry{Positions: []mgl32.Vec3{{}, {1, 0, 0}, {0, 1, 0}}}
	for range largeTriangleCount + 1 {
		geometry.Indices = append(geometry.Indices, 0, 1, 2)
	}
	large, err := asset.FromGeometry(&geometry)
	if err != nil {
		t.Fatal(err)
	}
	lod.GetBuilder(large).Wait() // as another engine might have
	for frame := 1; frame <= offscreenWaitCount+1; frame++ {
		if hasChain := requestChain(&r, large, 1, false) != nil; hasChain != (frame >= offscreenWaitCount) {
			t.Fatalf("frame %d has a chain: %v, expected one from frame %d", frame, hasChain, offscreenWaitCount)
		}
	}
}
