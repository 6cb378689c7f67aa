package render

import (
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/scene"
)

// getParts returns the parts with the materials that an instance of the model selects, or nil before addVariant.
func (m *model) getParts(instance *scene.Instance) []part {
	if instance.Variant == nil {
		return m.parts
	}
	return m.variantParts[instance.Variant]
}

// addVariant copies the parts with a variant's materials. A primitive has the same batches in all variants that give it one material.
func (m *model) addVariant(source *asset.Model, variant *asset.Variant) []part {
	if m.variantParts == nil {
		m.variantParts, m.variantBatches = map[*asset.Variant][]part{}, map[[2]int]int{}
	}
	parts := slices.Clone(m.parts)
	for i := range parts {
		p := &parts[i]
		if p.material, p.bvh = variant.Materials[p.primitive], nil; p.material == source.Primitives[p.primitive].Material {
			continue
		}
		var known bool
		key := [2]int{p.primitive, p.material}
		if p.batchSet, known = m.variantBatches[key]; !known {
			p.batchSet, m.variantBatches[key], m.batches = len(m.batches), len(m.batches), append(m.batches, [alphaModeCount][4]*batch{})
		}
	}
	m.variantParts[variant] = parts
	return parts
}
