package rig

import (
	"math"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
)

// A PropertyTable lays out a model's animated properties as one vector of values, which each instance has its own copy of.
type PropertyTable struct {
	// Rest contains the values without any clip, and HiddenAtRest those of the nodes after [PropertyTable.InheritHidden].
	Rest, HiddenAtRest []float32
	// FirstValues contains the offset of each of the model's Properties.
	FirstValues []int
	// Parents is nil unless a node can be hidden. The vector then starts with a value for each node, which hides it from 0.5.
	Parents []int
	// These are indexed like the model's slices of the same names.
	Materials, Lights, Cameras []Bindings
}

// Bindings lists the animated fields of one object.
type Bindings []Binding

// A Binding copies Count values from index First to the field at Offset.
type Binding struct {
	Offset       uintptr
	First, Count int
	Kind         BindingKind
}

// A BindingKind is how values become a field.
type BindingKind uint8

// The kinds of binding.
const (
	BindFloats       BindingKind = iota
	BindScaledFloats             // multiplied by the value that follows them
	BindUVTransform              // the arguments of ComposeUVTransform
)

// UVTransformSize is the number of values in a UV transform.
const UVTransformSize = 5

// ComposeUVTransform returns the matrix of an offset (u, v), a rotation and a scale (u, v), as KHR_texture_transform defines it.
func ComposeUVTransform(values [UVTransformSize]float32) mgl32.Mat3 {
	// V points down, so a positive angle rotates the other way.
	return mgl32.Translate2D(values[0], values[1]).Mul3(mgl32.HomogRotate2D(-values[2])).Mul3(mgl32.Scale2D(values[3], values[4]))
}

// Apply sets the fields of object, which must have the type that the bindings were created for. Nil values change nothing.
func (bindings Bindings) Apply[T any](object *T, values []float32) {
	if values == nil {
		return
	}
	for _, binding := range bindings {
		field, from := unsafe.Add(unsafe.Pointer(object), binding.Offset), values[binding.First:][:binding.Count]
		switch binding.Kind {
		case BindFloats:
			copy(unsafe.Slice((*float32)(field), len(from)), from)
		case BindScaledFloats:
			last := len(from) - 1
			for i, value := range from[:last] {
				unsafe.Slice((*float32)(field), last)[i] = value * from[last]
			}
		case BindUVTransform:
			*(*mgl32.Mat3)(field) = ComposeUVTransform([UVTransformSize]float32(from))
		}
	}
}

// Hash mixes the values that the bindings read into hash.
func (bindings Bindings) Hash(hash uint64, values []float32) uint64 {
	for _, binding := range bindings {
		hash = HashValues(hash, values[binding.First:][:binding.Count])
	}
	return hash
}

// HashValues mixes values into hash.
func HashValues(hash uint64, values []float32) uint64 {
	for _, value := range values {
		hash = (hash + 1) * 0x9e3779b97f4a7c15
		hash = (hash ^ hash>>32 ^ uint64(math.Float32bits(value))) * 0xd6e8feb86659fd93
	}
	return hash
}

// InheritHidden rounds each node's value to 0 or 1, and hides the descendants of hidden nodes.
func (t *PropertyTable) InheritHidden(values []float32) {
	for node, parent := range t.Parents {
		isHidden := values[node] >= 0.5 || parent >= 0 && values[parent] != 0
		if values[node] = 0; isHidden {
			values[node] = 1
		}
	}
}

// IsHidden reports whether a node is hidden in values that InheritHidden has processed, or at rest if values is nil. t may be nil.
func (t *PropertyTable) IsHidden(node int, values []float32) bool {
	if t == nil || t.Parents == nil {
		return false
	}
	if values == nil {
		values = t.HiddenAtRest
	}
	return values[node] != 0
}
