package loaders

import (
	"cmp"
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/affine"
)

// nodeBytes is a node's approximate size in a source, a skeleton and the rest pose together.
const nodeBytes = 768

// A nodeMapping maps one of the document's nodes to the source.
type nodeMapping struct {
	parent int
	// A node is kept if it is in the scene, is a joint of a node that is, or is an ancestor of either.
	inScene, kept bool
	// index is its index in Source.Nodes.
	index int
	// Its mesh, with morphTargetCount targets, is on this range of source nodes: itself, or its instances.
	morphTargetCount, firstMeshNode, meshNodeCount int
}

func (r *gltfReader) readScene() error {
	r.source.Extras, r.source.AssetExtras = asset.Extras(r.doc.Extras), asset.Extras(r.doc.Asset.Extras)
	if err := r.reserveMemory(int64(len(r.doc.Nodes)), nodeBytes); err != nil {
		return fmt.Errorf("nodes: %w", err)
	}
	for _, step := range []func() error{r.linkNodes, r.markScene, r.markJoints, r.decodeDracoPrimitives} {
		if err := step(); err != nil {
			return err
		}
	}
	kept := 0
	for i := range r.nodeMappings {
		if mapping := &r.nodeMappings[i]; mapping.kept {
			mapping.index, kept = kept, kept+1
		}
	}
	r.source.Nodes = make([]asset.SourceNode, kept)
	for i, mapping := range r.nodeMappings {
		if mapping.kept {
			if err := r.readNode(i); err != nil {
				return wrapElementError("nodes", i, err)
			}
		}
	}
	return nil
}

// linkNodes finds each node's parent, and ensures that the nodes form trees.
func (r *gltfReader) linkNodes() error {
	r.nodeMappings = slices.Repeat([]nodeMapping{{parent: -1}}, len(r.doc.Nodes))
	for i := range r.doc.Nodes {
		for _, child := range r.doc.Nodes[i].Children {
			mapping, err := getElement(r.nodeMappings, "nodes", child)
			if err == nil && mapping.parent >= 0 {
				err = fmt.Errorf("nodes[%d] is already a child of nodes[%d], so the nodes form a cycle or share a child", child, mapping.parent)
			}
			if err != nil {
				return wrapElementError("nodes", i, fmt.Errorf("children: %w", err))
			}
			mapping.parent = i
		}
	}
	walks := make([]int, len(r.nodeMappings)) // lightIndex traversal to the root first visited each node, from 1
	for start := range r.nodeMappings {
		node := start
		for ; node >= 0 && walks[node] == 0; node = r.nodeMappings[node].parent {
			walks[node] = start + 1
		}
		if node >= 0 && walks[node] == start+1 {
			return wrapElementError("nodes", node, errors.New("the node is its own ancestor: the nodes form a cycle"))
		}
	}
	return nil
}

// markScene marks the nodes of the chosen scene, or all of them if the file has no scenes.
func (r *gltfReader) markScene() error {
	if len(r.doc.Scenes) == 0 && r.scene == "" {
		for i := range r.nodeMappings {
			r.nodeMappings[i].inScene, r.nodeMappings[i].kept = true, true
		}
		return nil
	}
	index, err := r.chooseScene()
	if err != nil {
		return err
	}
	r.source.SceneExtras = asset.Extras(r.doc.Scenes[index].Extras)
	for stack := slices.Clone(r.doc.Scenes[index].Nodes); len(stack) > 0; {
		node := stack[len(stack)-1]
		mapping, err := getElement(r.nodeMappings, "nodes", node)
		if err != nil {
			return wrapElementError("scenes", index, err)
		}
		if stack = stack[:len(stack)-1]; !mapping.inScene {
			mapping.inScene, stack = true, append(stack, r.doc.Nodes[node].Children...)
			r.markKept(node)
		}
	}
	return nil
}

func (r *gltfReader) chooseScene() (int, error) {
	names := make([]string, len(r.doc.Scenes))
	for i, scene := range r.doc.Scenes {
		if names[i] = strconv.Itoa(i); scene.Name != "" {
			names[i] += " " + strconv.Quote(scene.Name)
		}
	}
	if r.scene == "" {
		if _, err := getElement(r.doc.Scenes, "scenes", r.doc.Scene); err != nil {
			return 0, fmt.Errorf("scene: %w", err)
		}
		if len(names) > 1 {
			r.warnings.add("scenes", "only scene %d is loaded, of %s", r.doc.Scene, strings.Join(names, ", "))
		}
		return r.doc.Scene, nil
	}
	if i := slices.IndexFunc(r.doc.Scenes, func(scene gltfScene) bool { return scene.Name == r.scene }); i >= 0 {
		return i, nil
	}
	if i, err := strconv.Atoi(r.scene); err == nil && i >= 0 && i < len(names) {
		return i, nil
	}
	return 0, fmt.Errorf("no scene %q: it has %s", r.scene, cmp.Or(strings.Join(names, ", "), "none"))
}

// markKept marks a node and its ancestors as kept.
func (r *gltfReader) markKept(node int) {
	for ; node >= 0 && !r.nodeMappings[node].kept; node = r.nodeMappings[node].parent {
		r.nodeMappings[node].kept = true
	}
}

// markJoints keeps the joints of the scene's skins, which may lie outside it.
func (r *gltfReader) markJoints() error {
	marked := make([]bool, len(r.doc.Skins))
	for i, mapping := range r.nodeMappings {
		index := r.doc.Nodes[i].Skin
		if !mapping.inScene || index == nil {
			continue
		}
		skin, err := getElement(r.doc.Skins, "skins", *index)
		if err != nil {
			return wrapElementError("nodes", i, err)
		}
		if marked[*index] {
			continue
		}
		marked[*index] = true
		for _, joint := range skin.Joints {
			if _, err := getElement(r.nodeMappings, "nodes", joint); err != nil {
				return wrapElementError("skins", *index, fmt.Errorf("joints: %w", err))
			}
			r.markKept(joint)
		}
	}
	return nil
}

func (r *gltfReader) readNode(index int) error {
	node, mapping := &r.doc.Nodes[index], &r.nodeMappings[index]
	sourceNode := asset.NewNode(node.Name, -1)
	if mapping.parent >= 0 {
		sourceNode.Parent = r.nodeMappings[mapping.parent].index
	}
	sourceNode.Extras, sourceNode.Hidden = asset.Extras(node.Extras), !valueOr(node.Extensions.Visibility.Visible, true)
	exact := true
	if node.Matrix == nil || *node.Matrix == mgl32.Ident4() {
		sourceNode.Translation, sourceNode.Scale = node.Translation, valueOr(node.Scale, sourceNode.Scale)
		sourceNode.Rotation = quaternion(valueOr(node.Rotation, mgl32.Vec4{3: 1}))
	} else {
		sourceNode.Translation, sourceNode.Rotation, sourceNode.Scale, exact = affine.Decompose(node.Matrix)
	}
	if !exact {
		r.warnings.add(formatElementName("nodes", index), "the shear in its matrix is ignored")
	}
	r.source.Nodes[mapping.index].Node = sourceNode
	if !mapping.inScene {
		return nil
	}
	for _, attach := range []func(int) error{r.attachMesh, r.attachCamera, r.attachLight} {
		if err := attach(index); err != nil {
			return err
		}
	}
	return nil
}

func quaternion(xyzw mgl32.Vec4) mgl32.Quat { return mgl32.Quat{W: xyzw[3], V: xyzw.Vec3()} }

// attachMesh puts a node's mesh on it, or on a new child for each of its instances.
func (r *gltfReader) attachMesh(index int) (err error) {
	node, mapping := &r.doc.Nodes[index], &r.nodeMappings[index]
	if node.Mesh == nil {
		return nil
	}
	var meshNode asset.SourceNode
	if meshNode.Mesh, err = r.readMesh(*node.Mesh); err != nil {
		return err
	}
	r.source.Nodes[mapping.index].MeshExtras = asset.Extras(r.doc.Meshes[*node.Mesh].Extras)
	if node.Name == "" {
		// Parts have their node's name, which games use to hide them.
		node.Name = r.doc.Meshes[*node.Mesh].Name
		r.source.Nodes[mapping.index].Name = node.Name
	}
	if meshNode.MorphWeights = node.Weights; node.Weights == nil {
		meshNode.MorphWeights = r.doc.Meshes[*node.Mesh].Weights
	}
	if node.Skin != nil {
		if meshNode.Skin, err = r.readSkin(*node.Skin); err != nil {
			return wrapElementError("skins", *node.Skin, err)
		}
	}
	for _, geometry := range meshNode.Mesh {
		mapping.morphTargetCount = max(mapping.morphTargetCount, len(geometry.Targets))
	}
	meshNode.MorphWeights = meshNode.MorphWeights[:min(len(meshNode.MorphWeights), mapping.morphTargetCount)]
	mapping.firstMeshNode, mapping.meshNodeCount = mapping.index, 1
	if err := r.addInstances(index); err != nil {
		return fmt.Errorf("EXT_mesh_gpu_instancing: %w", err)
	}
	const partBytes, weightBytes = 64, 8
	if err := r.reserveMemory(int64(mapping.meshNodeCount), partBytes*int64(len(meshNode.Mesh))+weightBytes*int64(mapping.morphTargetCount)); err != nil {
		return err
	}
	for i := range mapping.meshNodeCount {
		destination := &r.source.Nodes[mapping.firstMeshNode+i]
		meshNode.Node = destination.Node
		*destination = meshNode
	}
	return nil
}

// addInstances adds a child node for each EXT_mesh_gpu_instancing instance of a node.
func (r *gltfReader) addInstances(index int) error {
	node, mapping := &r.doc.Nodes[index], &r.nodeMappings[index]
	attributes := node.Extensions.Instancing.Attributes
	if len(attributes) > 0 && node.Skin != nil {
		r.warnings.add(formatElementName("nodes", index), "the instances of a skinned mesh are ignored")
		return nil
	}
	count := anyCount
	var streams [3][]float32
	for i, name := range []string{"TRANSLATION", "ROTATION", "SCALE"} {
		if accessor := takeAttribute(attributes, name); accessor != nil {
			elements := []elementType{vec3Elements, vec4Elements, vec3Elements}[i]
			values, err := r.readFloats(*accessor, elements, count)
			if err != nil {
				return fmt.Errorf("%s: %w", name, err)
			}
			streams[i], count = values, len(values)/elements.width
		}
	}
	if r.reportIgnored(formatElementName("nodes", index), attributes); count == anyCount {
		return nil
	}
	if err := r.reserveMemory(int64(count), nodeBytes); err != nil {
		return err
	}
	mapping.firstMeshNode, mapping.meshNodeCount = len(r.source.Nodes), count
	r.source.Nodes = slices.Grow(r.source.Nodes, count)
	for i := range count {
		instance := asset.NewNode(node.Name, mapping.index)
		if streams[0] != nil {
			instance.Translation = mgl32.Vec3(streams[0][3*i:])
		}
		if streams[1] != nil {
			instance.Rotation = quaternion(mgl32.Vec4(streams[1][4*i:]))
		}
		if streams[2] != nil {
			instance.Scale = mgl32.Vec3(streams[2][3*i:])
		}
		r.source.Nodes = append(r.source.Nodes, asset.SourceNode{Node: instance})
	}
	return nil
}

// readSkin reads a skin that markJoints has checked.
func (r *gltfReader) readSkin(index int) (*asset.Skin, error) {
	if skin, read := r.skins[index]; read {
		return skin, nil
	}
	from := &r.doc.Skins[index]
	matrices, err := readVectors[mgl32.Mat4](r, from.InverseBindMatrices, mat4Elements, anyCount)
	if err != nil {
		return nil, fmt.Errorf("inverseBindMatrices: %w", err)
	}
	if from.InverseBindMatrices != nil && len(matrices) < len(from.Joints) {
		return nil, fmt.Errorf("inverseBindMatrices: accessors[%d]: count is %d, expected at least %d", *from.InverseBindMatrices, len(matrices), len(from.Joints))
	}
	skin := &asset.Skin{Joints: make([]int, len(from.Joints)), InverseBinds: matrices}
	for i, joint := range from.Joints {
		skin.Joints[i] = r.nodeMappings[joint].index
	}
	r.skins[index] = skin
	return skin, nil
}
