package render

import "github.com/sinew/sinew/gpu"

// rasterKernels contains the compute rasterizer's layouts and pipelines.
type rasterKernels struct {
	layouts   rasterLayouts
	pipelines map[rasterKey]*gpu.ComputePipeline
}

// rasterLayouts are those of raster_instances.wgsl, raster_item.wgsl and raster_tiles.wgsl.
type rasterLayouts struct{ instances, entityItems, domainItems, tiles *gpu.BindGroupLayout }

type rasterStage uint8

const (
	instanceStage rasterStage = iota
	clusterStage
	shadingStage
	mergeDepthStage
	clearCameraStage
	clearShadowsStage
	rasterStageCount
)

var rasterEntryPoints = [rasterStageCount]struct{ file, entry string }{
	{"raster_instances", "write_instances"}, {"raster", "rasterize_clusters"}, {"raster_shading", "shade_pixels"},
	{"raster_tiles", "merge_scene_depth"}, {"raster_tiles", "clear_camera"}, {"raster_tiles", "clear_shadows"},
}

type rasterKey struct {
	stage           rasterStage
	source          rasterSource
	hasLocalShadows bool
}

func (k *rasterKernels) getLayouts(cache *pipelineCache) *rasterLayouts {
	if k.pipelines == nil {
		const read, write = gpu.BindReadOnlyStorage, gpu.BindStorage
		items := listEntries(gpu.StageCompute, 0, gpu.BindUniform, gpu.BindUniform, read, read, read, read, write, gpu.BindUintTexture)
		items[0].DynamicOffset, items[1].DynamicOffset = true, true
		k.pipelines, k.layouts = map[rasterKey]*gpu.ComputePipeline{}, rasterLayouts{
			instances:   cache.newLayout("raster instances", listEntries(gpu.StageCompute, 0, gpu.BindUniform, read, read, read, read, read, read, write)...),
			entityItems: cache.newLayout("raster entities", items[:len(items)-1]...),
			domainItems: cache.newLayout("raster domains", items...),
			tiles:       cache.newLayout("raster tiles", listEntries(gpu.StageCompute, 0, write)...),
		}
	}
	return &k.layouts
}

// build creates the pipelines that a source needs before it does, so that moving the camera compiles nothing.
func (k *rasterKernels) build(r *resources, source rasterSource) {
	if !r.precompilesPipelines() {
		return
	}
	for stage := range rasterStageCount {
		if stage != instanceStage || source != entitySource {
			k.get(r, stage, source)
		}
	}
	r.pipelines.get(pipelineKey{program: cameraTileProgram})
	r.pipelines.get(pipelineKey{program: shadowTileProgram})
}

// get returns the pipeline of a stage. source matters only to clusterStage and shadingStage.
func (k *rasterKernels) get(r *resources, stage rasterStage, source rasterSource) *gpu.ComputePipeline {
	key := rasterKey{stage: stage, hasLocalShadows: stage == shadingStage && r.lights.features&hasLocalShadows != 0}
	if stage == clusterStage || stage == shadingStage {
		key.source = source
	}
	pipeline, built := k.pipelines[key]
	if !built {
		pipeline = k.newPipeline(r.pipelines, key)
		k.pipelines[key] = pipeline
	}
	return pipeline
}

func (k *rasterKernels) newPipeline(cache *pipelineCache, key rasterKey) *gpu.ComputePipeline {
	l, own, entryPoint := &cache.layouts, k.getLayouts(cache), rasterEntryPoints[key.stage]
	desc, includes := gpu.ComputePipelineDesc{Label: entryPoint.entry, Entry: entryPoint.entry, Constants: map[string]float64{}}, []string(nil)
	switch key.stage {
	case instanceStage:
		desc.Layouts = groupLayouts{l.frame, l.empty, own.instances}
	case clusterStage, shadingStage:
		desc.Layouts, includes = groupLayouts{l.frame, l.mesh, own.entityItems}, []string{"render/raster_entity.wgsl"}
		if key.source != entitySource {
			desc.Layouts[2], includes[0], desc.Constants["HAS_POINT_POSES"] = own.domainItems, "render/raster_domain.wgsl", float64(toBit(key.source == posedDomainSource))
		}
	case mergeDepthStage:
		desc.Layouts = groupLayouts{l.frame, own.tiles, l.depth}
	default:
		desc.Layouts = groupLayouts{l.frame, own.tiles}
	}
	if key.stage == shadingStage {
		// One pipeline has the features of every material, which it tests as it runs.
		desc.Layouts = append(desc.Layouts, l.lighting)
		desc.Constants["HAS_EXTRA_MAPS"], desc.Constants["HAS_ANIMATED_UVS"], desc.Constants["HAS_LOCAL_SHADOWS"] = 1, 1, float64(toBit(key.hasLocalShadows))
	}
	desc.Shader = cache.getShader(entryPoint.file, includes...)
	pipeline, err := cache.context.device.NewComputePipeline(desc)
	return track(&cache.resourceScope, pipeline, err)
}

// describeTilePipeline describes cameraTileProgram or shadowTileProgram.
func (l *layouts) describeTilePipeline(p program) gpu.RenderPipelineDesc {
	desc := gpu.RenderPipelineDesc{
		Layouts: groupLayouts{l.frame, l.rasterComposite}, Vertex: "vs_tile", Fragment: "fs_shadows", Topology: gpu.TriangleStrip,
		Depth: gpu.DepthState{Format: DepthFormat, Compare: gpu.CompareAlways}, Constants: map[string]float64{"VIEW": 1},
	}
	if p == cameraTileProgram {
		desc.Fragment, desc.Targets, desc.Samples, desc.Constants = "fs_camera", []gpu.Target{{Format: ColorFormat}}, Samples, nil
	}
	return desc
}
