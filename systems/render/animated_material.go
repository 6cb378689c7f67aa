package render

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/rig"
)

// getBindings returns the animated fields of one of a model's materials.
func getBindings(model *asset.Model, material int) rig.Bindings {
	if table := model.Rig.Properties; table != nil {
		return table.Materials[material]
	}
	return nil
}

// getFeatureMaterial returns one of a model's materials, with a value in each animated field that enables the features
// which depend on it. So no pipeline is compiled while a clip plays.
func getFeatureMaterial(model *asset.Model, index int) *asset.Material {
	bindings := getBindings(model, index)
	if bindings == nil {
		return model.Materials[index]
	}
	// As a roughness it is glossy.
	const enablingValue = minMatteRoughness / 2
	material := *model.Materials[index]
	bindings.Apply(&material, slices.Repeat([]float32{enablingValue}, len(model.Rig.Properties.Rest)))
	return &material
}

// withValues returns the source of a material whose animated fields have these values. It is no model's own.
func (s materialSource) withValues(bindings rig.Bindings, values []float32) materialSource {
	return materialSource(bindings.Hash(uint64(s), values) | 1<<63)
}

// findAnimatedFeatures returns hasAnimatedUVs if a clip can change the transform of a map of one of a model's materials.
func findAnimatedFeatures(model *asset.Model, material int) shaderFeatures {
	isTransform := func(binding rig.Binding) bool { return binding.Kind == rig.BindUVTransform }
	return hasAnimatedUVs * shaderFeatures(toBit(slices.ContainsFunc(getBindings(model, material), isTransform)))
}

// animatedUVs is laid out as in material.wgsl.
type animatedUVs struct {
	// maps has a bit for each map whose transform differs from the one in its bind group, and secondSet for those that read UVs1.
	maps, secondSet uint32
	// row is the row of the material table that has the first transformsPerRow of them. Its own row has the next, and so on.
	row uint32
	_   uint32
}

// A row's shaderValues contain this many 2 × 2 matrices, and then as many offsets.
const transformsPerRow = 4

// addAnimatedMaterial is addMaterial for one of a model's materials with an instance's values.
func (b *instanceBuffer) addAnimatedMaterial(source materialSource, model *asset.Model, index int, values []float32, entity *components.Material) uint32 {
	rest, t := model.Materials[index], &b.materials
	b.animated = *rest
	getBindings(model, index).Apply(&b.animated, values)
	var uvs animatedUVs
	var transforms [asset.MapCount]*mgl32.Mat3
	count, restMaps := 0, rest.GetMaps()
	for i, each := range b.animated.GetMaps() {
		if each.Texture != nil && each.Transform != restMaps[i].Transform {
			uvs.maps, uvs.secondSet = uvs.maps|1<<i, uvs.secondSet|toBit(each.UVSet == 1)<<i
			transforms[count], count = &each.Transform, count+1
		}
	}
	rowCount := (count + transformsPerRow - 1) / transformsPerRow
	for first := (rowCount - 1) * transformsPerRow; first >= 0; first -= transformsPerRow {
		data := materialData{animatedUVs: animatedUVs{row: uvs.row}}
		floats := slicecast.Cast[float32](data.shaderValues[:])
		for i, m := range transforms[first:min(first+transformsPerRow, count)] {
			copy(floats[4*i:], []float32{m[0], m[1], m[3], m[4]})
			copy(floats[4*transformsPerRow+2*i:], m[6:8])
		}
		next := uvs.row
		uvs.row = t.allocate(b.context.frameNumber)
		t.entries[uvs.row] = materialRow{lastFrame: b.context.frameNumber, hasNext: first+transformsPerRow < count, next: next}
		t.set(int(uvs.row), &data)
	}
	row := b.addMaterial(source, &b.animated, entity, getBindPoseTransform(model))
	if count > 0 {
		t.rows[row].animatedUVs, t.entries[row].hasNext, t.entries[row].next = uvs, true, uvs.row
		t.markDirty(int(row), int(row)+1)
	}
	b.animated = asset.Material{} // It must not keep textures alive.
	return row
}

// markUsed sets the lastFrame of a row, and of those that contain its UV transforms.
func (t *materialTable) markUsed(row uint32, frame uint64) {
	entry := &t.entries[row]
	for entry.lastFrame = frame; entry.hasNext; entry.lastFrame = frame {
		entry = &t.entries[entry.next]
	}
}
