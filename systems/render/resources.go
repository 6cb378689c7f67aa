package render

import (
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// resources is all that a renderer has created on the GPU, and the draw lists that refer to it.
type resources struct {
	*gpuContext
	pipelines *pipelineCache
	textures  textureCache
	models    modelCache
	instances instanceBuffer

	// cameraResources is that of the frame's selected camera, and cameras is parallel to all of the frame's.
	*cameraResources
	cameras []*cameraResources
	// compositor is nil unless a camera has a Viewport.
	compositor *compositor

	throttleBuffer   *gpu.Buffer
	cullingKernels   cullingKernels
	expansionKernels expansionKernels
	rasterKernels    rasterKernels
	environmentMap   environmentMap
	bvhs             bvhBuffer
	postShaders      postShaderCache
	overlay          overlayList
	debugLines       lineList
	sortedSlots      []int
	// passes is kept here since a local would escape to the heap.
	passes passContext
	// lastEnvironment is that of the frame in the targets, which Image presents again.
	lastEnvironment components.Environment
}

func newResources(c *gpuContext) *resources {
	pipelines := newPipelineCache(c)
	r := &resources{
		gpuContext: c, pipelines: pipelines, textures: textureCache{pipelines: pipelines},
		throttleBuffer: pipelines.newBuffer(gpu.BufferDesc{Label: "throttle", Size: 4, Usage: gpu.BufferUniform}),
	}
	r.models = modelCache{context: c, textures: &r.textures}
	r.instances.initialize(c, &r.models)
	r.overlay.quads = trackedBuffer[quad]{label: "overlay", usage: gpu.BufferVertex}
	r.postShaders = postShaderCache{byName: map[string]*postShaderEntry{}, values: trackedBuffer[postValues]{label: "post shader values", usage: gpu.BufferUniform}}
	for _, scope := range r.getScopes() {
		scope.context = c
	}
	r.setCameraCount(1)
	return r
}

func (r *resources) getScopes() [3]*resourceScope {
	return [...]*resourceScope{&r.pipelines.resourceScope, &r.environmentMap.resourceScope, &r.bvhs.resourceScope}
}

type flusher interface {
	flush(*gpuContext)
	release()
}

func (r *resources) getBuffers() [4]flusher {
	return [...]flusher{&r.instances.materials, &r.instances.meshes, &r.instances.shapes, &r.overlay.quads}
}

func (r *resources) release() {
	for _, camera := range r.cameras {
		camera.release()
	}
	r.compositor.release()
	r.models.release()
	r.textures.release()
	r.postShaders.release()
	r.instances.shapeGroup.release()
	r.instances.shaders.release()
	r.debugLines.lines.release()
	for _, buffer := range r.getBuffers() {
		buffer.release()
	}
	for _, scope := range r.getScopes() {
		scope.release()
	}
}

// updateInstances does the work that uses every core, before skinning takes them.
func (r *resources) updateInstances(frame *scene.Frame) {
	r.models.releaseCollected()
	r.textures.releaseCollected()
	r.models.allocateVertexPools(frame)
	r.instances.update(frame)
	r.setCameraCount(frame.GetCameraCount())
	for i := range r.cameras {
		r.selectCamera(frame, i)
		r.outlines.updateMasks(frame)
		r.shadowAtlas.dirty = r.shadowAtlas.dirty || len(frame.Uploads) > 0
		r.cameraDraws.sortPartitions(&r.instances, frame.Views[:1], frame.Reordered, frame.Workers)
		r.shadowDraws.sortPartitions(&r.instances, frame.Views[1:scene.LocalShadowView], frame.Reordered, frame.Workers)
		r.lights.update(r.gpuContext, frame)
	}
	r.selectCamera(frame, 0)
}

// prepare completes the draw lists, and uploads what has changed.
func (r *resources) prepare(frame *scene.Frame, env *components.Environment) {
	r.uploadUpdates()
	if r.environmentMap.allocate(env.Image, &r.textures) {
		for _, camera := range r.cameras {
			camera.lighting.release()
		}
	}
	// Procgen has only now found what each domain draws.
	r.instances.updateDomains(frame)
	r.postShaders.prepare(r, &env.PostEffect)
	r.overlay.build(frame.Overlay.Quads, &r.textures)
	r.debugLines.upload(r.gpuContext, frame.DebugLines.Lines)
	r.bvhs.beginFrame()
	for i, camera := range r.cameras {
		if r.selectCamera(frame, i); !camera.isSkipped {
			r.prepareCamera(frame, env)
		}
	}
	r.selectCamera(frame, 0)
	r.prepareCompositor(frame, env)

	for _, buffer := range r.getBuffers() {
		buffer.flush(r.gpuContext)
	}
	if r.stats.UploadedBytes == 0 {
		// Waiting for the staging ring is what keeps the CPU from queueing frames without end.
		clear(r.upload(r.throttleBuffer, 0, 4))
		r.stats.UploadedBytes = 0
	}
}

// prepareCamera is the part of prepare for the selected camera.
func (r *resources) prepareCamera(frame *scene.Frame, env *components.Environment) {
	camera := frame.Camera()
	if r.targets.resize(camera.Width, camera.Height, r.pipelines) {
		r.lighting.release()
	}
	if r.shadowAtlas.allocate(frame) {
		r.lighting.release()
	}
	if r.lights.flush(r.gpuContext) {
		r.lighting.release()
	}
	pointsChanged := r.domains.update(r, frame)
	r.cameraDraws.build(&r.instances, &r.domains, frame, frame.Views[:1])
	castersChanged := r.shadowDraws.build(&r.instances, &r.domains, frame, frame.Views[1:scene.LocalShadowView]) || pointsChanged
	r.shadowAtlas.invalidate(&frame.Shadows, castersChanged || r.instances.isDirty())
	r.buildSortedLists(frame)
	r.outlines.build(r, frame)
	uniform := newFrameUniform(frame, env, &r.lights)
	r.shadowAtlas.describe(&uniform)
	uniform.time = r.prepareShaders(frame)
	r.uniform.set(0, &uniform)
	r.localCasters.build(r, frame)
	r.expansion.upload(r)

	for _, buffer := range r.getCameraBuffers() {
		buffer.flush(r.gpuContext)
	}
	r.rasterizer.update(r, frame)
	if r.frameGroup == nil {
		r.frameGroup = r.frameScope.newGroup("frame", r.pipelines.layouts.frame, gpu.Entry{Buffer: r.uniform.buffer})
	}
}

// buildSortedLists lists the visible glass and blended parts, whose order depends on the camera.
func (r *resources) buildSortedLists(frame *scene.Frame) {
	view, instances := &frame.Views[0], &r.instances
	r.transmissive.reset(&view.Camera)
	r.transparent.reset(&view.Camera)
	r.sortedSlots = frame.AppendInOrder(r.sortedSlots[:0], func(c int) uint64 { return instances.chunks[c].sorted & view.Chunks[c].Visible })
	for _, slot := range r.sortedSlots {
		instance, allocation := &frame.Instances[slot], &instances.allocations[slot]
		if row := allocation.shapeRow(); row >= 0 && instances.shapeEntries[row].flags&isTransmissive != 0 {
			r.transmissive.addShape(instance, row, &instances.shapes.rows[row], &instances.shapeEntries[row])
		} else if row >= 0 && instances.shapeEntries[row].flags&isBlended != 0 {
			r.transparent.addShape(instance, row, &instances.shapeEntries[row])
		}
		for row := allocation.first; row < allocation.first+allocation.count && (instance.Domain == nil || instance.Points != nil); row++ {
			entry, data, flags := &instances.entries[row], &instances.meshes.rows[row], instances.entries[row].flags
			if flags&(isTransmissive|isBlended) == 0 {
				continue
			}
			var item drawItem
			if item.set(entry.batch, row, frame, view, slot); flags&isBlended != 0 {
				item.rowOffset = r.expansion.getRowOffset(slot, row-allocation.first, row)
				r.transparent.add(&item, instance, data)
				continue
			}
			// Only the back faces have the grain's perturbed normals, and only level 0 has a BVH.
			if flags&isSolid != 0 && item.level == 0 && instances.materials.rows[entry.material].grain[0] == 0 {
				if item.bvh = r.bvhs.request(instance, entry.batch.model, int(row-allocation.first)); item.bvh != nil {
					flags &^= isSolid
				}
			}
			r.transmissive.addMesh(item, instance, data, flags)
		}
	}
	r.addSprites(frame)
	r.transmissive.sortAndBatch(&r.cameraDraws)
	r.transparent.sortAndBatch(&r.cameraDraws, &r.transmissive, &r.sprites)
	r.sprites.upload(r)
}
