package asset

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
)

// A Variant is a named set of materials, which components.Mesh.Variant selects for an entity.
type Variant struct {
	Name string
	// Materials contains, for each of Model.Primitives, the index in Model.Materials that replaces its own.
	Materials []int
}

// FindVariant returns the index of the first variant with this name, or else the index that name is in decimal.
// The error lists the available names.
func (m *Model) FindVariant(name string) (int, error) {
	if m == nil {
		return -1, errors.New("asset: Model.FindVariant: the model is nil")
	}
	for i := range m.Variants {
		if m.Variants[i].Name == name {
			return i, nil
		}
	}
	if i, err := strconv.Atoi(name); err == nil && i >= 0 && i < len(m.Variants) {
		return i, nil
	}
	return -1, &unknownNameError{m.Name, "variant", name, func() (names []string) {
		for _, variant := range m.Variants {
			names = append(names, variant.Name)
		}
		return names
	}}
}

// addVariants appends the variants' materials to the primitives' own.
func (b *builder) addVariants(source *Source) error {
	const indexBytes = 8
	if source.MaxBytes > 0 && int64(len(source.Variants))*int64(len(b.pending))*indexBytes > source.MaxBytes {
		return fmt.Errorf("%w: %d variants of %d primitives need more than the remaining %d bytes", ErrTooLarge, len(source.Variants), len(b.pending), source.MaxBytes)
	}
	own := make([]int, 0, len(b.pending)*min(len(source.Variants), 1))
	for i := range cap(own) {
		own = append(own, b.Primitives[i].Material)
	}
	for _, name := range source.Variants {
		b.Variants = append(b.Variants, Variant{name, slices.Clone(own)})
	}
	for i := range b.pending {
		p := &b.pending[i]
		if len(p.VariantMaterials) > len(b.Variants) {
			return p.wrapError(fmt.Errorf("len(VariantMaterials) is %d, expected at most %d, the length of Source.Variants", len(p.VariantMaterials), len(b.Variants)))
		}
		for variant, material := range p.VariantMaterials {
			if material != nil {
				b.Variants[variant].Materials[i] = b.addMaterial(material)
			}
		}
	}
	return nil
}
