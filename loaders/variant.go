package loaders

import (
	"fmt"

	"github.com/sinew/sinew/asset"
)

type gltfVariants struct {
	Variants []struct {
		Name string `json:"name"`
	} `json:"variants"`
}

type gltfVariantMappings struct {
	Mappings []struct {
		Material *int  `json:"material"`
		Variants []int `json:"variants"`
	} `json:"mappings"`
}

func (r *gltfReader) readVariantNames() error {
	for _, variant := range r.doc.Extensions.Variants.Variants {
		r.source.Variants = append(r.source.Variants, variant.Name)
	}
	return nil
}

// readVariants reads the primitive's KHR_materials_variants. It returns own with the UV sets that those materials add.
func (p *primitiveReader) readVariants(own *pendingMaterial) (*pendingMaterial, error) {
	mappings := p.primitive.Extensions.Variants.Mappings
	if len(mappings) == 0 {
		return own, nil
	}
	if err := p.reserveMemory(int64(len(p.source.Variants)), 8); err != nil {
		return nil, err
	}
	merged := *own
	p.geometry.VariantMaterials = make([]*asset.Material, len(p.source.Variants))
	for i, mapping := range mappings {
		material, err := p.getMaterial(mapping.Material)
		for k := 0; k < len(mapping.Variants) && err == nil; k++ {
			var destination **asset.Material
			if destination, err = getElement(p.geometry.VariantMaterials, "variants", mapping.Variants[k]); err == nil {
				*destination = material.Material
			}
		}
		if err != nil {
			return nil, fmt.Errorf("KHR_materials_variants: mappings[%d]: %w", i, err)
		}
		for slot, set := range material.uvSets {
			switch {
			case !material.uvUsed[slot]:
			case !merged.uvUsed[slot]:
				merged.uvSets[slot], merged.uvUsed[slot] = set, true
			case merged.uvSets[slot] != set:
				p.warnings.add(p.geometry.Name, "%s samples TEXCOORD_%d in place of TEXCOORD_%d, since a primitive has at most two UV sets", material.part, merged.uvSets[slot], set)
			}
		}
	}
	return &merged, nil
}
