package procgen

import (
	"errors"
	"fmt"
	"math"
	"reflect"
	"slices"
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
)

// A scalarType is the type of a column's components. The values match reduce.wgsl.
type scalarType uint32

const (
	f32 scalarType = iota
	u32
	i32
)

func (s scalarType) String() string { return [...]string{"f32", "u32", "i32"}[s] }

// encodeWord returns x as 32 bits of this type, rounding it for an integer.
func (s scalarType) encodeWord(x float64) uint32 {
	switch s {
	case u32:
		return uint32(min(max(math.Round(x), 0), math.MaxUint32))
	case i32:
		return uint32(int32(min(max(math.Round(x), math.MinInt32), math.MaxInt32)))
	}
	return math.Float32bits(float32(x))
}

func (s scalarType) decodeWord(word uint32) float64 {
	return [...]float64{float64(math.Float32frombits(word)), float64(word), float64(int32(word))}[s]
}

type columnType struct {
	scalar         scalarType
	componentCount int
}

var (
	floatType = columnType{f32, 1}
	vec2Type  = columnType{f32, 2}
	vec3Type  = columnType{f32, 3}
	vec4Type  = columnType{f32, 4}
	uintType  = columnType{u32, 1}

	elementTypes = map[string]columnType{
		"f32": floatType, "vec2<f32>": vec2Type, "vec3<f32>": vec3Type, "vec4<f32>": vec4Type,
		"u32": uintType, "atomic<u32>": uintType, "i32": {i32, 1}, "atomic<i32>": {i32, 1},
	}
)

func (s columnType) String() string {
	if s.componentCount > 1 {
		return fmt.Sprintf("Vec%d", s.componentCount)
	}
	return [...]string{"Float", "Uint", "Int"}[s.scalar]
}

// formatElement returns the header keys that bind a column of this type.
func (s columnType) formatElement() string {
	switch {
	case s.scalar != f32:
		return "element: " + s.scalar.String()
	case s.componentCount%2 == 0:
		return fmt.Sprintf("element: vec%d<f32>", s.componentCount)
	}
	return fmt.Sprintf("element: f32, lanes: %d", s.componentCount)
}

// A numericArray is flattened user input: words if it was a slice of 32-bit Go values, otherwise numbers.
type numericArray struct {
	scalar   scalarType
	words    []uint32
	numbers  []float64
	rowCount int // the length of the outermost list
}

var wordKinds = map[reflect.Kind]scalarType{reflect.Float32: f32, reflect.Uint32: u32, reflect.Int32: i32}

// newNumericArray copies a number, a boolean, a quaternion as (x, y, z, w), or a list of them or of equally long lists.
func newNumericArray(value any) (*numericArray, error) {
	d := new(numericArray)
	return d, d.assign(value)
}

// assign is newNumericArray in place. It reuses the memory of numbers, but never that of words.
func (d *numericArray) assign(value any) error {
	*d = numericArray{numbers: d.numbers[:0], rowCount: 1}
	v := reflect.ValueOf(value)
	if v.Kind() == reflect.Slice {
		component := v.Type().Elem()
		if component.Kind() == reflect.Array {
			component = component.Elem()
		}
		if s, ok := wordKinds[component.Kind()]; ok {
			words := unsafe.Slice((*uint32)(v.UnsafePointer()), v.Len()*int(v.Type().Elem().Size())/4)
			d.scalar, d.words, d.rowCount = s, slices.Clone(words), v.Len()
			return nil
		}
	}
	if v.Kind() == reflect.Slice || v.Kind() == reflect.Array {
		d.rowCount = v.Len()
	}
	return d.appendValue(v, 0)
}

func (d *numericArray) appendValue(v reflect.Value, depth int) error {
	if v.Kind() == reflect.Interface {
		v = v.Elem()
	}
	switch kind := v.Kind(); {
	case v.CanFloat():
		d.numbers = append(d.numbers, v.Float())
	case v.CanInt():
		d.numbers = append(d.numbers, float64(v.Int()))
	case v.CanUint():
		d.numbers = append(d.numbers, float64(v.Uint()))
	case kind == reflect.Bool:
		d.numbers = append(d.numbers, float64(boolToUint(v.Bool())))
	case kind == reflect.Struct && (v.Type() == reflect.TypeFor[mgl32.Quat]() || v.Type() == reflect.TypeFor[mgl64.Quat]()):
		w, xyz := v.Field(0), v.Field(1)
		d.numbers = append(d.numbers, xyz.Index(0).Float(), xyz.Index(1).Float(), xyz.Index(2).Float(), w.Float())
	case kind != reflect.Slice && kind != reflect.Array:
		if !v.IsValid() {
			return errors.New("expected numbers, not nil")
		}
		return fmt.Errorf("expected numbers, not %s", describeValue(v.Interface()))
	case depth == 2:
		return errors.New("lists are nested 3 or more deep, expected numbers or lists of numbers")
	default:
		return d.appendRows(v, depth)
	}
	return nil
}

func (d *numericArray) appendRows(list reflect.Value, depth int) error {
	width := 0
	for i := range list.Len() {
		before := len(d.numbers)
		if err := d.appendValue(list.Index(i), depth+1); err != nil {
			return err
		}
		if i == 0 {
			width = len(d.numbers) - before
		} else if n := len(d.numbers) - before; n != width {
			return fmt.Errorf("entry %d of the list has %d number(s), expected %d as in the first", i+1, n, width)
		}
	}
	return nil
}

func (d *numericArray) len() int { return len(d.words) + len(d.numbers) }

func (d *numericArray) toFloats() []float64 {
	if d.words == nil {
		return slices.Clip(d.numbers)
	}
	numbers := make([]float64, len(d.words))
	for i, word := range d.words {
		numbers[i] = d.scalar.decodeWord(word)
	}
	return numbers
}

// toWords encodes the array as type s, and rejects a number that an integer type cannot represent.
func (d *numericArray) toWords(s scalarType) ([]uint32, error) {
	if d.words != nil && d.scalar == s {
		return d.words, nil
	}
	words := make([]uint32, d.len())
	for i, x := range d.toFloats() {
		if words[i] = s.encodeWord(x); s != f32 && s.decodeWord(words[i]) != x {
			return nil, fmt.Errorf("entry %d is %v, expected a value of type %v", i+1, x, s)
		}
	}
	return words, nil
}

func boolToUint(b bool) uint32 {
	if b {
		return 1
	}
	return 0
}

// describeValue formats an invalid input for an error message.
func describeValue(value any) string {
	switch v := value.(type) {
	case string:
		return fmt.Sprintf("the string %q", v)
	case *asset.Graph:
		if v == nil {
			return "nil"
		}
		return "a node of " + v.Op
	case *asset.ComputeShader:
		return "a shader"
	case *asset.Model:
		return "a model"
	case *asset.Texture:
		if v == nil {
			return "nil"
		}
		return "a texture"
	case bool, int, float64, float32:
		return fmt.Sprint(v)
	case []any:
		return "a list"
	case Inputs:
		return "a table with string keys"
	case nil:
		return "nil"
	}
	return fmt.Sprintf("a %T", value)
}
