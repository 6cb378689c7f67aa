package render

import (
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
)

// A renderPhase is a way of drawing meshes and shapes, with pipelines of its own.
type renderPhase uint8

const (
	opaquePhase renderPhase = iota
	// specializedPhase replaces opaquePhase for a draw that needs only its variant's features.
	specializedPhase
	// depthPhase is the depth prepass of opaque meshes.
	depthPhase
	transparentPhase
	// The outline phases draw into the outline mask. Their pipelines are built when they are first needed.
	outlinePhase
	throughWallsOutlinePhase
	backFacePhase
	transmissionDepthPhase
	transmissionPhase
	// bvhTransmissionPhase replaces transmissionPhase for a mesh that is traced against its own triangles.
	bvhTransmissionPhase
	shadowPhase
	// localShadowPhase draws the casters of point and spot lights. Its pipelines are built when they are first needed.
	localShadowPhase
	phaseCount
)

func (p renderPhase) hasShapes() bool {
	return p == opaquePhase || p == transparentPhase || p.isOutline() || p == transmissionPhase || p == shadowPhase
}

func (p renderPhase) isLit() bool {
	return p == opaquePhase || p == transparentPhase || p == transmissionPhase || p == bvhTransmissionPhase
}

func (p renderPhase) isShadow() bool { return p == shadowPhase || p == localShadowPhase }

// A pipelineVariant is what a draw's pipeline depends on that no Material component can change, except by starting to fade, by its
// alpha mode or by its material shader.
type pipelineVariant struct {
	program  program
	mirrored bool
	topology asset.Topology
	// hasPointPoses is true for a domain whose points each have a pose.
	hasPointPoses bool
	features      shaderFeatures
	layers        layerSet
	alpha         asset.AlphaMode
	equation      blendEquation
	shader        *shaderProgram // nil without a material shader
}

// shaderFeatures selects the code that a pipeline contains, through the WGSL overrides in featureOverrides.
type shaderFeatures uint16

const (
	hasExtraMaps shaderFeatures = 1 << iota // more than a colour map
	hasColorMap
	hasSecondUVSet
	hasVertexColors
	hasGloss
	hasNormalMap
	// isGeneral adds what no model needs of itself: bump noise, and windings that vary within a part.
	isGeneral
	// hasLocalShadows depends on the scene's lights, and on no material.
	hasLocalShadows
	hasAnimatedUVs
	hasNoNormals // points or lines, which are then unlit
	hasTangents
	hasMorphedAttributes
	// generalFeatures are those of every pipeline but specializedPhase's.
	generalFeatures = hasColorMap | hasSecondUVSet | hasVertexColors | hasGloss | hasNormalMap | isGeneral
)

var featureOverrides = [...]string{
	"HAS_EXTRA_MAPS", "HAS_COLOR_MAP", "HAS_SECOND_UV_SET", "HAS_VERTEX_COLORS", "HAS_GLOSS", "HAS_NORMAL_MAP", "IS_GENERAL", "HAS_LOCAL_SHADOWS", "HAS_ANIMATED_UVS", "HAS_NO_NORMALS",
	"HAS_TANGENTS", "HAS_MORPHED_ATTRIBUTES",
}

// variantPipelines contains a variant's pipeline for each phase, without and with back-face culling.
type variantPipelines [phaseCount][2]*gpu.RenderPipeline

// hasPhase reports whether the variant has pipelines for a phase.
func (v pipelineVariant) hasPhase(phase renderPhase) bool {
	switch {
	case phase.isOutline() || phase == localShadowPhase:
		return false
	case v.topology != asset.Triangles && phase != opaquePhase && phase != specializedPhase && phase != transparentPhase:
		return false
	case v.shader != nil && phase >= backFacePhase && phase <= bvhTransmissionPhase:
		return false // Glass has no material shader.
	case phase == transparentPhase:
		return v.alpha == asset.AlphaBlend
	case v.equation != straightEquation:
		return phase == shadowPhase && !v.equation.isCommutative()
	case v.program == shapeProgram:
		return phase.hasShapes()
	case phase == specializedPhase:
		return v.alpha == asset.AlphaOpaque && v.layers.selectFor(opaquePhase) == 0
	}
	return v.program == meshProgram || phase != bvhTransmissionPhase && phase != depthPhase
}

// getFrameVariant returns the variant of a draw under the frame's lights.
func (r *resources) getFrameVariant(d *draw) pipelineVariant {
	variant := d.getVariant()
	variant.features |= r.lights.features
	return variant
}

// precompilesPipelines is false where pipelines compile one at a time, and one for glass may take seconds or, with FXC,
// minutes. There each is built when a draw first needs it.
func (c *gpuContext) precompilesPipelines() bool {
	backend := c.device.Adapter().Backend
	return backend != "WebGPU" && backend != "D3D12"
}

// buildPipelines builds all that the frame's draws lack in one concurrent compilation. A variant gets the pipelines of
// every phase, glass included, so that changing a Material compiles nothing.
func (c *passContext) buildPipelines() {
	keys, added := []pipelineKey{c.getPresentKey()}, map[pipelineVariant]bool{}
	for _, program := range []program{
		skyboxProgram, environmentProgram, environmentMipProgram, prefilterProgram, copyProgram, firstMipProgram, nextMipProgram, downsampleDepthProgram, smoothDepthProgram,
	} {
		keys = append(keys, pipelineKey{program: program})
	}
	// Glass needs a resolved image to present.
	keys = append(keys, pipelineKey{program: presentProgram, format: c.screen.Format(), toneMap: getToneMap(c.environment)})
	draws := slices.Concat(c.cameraDraws.draws, c.shadowDraws.draws, c.localCasters.draws, c.transparent.behindGlass, c.transparent.beforeGlass)
	for _, layer := range c.transmissive.layers {
		draws = append(draws, layer.draws...)
	}
	for i := range draws {
		if v := c.getFrameVariant(&draws[i]); c.pipelines.variants[v] == nil && !added[v] {
			added[v] = true
			for phase := range phaseCount {
				if v.hasPhase(phase) {
					keys = append(keys, v.getKey(phase, false), v.getKey(phase, true))
				}
			}
		}
	}
	if c.precompilesPipelines() {
		c.pipelines.build(keys...)
	}
	for v := range added {
		built := new(variantPipelines)
		for phase := range phaseCount {
			built[phase] = [2]*gpu.RenderPipeline{c.pipelines.pipelines[v.getKey(phase, false)], c.pipelines.pipelines[v.getKey(phase, true)]}
		}
		c.pipelines.variants[v] = built
	}
}

// getKey leaves out what makes no difference in a phase, so that variants share pipelines.
func (v pipelineVariant) getKey(phase renderPhase, culled bool) pipelineKey {
	key := pipelineKey{program: v.program, phase: phase, features: generalFeatures, shader: v.shader, hasPointPoses: v.hasPointPoses}
	if phase == transparentPhase {
		key.equation = v.equation
	}
	switch {
	case v.program == shapeProgram:
	case phase.isShadow():
		key.alpha = min(v.alpha, asset.AlphaMask)
	case phase == opaquePhase || phase == transparentPhase || phase.isOutline():
		key.mirrored, key.culled, key.features, key.alpha = v.mirrored, culled, v.features|generalFeatures, v.alpha
	case phase == specializedPhase:
		// A domain's points may have colours.
		key.phase, key.mirrored, key.culled, key.features = opaquePhase, v.mirrored, culled, v.features|hasVertexColors*shaderFeatures(toBit(v.program == domainProgram))
	case phase == depthPhase:
		key.mirrored, key.culled = v.mirrored && culled, culled
	default:
		key.mirrored = v.mirrored
	}
	if phase != depthPhase && phase != backFacePhase && (!phase.isShadow() || v.alpha != asset.AlphaOpaque) {
		key.features |= v.features & hasAnimatedUVs
	}
	if key.layers = v.layers.selectFor(key.phase); key.layers&hasTransmission != 0 {
		// Beside refraction these cost little, so materials share a pipeline, which is slow to compile.
		key.features, key.alpha = key.features|hasExtraMaps, max(v.alpha, asset.AlphaMask)
	}
	if key.topology = v.topology; v.topology != asset.Triangles {
		// The derivatives along a line give no tangent frame.
		key.mirrored, key.culled, key.features = false, false, key.features&^(hasNormalMap*shaderFeatures(toBit(v.features&hasTangents == 0)))
	}
	if key.features = key.features&^hasTangents | v.features&hasMorphedAttributes; key.phase.isLit() && (key.features&hasExtraMaps != 0 || key.layers != 0) {
		key.features |= v.features & hasTangents
	}
	if key.features &^= hasLocalShadows; key.phase.isLit() {
		key.features |= v.features & hasLocalShadows
	}
	return key
}

func describeInstanceStream(location int) gpu.VertexLayout {
	return gpu.VertexLayout{Stride: 4, PerInstance: true, Attributes: []gpu.VertexAttribute{{Location: location, Format: gpu.VertexUint32}}}
}

// describeScenePipeline describes the pipelines of meshes and shapes.
func (l *layouts) describeScenePipeline(key pipelineKey) (file string, desc gpu.RenderPipelineDesc) {
	file, desc = "mesh_entity", gpu.RenderPipelineDesc{
		Layouts: groupLayouts{l.frame, l.mesh, l.empty, l.lighting}, Vertex: "vs", Fragment: "fs",
		Buffers: []gpu.VertexLayout{describeInstanceStream(0), describeInstanceStream(4), attributeLayout}, Clockwise: key.mirrored,
		Targets: []gpu.Target{{Format: ColorFormat}}, Depth: gpu.DepthState{Format: DepthFormat, Compare: DepthCompare}, Samples: Samples,
		Constants: map[string]float64{"ALPHA_TESTED": float64(toBit(key.alpha != asset.AlphaOpaque))},
	}
	for bit, name := range featureOverrides {
		desc.Constants[name] = float64(key.features >> bit & 1)
	}
	describeStreamWords(key.features, &desc)
	if key.culled {
		desc.Cull = gpu.CullBack
	}
	if l.describePhase(key, &desc); key.layers != 0 {
		describeLayers(key, &desc)
	}
	switch key.program {
	case domainProgram:
		// The instances are the points, and all read one instance index.
		file, desc.Layouts[2], desc.Buffers[0].Stride, desc.Buffers[1].Stride = "mesh_domain", l.points, 0, 0
		desc.Constants["HAS_POINT_POSES"] = float64(toBit(key.hasPointPoses))
		if key.phase == transmissionPhase {
			desc.Layouts[3] = l.lightingWithTransmission
		}
	case shapeProgram:
		file, desc.Layouts[1], desc.Buffers = "shape", l.shapes, desc.Buffers[:1]
		desc.Constants = map[string]float64{"HAS_LOCAL_SHADOWS": desc.Constants["HAS_LOCAL_SHADOWS"]}
		desc.Topology, desc.Cull = gpu.TriangleStrip, gpu.CullFront
	default:
	}
	if key.topology != asset.Triangles {
		describeTopology(key.topology, &desc)
	}
	if key.equation != straightEquation {
		desc.Constants["BLEND_EQUATION"] = float64(key.equation)
	}
	return file, desc
}

func (l *layouts) describePhase(key pipelineKey, desc *gpu.RenderPipelineDesc) {
	switch key.phase {
	case opaquePhase:
		desc.Fragment = map[asset.AlphaMode]string{asset.AlphaOpaque: "fs", asset.AlphaMask: "fs_mask", asset.AlphaBlend: "fs_opaque_texels"}[key.alpha]
		if key.alpha == asset.AlphaBlend {
			applyDepthBias(desc, 1)
		}
	case depthPhase:
		// It lies just behind the surface, so that the opaque phase passes the same test as without it.
		desc.Vertex, desc.Fragment, desc.Targets[0].NoWrite = "vs_depth", "fs_depth", true
		applyDepthBias(desc, -8)
	case transparentPhase:
		desc.Fragment, desc.Targets[0].Blend, desc.Depth.NoWrite = "fs_blend", key.equation.getBlend(), true
		applyDepthBias(desc, 2) // Translucent pixels are also drawn over the opaque pixels of a coplanar blended surface.
	case outlinePhase, throughWallsOutlinePhase:
		l.describeOutlinePhase(key, desc)
	case backFacePhase:
		desc.Fragment, desc.Cull, desc.Samples = "fs_back_face", gpu.CullFront, 1
		desc.Targets = []gpu.Target{{Format: gpu.RGBA16Float}, {Format: gpu.RG32Uint}}
	case transmissionDepthPhase:
		desc.Fragment, desc.Targets[0].NoWrite = "fs_depth", true
	case transmissionPhase, bvhTransmissionPhase:
		desc.Constants["USES_BVH"] = float64(toBit(key.phase == bvhTransmissionPhase))
		desc.Fragment, desc.Layouts[2], desc.Depth.Compare = "fs_glass", l.transmission, gpu.CompareGreaterEqual
		// A mesh's depth is there already, and writing it again would disable the early depth test, as the shader may discard.
		desc.Depth.NoWrite = key.program != shapeProgram
	default:
		desc.Vertex, desc.Fragment, desc.Layouts, desc.Targets, desc.Samples = "vs_shadow", "", desc.Layouts[:3], nil, 1
		if desc.Depth.SlopeBias = -1; key.program == shapeProgram || key.alpha != asset.AlphaOpaque {
			desc.Fragment = "fs_shadow"
		}
		if key.phase == localShadowPhase {
			desc.Layouts = append(desc.Layouts, l.shadowMaps)
			// A slope bias would let light through a wall that it grazes, so receivers have all of the bias.
			if desc.Vertex, desc.Depth.SlopeBias = "vs_local_shadow", 0; key.program == shapeProgram {
				desc.Fragment = "fs_local_shadow"
			}
		}
	}
}

// applyDepthBias makes a surface pass the depth test against a coplanar one with a lower layer, whatever the two
// triangulations. Opaque surfaces are layer 0. Each term bounds one source of error in the interpolated depth.
func applyDepthBias(desc *gpu.RenderPipelineDesc, layer int32) {
	// Rounding of the depth itself, in units in the last place.
	desc.Depth.Bias = 4 * layer
	// Snapping of vertices to 1/256 pixel.
	desc.Depth.SlopeBias = float32(layer) / 32
	// Rounding of the vertices of a mesh that is a few hundred times larger than its distance.
	desc.Constants["DEPTH_OFFSET"] = float64(layer) / (1 << 16)
}
