package skinning

import (
	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// A request is a pose that some views need at one level of detail, and that no vertex slot contains. All cores fill
// these in, so that the one which allocates vertex slots need not read the instances.
type request struct {
	level scene.ModelLevel
	pose  *asset.Pose
	key   uint64
	slot  int
	// views has a bit for each view of set that draws it.
	set   *scene.ViewSet
	views uint8
	// first is the first request for this pose and level, and only its vertexSlot counts.
	first      *request
	vertexSlot scene.VertexSlot
}

// requestList has the requests of each chunk that has dynamic instances.
type requestList struct {
	frame   *scene.Frame
	pools   map[*asset.Model]*vertexPool
	chunks  []int
	byChunk [][]request // parallel to chunks, and then one for the domains
}

// A collectJob sets the VertexSlots of the poses that are cached, and lists the others.
type collectJob requestList

func (l *collectJob) Do(_, first, end int) {
	for i := first; i < end; i++ {
		l.byChunk[i] = resize.Zeroed(l.byChunk[i], 0)
		for camera := range l.frame.GetCameraCount() {
			l.byChunk[i] = l.appendRequests(l.byChunk[i], l.frame.GetViewSet(camera), l.chunks[i])
		}
	}
}

// appendRequests does the job for one camera and the chunk with index c.
func (l *collectJob) appendRequests(requests []request, set *scene.ViewSet, c int) []request {
	var recent [scene.ViewCount]*vertexPool
	firstRequest := len(requests)
	for slot := range scene.Slots(c, l.frame.Chunks[c].Dynamic&set.GetVisibleInAnyView(c)) {
		instance := &l.frame.Instances[slot]
		if instance.PoseKey == 0 && instance.Model != nil && instance.Model.DeformedBlocks == 0 {
			continue // No part of it reads a vertex slot.
		}
		for v := range set.GetActiveViews() {
			view := &set.Views[v]
			if view.Chunks[c].Visible&scene.Bit(slot) == 0 {
				continue
			}
			if instance.PoseKey == 0 {
				view.SetVertexSlot(slot, 0)
				continue
			}
			level := scene.ModelLevel{Source: instance.Model, LOD: l.frame.LODs[slot], Level: int(view.Details[slot].Level)}
			model := level.GetModel()
			if recent[v] == nil || recent[v].Model != model {
				recent[v] = l.pools[model]
			}
			if vertexSlot := recent[v].findCached(instance.PoseKey); vertexSlot != 0 || model.DeformedBlocks == 0 {
				view.SetVertexSlot(slot, vertexSlot)
			} else if n := len(requests) - 1; n >= firstRequest && requests[n].slot == slot && requests[n].level == level {
				requests[n].views |= 1 << v
			} else {
				requests = append(requests, request{level: level, pose: instance.Pose, key: instance.PoseKey, slot: slot, set: set, views: 1 << v})
			}
		}
	}
	return requests
}

// An assignJob sets the VertexSlots of the requests.
type assignJob requestList

func (l *assignJob) Do(_, first, end int) {
	for _, requests := range l.byChunk[first:end] {
		for i := range requests {
			r := &requests[i]
			for v := range scene.Slots(0, uint64(r.views)) {
				r.set.Views[v].SetVertexSlot(r.slot, r.first.vertexSlot)
			}
			// Nothing here may keep a model alive.
			r.level, r.pose, r.set = scene.ModelLevel{}, nil, nil
		}
	}
}
