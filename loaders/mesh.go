package loaders

import (
	"cmp"
	"fmt"
	"maps"
	"slices"
	"strconv"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// The modes of a primitive.
const (
	pointList = iota
	lineList
	lineLoop
	lineStrip
	triangleList
	triangleStrip
	triangleFan
)

// readMesh returns the geometry of each of a mesh's primitives that is not empty.
func (r *gltfReader) readMesh(index int) ([]*asset.Geometry, error) {
	mesh, err := getElement(r.doc.Meshes, "meshes", index)
	if all, read := r.meshes[index]; read || err != nil {
		return all, err
	}
	var all []*asset.Geometry
	for i := range mesh.Primitives {
		p := primitiveReader{gltfReader: r, primitive: &mesh.Primitives[i]}
		p.geometry = &asset.Geometry{Name: formatElementName("meshes", index) + formatElementName(".primitives", i)}
		if err := p.readPrimitive(); err != nil {
			return nil, fmt.Errorf("%s: %w", p.geometry.Name, err)
		}
		if len(p.geometry.Positions) > 0 {
			all = append(all, p.geometry)
		}
	}
	r.meshes[index] = all
	return all, nil
}

// A primitiveReader fills one geometry. It removes each attribute that it reads, so those that remain were ignored.
type primitiveReader struct {
	*gltfReader
	primitive *gltfPrimitive
	geometry  *asset.Geometry
	uvSets    [2]int // the TEXCOORD sets in the geometry's two slots
}

func (p *primitiveReader) readPrimitive() (err error) {
	mode := valueOr(p.primitive.Mode, triangleList)
	switch {
	case mode < 0 || mode > triangleFan:
		return fmt.Errorf("mode is %d, expected 0 to 6", mode)
	case mode == pointList:
		p.geometry.Topology = asset.Points
	case mode < triangleList:
		p.geometry.Topology = asset.Lines
	}
	if p.geometry.Positions, err = readAttribute[mgl32.Vec3](p, "POSITION", vec3Elements, anyCount); err != nil {
		return err
	}
	if len(p.geometry.Positions) == 0 {
		p.warnings.add(p.geometry.Name, "it has no positions, and is skipped")
		return nil
	}
	for _, step := range []func() error{p.readSurface, p.readColors, p.readInfluences, p.readTargets} {
		if err := step(); err != nil {
			return err
		}
	}
	if err := p.readIndices(mode); err != nil {
		return fmt.Errorf("indices: %w", err)
	}
	p.reportIgnored(p.geometry.Name, p.primitive.Attributes)
	return nil
}

func (r *gltfReader) reportIgnored(part string, attributes map[string]int) {
	for _, name := range slices.Sorted(maps.Keys(attributes)) {
		r.warnings.add(part, "the attribute %.40q is ignored", name)
	}
}

// takeAttribute removes an attribute and returns its accessor, or nil.
func takeAttribute(attributes map[string]int, name string) *int {
	index, present := attributes[name]
	if !present {
		return nil
	}
	delete(attributes, name)
	return &index
}

func readAttribute[T any](p *primitiveReader, name string, elements elementType, count int) ([]T, error) {
	values, err := readVectors[T](p.gltfReader, takeAttribute(p.primitive.Attributes, name), elements, count)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", name, err)
	}
	return values, nil
}

// readSurface reads the normals, the material and the UV sets that go with it.
func (p *primitiveReader) readSurface() error {
	g := p.geometry
	material, err := p.getMaterial(p.primitive.Material)
	if err != nil {
		return err
	}
	g.Material = material.Material
	if material, err = p.readVariants(material); err != nil {
		return err
	}
	if g.Normals, err = readAttribute[mgl32.Vec3](p, "NORMAL", vec3Elements, len(g.Positions)); err != nil {
		return err
	}
	for slot, uvs := range []*[]mgl32.Vec2{&g.UVs, &g.UVs1} {
		name := "TEXCOORD_" + strconv.Itoa(material.uvSets[slot])
		if *uvs, err = readAttribute[mgl32.Vec2](p, name, vec2Elements, len(g.Positions)); err != nil {
			return err
		}
		if *uvs == nil && material.uvUsed[slot] {
			p.warnings.add(g.Name, "%s is missing, and the material samples it", name)
		}
	}
	p.uvSets = material.uvSets
	if !g.Material.UsesTangents() && !slices.ContainsFunc(g.VariantMaterials, (*asset.Material).UsesTangents) {
		delete(p.primitive.Attributes, "TANGENT")
	}
	g.Tangents, err = readAttribute[mgl32.Vec4](p, "TANGENT", vec4Elements, len(g.Positions))
	return err
}

func (p *primitiveReader) readColors() (err error) {
	p.geometry.Colors, err = p.readRGBA(p.primitive.Attributes, 1)
	return err
}

// readRGBA takes COLOR_0 from attributes, and gives it defaultAlpha if it has no alpha.
func (p *primitiveReader) readRGBA(attributes map[string]int, defaultAlpha float32) (colors []mgl32.Vec4, err error) {
	index := takeAttribute(attributes, "COLOR_0")
	if index == nil {
		return nil, nil
	}
	defer func() {
		if err != nil {
			err = fmt.Errorf("COLOR_0: %w", err)
		}
	}()
	a, err := getElement(p.doc.Accessors, "accessors", *index)
	if err != nil {
		return nil, err
	}
	a.Normalized = true // Integer colours are always normalized, though some exporters omit the flag.
	if a.Type == vec4Elements.name {
		return readVectors[mgl32.Vec4](p.gltfReader, index, vec4Elements, len(p.geometry.Positions))
	}
	rgb, err := readVectors[mgl32.Vec3](p.gltfReader, index, vec3Elements, len(p.geometry.Positions))
	if err != nil {
		return nil, err
	}
	return getOrCreateDerived(p.gltfReader, derivedKey{fmt.Sprint("COLOR_0 ", defaultAlpha), *index}, func() ([]mgl32.Vec4, error) {
		if err := p.reserveMemory(int64(len(rgb)), 16); err != nil {
			return nil, err
		}
		colors := make([]mgl32.Vec4, len(rgb))
		for i, color := range rgb {
			colors[i] = color.Vec4(defaultAlpha)
		}
		return colors, nil
	})
}

// A derivedKey is the cache key of data derived from accessors.
type derivedKey struct {
	what     string
	accessor int
}

// getOrCreateDerived memoizes create, since a thousand primitives may share one long vertex array.
func getOrCreateDerived[T any](r *gltfReader, key derivedKey, create func() (T, error)) (T, error) {
	if value, ok := r.derived[key].(T); ok {
		return value, nil
	}
	value, err := create()
	r.derived[key] = value
	return value, err
}

// maxInfluenceSets allows 64 joints a vertex.
const maxInfluenceSets = 16

// influences is joints and weights: four for each vertex from each set.
type influences struct {
	joints  []uint16
	weights []float32
}

func (p *primitiveReader) readInfluences() error {
	var sets [][2]int
	for {
		suffix := strconv.Itoa(len(sets))
		joints, weights := takeAttribute(p.primitive.Attributes, "JOINTS_"+suffix), takeAttribute(p.primitive.Attributes, "WEIGHTS_"+suffix)
		if joints == nil && weights == nil {
			break
		}
		if joints == nil || weights == nil {
			return fmt.Errorf("only one of JOINTS_%s and WEIGHTS_%[1]s is present, expected both or neither", suffix)
		}
		if sets = append(sets, [2]int{*joints, *weights}); len(sets) > maxInfluenceSets {
			return fmt.Errorf("there are more than %d sets of JOINTS_n and WEIGHTS_n", maxInfluenceSets)
		}
	}
	if len(sets) == 0 {
		return nil
	}
	all, err := getOrCreateDerived(p.gltfReader, derivedKey{fmt.Sprint(sets), len(p.geometry.Positions)}, func() (influences, error) {
		return p.interleaveInfluences(sets)
	})
	p.geometry.Joints, p.geometry.Weights = all.joints, all.weights
	return err
}

// interleaveInfluences reads sets of joints and weights, and interleaves them by vertex.
func (p *primitiveReader) interleaveInfluences(sets [][2]int) (all influences, err error) {
	count, stride := len(p.geometry.Positions), 4*len(sets)
	for i, accessors := range sets {
		var set influences
		if set.joints, err = readIntegers[uint16](p.gltfReader, accessors[0], vec4Elements, count); err != nil {
			return all, fmt.Errorf("JOINTS_%d: %w", i, err)
		}
		if set.weights, err = p.readFloats(accessors[1], vec4Elements, count); err != nil {
			return all, fmt.Errorf("WEIGHTS_%d: %w", i, err)
		}
		if len(sets) == 1 {
			return set, nil
		}
		if i == 0 {
			if err := p.reserveMemory(int64(count), int64(stride)*(2+4)); err != nil {
				return all, err
			}
			all = influences{make([]uint16, count*stride), make([]float32, count*stride)}
		}
		for vertex := range count {
			copy(all.joints[vertex*stride+4*i:][:4], set.joints[4*vertex:])
			copy(all.weights[vertex*stride+4*i:][:4], set.weights[4*vertex:])
		}
	}
	return all, nil
}

func (p *primitiveReader) readTargets() error {
	g := p.geometry
	if err := p.reserveMemory(int64(len(p.primitive.Targets)), int64(unsafe.Sizeof(asset.MorphTarget{}))); err != nil {
		return err
	}
	g.Targets = make([]asset.MorphTarget, len(p.primitive.Targets))
	for i, attributes := range p.primitive.Targets {
		if g.Tangents == nil {
			delete(attributes, "TANGENT")
		}
		target, count := &g.Targets[i], len(g.Positions)
		var errs [6]error
		target.Positions, errs[0] = readVectors[mgl32.Vec3](p.gltfReader, takeAttribute(attributes, "POSITION"), vec3Elements, count)
		target.Normals, errs[1] = readVectors[mgl32.Vec3](p.gltfReader, takeAttribute(attributes, "NORMAL"), vec3Elements, count)
		target.Tangents, errs[2] = readVectors[mgl32.Vec3](p.gltfReader, takeAttribute(attributes, "TANGENT"), vec3Elements, count)
		target.Colors, errs[3] = p.readRGBA(attributes, 0)
		for slot, uvs := range []*[]mgl32.Vec2{&target.UVs, &target.UVs1} {
			*uvs, errs[4+slot] = readVectors[mgl32.Vec2](p.gltfReader, takeAttribute(attributes, "TEXCOORD_"+strconv.Itoa(p.uvSets[slot])), vec2Elements, count)
		}
		if err := cmp.Or(errs[:]...); err != nil {
			return wrapElementError("targets", i, err)
		}
		p.reportIgnored(g.Name, attributes)
	}
	return nil
}

// readIndices reads the indices, and converts a strip, loop or fan to a list.
func (p *primitiveReader) readIndices(mode int) (err error) {
	g := p.geometry
	count, corner := len(g.Positions), func(i int) uint32 { return uint32(i) }
	if p.primitive.Indices != nil {
		if g.Indices, err = readIntegers[uint32](p.gltfReader, *p.primitive.Indices, scalarElements, anyCount); err != nil {
			return err
		}
		if len(g.Indices) == 0 {
			p.warnings.add(g.Name, "it has no triangles, and is skipped")
			g.Positions = nil
			return nil
		}
		indices := g.Indices
		count, corner = len(indices), func(i int) uint32 { return indices[i] }
	}
	if mode == triangleList || mode <= lineList {
		return nil
	}
	if g.Topology == asset.Lines {
		return p.convertLineStrip(count, corner, mode == lineLoop)
	}
	if count < 3 {
		return fmt.Errorf("the vertex count is %d, expected at least 3 for a strip or fan", count)
	}
	if err := p.reserveMemory(int64(count), 3*4); err != nil {
		return err
	}
	g.Indices = make([]uint32, 0, 3*(count-2))
	for i := range count - 2 {
		if mode == triangleStrip {
			g.Indices = append(g.Indices, corner(i), corner(i+1+i%2), corner(i+2-i%2))
		} else {
			g.Indices = append(g.Indices, corner(i+1), corner(i+2), corner(0))
		}
	}
	return nil
}

// convertLineStrip sets the indices of the segments that join count vertices, and of the one back to the first if isClosed.
func (p *primitiveReader) convertLineStrip(count int, getVertex func(int) uint32, isClosed bool) error {
	if count < 2 {
		return fmt.Errorf("the vertex count is %d, expected at least 2 for a line strip or loop", count)
	}
	if err := p.reserveMemory(int64(count), 2*4); err != nil {
		return err
	}
	indices := make([]uint32, 0, 2*count)
	for i := range count {
		if i+1 < count || isClosed {
			indices = append(indices, getVertex(i), getVertex((i+1)%count))
		}
	}
	p.geometry.Indices = indices
	return nil
}
