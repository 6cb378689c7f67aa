package asset

import (
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/internal/kernel"
)

// ErrTooLarge is the error for a model that exceeds Source.MaxBytes.
var ErrTooLarge = errors.New("over the memory limit")

// FromGeometry creates a model of one node. If it is a single geometry with normals, its vertices keep their indices.
func FromGeometry(geometry ...*Geometry) (*Model, error) {
	b := builder{keepOrder: len(geometry) == 1}
	return b.build(&Source{Name: "geometry", Nodes: []SourceNode{{Node: NewNode("", -1), Mesh: geometry}}})
}

// NewModel validates source, merges its geometry and skins it in the rest pose. Nodes and vertices are reordered, and
// unreferenced vertices are dropped. The model retains source's materials and key slices, so do not modify those.
func NewModel(source *Source) (*Model, error) {
	if source == nil {
		return nil, errors.New("asset: the source is nil")
	}
	var b builder
	return b.build(source)
}

// A builder contains the intermediate state of a model under construction.
type builder struct {
	*Model
	keepOrder  bool
	nodeRemap  []int // the skeleton index of each source node
	pending    []pendingPrimitive
	nodeBoxes  []Bounds // the node-space bounds of the vertices that each node influences
	materials  map[*Material]int
	palette    map[boundJoint]uint32
	skinJoints map[*Skin][]skinJoint

	// Scratch buffers, reused for each primitive. Between primitives, used is all false.
	used                                                                      []bool
	sequentialIndices, vertexOrder, indexScratch, laneVertices, laneTriangles []uint32
	flatNormals, flatOffsets                                                  []mgl32.Vec3
	deltas                                                                    []kernel.Block
}

func (b *builder) build(source *Source) (*Model, error) {
	b.Model = &Model{Name: source.Name, Extensions: source.Extensions, Warnings: source.Warnings}
	b.Extras, b.AssetExtras, b.SceneExtras = source.Extras, source.AssetExtras, source.SceneExtras
	for _, step := range []func(*Source) error{b.addSkeleton, b.addClips, b.addCamerasAndLights, b.addParts, b.addVariants, b.addProperties, b.addVertices} {
		if err := step(source); err != nil {
			return nil, err
		}
	}
	if err := b.computeRestPose(); err != nil {
		return nil, err
	}
	return b.Model, nil
}

func (b *builder) addSkeleton(source *Source) (err error) {
	if b.Skeleton, b.nodeRemap, err = newSkeleton(source.Nodes); err != nil {
		return err
	}
	b.Rig = b.Skeleton.newRig()
	checked := map[*Skin]bool{nil: true}
	for i := range source.Nodes {
		node := &source.Nodes[i]
		if checked[node.Skin] {
			continue
		}
		checked[node.Skin] = true
		if err := node.Skin.validate(len(source.Nodes)); err != nil {
			return fmt.Errorf("the skin of node %d %q: %w", i, node.Name, err)
		}
		for _, joint := range node.Skin.Joints {
			b.Skeleton.Joints = append(b.Skeleton.Joints, b.nodeRemap[joint])
		}
	}
	slices.Sort(b.Skeleton.Joints)
	b.Skeleton.Joints = slices.Compact(b.Skeleton.Joints)
	return nil
}

func (b *builder) addClips(source *Source) error {
	clips := make([]*Clip, len(source.Clips))
	for i, clip := range source.Clips {
		var err error
		if clips[i], err = clip.remapNodes(b.Skeleton, b.nodeRemap); err != nil {
			return fmt.Errorf("clip %d %q: %w", i, clip.Name, err)
		}
	}
	b.setClips(clips)
	return nil
}

func (b *builder) addCamerasAndLights(source *Source) error {
	b.Cameras, b.Lights = slices.Clone(source.Cameras), slices.Clone(source.Lights)
	var nodes []*int
	for i := range b.Cameras {
		nodes = append(nodes, &b.Cameras[i].Node)
	}
	for i := range b.Lights {
		nodes = append(nodes, &b.Lights[i].Node)
	}
	for _, node := range nodes {
		if *node < 0 || *node >= len(b.nodeRemap) {
			return fmt.Errorf("the Node of a camera or light is %d, expected an index in [0, %d)", *node, len(b.nodeRemap))
		}
		*node = b.nodeRemap[*node]
	}
	return nil
}

// addParts creates the parts and their primitives, and selects the vertices of each.
func (b *builder) addParts(source *Source) error {
	primitives := map[primitiveKey]int{}
	b.materials = map[*Material]int{}
	// Most nodes with a mesh yield one part and one primitive.
	capacity := 0
	for i := range source.Nodes {
		capacity += min(len(source.Nodes[i].Mesh), 1)
	}
	b.Parts, b.pending = make([]Part, 0, capacity), make([]pendingPrimitive, 0, capacity)
	var bytes int64
	for i := range source.Nodes {
		node := &source.Nodes[i]
		for _, geometry := range node.Mesh {
			key := primitiveKey{geometry: geometry, morphNode: -1}
			if len(geometry.Weights) > 0 {
				key.skin = node.Skin
			}
			if len(geometry.Targets) > 0 {
				key.morphNode = b.nodeRemap[i]
			}
			primitive, exists := primitives[key]
			if !exists {
				p, err := b.newPendingPrimitive(key)
				if err != nil {
					return geometry.wrapError(err)
				}
				if len(p.order) == 0 || p.Indices != nil && len(p.Indices) == 0 {
					continue
				}
				primitive, primitives[key], bytes = len(b.pending), len(b.pending), bytes+p.estimateBytes()
				b.pending = append(b.pending, p)
				b.Primitives = append(b.Primitives, Primitive{
					Material: b.addMaterial(geometry.Material), Deformed: key.isDeformed(), Streams: p.streams,
					Topology: p.Topology, Unlit: p.Topology != Triangles && len(p.Normals) == 0,
				})
			}
			b.Parts = append(b.Parts, Part{Name: node.Name, Node: b.nodeRemap[i], Primitive: primitive, Skinned: key.skin != nil})
			const partBytes = 64
			if bytes += partBytes; source.MaxBytes > 0 && bytes > source.MaxBytes {
				return geometry.wrapError(fmt.Errorf("%w: the meshes need more than the remaining %d bytes", ErrTooLarge, source.MaxBytes))
			}
		}
	}
	return nil
}

func (b *builder) addMaterial(material *Material) int {
	index, known := b.materials[material]
	if !known {
		index, b.materials[material] = len(b.Materials), len(b.Materials)
		if material == nil {
			material = NewMaterial()
		}
		b.Materials = append(b.Materials, material)
	}
	return index
}

// addVertices merges the pending primitives into the model's vertex streams, the deformed ones first.
func (b *builder) addVertices(*Source) error {
	var blocks, indices int
	for _, deformed := range []bool{true, false} {
		b.DeformedBlocks = blocks
		for i := range b.pending {
			if p, primitive := &b.pending[i], &b.Primitives[i]; primitive.Deformed == deformed {
				primitive.FirstVertex, primitive.VertexCount = blocks*BlockSize, len(p.order)
				primitive.FirstIndex, primitive.IndexCount = indices, p.indexCount()
				blocks, indices = blocks+p.countAllBlocks(), indices+p.indexCount()
			}
		}
	}
	if int64(blocks)*BlockSize > math.MaxInt32 {
		return fmt.Errorf("the vertex count is %d, expected at most %d", blocks*BlockSize, math.MaxInt32)
	}
	b.Vertices, b.Indices = kernel.AllocateAligned[VertexBlock](blocks), make([]uint32, indices)
	b.nodeBoxes = slices.Repeat([]Bounds{EmptyBounds()}, len(b.Skeleton.Nodes))
	b.palette, b.skinJoints = make(map[boundJoint]uint32, len(b.Skeleton.Joints)), map[*Skin][]skinJoint{}
	for i := range b.pending {
		p := &b.pending[i]
		if err := b.mergePrimitive(p, i); err != nil {
			return p.wrapError(err)
		}
	}
	return nil
}

// computeRestPose skins the deformed vertices, and derives the bounds and bind positions.
func (b *builder) computeRestPose() error {
	rig, skinner := b.Rig, kernel.Skinner{Set: kernel.Sets[0]}
	for _, part := range b.Parts {
		if !part.Skinned {
			b.nodeBoxes[part.Node].Merge(b.Primitives[part.Primitive].Bounds)
		}
	}
	for node, box := range b.nodeBoxes {
		if !box.Empty() {
			rig.Tree.AddBox(node, box.Min, box.Max)
		}
	}
	world := make([]mgl32.Mat4, len(b.Skeleton.Nodes)+1)
	b.Rest = Pose{Nodes: world[1:], Palette: make([]mgl32.Mat4, rig.Tree.PaletteSize()), MorphWeights: b.Skeleton.MorphWeights}
	rig.ComputePose(b.Rest.Palette, world, (*kernel.Box)(&b.Rest.Bounds), skinner.Set, rig.Locals, b.Rest.MorphWeights, new(kernel.Scratch))
	if rig.MayNeedNormalPalette = b.mayNeedNormalPalette(); rig.MayNeedNormalPalette {
		b.Rest.NormalPalette = kernel.AppendNormalPalette(nil, b.Rest.Palette)
	}
	for i := range rig.Spans {
		span := &rig.Spans[i]
		skinner.Skin(b.Vertices[span.First:], span, b.Rest.Palette, b.Rest.NormalPalette, b.Rest.MorphWeights)
	}
	b.normalizeTangents()
	return b.computeBounds()
}

// computeBounds computes the bind positions and the bounds. A shared primitive uses the transform of its first part.
func (b *builder) computeBounds() error {
	// Beyond this many instanced vertices, an instance uses its transformed box, which bounds the load time.
	instancedVertexBudget := 1 << 24
	b.BindPositions, b.Bounds = make([]mgl32.Vec3, b.Vertices.Len()), EmptyBounds()
	visited := make([]bool, len(b.Primitives))
	for i := range b.Parts {
		part := &b.Parts[i]
		primitive, matrix, isInstance := &b.Primitives[part.Primitive], b.Rest.PartMatrix(part), visited[part.Primitive]
		blocks := b.Vertices[primitive.FirstVertex/BlockSize:][:(primitive.VertexCount+BlockSize-1)/BlockSize]
		if primitive.Deformed && !isInstance {
			primitive.Bounds = EmptyBounds()
			for k := range blocks {
				primitive.Bounds.addRows(&blocks[k].X, &blocks[k].Y, &blocks[k].Z)
			}
		}
		var ok bool
		bind, box := b.BindPositions[primitive.FirstVertex:], primitive.Bounds
		if visited[part.Primitive] = true; isInstance {
			bind, instancedVertexBudget = nil, instancedVertexBudget-primitive.VertexCount
		}
		if isInstance && (instancedVertexBudget < 0 || part.Skinned) {
			box = box.Transformed(matrix)
			ok = allFinite(box.Min[:]...) && allFinite(box.Max[:]...)
		} else {
			box, ok = transformVertices(blocks, box, matrix, bind)
		}
		if !ok {
			return fmt.Errorf("node %q: a transformed vertex is out of the range of float32", part.Name)
		}
		b.Bounds.Merge(box)
	}
	if b.Bounds.Empty() {
		b.Bounds = Bounds{}
	}
	b.Rest.Bounds = b.Bounds
	return nil
}

// transformVertices transforms blocks, whose bounds are box, by m into dst unless that is nil. It returns the new bounds, and whether all
// results are finite.
func transformVertices(blocks Vertices, box Bounds, m *mgl32.Mat4, dst []mgl32.Vec3) (Bounds, bool) {
	isTransformed := *m != identity
	if isTransformed {
		box = EmptyBounds()
	}
	for i := range blocks {
		rows := [3]kernel.Row{blocks[i].X, blocks[i].Y, blocks[i].Z}
		if isTransformed {
			for lane := range BlockSize {
				rows[0][lane], rows[1][lane], rows[2][lane] = transformPoint(m, rows[0][lane], rows[1][lane], rows[2][lane])
			}
			box.addRows(&rows[0], &rows[1], &rows[2])
		}
		if !slicecast.Finite(rows[:]) {
			return box, false
		}
		if dst != nil {
			points := (*[BlockSize]mgl32.Vec3)(dst[i*BlockSize:])
			for lane := range points {
				points[lane][0], points[lane][1], points[lane][2] = rows[0][lane], rows[1][lane], rows[2][lane]
			}
		}
	}
	return box, true
}
