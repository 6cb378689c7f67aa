package loaders

import (
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"
	"unsafe"

	"golang.org/x/sys/cpu"

	"github.com/sinew/sinew/internal/core/slicecast"
)

// componentType is the type of the numbers in an accessor, by its OpenGL code.
type componentType int

const (
	int8Components    componentType = 5120
	uint8Components   componentType = 5121
	int16Components   componentType = 5122
	uint16Components  componentType = 5123
	uint32Components  componentType = 5125
	float32Components componentType = 5126
)

// size returns the bytes in one component, or 0 if the type is unknown.
func (c componentType) size() int {
	switch c {
	case int8Components, uint8Components:
		return 1
	case int16Components, uint16Components:
		return 2
	case uint32Components, float32Components:
		return 4
	}
	return 0
}

func (c componentType) isUnsigned() bool {
	return c == uint8Components || c == uint16Components || c == uint32Components
}

// normalizedMax returns the integer that represents 1.0 in a normalized accessor.
func (c componentType) normalizedMax() float32 {
	bits := 8 * c.size()
	if !c.isUnsigned() {
		bits--
	}
	return float32(uint64(1)<<bits - 1)
}

// An elementType is an accessor's type, by its name in the document and the number of its components.
type elementType struct {
	name  string
	width int
}

var (
	scalarElements = elementType{"SCALAR", 1}
	vec2Elements   = elementType{"VEC2", 2}
	vec3Elements   = elementType{"VEC3", 3}
	vec4Elements   = elementType{"VEC4", 4}
	mat4Elements   = elementType{"MAT4", 16}
)

// component is what accessors are read as.
type component interface{ float32 | uint32 | uint16 }

// anyCount accepts an accessor of any element count.
const anyCount = -1

// getAccessor returns the accessor at index, after validating its element type and count.
func (r *gltfReader) getAccessor(index int, elements elementType, count int) (*gltfAccessor, error) {
	a, err := getElement(r.doc.Accessors, "accessors", index)
	switch {
	case err != nil:
		return nil, err
	case a.Type != elements.name:
		err = fmt.Errorf("type is %.20q, expected %s", a.Type, elements.name)
	case a.ComponentType.size() == 0:
		err = fmt.Errorf("componentType is %d, expected 5120 to 5123, 5125 or 5126", a.ComponentType)
	case a.Count < 0:
		err = fmt.Errorf("count is %d, expected at least 0", a.Count)
	case count != anyCount && a.Count != count:
		err = fmt.Errorf("count is %d, expected %d", a.Count, count)
	}
	return a, wrapElementError("accessors", index, err)
}

// readFloats returns an accessor's components, all finite. They are shared, and may alias the file's bytes.
func (r *gltfReader) readFloats(index int, elements elementType, count int) ([]float32, error) {
	a, err := r.getAccessor(index, elements, count)
	if err != nil {
		return nil, err
	}
	if r.floats[index] != nil {
		return r.floats[index], nil
	}
	values, err := readComponents[float32](r, a, elements.width, a.ComponentType == float32Components)
	if err != nil {
		return nil, wrapElementError("accessors", index, err)
	}
	if a.ComponentType == float32Components {
		if !slicecast.Finite(values) {
			i := slices.IndexFunc(values, func(value float32) bool { return !slicecast.Finite([]float32{value}) })
			return nil, wrapElementError("accessors", index, fmt.Errorf("element %d contains %v, expected finite values", i/elements.width, values[i]))
		}
	} else if a.Normalized {
		one := a.ComponentType.normalizedMax()
		for i, value := range values {
			values[i] = max(value/one, -1)
		}
	}
	r.floats[index] = values
	return values, nil
}

// readVectors is readFloats for an array type, such as mgl32.Vec3. It returns nil if there is no accessor.
func readVectors[T any](r *gltfReader, index *int, elements elementType, count int) ([]T, error) {
	if index == nil {
		return nil, nil
	}
	values, err := r.readFloats(*index, elements, count)
	return slicecast.Cast[T](values), err
}

// readIntegers returns the components of an accessor of unsigned integers no wider than T.
func readIntegers[T uint16 | uint32](r *gltfReader, index int, elements elementType, count int) ([]T, error) {
	a, err := r.getAccessor(index, elements, count)
	if err != nil {
		return nil, err
	}
	size := int(unsafe.Sizeof(T(0)))
	if !a.ComponentType.isUnsigned() || a.ComponentType.size() > size {
		return nil, wrapElementError("accessors", index,
			fmt.Errorf("componentType is %d, expected unsigned integers of at most %d bits", a.ComponentType, 8*size))
	}
	values, err := readComponents[T](r, a, elements.width, a.ComponentType.size() == size)
	return values, wrapElementError("accessors", index, err)
}

// readComponents converts an accessor's components. If native is true they are of type T, and it avoids a copy if possible.
func readComponents[T component](r *gltfReader, a *gltfAccessor, width int, native bool) ([]T, error) {
	var from stridedView
	if a.decoded != nil {
		from = stridedView{a.decoded, a.Count, width, width * a.ComponentType.size(), a.ComponentType}
	} else if a.BufferView != nil {
		var err error
		if from, err = r.locateElements(*a.BufferView, a.ByteOffset, a.Count, width, a.ComponentType); err != nil {
			return nil, err
		}
	}
	if a.decoded != nil || a.BufferView != nil {
		// Overlapping accessors are copied instead, so that the memory limit also bounds their processing time.
		if size := int64(len(from.data)); native && a.Sparse == nil && from.canAlias() && r.aliasedBytes+size <= r.dataBytes {
			r.aliasedBytes += size
			return slicecast.Cast[T](from.data), nil
		}
	} else if count := int64(a.Count); count > 1<<17 && count/64 > r.dataBytes {
		// Zero-filled accessors serve morph targets and weights, whose counts are bounded by data that is in the file.
		return nil, fmt.Errorf("count is %d, expected at most %d without a bufferView", count, max(1<<17, 64*r.dataBytes+63))
	}
	if err := r.reserveMemory(int64(a.Count), int64(width)*int64(unsafe.Sizeof(T(0)))); err != nil {
		return nil, err
	}
	values := make([]T, a.Count*width)
	convertComponents(values, from)
	if a.Sparse != nil {
		if err := applySparse(r, values, a, width); err != nil {
			return nil, fmt.Errorf("sparse: %w", err)
		}
	}
	return values, nil
}

func applySparse[T component](r *gltfReader, values []T, a *gltfAccessor, width int) error {
	count, indices, changes := a.Sparse.Count, &a.Sparse.Indices, &a.Sparse.Values
	switch {
	case count < 0 || count > a.Count:
		return fmt.Errorf("count is %d, expected a value in [0, %d]", count, a.Count)
	case indices.BufferView == nil || changes.BufferView == nil:
		return errors.New("indices.bufferView or values.bufferView is missing")
	case !indices.ComponentType.isUnsigned():
		return fmt.Errorf("indices.componentType is %d, expected an unsigned integer type", indices.ComponentType)
	}
	indexView, err := r.locateElements(*indices.BufferView, indices.ByteOffset, count, 1, indices.ComponentType)
	if err != nil {
		return fmt.Errorf("indices: %w", err)
	}
	valueView, err := r.locateElements(*changes.BufferView, changes.ByteOffset, count, width, a.ComponentType)
	if err != nil {
		return fmt.Errorf("values: %w", err)
	}
	for i := range count {
		var index [1]uint32
		if convertRun(index[:], indexView.data[i*indexView.stride:], indexView.components); int64(index[0]) >= int64(a.Count) {
			return fmt.Errorf("an index is %d, expected one in [0, %d)", index[0], a.Count)
		}
		convertRun(values[int(index[0])*width:][:width], valueView.data[i*valueView.stride:], valueView.components)
	}
	return nil
}

// stridedView is a range of elements in a buffer view, from the start of the first to the end of the last.
type stridedView struct {
	data                 []byte
	count, width, stride int
	components           componentType
}

func (s stridedView) isTightlyPacked() bool { return s.stride == s.width*s.components.size() }

// canAlias reports whether the bytes can be cast to a slice of their components.
func (s stridedView) canAlias() bool {
	return s.isTightlyPacked() && !cpu.IsBigEndian && uintptr(unsafe.Pointer(unsafe.SliceData(s.data)))%uintptr(s.components.size()) == 0
}

func (r *gltfReader) locateElements(view, offset, count, width int, components componentType) (stridedView, error) {
	data, stride, err := r.readBufferView(view)
	if err != nil || count == 0 {
		return stridedView{width: width, components: components}, err
	}
	size := width * components.size()
	if stride == 0 {
		stride = size
	}
	if stride < size {
		return stridedView{}, fmt.Errorf("bufferViews[%d].byteStride is %d, expected at least the element size, %d", view, stride, size)
	}
	// The last element needs no padding after it.
	if offset < 0 || offset > len(data)-size || count-1 > (len(data)-size-offset)/stride {
		return stridedView{}, fmt.Errorf("%d elements with stride %d at byteOffset %d do not fit in the %d bytes of bufferViews[%d]",
			count, stride, offset, len(data), view)
	}
	return stridedView{data[offset:][:(count-1)*stride+size], count, width, stride, components}, nil
}

func convertComponents[T component](dst []T, from stridedView) {
	if from.count > 0 && from.isTightlyPacked() {
		convertRun(dst, from.data, from.components)
		return
	}
	for i := range from.count {
		convertRun(dst[i*from.width:][:from.width], from.data[i*from.stride:], from.components)
	}
}

// convertRun fills dst from consecutive components.
func convertRun[T component](dst []T, src []byte, components componentType) {
	switch components {
	case int8Components:
		for i := range dst {
			dst[i] = T(int8(src[i]))
		}
	case uint8Components:
		for i := range dst {
			dst[i] = T(src[i])
		}
	case int16Components:
		for i := range dst {
			dst[i] = T(int16(binary.LittleEndian.Uint16(src[2*i:])))
		}
	case uint16Components:
		for i := range dst {
			dst[i] = T(binary.LittleEndian.Uint16(src[2*i:]))
		}
	case uint32Components:
		for i := range dst {
			dst[i] = T(binary.LittleEndian.Uint32(src[4*i:]))
		}
	case float32Components:
		for i := range dst {
			dst[i] = T(math.Float32frombits(binary.LittleEndian.Uint32(src[4*i:])))
		}
	}
}
