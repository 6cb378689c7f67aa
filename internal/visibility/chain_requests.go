package visibility

import (
	"maps"
	"weak"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/lod"
)

const (
	// interactiveWaitCount is the number of instances that take longer to draw once at full detail than their chain takes to build.
	interactiveWaitCount = 1024
	// Offscreen, the chain of a model with more than largeTriangleCount triangles is awaited only once that has been drawn
	// offscreenWaitCount times, so that a tool which draws one image does not pay for it.
	largeTriangleCount, offscreenWaitCount = 20_000, 32
)

// chainRequests lists the models that need a chain in this frame, and decides which of them the frame waits for.
type chainRequests struct {
	list    []chainRequest
	byModel map[*asset.Model]int
	last    int
	awaited []*chainRequest
	// drawCounts contains the number of times that each large model has been drawn offscreen without a chain.
	drawCounts map[weak.Pointer[asset.Model]]int
}

type chainRequest struct {
	model         *asset.Model
	instanceCount int
	chain         *lod.Chain
}

func (r *chainRequests) add(model *asset.Model, instanceCount int) {
	r.find(model).instanceCount += instanceCount
}

// find returns a model's request, and adds it if there is none.
func (r *chainRequests) find(model *asset.Model) *chainRequest {
	if r.last >= len(r.list) || r.list[r.last].model != model {
		if r.byModel == nil {
			r.byModel, r.drawCounts = map[*asset.Model]int{}, map[weak.Pointer[asset.Model]]int{}
		}
		var found bool
		if r.last, found = r.byModel[model]; !found {
			r.last, r.byModel[model], r.list = len(r.list), len(r.list), append(r.list, chainRequest{model: model})
		}
	}
	return &r.list[r.last]
}

// resolve sets the chains that the frame is to use.
func (r *chainRequests) resolve(interactive bool, workers *parallel.Pool) {
	for i := range r.list {
		switch request := &r.list[i]; {
		case interactive && request.instanceCount < interactiveWaitCount:
			request.chain = lod.GetBuilder(request.model).Poll()
		case interactive || len(request.model.Indices)/3 <= largeTriangleCount || r.countDraws(request) >= offscreenWaitCount:
			r.awaited = append(r.awaited, request)
		}
	}
	workers.Run((*waitJob)(r), len(r.awaited), 1)
}

func (r *chainRequests) countDraws(request *chainRequest) int {
	key := weak.Make(request.model)
	if r.drawCounts[key] == 0 {
		maps.DeleteFunc(r.drawCounts, func(model weak.Pointer[asset.Model], _ int) bool { return model.Value() == nil })
	} else {
		lod.GetBuilder(request.model).Poll() // A second frame suggests that more will follow.
	}
	r.drawCounts[key] += request.instanceCount
	return r.drawCounts[key]
}

type waitJob chainRequests

func (r *waitJob) Do(_, first, end int) {
	for _, request := range r.awaited[first:end] {
		request.chain = lod.GetBuilder(request.model).Wait()
	}
}

func (r *chainRequests) clear() {
	r.list, r.awaited = resize.Zeroed(r.list, 0), resize.Zeroed(r.awaited, 0)
	clear(r.byModel)
}
