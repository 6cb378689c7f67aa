package extract

import (
	"fmt"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// A variantItem contains the components of a scene.Variant, which are derived from its entity's in every frame.
type variantItem struct {
	// ownerOrder is the submission index of the entity, and index is that of the scene.Variant.
	ownerOrder, index int
	mesh              components.Mesh
	parent            components.Parent
	domain            components.Domain
	material          components.Optional[components.Material]
	animator          components.Optional[components.Animator]
}

// collectVariants lists the variants of item, which has a Domain and this submission index.
func (e *Extractor) collectVariants(item *systems.Item, order int) {
	for i := range item.Domain.Variants {
		v := variantItem{ownerOrder: order, index: i + 1, mesh: item.Domain.Variants[i], parent: components.Parent{ID: item.ID}}
		if item.Mesh != nil {
			v.mesh.Layer, v.mesh.CollisionOnly = item.Mesh.Layer, item.Mesh.CollisionOnly
		}
		if item.Material != nil {
			v.material = components.Some(*item.Material)
			v.material.Value.Fade = 0 // A child inherits it.
		}
		if item.Animator != nil {
			v.animator = components.Some(*item.Animator)
			a := &v.animator.Value
			a.Events, a.Edited, a.Root.Mode = nil, false, min(a.Root.Mode, components.RootExtract)
		}
		e.variants = append(e.variants, v)
	}
}

// addVariants submits an item for each variant, after all the others.
func (e *Extractor) addVariants() {
	e.variants = resize.Zeroed(e.variants, 0)
	for i := range e.tables {
		t := &e.tables[i]
		for row := range t.domains {
			var item systems.Item
			t.read(row, &item)
			e.collectVariants(&item, t.first+row)
		}
	}
	for _, index := range e.addedDomains {
		e.collectVariants(&e.added[index], e.tableCount+index)
	}
	for i := range e.variants {
		v := &e.variants[i]
		item := systems.Item{Mesh: &v.mesh, Parent: &v.parent, Domain: &v.domain}
		if v.material.Valid {
			item.Material = &v.material.Value
		}
		if v.animator.Valid {
			item.Animator = &v.animator.Value
		}
		e.Add(item)
	}
}

// listVariants sets the frame's Variants, once every item has a slot.
func (e *Extractor) listVariants(frame *scene.Frame) (err error) {
	frame.Variants = frame.Variants[:0]
	for i, slot := range frame.Slots[len(frame.Slots)-len(e.variants):] {
		v := &e.variants[i]
		if ownerSlot := int(frame.Slots[v.ownerOrder]); v.parent.ID != 0 {
			frame.Variants = append(frame.Variants, scene.Variant{Slot: int(slot), OwnerSlot: ownerSlot, Index: v.index})
		} else {
			err = fmt.Errorf("sinew: %s has Domain.Variants and the ID 0, expected a unique ID", frame.Describe(ownerSlot))
		}
	}
	return err
}
