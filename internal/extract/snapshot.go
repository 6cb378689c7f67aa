package extract

import (
	"hash/maphash"
	"unsafe"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// flags contains the components that an item has, and their fields that fit in a few bits.
type flags uint32

const (
	hasTransform flags = 1 << iota
	hasMesh
	hasShape
	hasMaterial
	hasAnimator
	hasParent
	hasDomain
	hasCamera
	hasLight
	hasSprite
	isOccupied
	isCentered
	isHidden
	hasColliderMesh
	hasColliderShape
	hasOverrides // Parts, MorphWeights or Variant
	isEdited
	isAttached
	// movesItself is set if the frame may write the item's Transform.
	movesItself
	// hasAnimatedShadow is set if a material shader changes its shadow with time.
	hasAnimatedShadow
	layerShift = iota

	allComponents  = isCentered - 1
	hierarchyFlags = isOccupied | hasParent | isEdited | isAttached
)

func flagIf(condition bool, flag flags) flags {
	if condition {
		return flag
	}
	return 0
}

// A snapshot is what a slot's components contained in the last frame. It is apart from the instance and far smaller,
// since it is all that a static frame reads. Components that are large or rare are hashed.
type snapshot struct {
	transform components.Transform
	flags     flags
	model     *asset.Model
	// address is a hash of the components' addresses.
	address                                         uint64
	materialHash, shapeHash, spriteHash, parentHash uint64
}

// describeComponents returns a hash of the addresses of an item's components, and which it has.
func describeComponents(item *systems.Item) (address uint64, components flags) {
	// The components are the fields after the ID, in the order of their flags.
	for i, pointer := range (*[10]uintptr)(unsafe.Pointer(&item.Transform)) {
		address = (address + uint64(pointer)) * 0x9e3779b97f4a7c15
		components |= flagIf(pointer != 0, 1<<i)
	}
	return address + item.ID, components | isOccupied
}

var hashSeed = maphash.MakeSeed()

func hashBytes[T any](value *T) uint64 {
	return maphash.Bytes(hashSeed, unsafe.Slice((*byte)(unsafe.Pointer(value)), unsafe.Sizeof(*value)))
}

// update compares item with the snapshot, and marks its slot dirty where they differ.
func (s *snapshot) update(store *scene.Store, slot int, item *systems.Item, now flags) {
	var model *asset.Model
	if mesh := item.Mesh; mesh != nil {
		model = mesh.Model
		now |= flagIf(mesh.Centered, isCentered) | flagIf(mesh.Hidden, isHidden) | flags(mesh.Layer)<<layerShift |
			flagIf(len(mesh.Parts)+len(mesh.MorphWeights)+len(mesh.Variant) > 0, hasOverrides) | flagIf(mesh.CollisionOnly, hasColliderMesh)
	}
	chunk, bit := store.Locate(slot)
	if t := item.Transform; t != nil && *t != s.transform {
		s.transform, chunk.Dirty.Transform = *t, chunk.Dirty.Transform|bit
	}
	if (now|s.flags)&(hasMaterial|hasOverrides|hasShape|hasSprite|hasParent|hasAnimator) != 0 {
		now |= s.updateOptional(&store.Instances[slot], chunk, bit, item)
	}
	if now == s.flags && model == s.model {
		return
	}
	chunk.Dirty.Transform, chunk.Dirty.Mesh = chunk.Dirty.Transform|bit, chunk.Dirty.Mesh|bit
	if (now^s.flags)&hierarchyFlags != 0 {
		chunk.Dirty.Hierarchy |= bit
	}
	instance := &store.Instances[slot]
	s.flags, s.model, instance.Model, instance.Points, instance.PointCount, instance.FramingBounds = now, model, nil, nil, 0, nil
	if model != nil && model.Rig != nil {
		instance.Model = model
	}
	setKinds(chunk, bit, instance, now)
}

// updateOptional is update for the components that most static instances lack. It returns their flags.
func (s *snapshot) updateOptional(instance *scene.Instance, chunk *scene.Chunk, bit uint64, item *systems.Item) (now flags) {
	materialChanged := replace(&s.materialHash, hashMaterials(item))
	if materialChanged {
		chunk.Dirty.Material |= bit
	}
	if now = s.flags & hasAnimatedShadow; materialChanged || item.Mesh != nil && item.Mesh.Model != s.model {
		now = updateCustomShaders(instance, chunk, bit, item)
	}
	if item.Shape != nil && replace(&s.shapeHash, hashBytes(item.Shape)) {
		if instance.ShapeCopy == nil {
			instance.ShapeCopy = new(components.Shape)
		}
		*instance.ShapeCopy, chunk.Dirty.Mesh = *item.Shape, chunk.Dirty.Mesh|bit
	}
	now |= flagIf(item.Shape != nil && item.Shape.CollisionOnly, hasColliderShape)
	if item.Sprite != nil && replace(&s.spriteHash, hashBytes(item.Sprite)) {
		chunk.Dirty.Transform |= bit
	}
	if parent := item.Parent; parent != nil {
		hash := parent.ID
		if parent.Joint != "" {
			hash, now = hash^maphash.String(hashSeed, parent.Joint), now|isAttached
		}
		if replace(&s.parentHash, hash) || parent.Lost != (chunk.Orphans&bit != 0) {
			chunk.Dirty.Transform, chunk.Dirty.Hierarchy, instance.ParentID = chunk.Dirty.Transform|bit, chunk.Dirty.Hierarchy|bit, parent.ID
		}
	}
	if a := item.Animator; a != nil && (a.Edited || a.Root.Mode == components.RootApply) {
		now, chunk.Dirty.Transform = now|movesItself|flagIf(a.Edited, isEdited), chunk.Dirty.Transform|bit
	}
	return now
}

func replace(stored *uint64, value uint64) (changed bool) {
	if changed = *stored != value; changed {
		*stored = value
	}
	return changed
}

// hashMaterials hashes an item's Material and its Mesh's Variant and Parts.
func hashMaterials(item *systems.Item) (hash uint64) {
	if item.Material != nil {
		hash = hashMaterial(item.Material)
	}
	if item.Mesh != nil && item.Mesh.Variant != "" {
		hash ^= maphash.String(hashSeed, item.Mesh.Variant)
	}
	for i := 0; item.Mesh != nil && i < len(item.Mesh.Parts); i++ {
		part := &item.Mesh.Parts[i]
		hash = (hash+maphash.String(hashSeed, part.Name))*0x9e3779b97f4a7c15 + uint64(flagIf(part.Hidden, 1))
		if part.Material != nil {
			hash ^= hashMaterial(part.Material)
		}
	}
	return hash
}

func setKinds(chunk *scene.Chunk, bit uint64, instance *scene.Instance, f flags) {
	set := func(mask *uint64, condition bool) {
		if *mask &^= bit; condition {
			*mask |= bit
		}
	}
	set(&chunk.Dynamic, f&(hasAnimator|hasDomain|hasOverrides) != 0)
	set(&chunk.AnimatedShadows, f&hasAnimatedShadow != 0)
	set(&chunk.Children, f&hasParent != 0)
	set(&chunk.Attached, f&isAttached != 0)
	set(&chunk.Edited, f&isEdited != 0)
	set(&chunk.Colliders, f&(hasColliderMesh|hasColliderShape) != 0)
	instance.CollisionOnly = f&hasColliderMesh != 0
	set(&chunk.Cameras, f&hasCamera != 0)
	set(&chunk.Sprites, f&hasSprite != 0)
	set(&chunk.Domains, f&hasDomain != 0)
	set(&chunk.Lights, f&hasLight != 0 || f&hasDomain == 0 && instance.Model != nil && len(instance.Model.Lights) > 0)
}
