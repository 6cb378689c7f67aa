package asset

import "github.com/go-gl/mathgl/mgl32"

// A Source describes a model to [NewModel]. Indices named Node or Parent refer to Nodes, which may be in any order.
type Source struct {
	Name    string
	Nodes   []SourceNode
	Clips   []*Clip
	Cameras []Camera
	Lights  []Light
	// Properties lists what the clips' PropertyTracks animate.
	Properties []Property
	// Variants names the sets of materials that Geometry.VariantMaterials defines.
	Variants []string
	// These pass through to the model.
	Extensions, Warnings             []string
	Extras, AssetExtras, SceneExtras Extras
	// MaxBytes, if positive, rejects a model whose vertices and indices would take more memory than this.
	MaxBytes int64
}

// A SourceNode is a node and its mesh and skin.
type SourceNode struct {
	Node
	// Mesh is drawn with this node's matrix or, where the node has a Skin and the geometry has weights, with the joints'.
	// Nodes may share geometry and skins.
	Mesh []*Geometry
	Skin *Skin
	// MorphWeights are the weights of the mesh's morph targets when no clip sets them. Missing ones are 0.
	MorphWeights []float32
}

// A Skin lists the nodes that Geometry.Joints refer to.
type Skin struct {
	Joints []int
	// InverseBinds has one matrix for each joint. Without it they are the identity.
	InverseBinds []mgl32.Mat4
}

// Geometry is triangles, lines or points with one material. Only Positions is required; every other per-vertex slice is empty or as long.
type Geometry struct {
	// Name identifies the geometry in errors.
	Name      string
	Topology  Topology
	Positions []mgl32.Vec3
	// Normals need not have unit length. Without them each triangle gets its own vertices and a flat normal, and points
	// and lines are unlit.
	Normals []mgl32.Vec3
	// Tangents orient normal maps and anisotropy: the bitangent is cross(normal, tangent) × W. They are dropped without Normals,
	// or unless a material [Material.UsesTangents]. Without them the tangents come from the UVs.
	Tangents []mgl32.Vec4
	// Colors are linear.
	Colors    []mgl32.Vec4
	UVs, UVs1 []mgl32.Vec2
	// Indices lists counter-clockwise triangles, or the ends of lines, or points. When it is nil, the vertices are taken in order.
	Indices []uint32
	// Joints and Weights have the same number of influences, any number, for each vertex in order.
	// Weights are scaled to sum to 1; a vertex whose weights are all 0 follows its first joint.
	Joints  []uint16
	Weights []float32
	Targets []MorphTarget
	// Material is [NewMaterial] when nil.
	Material *Material
	// VariantMaterials contains the material for each of Source.Variants. One that is nil or missing is Material.
	VariantMaterials []*Material
}

// A MorphTarget contains the deltas added to each vertex at weight 1. Any slice may be empty.
type MorphTarget struct {
	Positions, Normals, Tangents []mgl32.Vec3
	Colors                       []mgl32.Vec4
	UVs, UVs1                    []mgl32.Vec2
}

// A Camera is a viewpoint stored with a model. It looks along its node's -Z.
type Camera struct {
	Name string
	Node int
	// FOV is the vertical field of view in radians. An orthographic camera has a Height in metres instead.
	FOV, Height float32
	// Far is 0 when there is no far plane.
	Near, Far float32
	Extras    Extras
}

// A Light is a light stored with a model. It shines along its node's -Z.
type Light struct {
	Name  string
	Node  int
	Kind  LightKind
	Color mgl32.Vec3
	// Intensity is in the units of components.Light: a directional light of π gives a white surface a radiance of 1, as does a
	// point or spot light of π at 1 m. The glTF loader converts a photometric file's lux and candela.
	Intensity float32
	// Range is 0 when there is no limit.
	Range float32
	// The cone angles, in radians from a spot light's axis, between which its intensity falls to 0.
	InnerAngle, OuterAngle float32
	Extras                 Extras
}

// LightKind is the shape of a light.
type LightKind uint8

// The kinds of light.
const (
	DirectionalLight LightKind = iota
	PointLight
	SpotLight
)
