package lod

import (
	"runtime"
	"sync"
	"sync/atomic"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/timeslice"
	"github.com/sinew/sinew/internal/rig"
)

// A Builder builds one model's chain, once for all engines. It is safe for concurrent use.
type Builder struct {
	model   *asset.Model
	once    sync.Once
	started atomic.Bool
	chain   atomic.Pointer[Chain]
}

type builderKey struct{}

// GetBuilder returns the builder of a model, which has the model's lifetime.
func GetBuilder(model *asset.Model) *Builder {
	return rig.Derive(model.Rig, builderKey{}, func() *Builder { return &Builder{model: model} })
}

// backgroundSlots limits background builds to a quarter of the cores, so that frames keep the rest.
var backgroundSlots = make(chan struct{}, max(runtime.GOMAXPROCS(0)/4, 1))

// Poll returns the chain if it has been built. Otherwise it returns nil, and has it built in the background.
func (b *Builder) Poll() *Chain {
	chain := b.chain.Load()
	if chain == nil && !b.started.Swap(true) {
		go func() {
			backgroundSlots <- struct{}{}
			timeslice.Run(func() { b.build(1) })
			<-backgroundSlots
		}()
	}
	return chain
}

// Wait returns the chain, and builds it on all cores unless another goroutine has begun to.
func (b *Builder) Wait() *Chain { return b.build(runtime.GOMAXPROCS(0)) }

func (b *Builder) build(workerCount int) *Chain {
	b.once.Do(func() { b.chain.Store(Build(b.model, workerCount)) })
	return b.chain.Load()
}
