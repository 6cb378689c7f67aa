package render

import (
	"math/bits"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

// faceCullingJob is laid out as the start of FaceCullingJob in face_culling.wgsl.
type faceCullingJob struct {
	center                                       mgl32.Vec3
	radius                                       float32
	pointCount, partCount, lightCount, listCount uint32
	maxDisplacement                              float32
	_                                            [3]uint32
}

// cullingLight is laid out as CullingLight in face_culling.wgsl.
type cullingLight struct {
	position                  mgl32.Vec4 // w is the range
	axes                      [3]mgl32.Vec4
	lateralScale, borderSlope float32
	faces, firstList          uint32
}

// faceLists contains the indices of a domain's points that cast into each dirty face of the local shadow maps.
type faceLists struct {
	resourceScope
	job                     faceCullingJob
	jobBuffer, draws        *gpu.Buffer
	cullingGroup, drawGroup *gpu.BindGroup
}

// allocate creates the buffers for a model of partCount parts, unless they exist.
func (f *faceLists) allocate(r *resources, d *domain, partCount int) {
	if f.objects != nil && int(f.job.partCount) == partCount {
		return
	}
	// At maxIndexCount, the lengths of all the lists still add up to a u32.
	const maxListCount, maxIndexCount, indicesPerPoint = scene.MaxLocalShadows * scene.CubeFaceCount, 2 << 20, 64
	f.release()
	f.context = r.gpuContext
	newStorage := func(label string, size int, usage gpu.BufferUsage) *gpu.Buffer {
		return f.newBuffer(gpu.BufferDesc{Label: label, Size: size, Usage: gpu.BufferStorage | usage})
	}
	f.jobBuffer = newStorage("face culling job", int(unsafe.Sizeof(f.job)+scene.MaxLocalShadows*unsafe.Sizeof(cullingLight{})), 0)
	f.draws = newStorage("face draws", maxListCount*partCount*drawArgumentsSize, gpu.BufferIndirect)
	directory := newStorage("face list directory", maxListCount*listAlignment, gpu.BufferUniform)
	indices := newStorage("face lists", 4*min(indicesPerPoint*d.points.Count, maxIndexCount), 0)
	kernels := r.domains.kernels
	kernels.buildFaceStages(r.pipelines)
	f.cullingGroup = f.newGroup("face culling", kernels.layout, d.getCullingEntries(f.jobBuffer, newStorage("face list allocator", 4, 0), directory, indices, f.draws)...)
	f.drawGroup = f.newGroup("points", r.pipelines.layouts.points, d.getDrawEntries(indices, directory)...)
}

// upload sends the job that lists the points of d for the faces of lights, and the draws of level for each list.
func (f *faceLists) upload(r *resources, d *domain, job faceCullingJob, lights []cullingLight, level *model) {
	f.allocate(r, d, len(level.parts))
	f.job = job
	memory := r.upload(f.jobBuffer, 0, int(unsafe.Sizeof(job))+len(gpu.Bytes(lights)))
	copy(memory[copy(memory, gpu.BytesOf(&f.job)):], gpu.Bytes(lights))
	arguments := gpu.Slice[drawArguments](r.upload(f.draws, 0, int(job.listCount)*len(level.parts)*drawArgumentsSize))
	for i := range arguments {
		arguments[i] = getDrawArguments(level, i%len(level.parts))
	}
}

// With fewer triangles than this in a domain, drawing every point in each face is about as quick as an indirect draw.
const minFaceCulledTriangleCount = 4 << 10

// addDomain adds an item for each part of the domain in slot, in each dirty face that it covers.
func (l *localCasterList) addDomain(r *resources, frame *scene.Frame, slot int) {
	instance, allocation, view := &frame.Instances[slot], &l.instances.allocations[slot], &frame.Views[scene.LocalShadowView]
	firstItem, triangleCount := len(l.items), 0
	for row := allocation.first; row < allocation.first+allocation.count && view.IsVisible(slot); row++ {
		item, entry := drawItem{drawState: drawState{scissor: scene.LocalShadowView}}, &l.instances.entries[row]
		if entry.flags&castsShadow == 0 {
			continue
		}
		if item.set(entry.batch, row, frame, view, slot); item.getTriangleCount() > 0 {
			item.rowOffset = l.expansion.getRowOffset(slot, row-allocation.first, row)
			for i, m := range frame.LocalShadows.Maps {
				l.addItems(&item, i, getDirtyFaces(m, slot), 0)
			}
			triangleCount += item.getTriangleCount()
		}
	}
	items, points := l.items[firstItem:], instance.Points
	if len(items) == 0 || points.Model != nil || items[0].rowOffset != 0 || points.Count*triangleCount < minFaceCulledTriangleCount {
		return
	}
	job := faceCullingJob{maxDisplacement: instance.MaxDisplacement}
	l.lights = l.lights[:0]
	for _, m := range frame.LocalShadows.Maps {
		if faces := getDirtyFaces(m, slot); faces != 0 {
			l.lights = append(l.lights, cullingLight{m.Position.Vec4(m.Range), padColumns(m.Axes), m.Axes.Row(0).Len(), m.GetBorderSlope(), faces, job.listCount})
			job.listCount += uint32(bits.OnesCount32(faces))
		}
	}
	for i := range items {
		items[i].faceList = 1 + i%int(job.listCount)
	}
	level, _ := items[0].getGeometry()
	job.center, job.radius = getPointSphere(instance)
	job.radius *= 1 + 2*getLevelMargin(frame, slot, items[0].level)
	job.pointCount, job.partCount, job.lightCount = uint32(points.Count), uint32(len(level.parts)), uint32(len(l.lights))
	d := r.domains.byPoints[points]
	d.faceLists.upload(r, d, job, l.lights, level)
	l.culledDomains = append(l.culledDomains, &d.faceLists)
}

// faceStages lists the entry points of face_culling.wgsl.
var faceStages = [...]string{"count_points", "allocate_lists", "append_points"}

// buildFaceStages creates the pipelines of faceStages, unless they exist.
func (k *cullingKernels) buildFaceStages(cache *pipelineCache) {
	for i := 0; i < len(faceStages) && k.facePipelines[i] == nil; i++ {
		k.facePipelines[i] = k.newPipeline(cache, "face_culling", faceStages[i])
	}
}

// encodeFaceCulling fills the lists of domains.
func (c *passContext) encodeFaceCulling(domains []*faceLists) {
	pass := c.beginCullingPass("face culling")
	for i, pipeline := range c.domains.kernels.facePipelines {
		pass.SetPipeline(pipeline)
		for _, lists := range domains {
			invocationCounts := [len(faceStages)]uint32{lists.job.pointCount, lists.job.listCount, lists.job.pointCount}
			x, y := getPointWorkgroups(int(invocationCounts[i]), 0)
			pass.SetBindGroup(2, lists.cullingGroup)
			pass.Dispatch(x, y, 1)
		}
	}
	pass.End()
}
