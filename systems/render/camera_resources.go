package render

import (
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// cameraResources is the part of resources that depends on the camera.
type cameraResources struct {
	uniform    trackedBuffer[frameUniform]
	frameGroup *gpu.BindGroup
	// frameScope contains the bind groups that have the camera's lifetime.
	frameScope  resourceScope
	domains     domainCache
	rasterizer  rasterizer
	lights      lightBuffers
	shadowAtlas shadowAtlas
	lighting    lightingGroups
	targets     targets

	// cameraDraws and shadowDraws contain the opaque draws, and the instance indices of the sorted ones too.
	cameraDraws, shadowDraws drawList
	localCasters             localCasterList
	transmissive             transmissiveList
	transparent              transparentList
	outlines                 outlineList
	sprites                  spriteList
	expansion                meshExpansion

	// isSkipped is true if this frame cannot draw the camera at its size. isPending is true until its encoding starts.
	isSkipped, isPending bool
}

func newCameraResources(r *resources) *cameraResources {
	c := &cameraResources{
		uniform: trackedBuffer[frameUniform]{label: "frame", usage: gpu.BufferUniform}, lights: newLightBuffers(), rasterizer: newRasterizer(),
		cameraDraws: newDrawList(isOpaque), shadowDraws: newDrawList(castsShadow),
		localCasters: localCasterList{drawList: newDrawList(castsShadow)},
	}
	c.sprites.spriteBuffers, c.expansion = newSpriteBuffers(r.gpuContext), newMeshExpansion(r.gpuContext)
	c.cameraDraws.expansion, c.shadowDraws.expansion, c.localCasters.expansion = &c.expansion, &c.expansion, &c.expansion
	c.domains.context, c.domains.kernels = r.gpuContext, &r.cullingKernels
	c.outlines.styles = trackedBuffer[outlineStyle]{label: "outline styles", usage: gpu.BufferUniform | gpu.BufferStorage}
	for _, scope := range c.getCameraScopes() {
		scope.context = r.gpuContext
	}
	return c
}

func (c *cameraResources) getCameraScopes() [4]*resourceScope {
	return [...]*resourceScope{&c.frameScope, &c.shadowAtlas.resourceScope, &c.lighting.resourceScope, &c.targets.resourceScope}
}

func (c *cameraResources) getCameraBuffers() [5]flusher {
	return [...]flusher{&c.uniform, &c.cameraDraws.rows, &c.cameraDraws.firstBlocks, &c.shadowDraws.rows, &c.shadowDraws.firstBlocks}
}

func (c *cameraResources) release() {
	c.domains.release()
	c.rasterizer.release()
	c.sprites.release()
	c.expansion.release()
	c.lights.release()
	c.localCasters.release()
	c.transparent.triangles.release()
	c.outlines.styles.release()
	for _, buffer := range c.getCameraBuffers() {
		buffer.release()
	}
	for _, scope := range c.getCameraScopes() {
		scope.release()
	}
}

// setCameraCount creates or releases the resources of the last cameras.
func (r *resources) setCameraCount(count int) {
	for len(r.cameras) < count {
		r.cameras = append(r.cameras, newCameraResources(r))
	}
	for _, camera := range r.cameras[count:] {
		if camera.release(); r.compositor != nil {
			r.compositor.images = nil // which Image would draw again if this frame is skipped
		}
	}
	r.cameras, r.cameraResources = resize.Zeroed(r.cameras, count), r.cameras[0]
}

// selectCamera is scene.Frame.SelectCamera for both the frame and the resources.
func (r *resources) selectCamera(frame *scene.Frame, index int) {
	frame.SelectCamera(index)
	r.cameraResources = r.cameras[index]
}

// encodeCameras encodes the passes of the cameras that have a Target, and then of those that draw to base.screen.
func (r *resources) encodeCameras(base passContext) {
	for _, camera := range r.cameras {
		camera.isPending = !camera.isSkipped
	}
	for i := range r.cameras {
		if base.frame.GetViewSet(i).Camera().Camera.Target != nil {
			r.encodeCamera(&base, i)
		}
	}
	for i := range r.cameras {
		r.encodeCamera(&base, i)
	}
	if r.selectCamera(base.frame, 0); r.compositor != nil {
		r.compositor.encode(r, base.screen)
	}
}

// encodeCamera encodes the camera with this index, unless that has started, after those whose targets it shows.
// In a cycle of cameras, one thus shows the previous frame of the next.
func (r *resources) encodeCamera(base *passContext, index int) {
	camera, frame := r.cameras[index], base.frame
	if !camera.isPending {
		return
	}
	camera.isPending = false
	for i, other := range r.cameras {
		if target := frame.GetViewSet(i).Camera().Camera.Target; other.isPending && target != nil && camera.showsTexture(&r.textures, target) {
			r.encodeCamera(base, i)
		}
	}
	r.selectCamera(frame, index)
	c, view := &r.passes, frame.Camera()
	*c = *base
	if view.Camera.Target != nil {
		c.screen, c.isOffscreen = r.textures.getRendered(view).view, true
	} else if r.compositor != nil {
		c.screen, c.isOffscreen = r.targets.viewport.view, true
	}
	if c.screen == nil { // after a GPU error
		return
	}
	if runPasses(framePasses, c); view.Camera.Target != nil {
		r.textures.updateCopies(view)
	}
}
