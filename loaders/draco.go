package loaders

import (
	"cmp"
	"encoding/binary"
	"errors"
	"fmt"
	"maps"
	"math"
	"runtime"
	"slices"
	"sync"
	"sync/atomic"

	"golang.org/x/sys/cpu"

	"github.com/sinew/sinew/internal/core/slicecast"
	"github.com/sinew/sinew/loaders/internal/draco"
)

const dracoExtension = "KHR_draco_mesh_compression"

// gltfDraco is a primitive's KHR_draco_mesh_compression.
type gltfDraco struct {
	BufferView *int           `json:"bufferView"`
	Attributes map[string]int `json:"attributes"`
}

// A dracoStream is a compressed buffer view. Primitives may share one.
type dracoStream struct {
	data     []byte
	geometry draco.Geometry
	err      error
}

// decodeDracoPrimitives decodes the scene's compressed primitives in parallel, and gives their accessors the results.
func (r *gltfReader) decodeDracoPrimitives() error {
	streams := map[int]*dracoStream{}
	err := r.forEachDracoPrimitive(func(p *gltfPrimitive) error {
		view := p.Extensions.Draco.BufferView
		if view == nil {
			return errors.New("bufferView is missing")
		}
		data, _, err := r.readBufferView(*view)
		streams[*view] = &dracoStream{data: data}
		return err
	})
	if err != nil || len(streams) == 0 {
		return err
	}
	// Reading the materials first starts their images, which then decode at the same time.
	if err := r.forEachDracoPrimitive(func(p *gltfPrimitive) error { _, err := r.getMaterial(p.Material); return err }); err != nil {
		return err
	}
	r.decodeDracoStreams(slices.Collect(maps.Values(streams)))
	return r.forEachDracoPrimitive(func(p *gltfPrimitive) error {
		view := *p.Extensions.Draco.BufferView
		if err := streams[view].err; err != nil {
			return fmt.Errorf("%s: %w", dracoExtension, wrapElementError("bufferViews", view, err))
		}
		return r.bindDracoGeometry(p, &streams[view].geometry)
	})
}

// forEachDracoPrimitive visits the scene's compressed primitives that have no uncompressed fallback.
func (r *gltfReader) forEachDracoPrimitive(visit func(*gltfPrimitive) error) error {
	isVisited := make([]bool, len(r.doc.Meshes))
	for node, mapping := range r.nodeMappings {
		mesh := valueOr(r.doc.Nodes[node].Mesh, -1)
		if !mapping.inScene || mesh < 0 || mesh >= len(isVisited) || isVisited[mesh] {
			continue
		}
		isVisited[mesh] = true
		for i := range r.doc.Meshes[mesh].Primitives {
			if p := &r.doc.Meshes[mesh].Primitives[i]; p.Extensions.Draco != nil && !r.hasDracoFallback(p) {
				if err := visit(p); err != nil {
					return fmt.Errorf("meshes[%d].primitives[%d]: %w", mesh, i, err)
				}
			}
		}
	}
	return nil
}

// hasDracoFallback reports whether everything that a primitive compresses is also in the file uncompressed.
func (r *gltfReader) hasDracoFallback(p *gltfPrimitive) bool {
	hasData := func(index int) bool {
		a, err := getElement(r.doc.Accessors, "accessors", index)
		return err == nil && a.BufferView != nil
	}
	for name, index := range p.Attributes {
		if _, isCompressed := p.Extensions.Draco.Attributes[name]; (isCompressed || name == "POSITION") && !hasData(index) {
			return false
		}
	}
	return p.Indices == nil || hasData(*p.Indices)
}

func (r *gltfReader) decodeDracoStreams(streams []*dracoStream) {
	// Largest first balances the threads, and lets the rest reuse its scratch memory.
	slices.SortFunc(streams, func(a, b *dracoStream) int { return cmp.Compare(len(b.data), len(a.data)) })
	var accounting sync.Mutex
	reserveMemory := func(count, size int64) error {
		accounting.Lock()
		defer accounting.Unlock()
		return r.reserveMemory(count, size)
	}
	var startedCount, scratchBytes atomic.Int64
	decodeRemaining := func() {
		decoder := draco.Decoder{Reserve: reserveMemory}
		for i := startedCount.Add(1); i <= int64(len(streams)); i = startedCount.Add(1) {
			streams[i-1].geometry, streams[i-1].err = decoder.Decode(streams[i-1].data)
		}
		scratchBytes.Add(decoder.ScratchBytes())
	}
	var workers sync.WaitGroup
	for range min(runtime.GOMAXPROCS(0), len(streams)) - 1 {
		workers.Go(decodeRemaining)
	}
	decodeRemaining()
	workers.Wait()
	r.reservedBytes -= scratchBytes.Load()
}

// bindDracoGeometry makes a primitive's accessors read geometry. Their counts are replaced, since some exporters write
// those of the mesh before the encoder merged and split its vertices.
func (r *gltfReader) bindDracoGeometry(p *gltfPrimitive, geometry *draco.Geometry) error {
	for _, name := range slices.Sorted(maps.Keys(p.Extensions.Draco.Attributes)) {
		if index, isPresent := p.Attributes[name]; isPresent {
			a, err := r.claimAccessor(&index)
			if err == nil {
				err = r.bindDracoAttribute(a, geometry, p.Extensions.Draco.Attributes[name])
			}
			if err != nil {
				return fmt.Errorf("%s: %.40s: %w", dracoExtension, name, err)
			}
			p.Attributes[name] = index
		}
	}
	if geometry.Indices == nil { // a point cloud
		if p.Indices = nil; valueOr(p.Mode, triangleList) >= triangleList {
			return fmt.Errorf("%s: the data is a point cloud, expected triangles for mode %d", dracoExtension, valueOr(p.Mode, triangleList))
		}
		return nil
	}
	if p.Indices == nil {
		p.Indices = new(r.appendAccessor(gltfAccessor{}))
	}
	a, err := r.claimAccessor(p.Indices)
	if err != nil {
		return fmt.Errorf("indices: %w", err)
	}
	if valueOr(p.Mode, triangleList) == triangleStrip {
		p.Mode = nil // Draco stores a strip as a list.
	}
	*a = gltfAccessor{Type: scalarElements.name, ComponentType: uint32Components, Count: len(geometry.Indices)}
	return r.setDecodedComponents(a, slicecast.Cast[int32](geometry.Indices))
}

// claimAccessor returns the accessor at *index. If another primitive has filled that, it sets *index to a new copy.
func (r *gltfReader) claimAccessor(index *int) (*gltfAccessor, error) {
	a, err := getElement(r.doc.Accessors, "accessors", *index)
	if err == nil && (a.decoded != nil || a.BufferView != nil) {
		*index = r.appendAccessor(*a)
		a = &r.doc.Accessors[*index]
	}
	return a, err
}

func (r *gltfReader) appendAccessor(a gltfAccessor) (index int) {
	r.doc.Accessors, r.floats, r.copied = append(r.doc.Accessors, a), append(r.floats, nil), append(r.copied, false)
	return len(r.doc.Accessors) - 1
}

func (r *gltfReader) bindDracoAttribute(a *gltfAccessor, geometry *draco.Geometry, id int) error {
	index := slices.IndexFunc(geometry.Attributes, func(attribute draco.Attribute) bool { return attribute.ID == id })
	if index < 0 {
		return fmt.Errorf("the data has no attribute with ID %d", id)
	}
	attribute := &geometry.Attributes[index]
	if !slices.Contains([]elementType{scalarElements, vec2Elements, vec3Elements, vec4Elements, mat4Elements}, elementType{a.Type, attribute.Width}) {
		return fmt.Errorf("the data has %d components, and the accessor's type is %.20q", attribute.Width, a.Type)
	}
	a.BufferView, a.Count = nil, geometry.PointCount
	if attribute.Floats != nil {
		a.ComponentType = float32Components
		return r.setDecodedComponents(a, slicecast.Cast[int32](attribute.Floats))
	}
	if a.ComponentType == float32Components || a.ComponentType.size() == 0 {
		return fmt.Errorf("the data has integers, and the accessor's componentType is %d", a.ComponentType)
	}
	return r.setDecodedComponents(a, attribute.Integers)
}

// setDecodedComponents stores 32-bit values, or the bits of floats, as the data of an accessor.
func (r *gltfReader) setDecodedComponents(a *gltfAccessor, values []int32) error {
	size := a.ComponentType.size()
	r.dataBytes += int64(len(values) * size)
	if size == 4 && !cpu.IsBigEndian && len(values) > 0 {
		a.decoded = slicecast.Cast[byte](values)
		return nil
	}
	if err := r.reserveMemory(int64(len(values)), int64(size)); err != nil {
		return err
	}
	low, high := int32(math.MinInt32), int32(math.MaxInt32)
	if size < 4 {
		if high, low = int32(a.ComponentType.normalizedMax()), 0; !a.ComponentType.isUnsigned() {
			low = -high - 1
		}
	}
	data := make([]byte, len(values)*size+4) // Each store overwrites the excess bytes of the one before.
	for i, value := range values {
		if value < low || value > high {
			return fmt.Errorf("the data contains %d, expected a value in [%d, %d] for componentType %d", value, low, high, a.ComponentType)
		}
		binary.LittleEndian.PutUint32(data[i*size:], uint32(value))
	}
	a.decoded = data[:len(values)*size]
	return nil
}
