package components

import "github.com/sinew/sinew/asset"

// A Mesh draws a model at the entity's [Transform]. With a [Domain], it is drawn once at each point.
// The systems only read its slices, so many entities may share those.
type Mesh struct {
	// Model is shared: all entities with the same one are drawn as instances. A nil model draws nothing.
	Model *asset.Model
	// Centered puts the centre of the model's rest pose at the entity's origin, instead of the file's own origin.
	Centered bool
	// Hidden excludes the entity and its children from drawing and ray casts. An [Animator] keeps playing.
	Hidden bool
	// CollisionOnly excludes the entity from drawing, shadows and the default camera, but not from casts. Its children are drawn.
	CollisionOnly bool
	// Layer, from 0 to 31, is the bit of a ray cast's or a [Camera]'s mask that selects this mesh.
	Layer uint8
	// Variant selects one of the model's material variants, by name or by index in decimal. The empty name selects its own materials.
	Variant string
	// Parts hides or overrides the materials of some of the model's parts. Of two with one name, the later applies.
	Parts []Part
	// MorphWeights replaces the start of the model's Skeleton.MorphWeights. A clip that has keys for a weight overrides it.
	MorphWeights []float32
}

// A Part changes all of a model's parts that have its name, as `sinew inspect` lists them.
type Part struct {
	Name   string
	Hidden bool
	// Material, if set, overrides the entity's field by field. Emissive adds to the entity's, and Fade compounds with it.
	Material *Material
}
