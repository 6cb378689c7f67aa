package render

import (
	"cmp"
	"fmt"
	"hash/maphash"
	"iter"
	"math"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
)

// materialData is a row of the material table, laid out as in material.wgsl.
type materialData struct {
	color                                 mgl32.Vec4
	specular, shininess, modelColorWeight float32
	shader                                uint32
	bump                                  mgl32.Vec2
	cutoff                                float32
	maps                                  uint32
	pbr                                   mgl32.Vec4
	emissive, entityEmissive, reflectance mgl32.Vec4
	// The ten parameters of glass.
	ior, dispersion, roughness, solid float32
	anisotropy, tint                  mgl32.Vec4
	reflection, grain                 mgl32.Vec2
	highlight, transmission           float32
	layerRow, isSingleSided           uint32
	animatedUVs                       animatedUVs
	// The rest is for a material shader.
	bindPoseTransform mgl32.Vec4
	shaderValues      [asset.MaxShaderComponents]uint32
}

// The values of a material's shader, as in lighting.wgsl. Lambert is phong without a highlight.
const (
	phongShader = iota
	pbrShader
	unlitShader
)

// The nonzero values of materialData.solid, as in material.wgsl.
const (
	tracedVolume = 1 // it extends to the back face
	bakedVolume  = 2 // it has the material's thickness
)

// materialFlags says which passes a material needs.
type materialFlags uint16

const (
	isTransmissive  materialFlags = 1 << iota
	isSolid                       // a mesh needs its back faces drawn
	blursBackground               // roughness or anisotropy
	isCulled                      // its back faces are not drawn
	isBlended
	isOpaque // it is drawn in the opaque phase
	castsShadow
	// needsGeneralShader marks what an entity or a pose adds to the features of its model's material.
	needsGeneralShader
	hasMaterialShader
	isOutlined
)

// A materialSource identifies one of a model's own materials, or the one that shapes have. None is 0.
type materialSource uint64

// materialParams is the bytes of a components.Material after its Color, Fade and Outline, which are per instance, so that instances
// that differ only in colour share a row. Unlike floats, bytes equal themselves when they are NaN.
type materialParams [unsafe.Sizeof(components.Material{}) - unsafe.Offsetof(components.Material{}.Shader)]byte

type materialKey struct {
	source materialSource
	params materialParams
}

var materialSeed = maphash.MakeSeed()

func (k *materialKey) computeHash() uint64 {
	return maphash.Bytes(materialSeed, k.params[:]) ^ uint64(k.source)
}

type materialRow struct {
	key              materialKey
	lastFrame        uint64 // a frame that drew with it: the last one, unless inUse has it
	flags            materialFlags
	hasDefaultParams bool
	alphaMode        components.AlphaMode // never AlphaAuto
	// shader is nil without a material shader. custom keeps alive the assets whose addresses key contains, so that none is reused.
	shader *materialShader
	custom components.CustomShader
	// next is the row that continues its animated UV transforms, if hasNext is true.
	hasNext bool
	next    uint32
}

// A materialTable gives each pair of a model's material and an entity's a row, which it keeps while it is in use.
type materialTable struct {
	trackedBuffer[materialData]
	entries []materialRow
	// byHash is keyed by hash, since a map allocates each key that is as large as a materialKey.
	byHash map[uint64]uint32
	free   []uint32
	// sweepThreshold is the number of rows at which unused ones are next looked for.
	sweepThreshold int
	inUse          iter.Seq[uint32]
}

func newMaterialTable(inUse iter.Seq[uint32]) materialTable {
	buffer := trackedBuffer[materialData]{label: "materials", usage: gpu.BufferStorage}
	return materialTable{trackedBuffer: buffer, byHash: map[uint64]uint32{}, sweepThreshold: minRowCount, inUse: inUse}
}

var noMaterial components.Material

func getParams(m *components.Material) *materialParams {
	return (*materialParams)(unsafe.Pointer(&m.Shader))
}

func computeMaterialKey(source materialSource, entity *components.Material) materialKey {
	return materialKey{source, *getParams(cmp.Or(entity, &noMaterial))}
}

// find returns the row for a model's material under an entity's, which may be nil. It changes nothing, and tries the
// previous row first.
func (t *materialTable) find(source materialSource, entity *components.Material, previous uint32) (index uint32, known bool) {
	if int(previous) < len(t.entries) {
		if row := &t.entries[previous]; row.key.source == source && (entity == nil && row.hasDefaultParams || entity != nil && row.key.params == *getParams(entity)) {
			return previous, true
		}
	}
	key := computeMaterialKey(source, entity)
	index, known = t.byHash[key.computeHash()]
	return index, known && t.entries[index].key == key
}

// addMaterial makes the row that find did not know. bindPoseTransform is that of the model.
func (b *instanceBuffer) addMaterial(source materialSource, own *asset.Material, entity *components.Material, bindPoseTransform mgl32.Vec4) uint32 {
	entity = cmp.Or(entity, &noMaterial)
	t, frame := &b.materials, b.context.frameNumber
	layerRow := t.addLayers(own, frame)
	key, index := computeMaterialKey(source, entity), t.allocate(frame)
	row := materialRow{key: key, lastFrame: frame, hasDefaultParams: key.params == materialParams{}}
	if entity.AlphaMode >= alphaModeCount {
		b.context.report(fmt.Errorf("render: Material.AlphaMode is %d, expected a value from AlphaAuto to AlphaMultiply", entity.AlphaMode))
	}
	if row.alphaMode = selectAlphaMode(own, entity.AlphaMode); selectShader(own, entity, false) == components.ShaderGlass {
		row.alphaMode = selectAlphaMode(own, components.AlphaAuto)
	} else if entity.Custom.Shader != nil {
		row.shader, row.custom = b.shaders.get(entity.Custom.Shader), entity.Custom
	}
	isShaded := row.shader != nil && row.shader.program != nil
	encoded, flags := encodeMaterial(own, entity, isShaded && row.shader.program.UsesPBR)
	if row.flags = flags | hasMaterialShader*materialFlags(toBit(row.shader != nil)); isShaded {
		encoded.bindPoseTransform, encoded.shaderValues = bindPoseTransform, entity.Custom.Encode(row.shader.source.Params)
	}
	encoded.layerRow = layerRow
	t.set(int(index), &encoded)
	t.entries[index], t.byHash[key.computeHash()] = row, index
	return index
}

func (t *materialTable) freeRow(index int) {
	if layerRow := t.rows[index].layerRow; layerRow != 0 {
		t.entries[layerRow-1].lastFrame = 0
	}
	delete(t.byHash, t.entries[index].key.computeHash())
	t.entries[index], t.free = materialRow{}, append(t.free, uint32(index))
}

// allocate finds a free row. Before the table grows, it frees the rows that neither this frame nor the last has used.
func (t *materialTable) allocate(frame uint64) uint32 {
	if len(t.free) == 0 && len(t.entries) >= t.sweepThreshold {
		for row := range t.inUse {
			t.markUsed(row, frame)
		}
		for i := len(t.entries) - 1; i >= 0; i-- {
			if t.entries[i].lastFrame+1 < frame {
				t.freeRow(i)
			}
		}
		t.sweepThreshold = max(t.sweepThreshold, (len(t.entries)-len(t.free))*5/4)
	}
	if n := len(t.free) - 1; n >= 0 {
		index := t.free[n]
		t.free = t.free[:n]
		return index
	}
	t.entries = append(t.entries, materialRow{})
	return uint32(len(t.entries) - 1)
}

// clamp takes NaN to low.
func clamp(value, low, high float32) float32 {
	if value > high {
		return high
	}
	if value > low {
		return value
	}
	return low
}

// clampOrDefault returns value clamped to [low, high], or fallback, likewise, if value is unset or NaN.
func clampOrDefault(value components.Optional[float32], fallback, low, high float32) float32 {
	if isSet(value) {
		fallback = value.Value
	}
	return clamp(fallback, low, high)
}

func isSet(value components.Optional[float32]) bool { return value.Valid && !isNaN(value.Value) }

func isNaN(value float32) bool { return math.IsNaN(float64(value)) }

// maxRadiance keeps the product of a few colours within a float.
const maxRadiance = 1e4

func clampColor(c mgl32.Vec3) mgl32.Vec3 {
	return mgl32.Vec3{clamp(c[0], 0, maxRadiance), clamp(c[1], 0, maxRadiance), clamp(c[2], 0, maxRadiance)}
}

// resolveColor returns color clamped, or fallback if color is unset or has a NaN.
func resolveColor(color components.Optional[mgl32.Vec3], fallback mgl32.Vec3) mgl32.Vec3 {
	if !color.Valid || slices.ContainsFunc(color.Value[:], isNaN) {
		return fallback
	}
	return clampColor(color.Value)
}

// setColor stores an entity's colour in instance data: white if it is unset or has a NaN.
func setColor(to *mgl32.Vec4, m *components.Material) {
	if m == nil || !m.Color.Valid || slices.ContainsFunc(m.Color.Value[:], isNaN) {
		to[0], to[1], to[2], to[3] = 1, 1, 1, 1
		return
	}
	for i, value := range &m.Color.Value {
		to[i] = clamp(value, 0, maxRadiance)
	}
}

// mergeMaterials returns part, with each of its fields that is unset taken from entity. Fade is left to the caller.
func mergeMaterials(entity, part *components.Material) components.Material {
	base, glass := &entity.Glass, &part.Glass
	return components.Material{
		Color: cmp.Or(part.Color, entity.Color), Shader: cmp.Or(part.Shader, entity.Shader), NoShadow: part.NoShadow || entity.NoShadow,
		Metallic: cmp.Or(part.Metallic, entity.Metallic), Roughness: cmp.Or(part.Roughness, entity.Roughness),
		Emissive: clampColor(part.Emissive).Add(clampColor(entity.Emissive)),
		Specular: cmp.Or(part.Specular, entity.Specular), Shininess: cmp.Or(part.Shininess, entity.Shininess),
		Bump: max(part.Bump, entity.Bump), BumpScale: cmp.Or(part.BumpScale, entity.BumpScale),
		AlphaMode: cmp.Or(part.AlphaMode, entity.AlphaMode), Custom: part.Custom.Merge(&entity.Custom),
		Glass: components.Glass{
			IOR: cmp.Or(glass.IOR, base.IOR), Dispersion: cmp.Or(glass.Dispersion, base.Dispersion), Roughness: cmp.Or(glass.Roughness, base.Roughness),
			Anisotropy: max(glass.Anisotropy, base.Anisotropy), AnisotropyDirection: cmp.Or(glass.AnisotropyDirection, base.AnisotropyDirection),
			Tint: cmp.Or(glass.Tint, base.Tint), AbsorptionDistance: cmp.Or(glass.AbsorptionDistance, base.AbsorptionDistance),
			Walls: cmp.Or(glass.Walls, base.Walls), Reflection: cmp.Or(glass.Reflection, base.Reflection),
			ReflectionRoughness: cmp.Or(glass.ReflectionRoughness, base.ReflectionRoughness), Highlight: cmp.Or(glass.Highlight, base.Highlight),
			Grain: max(glass.Grain, base.Grain), GrainScale: cmp.Or(glass.GrainScale, base.GrainScale),
		},
	}
}

// getIOR returns a model's index of refraction, for which glTF's 0 selects the default here.
func getIOR(own *asset.Material) float32 { return cmp.Or(clamp(own.IOR, 0, 1000), 1.5) }

// maxNoiseScale is the highest frequency of normal noise, along a model.
const maxNoiseScale = 1e4

// encodeMaterial returns a row of the table. usesPBR is true if a material shader may set the metallic or roughness.
func encodeMaterial(own *asset.Material, entity *components.Material, usesPBR bool) (materialData, materialFlags) {
	m := materialData{color: clampColor(own.BaseColor.Vec3()).Vec4(clamp(own.BaseColor[3], 0, 1)), modelColorWeight: 1}
	shader := selectShader(own, entity, usesPBR)
	if shader == components.ShaderGlass && !(own.Transmission > 0 && findLayers(own)&hasTransmission != 0) {
		flags := m.setGlass(own, &entity.Glass)
		return m, flags
	}
	m.bump = mgl32.Vec2{clamp(entity.Bump, 0, 1), clampOrDefault(entity.BumpScale, 40, 0, maxNoiseScale)}
	m.maps, m.emissive, m.entityEmissive = getMapMask(own), clampColor(own.Emissive).Vec4(0), clampColor(entity.Emissive).Vec4(0)
	m.pbr = mgl32.Vec4{
		clampOrDefault(entity.Metallic, own.Metallic, 0, 1), clampOrDefault(entity.Roughness, own.Roughness, 0, 1),
		clampNormalScale(own.NormalScale), clamp(own.OcclusionStrength, 0, 1),
	}
	if shader == components.ShaderGlass {
		flags := m.setLayeredGlass(*own, entity)
		return m, flags
	}
	flags := m.setAlphaMode(own, selectAlphaMode(own, entity.AlphaMode))
	if entity.NoShadow {
		flags &^= castsShadow
	}
	isGlossy := shader == components.ShaderPhong || shader == components.ShaderPBR && (m.pbr[1] < minMatteRoughness || usesPBR)
	if m.bump[0] > 0 || isGlossy && !isGlossyMaterial(own) {
		flags |= needsGeneralShader
	}
	switch shader {
	case components.ShaderPhong:
		m.specular, m.shininess = clampOrDefault(entity.Specular, 0.5, 0, 100), clampOrDefault(entity.Shininess, 48, 1, 1e4)
	case components.ShaderPBR, components.ShaderUnlit:
		if m.setPBR(own, own.Unlit || shader == components.ShaderUnlit); !own.DoubleSided {
			flags |= isCulled
		}
	default:
	}
	return m, flags
}

func clampNormalScale(scale float32) float32 {
	return clampOrDefault(components.Float(scale), 0, -100, 100)
}

// minMatteRoughness is that from which a highlight is too broad to show noise in the estimate of a normal's variance.
const minMatteRoughness = 0.5

// isGlossyMaterial includes materials that are not PBR, since those are most often overridden.
func isGlossyMaterial(own *asset.Material) bool {
	return !own.PBR || own.Roughness < minMatteRoughness || own.MetallicRoughnessMap.Texture != nil || own.Clearcoat > 0
}

func selectShader(own *asset.Material, entity *components.Material, usesPBR bool) components.Shader {
	switch {
	case entity.Shader != components.ShaderAuto:
		return entity.Shader
	case own.Transmission > 0:
		return components.ShaderGlass
	case own.PBR || own.Unlit || usesPBR || isSet(entity.Metallic) || isSet(entity.Roughness) || findLayers(own) != 0:
		return components.ShaderPBR
	}
	return components.ShaderLambert
}

func (m *materialData) setPBR(own *asset.Material, isUnlit bool) {
	if isUnlit {
		m.shader, m.emissive, m.maps = unlitShader, mgl32.Vec4{}, 0
		return
	}
	ior := max(getIOR(own), 1)
	m.shader, m.specular, m.reflectance[3] = pbrShader, clamp(own.Specular, 0, 1), (ior-1)*(ior-1)/((ior+1)*(ior+1))
	for i, tint := range own.SpecularColor {
		m.reflectance[i] = m.specular * clamp(tint*m.reflectance[3], 0, 1)
	}
	m.tint = computeAbsorption(own, &noMaterial.Glass) // for diffuse transmission
}

// setLayeredGlass completes the row of a PBR material with a transmission layer, to which the options in entity.Glass apply.
func (m *materialData) setLayeredGlass(own asset.Material, entity *components.Material) materialFlags {
	g := &entity.Glass
	// Reflection and transmission each have a roughness factor among the parameters of glass.
	own.Roughness, m.pbr[1] = m.pbr[1], 1
	own.Specular = clamp(own.Specular, 0, 1) * clampOrDefault(g.Reflection, 1, 0, 1)
	if isSet(g.IOR) {
		own.IOR = clamp(g.IOR.Value, 1, 4)
	}
	m.setPBR(&own, false)
	m.setAlphaMode(&own, selectAlphaMode(&own, components.AlphaAuto))
	flags := m.setGlass(&own, g)
	// A volume's boundary is visible from inside.
	m.isSingleSided = toBit(!own.DoubleSided && flags&isSolid == 0)
	if flags&isSolid != 0 && entity.Shader == components.ShaderAuto && g.Walls == components.WallsAuto {
		m.solid, flags = bakedVolume, flags&^isSolid
	}
	return flags
}

// clearGlass is what a surface that is not glass becomes under the glass shader.
var clearGlass = &asset.Material{Transmission: 1, Thickness: 1, IOR: 1.5}

func (m *materialData) setGlass(own *asset.Material, g *components.Glass) materialFlags {
	if !(own.Transmission > 0) {
		// The model's own colours would darken it.
		own, m.color, m.modelColorWeight = clearGlass, mgl32.Vec4{1, 1, 1, 1}, 0
	}
	ior := clampOrDefault(g.IOR, getIOR(own), 1, 4)
	m.ior, m.transmission = ior, clamp(own.Transmission, 0, 1)
	// KHR_materials_dispersion puts red and blue (ior-1)/Abbe apart.
	m.dispersion = (ior - 1) * clampOrDefault(g.Dispersion, own.Dispersion, 0, 20) / 40
	// Microfacets tilt by about roughness², and a tilt bends light by ior-1 times as much, on the way in and again on the way out.
	scatter := func(roughness float32) float32 { return roughness * roughness * min(ior-1, 1) }
	m.roughness = scatter(clampOrDefault(g.Roughness, own.Roughness, 0, 1))
	m.anisotropy = normalizeOr(g.AnisotropyDirection, mgl32.Vec3{1, 0, 0}).Vec4(scatter(clamp(g.Anisotropy, 0, 1)))
	m.tint = computeAbsorption(own, g)
	m.reflection = mgl32.Vec2{clampOrDefault(g.Reflection, 1, 0, 1), clampOrDefault(g.ReflectionRoughness, own.Roughness, 0, 1)}
	m.highlight = clampOrDefault(g.Highlight, 1, 0, 100)
	// Glass shows a tilt far more than a matt surface does.
	m.grain = mgl32.Vec2{0.25 * clamp(g.Grain, 0, 1), clampOrDefault(g.GrainScale, 20, 0, maxNoiseScale)}

	flags := isTransmissive
	if g.Walls == components.WallsSolid || g.Walls != components.WallsThin && own.Thickness > 0 {
		m.solid, flags = tracedVolume, flags|isSolid
	}
	if m.roughness > 0 || m.anisotropy[3] > 0 {
		flags |= blursBackground
	}
	return flags
}

// computeAbsorption returns the log2 of the tint, and the distance over which light takes it.
func computeAbsorption(own *asset.Material, g *components.Glass) mgl32.Vec4 {
	tint, distance := mgl32.Vec3{1, 1, 1}, float32(1)
	if own.AttenuationDistance > 0 {
		distance = own.AttenuationDistance
		// In glTF a thin wall has no volume to absorb in.
		if own.Thickness > 0 || g.Walls == components.WallsSolid {
			tint = own.AttenuationColor
		}
	}
	slot := mgl32.Vec4{3: clampOrDefault(g.AbsorptionDistance, distance, 1e-6, 1e12)}
	for i, value := range g.Tint.Or(tint) {
		if !isNaN(value) {
			slot[i] = float32(math.Log2(float64(clamp(value, 1e-6, 1))))
		}
	}
	return slot
}

func normalizeOr(v, fallback mgl32.Vec3) mgl32.Vec3 {
	if length := v.Len(); length > 0 && length <= math.MaxFloat32 {
		return v.Mul(1 / length)
	}
	return fallback
}
