package asset

import (
	"cmp"
	"errors"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// A Model is geometry, materials, a skeleton and clips, ready to pose and draw. Create one with [NewModel]. It is immutable.
type Model struct {
	Name      string
	Skeleton  *Skeleton
	Clips     []*Clip
	Materials []*Material
	Variants  []Variant
	Cameras   []Camera
	Lights    []Light
	// Properties lists what the clips' PropertyTracks animate.
	Properties []Property
	// Extensions names the glTF extensions that the file uses, and Warnings describes what was ignored.
	Extensions, Warnings []string
	// Extras is that of the file's root, AssetExtras that of its `asset` object, and SceneExtras that of the loaded scene.
	Extras, AssetExtras, SceneExtras Extras

	// Parts lists what is drawn. Several parts may share a primitive.
	Parts      []Part
	Primitives []Primitive

	// Vertices contains every primitive's positions and normals: in its node's space, or for a skinned one in
	// model space at rest. The first DeformedBlocks blocks are skinned or morphed, and so differ from pose to pose.
	Vertices       Vertices
	DeformedBlocks int
	// BindPositions contains each vertex's model-space rest position, for patterns that are fixed to the surface.
	BindPositions []mgl32.Vec3
	// Colors, UVs and UVs1 are nil if no primitive has them. Otherwise the rest get white and (0, 0).
	Colors    []mgl32.Vec4
	UVs, UVs1 []mgl32.Vec2
	// Tangents is nil if no primitive has them, and zero for those that have none. They are in the space of Vertices.
	Tangents []mgl32.Vec4
	// Indices is the triangle list, which indexes the streams above.
	Indices []uint32

	// Rest is the pose without any clip.
	Rest Pose
	// Bounds is the bounding box of the vertices at rest. components.Mesh.Centered moves its centre to the origin.
	Bounds Bounds

	// Rig is internal to the engine: the model's data in the kernels' layout.
	Rig *rig.Rig

	// clips is Clips at construction. A clip that a game appends to Clips has keys for another skeleton.
	clips                            []*Clip
	clipByName, clipByUnprefixedName map[string]*Clip
}

// A Primitive is one geometry's range in a model's streams.
type Primitive struct {
	FirstVertex, VertexCount int
	FirstIndex, IndexCount   int
	Material                 int // index in Model.Materials
	// Topology says what its vertices form. Points and lines take them in order, and have an IndexCount of 0.
	Topology Topology
	// Unlit is true for points or lines without normals.
	Unlit bool
	// Deformed is true if the vertices are skinned or morphed.
	Deformed bool
	// Streams is internal to the engine: the further attributes that follow the pose.
	Streams rig.StreamSet
	// Bounds is the bounding box of its part of Model.Vertices.
	Bounds Bounds
}

// A Part is an instance of a primitive on a node, and has the node's name.
type Part struct {
	Name      string
	Node      int
	Primitive int
	// Skinned is true if joints transform the vertices, and the node's own matrix does not apply.
	Skinned bool
}

// VertexBlock contains 16 vertices in the layout that skinning writes and the vertex shader reads.
type VertexBlock = kernel.Posed

// BlockSize is the number of vertices in a [VertexBlock].
const BlockSize = kernel.BlockSize

// Vertices is positions and normals. Each primitive starts a block, and pads its last one with copies of a vertex.
type Vertices []VertexBlock

// Len returns the number of vertices, padding included.
func (v Vertices) Len() int { return len(v) * BlockSize }

// Position returns the position of vertex i.
func (v Vertices) Position(i int) mgl32.Vec3 { return v[i/BlockSize].Position(i % BlockSize) }

// Normal returns the normal of vertex i, which is quantized to 10 bits per axis.
func (v Vertices) Normal(i int) mgl32.Vec3 { return v[i/BlockSize].Normal(i % BlockSize) }

// IsMirrored reports whether the joints of vertex i mirror it. The triangles that start at such a vertex are clockwise.
func (v Vertices) IsMirrored(i int) bool { return v[i/BlockSize].IsMirrored(i % BlockSize) }

// Clip finds a clip by its name, its decimal index, or its name without a prefix such as "Armature|" if that is unambiguous.
// The empty name is the first clip.
func (m *Model) Clip(name string) (*Clip, error) {
	if m == nil {
		return nil, errors.New("asset: Model.Clip: the model is nil")
	}
	if name == "" && len(m.clips) > 0 {
		return m.clips[0], nil
	}
	if clip, ok := m.clipByName[name]; ok {
		return clip, nil
	}
	// Atoi allocates when it fails, and unprefixed names are looked up every frame.
	if strings.Trim(name, "0123456789") == "" {
		if i, err := strconv.Atoi(name); err == nil && i < len(m.clips) {
			return m.clips[i], nil
		}
	}
	if clip, ok := m.clipByUnprefixedName[name]; ok {
		return clip, nil
	}
	if len(m.Clips) != len(m.clips) {
		return nil, fmt.Errorf("%s: no clip %q: Clips was modified after construction; add clips with WithClips", m.Name, name)
	}
	return nil, &unknownNameError{m.Name, "clip", name, m.clipNames}
}

// FindClipIndex returns the index in Clips of the clip that [Model.Clip] finds, which is its value in a domain's column clip.
func (m *Model) FindClipIndex(name string) (int, error) {
	clip, err := m.Clip(name)
	if err != nil {
		return 0, err
	}
	return slices.Index(m.clips, clip), nil
}

func (m *Model) clipNames() []string {
	names := make([]string, len(m.clips))
	for i, clip := range m.clips {
		names[i] = cmp.Or(clip.Name, strconv.Itoa(i))
	}
	return names
}

// PartsNamed returns the indices of the parts with this name. The error lists the available names.
func (m *Model) PartsNamed(name string) ([]int, error) {
	if m == nil {
		return nil, errors.New("asset: Model.PartsNamed: the model is nil")
	}
	byName := rig.Derive(m.Rig, partIndex{}, func() map[string][]int {
		byName := map[string][]int{}
		for i, part := range m.Parts {
			byName[part.Name] = append(byName[part.Name], i)
		}
		return byName
	})
	if parts, ok := byName[name]; ok {
		return parts, nil
	}
	return nil, &unknownNameError{m.Name, "part", name, func() []string { return slices.Sorted(maps.Keys(byName)) }}
}

type partIndex struct{}

func (m *Model) setClips(clips []*Clip) {
	m.Clips, m.clips, m.clipByName = slices.Clone(clips), clips, make(map[string]*Clip, len(clips))
	for _, clip := range clips {
		if _, exists := m.clipByName[clip.Name]; !exists {
			m.clipByName[clip.Name] = clip
		}
	}
	m.clipByUnprefixedName = indexUnprefixedNames(m.clipByName)
}
