package render

import (
	"cmp"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/geometry/sdf"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/lod"
	"github.com/sinew/sinew/internal/scene"
)

// instanceData is one part of one instance, laid out as in mesh.wgsl.
type instanceData struct {
	rows             [3]mgl32.Vec4
	color            mgl32.Vec4
	material, object uint32
	fade             float32
	_                uint32
}

// Flags in the object of an instanceData, as in mesh.wgsl.
const (
	// mixedWindingBit marks a skinned part of which some joints mirror and others do not.
	mixedWindingBit = 1 << 31
	cullInShaderBit = 1 << 30
)

// shapeData is laid out as Shape in shape.wgsl.
type shapeData struct {
	toWorld, toLocal [3]mgl32.Vec4
	color            mgl32.Vec4
	core             mgl32.Vec3
	rounding         float32
	bounds           mgl32.Vec3
	swept, material  uint32
	fade             float32
	_                [2]uint32
}

// shapeVertexCount is the length of the triangle strip around a shape's bounds.
const shapeVertexCount = 14

var (
	identity      = mgl32.Ident4()
	shapeMaterial = asset.NewMaterial()
)

// An instanceWriter is one thread's state while it writes instance data.
type instanceWriter struct {
	*instanceBuffer
	// concurrent is true if other threads are writing too. It then skips an instance that needs a new model, material or batch.
	concurrent bool
	chunk      *instanceChunk
	// asset and model cache the last instance's.
	asset *asset.Model
	model *model
	// merged is the Material of a part that overrides its entity's.
	merged components.Material
}

func (w *instanceWriter) writeChunk(c int, pending uint64) {
	w.chunk = &w.chunks[c]
	for slot := range scene.Slots(c, pending) {
		instance, a, bit := &w.frame.Instances[slot], &w.allocations[slot], scene.Bit(slot)
		var flags materialFlags
		// Shapes are marked dirty in their buffer, which only one thread may do.
		if a.shapeEnd > 0 && w.concurrent || a.count > 0 && (!w.selectModel(a.model, w.getChain(slot)) || !w.writeMesh(instance, a, &flags)) {
			continue
		}
		if a.shapeEnd > 0 {
			flags |= w.writeShape(instance, a.shapeRow())
		}
		if w.chunk.sorted, w.chunk.posed = w.chunk.sorted&^bit, w.chunk.posed&^bit; flags&(isTransmissive|isBlended) != 0 {
			w.chunk.sorted |= bit
		}
		w.chunk.shaded = w.chunk.shaded&^bit | bit*uint64(toBit(flags&hasMaterialShader != 0))
		if a.count > 0 && (w.model.hasRigidParts || a.model.Rig.Properties != nil || instance.Pose != nil && cap(instance.Pose.NormalPalette) > 0) {
			w.chunk.posed |= bit
		}
		if a.count == 0 || w.model.err == nil {
			w.chunk.stale &^= bit
		}
	}
}

// getChain returns the levels of the model that a slot draws, or nil.
func (w *instanceWriter) getChain(slot int) *lod.Chain {
	if w.allocations[slot].model != w.frame.Instances[slot].Model {
		return nil
	}
	return w.frame.LODs[slot]
}

// selectModel uploads source and chain unless they are on the GPU. It reports false if it has to be done again without concurrency.
func (w *instanceWriter) selectModel(source *asset.Model, chain *lod.Chain) bool {
	if source == w.asset && !w.model.lacksLevels(chain) {
		return true
	}
	m, ok := w.models.find(source)
	if !ok || m.err != nil || m.lacksLevels(chain) {
		if w.concurrent {
			return false
		}
		m = w.models.get(source)
		w.models.uploadLevels(m, chain)
		w.context.report(m.err)
	}
	w.asset, w.model = source, m
	return true
}

// writeMesh writes the rows and entries of an instance's model, and adds the flags of its parts to allFlags.
// It reports false if it has to be done again without concurrency.
func (w *instanceWriter) writeMesh(instance *scene.Instance, a *allocation, allFlags *materialFlags) bool {
	source := a.model
	isOwnModel, pose, outer, outerMirrors := source == instance.Model, &source.Rest, &instance.Matrix, false
	parts := w.model.parts
	if isOwnModel {
		if pose, parts = instance.Pose, w.model.getParts(instance); parts == nil && instance.Variant != nil {
			if w.concurrent {
				return false
			}
			parts = w.model.addVariant(source, instance.Variant)
		}
	}
	if instance.Domain != nil {
		// The rows lead only to model space, from where points.wgsl continues.
		outer, outerMirrors = &identity, mirrorsPoints(instance)
	}
	material := resolvedMaterial{index: -1, entityFade: instance.Fade()}
	if isOwnModel && source.Rig.Properties != nil {
		material.properties = instance.Properties
	}
	for i := range source.Parts {
		row := int(a.first) + i
		entry, override, visible := &w.entries[row], (*components.Material)(nil), w.model.err == nil
		if isOwnModel && visible && instance.Parts != nil {
			override, visible = instance.Part(i)
		}
		if !visible || scene.CombineFade(material.entityFade, override) == 1 {
			w.setEntry(entry, drawEntry{})
			continue
		}
		p := &parts[i]
		if (p.material != material.index || override != material.override) && !w.resolveMaterial(&material, p.material, instance.Material, override, entry.material) {
			return false
		}
		data := &w.meshes.rows[row]
		data.color, data.material, data.object, data.fade = material.color, material.row, uint32(int(a.first)+p.object+1), material.fade
		if p.node < 0 || p.isIdentityAtRest && pose == &source.Rest {
			setRows(&data.rows, outer)
		} else {
			setProduct(&data.rows, outer, pose.PartMatrix(&source.Parts[i]))
		}
		flags := material.flags &^ p.disabledFlags
		if flags != 0 && (hasOutline(instance.Material) || hasOutline(override)) {
			flags |= isOutlined
		}
		if p.topology != asset.Triangles {
			flags = flags.toPointAndLineFlags()
		}
		mirrored, culled, masked := outerMirrors != isMirrored(&data.rows), flags&isCulled != 0, material.fade > 0 || material.shader.mayDiscard()
		if p.node < 0 && len(pose.NormalPalette) > 0 && p.topology == asset.Triangles {
			someMirror, someKeepWinding := kernel.FindHandedness(pose.NormalPalette, source.Rig.PaletteEntries[p.primitive])
			if someMirror && someKeepWinding {
				// No pipeline culls both windings, so the fragment shader does, through its sample mask.
				data.object |= mixedWindingBit | cullInShaderBit*toBit(culled)
				culled, masked, flags = false, masked || culled, flags|needsGeneralShader
			} else {
				mirrored = mirrored != someMirror
			}
		}
		alphaMode := material.alphaMode
		if masked && alphaMode < components.AlphaBlend {
			alphaMode = components.AlphaMask
		}
		b := w.getShaderBatch(w.getBatch(p, mirrored, culled, alphaMode), material.shader)
		if b == nil {
			return false
		}
		w.setEntry(entry, drawEntry{b, material.row, flags})
		*allFlags |= flags
	}
	w.chunk.dirtyRows.add(int(a.first), int(a.first+a.count), mergeGap/w.meshes.getRowSize())
	return true
}

func (w *instanceWriter) writeShape(instance *scene.Instance, row int32) materialFlags {
	entry, fade := &w.shapeEntries[row], instance.Fade()
	bounds, inverse := instance.Shape.Bounds(), kernel.Inverse(&instance.Matrix)
	if fade == 1 || instance.Shape.CollisionOnly || bounds.Empty() || inverse == (mgl32.Mat3{}) {
		w.setEntry(entry, drawEntry{})
		return 0
	}
	primitive, data := sdf.NewPrimitive(instance.Shape, bounds.Max), &w.shapes.rows[row]
	*data = shapeData{
		toLocal: [3]mgl32.Vec4{inverse.Col(0).Vec4(0), inverse.Col(1).Vec4(0), inverse.Col(2).Vec4(0)},
		core:    primitive.Core, rounding: primitive.Rounding, swept: toBit(primitive.Swept), bounds: bounds.Max, fade: fade,
	}
	setRows(&data.toWorld, &instance.Matrix)
	setColor(&data.color, instance.Material)
	var known bool
	if data.material, known = w.materials.find(w.shapeSource, instance.Material, entry.material); !known {
		data.material = w.addMaterial(w.shapeSource, shapeMaterial, instance.Material, mgl32.Vec4{3: 1})
	}
	w.shapes.markDirty(int(row), int(row)+1)
	material := &w.materials.entries[data.material]
	flags := material.flags
	// Without a material shader its alpha is uniform, so the pipelines need no alpha test.
	if material.shader == nil && flags&isTransmissive == 0 && data.color[3] < w.materials.rows[data.material].cutoff {
		flags &^= isOpaque | castsShadow
	}
	w.setEntry(entry, drawEntry{w.getShaderBatch(w.getShapeBatch(material.alphaMode), material.shader), data.material, flags})
	return flags
}

func (w *instanceWriter) getShapeBatch(alphaMode components.AlphaMode) *batch {
	if alphaMode < components.AlphaBlend {
		return w.shapeBatch
	}
	b := &w.blendedShapeBatches[alphaMode]
	if *b == nil {
		*b = &batch{serial: w.models.nextSerial(), culled: true, variant: w.shapeBatch.variant.withAlphaMode(alphaMode)}
	}
	return *b
}

func (w *instanceWriter) setEntry(entry *drawEntry, value drawEntry) {
	if *entry != value {
		*entry, w.chunk.entriesChanged = value, true
	}
}

// opaqueAlpha is the alpha above which fs_opaque_texels draws a blended material as opaque.
const opaqueAlpha = 0.995

// A resolvedMaterial is a model's material under an entity's, which an instance's next part most often shares.
type resolvedMaterial struct {
	entityFade float32
	// properties contains the instance's animated values, or is nil.
	properties []float32
	// index is in the model's materials, and override is the part's Material, which applies over the entity's.
	index     int
	override  *components.Material
	color     mgl32.Vec4
	fade      float32
	row       uint32
	flags     materialFlags
	shader    *materialShader
	alphaMode components.AlphaMode
}

// resolveMaterial fills in m. previousRow is the row of the material table that the part had before.
func (w *instanceWriter) resolveMaterial(m *resolvedMaterial, index int, entity, override *components.Material, previousRow uint32) bool {
	if override != nil {
		w.merged = mergeMaterials(cmp.Or(entity, &noMaterial), override)
		entity = &w.merged
	}
	source := w.model.materials[index].materialSource
	isAnimated := m.properties != nil && getBindings(w.asset, index) != nil
	if isAnimated {
		source = source.withValues(getBindings(w.asset, index), m.properties)
	}
	row, known := w.materials.find(source, entity, previousRow)
	switch {
	case known:
	case w.concurrent:
		return false
	case isAnimated:
		row = w.addAnimatedMaterial(source, w.asset, index, m.properties, entity)
	default:
		row = w.addMaterial(source, w.asset.Materials[index], entity, getBindPoseTransform(w.asset))
	}
	m.index, m.override, m.row, m.flags, m.shader = index, override, row, w.materials.entries[row].flags, w.materials.entries[row].shader
	setColor(&m.color, entity)
	m.fade, m.alphaMode = scene.CombineFade(m.entityFade, override), w.materials.entries[row].alphaMode
	if m.alphaMode == components.AlphaBlend && m.flags&isBlended != 0 {
		// A material shader may raise the alpha.
		if m.color[3], m.fade = m.color[3]*(1-m.fade), 0; w.materials.rows[row].color[3]*m.color[3] > opaqueAlpha || m.shader != nil {
			m.flags |= isOpaque
		}
	}
	return true
}

// getBatch returns nil if there is none yet and it cannot create one.
func (w *instanceWriter) getBatch(p *part, mirrored, culled bool, alphaMode components.AlphaMode) *batch {
	b := &w.model.batches[p.batchSet][alphaMode][2*toBit(mirrored)+toBit(culled)]
	if *b == nil && !w.concurrent {
		variant := pipelineVariant{program: meshProgram, mirrored: mirrored, features: w.model.materials[p.material].features, layers: w.model.materials[p.material].layers}.withAlphaMode(alphaMode)
		variant.features, variant.topology = variant.features|p.features, p.topology
		*b = &batch{serial: w.models.nextSerial(), model: w.model, part: p, culled: culled, variant: variant}
	}
	return *b
}

func setRows(rows *[3]mgl32.Vec4, m *mgl32.Mat4) {
	for i := range rows {
		row := &rows[i]
		row[0], row[1], row[2], row[3] = m[i], m[4+i], m[8+i], m[12+i]
	}
}

// setProduct is setRows for a × b.
func setProduct(rows *[3]mgl32.Vec4, a, b *mgl32.Mat4) {
	for i := range rows {
		row, x, y, z := &rows[i], a[i], a[4+i], a[8+i]
		row[0], row[1], row[2], row[3] = x*b[0]+y*b[1]+z*b[2], x*b[4]+y*b[5]+z*b[6], x*b[8]+y*b[9]+z*b[10], x*b[12]+y*b[13]+z*b[14]+a[12+i]
	}
}

func isMirrored(rows *[3]mgl32.Vec4) bool {
	a, b, c := &rows[0], &rows[1], &rows[2]
	return a[0]*(b[1]*c[2]-b[2]*c[1])+a[1]*(b[2]*c[0]-b[0]*c[2])+a[2]*(b[0]*c[1]-b[1]*c[0]) < 0
}
