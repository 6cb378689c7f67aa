package components

import "github.com/sinew/sinew/asset"

// Domain gives an entity the points that a procgen graph outputs. The entity's Mesh is instanced on each
// point; a domain created from a mesh's vertices is drawn as that mesh, deformed, unless the Mesh has another model.
//
// The points are stored on the GPU, by the procgen system, while the entity is added to every frame.
type Domain struct {
	// Graph describes the points. Assigning another graph cooks only the nodes that differ, and a solver whose
	// starting points are the same keeps its state.
	Graph *asset.Graph
	// Source, in place of Graph, is the ID of another entity with a Graph. This entity then shares that one's solvers,
	// settings and clock, where two entities with the same Graph each run a copy.
	Source uint64
	// Output names the domain to draw, among those of the graph's graph.outputs node. Empty is the graph's main result.
	Output string
	// Variants lists more meshes, which the column variant selects among: 0 is the entity's own Mesh, and 1 is the first
	// of these. They take the entity's Material, and the Layer and CollisionOnly of its Mesh if it has one. A point is not
	// drawn if its variant is out of range, or if that mesh is absent or Hidden.
	Variants []Mesh
	// CrossFade is the time in seconds over which a point blends to its new clip when a step changes its column clip.
	// The default is 0.2.
	CrossFade Optional[float32]
}
