package extract

import (
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/ecs"
	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/systems"
)

// A table is the columns of an archetype. Those that it lacks are nil.
type table struct {
	first int // the submission index of its first row
	// address and components describe its first row.
	address    uint64
	components flags

	ids        []uint64
	transforms []components.Transform
	meshes     []components.Mesh
	shapes     []components.Shape
	materials  []components.Material
	animators  []components.Animator
	parents    []components.Parent
	domains    []components.Domain
	cameras    []components.Camera
	lights     []components.Light
	sprites    []components.Sprite
}

// AddWorld submits every entity of world that has any of Sinew's components. Its rows must not move until the frame ends.
func (e *Extractor) AddWorld(world *ecs.World) {
	for from := range world.Tables() {
		t := table{
			// On a little-endian processor, an entity's bytes are its ID.
			first: e.tableCount, ids: slicecast.Cast[uint64](from.Entities()),
			transforms: ecs.Column[components.Transform](from), meshes: ecs.Column[components.Mesh](from), shapes: ecs.Column[components.Shape](from),
			materials: ecs.Column[components.Material](from), animators: ecs.Column[components.Animator](from), parents: ecs.Column[components.Parent](from),
			domains: ecs.Column[components.Domain](from), cameras: ecs.Column[components.Camera](from), lights: ecs.Column[components.Light](from),
			sprites: ecs.Column[components.Sprite](from),
		}
		var first systems.Item
		t.read(0, &first)
		first.ID = 0
		if t.address, t.components = describeComponents(&first); t.components != isOccupied {
			e.tables, e.idSegments, e.tableCount = append(e.tables, t), append(e.idSegments, t.ids), e.tableCount+len(t.ids)
		}
	}
}

func pointAt[T any](pointer **T, column []T, row int) {
	if row < len(column) {
		*pointer = &column[row]
	}
}

// read points item at the table's components in a row, and leaves its other fields unchanged.
func (t *table) read(row int, item *systems.Item) {
	item.ID = t.ids[row]
	pointAt(&item.Transform, t.transforms, row)
	pointAt(&item.Mesh, t.meshes, row)
	if t.components != isOccupied|hasTransform|hasMesh {
		pointAt(&item.Shape, t.shapes, row)
		pointAt(&item.Material, t.materials, row)
		pointAt(&item.Animator, t.animators, row)
		pointAt(&item.Parent, t.parents, row)
		pointAt(&item.Domain, t.domains, row)
		pointAt(&item.Camera, t.cameras, row)
		pointAt(&item.Light, t.lights, row)
		pointAt(&item.Sprite, t.sprites, row)
	}
}
