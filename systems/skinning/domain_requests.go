package skinning

import (
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// collectDomainRequests does the work of a collectJob for the simplified levels of domains. The GPU selects each
// point's level, so their one pose is needed at all of them. The slot of these requests indexes the frame's Domains.
func (l *requestList) collectDomainRequests() {
	frame, requests := l.frame, resize.Zeroed(l.byChunk[len(l.chunks)], 0)
	frame.DomainVertexSlots = resize.Zeroed(frame.DomainVertexSlots, len(frame.Domains))
	clear(frame.DomainVertexSlots)
	for i, slot := range frame.Domains {
		instance, chain := &frame.Instances[slot], frame.GetPointLevels(slot)
		if chain == nil || instance.PoseKey == 0 || frame.GetVisibleToAnyCamera(slot/scene.ChunkSize)&scene.Bit(slot) == 0 {
			continue
		}
		for index := 1; index < len(chain.Levels); index++ {
			level := scene.ModelLevel{Source: instance.Model, LOD: chain, Level: index}
			model, vertexSlot := level.GetModel(), &frame.DomainVertexSlots[i][index]
			if *vertexSlot = l.pools[model].findCached(instance.PoseKey); *vertexSlot == 0 && model.DeformedBlocks > 0 {
				requests = append(requests, request{level: level, pose: instance.Pose, key: instance.PoseKey, slot: i})
			}
		}
	}
	l.byChunk[len(l.chunks)] = requests
}

// assignDomainSlots sets the DomainVertexSlots of those requests.
func (l *requestList) assignDomainSlots() {
	requests := l.byChunk[len(l.chunks)]
	for _, r := range requests {
		l.frame.DomainVertexSlots[r.slot][r.level.Level] = r.first.vertexSlot
	}
	clear(requests) // Nothing here may keep a model alive.
}
