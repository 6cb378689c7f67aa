package jsondecode

import (
	"bytes"
	"errors"
	"fmt"
	"math"
	"reflect"
	"strconv"
	"strings"
	"sync"
)

// Unmarshal decodes data into the value that dst points to, which should be zero. Before each allocation that grows with the
// data it calls reserveMemory, and stops if that fails.
//
// It fills booleans, ints, floats, strings, pointers, slices, arrays, maps with string keys, and structs whose fields have a
// json tag, matched exactly. A []byte takes a string's text, and may share memory with data. Unknown keys and nulls are
// skipped. Other types, and recursive ones, are bugs in the caller.
func Unmarshal(data []byte, dst any, reserveMemory func(count, size int64) error) error {
	value := reflect.ValueOf(dst).Elem()
	decode, cached := decoderCache.Load(value.Type())
	if !cached {
		decode, _ = decoderCache.LoadOrStore(value.Type(), newDecodeFunc(value.Type()))
	}
	d := &decoder{data: data, reserveMemory: reserveMemory}
	d.decodeValue(decode.(decodeFunc), value)
	if d.err == nil {
		if d.peek(); d.offset < len(data) {
			d.fail(errors.New("more text follows the end of the document"))
		}
	}
	if d.err == nil {
		return nil
	}
	before := data[:d.errorOffset]
	where := fmt.Sprintf("JSON line %d, column %d", bytes.Count(before, []byte("\n"))+1, len(before)-bytes.LastIndexByte(before, '\n'))
	if d.path != "" {
		where = strings.TrimPrefix(d.path, ".") + ": " + where
	}
	return fmt.Errorf("%s: %w", where, d.err)
}

// Raw takes any value, as a copy of its JSON text.
type Raw string

type decoder struct {
	scanner
	reserveMemory func(count, size int64) error
	path          string // to the invalid value, built as the calls return

	ints     []int      // allocated together, for pointers
	interned [32]string // interned short strings, which tend to repeat
}

// A decodeFunc decodes the next JSON value into a Go value of one type.
type decodeFunc func(*decoder, reflect.Value)

var decoderCache sync.Map // reflect.Type to filler

func (d *decoder) decodeValue(decode decodeFunc, dst reflect.Value) {
	if d.peek() == 'n' {
		d.consumeLiteral("null")
		return
	}
	decode(d, dst)
}

func (d *decoder) tryReserve(count int, size uintptr) bool {
	if err := d.reserveMemory(int64(count), int64(size)); err != nil {
		d.fail(err)
	}
	return d.err == nil
}

func newDecodeFunc(t reflect.Type) decodeFunc {
	switch t.Kind() {
	case reflect.Bool:
		return func(d *decoder, dst reflect.Value) { dst.SetBool(d.readBool()) }
	case reflect.Int:
		return func(d *decoder, dst reflect.Value) { dst.SetInt(int64(d.readInt())) }
	case reflect.Float32, reflect.Float64:
		bits := t.Bits()
		return func(d *decoder, dst reflect.Value) { dst.SetFloat(d.readFloat(bits)) }
	case reflect.String:
		if t == reflect.TypeFor[Raw]() {
			return (*decoder).decodeRaw
		}
		return func(d *decoder, dst reflect.Value) { dst.SetString(d.readInternedString()) }
	case reflect.Pointer:
		return newPointerDecoder(t.Elem())
	case reflect.Slice:
		return newSliceDecoder(t.Elem())
	case reflect.Array:
		return newArrayDecoder(t.Elem())
	case reflect.Map:
		return newMapDecoder(t)
	case reflect.Struct:
		return newStructDecoder(t)
	}
	panic("jsondecode: cannot decode into a " + t.String())
}

func newPointerDecoder(t reflect.Type) decodeFunc {
	if t == reflect.TypeFor[int]() {
		return func(d *decoder, dst reflect.Value) {
			if len(d.ints) == 0 {
				d.ints = make([]int, 128)
			}
			d.ints[0] = d.readInt()
			dst.Set(reflect.ValueOf(&d.ints[0]))
			d.ints = d.ints[1:]
		}
	}
	decode := newDecodeFunc(t)
	return func(d *decoder, dst reflect.Value) {
		if d.tryReserve(1, t.Size()) {
			dst.Set(reflect.New(t))
			decode(d, dst.Elem())
		}
	}
}

func newSliceDecoder(t reflect.Type) decodeFunc {
	if t.Kind() == reflect.Uint8 {
		return func(d *decoder, dst reflect.Value) { dst.SetBytes(d.readString()) }
	}
	decode := newDecodeFunc(t)
	return func(d *decoder, dst reflect.Value) {
		dst.SetZero()
		for i, more := 0, d.open('[', ']'); more; i, more = i+1, d.more(']') {
			if i == dst.Cap() {
				if !d.tryReserve(2*i+1, t.Size()) {
					return
				}
				dst.Grow(max(i+1, 3))
			}
			dst.SetLen(i + 1)
			if d.decodeValue(decode, dst.Index(i)); d.err != nil {
				d.path = "[" + strconv.Itoa(i) + "]" + d.path
			}
		}
	}
}

func newArrayDecoder(t reflect.Type) decodeFunc {
	decode := newDecodeFunc(t)
	return func(d *decoder, dst reflect.Value) {
		count := 0
		for more := d.open('[', ']'); more; count, more = count+1, d.more(']') {
			if count < dst.Len() {
				decode(d, dst.Index(count))
			} else {
				d.skip(0)
			}
		}
		if count != dst.Len() {
			d.fail(fmt.Errorf("the length is %d, expected %d", count, dst.Len()))
		}
	}
}

func newMapDecoder(t reflect.Type) decodeFunc {
	decode := newDecodeFunc(t.Elem())
	return func(d *decoder, dst reflect.Value) {
		const entryBytes = 64
		dst.Set(reflect.MakeMap(t))
		key, element := reflect.New(t.Key()).Elem(), reflect.New(t.Elem()).Elem()
		for more := d.open('{', '}'); more && d.tryReserve(1, entryBytes); more = d.more('}') {
			key.SetString(d.readInternedString())
			d.consume(':')
			element.SetZero()
			if decode(d, element); d.err != nil {
				d.path = fmt.Sprintf("[%.40q]%s", key.String(), d.path)
			}
			dst.SetMapIndex(key, element)
		}
	}
}

type field struct {
	name   string
	index  int
	decode decodeFunc
}

func newStructDecoder(t reflect.Type) decodeFunc {
	var byLength [64][]field // Few of a struct's names are equally long.
	for i := range t.NumField() {
		if name := t.Field(i).Tag.Get("json"); name != "" {
			byLength[len(name)%64] = append(byLength[len(name)%64], field{name, i, newDecodeFunc(t.Field(i).Type)})
		}
	}
	return func(d *decoder, dst reflect.Value) {
	members:
		for more := d.open('{', '}'); more; more = d.more('}') {
			key := d.readString()
			if d.consume(':'); d.err != nil {
				return
			}
			for _, f := range byLength[len(key)%64] {
				if f.name == string(key) {
					if d.decodeValue(f.decode, dst.Field(f.index)); d.err != nil {
						d.path = "." + f.name + d.path
					}
					continue members
				}
			}
			d.skip(0)
		}
	}
}

func (d *decoder) decodeRaw(dst reflect.Value) {
	d.peek()
	start := d.offset
	if d.skip(0); d.err == nil && d.tryReserve(d.offset-start, 1) {
		dst.SetString(string(d.data[start:d.offset]))
	}
}

func (d *decoder) readInternedString() string {
	text := d.readString()
	if len(text) == 0 || len(text) > 16 && !d.tryReserve(len(text), 1) {
		return ""
	}
	known := &d.interned[(len(text)+int(text[0])+3*int(text[len(text)-1]))%len(d.interned)]
	if *known != string(text) {
		*known = string(text)
	}
	return *known
}

func (d *decoder) readBool() bool {
	switch d.peek() {
	case 't':
		d.consumeLiteral("true")
		return true
	case 'f':
		d.consumeLiteral("false")
	default:
		d.failExpected("true or false")
	}
	return false
}

func (d *decoder) readInt() int {
	text := d.readNumber()
	value := 0
	for i, c := range text {
		if c-'0' > 9 || i == 9 {
			return d.parseLongInt(text)
		}
		value = 10*value + int(c-'0')
	}
	return value
}

func (d *decoder) parseLongInt(text []byte) int {
	value, _ := strconv.ParseFloat(string(text), 64)
	if value != math.Trunc(value) || math.Abs(value) > min(1<<53, math.MaxInt) {
		d.fail(fmt.Errorf("%.40s is not an integer in range", text))
		return 0
	}
	return int(value)
}

func (d *decoder) readFloat(bits int) float64 {
	text := d.readNumber()
	// Exporters print doubles, which strconv reads fastest as such.
	value, err := strconv.ParseFloat(string(text), 64)
	if errors.Is(err, strconv.ErrRange) || bits == 32 && math.IsInf(float64(float32(value)), 0) {
		d.fail(fmt.Errorf("%.40s is out of the range of float%d", text, bits))
	}
	return value
}
