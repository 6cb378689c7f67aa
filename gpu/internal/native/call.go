//go:build !wasm

package native

import (
	"math"
	"runtime"
	"unsafe"

	"github.com/ebitengine/purego"

	"github.com/sinew/sinew/gpu/internal/driver"
)

const maxArgs = 18

// callC calls a C function whose arguments are integers and pointers. It allocates them.
//
//go:uintptrescapes
func callC(function uintptr, args ...uintptr) uintptr {
	result, _, _ := purego.SyscallN(function, args...)
	return result
}

// caller calls C functions for one goroutine at a time without allocating: it stores the arguments at fixed addresses.
type caller struct {
	args   [maxArgs]uintptr
	floats [6]float32
	word   uint64 // an argument that is passed by address
	pinned []unsafe.Pointer
}

// call calls a C function. Addresses among args must come from pin.
func (c *caller) call(function uintptr, args ...uintptr) uintptr {
	result := callC(function, c.args[:copy(c.args[:], args)]...)
	clear(c.pinned)
	c.pinned = c.pinned[:0]
	return result
}

// pin returns p's address, which stays valid until the next call returns: storing p moves it to the heap and keeps
// it, and all that it points to, alive.
func (c *caller) pin[T any](p *T) uintptr {
	c.pinned = append(c.pinned, unsafe.Pointer(p))
	return uintptr(unsafe.Pointer(p))
}

func copyStringView(s *driver.String) string {
	return copyString(uintptr(unsafe.Pointer(s.Data)), s.Length)
}

// copyString copies a string out of C memory. Rust gives an empty string the address 1, which Go's runtime would
// report as corruption if it found it in a pointer on a stack.
func copyString(address, length uintptr) string {
	if address == 0 || length == 0 || length == driver.WholeSize {
		return ""
	}
	return string(cSlice[byte](address, int(length)))
}

// cPointer and cSlice view memory that Go does not manage.
func cPointer[T any](address uintptr) *T           { return *(**T)(unsafe.Pointer(&address)) }
func cSlice[T any](address uintptr, count int) []T { return unsafe.Slice(cPointer[T](address), count) }

// Integers and pointers are passed in the same way on every platform. These are not:
//
//	                 struct over 16 bytes        WGPUStringView in a callback   floats
//	System V amd64   copied onto the stack       two registers                  XMM0 on, apart from integers
//	Windows amd64    address of an aligned copy  address of a copy              by position, among integers
//	arm64            address of a copy           two registers                  S0 on, apart from integers
//
// Apple packs arm64's stack arguments more tightly than Linux and Windows do, but no call here has more than the
// eight that go in registers. Only the low half of a register that contains a 32-bit value is defined.
const (
	isWindowsAMD64 = runtime.GOARCH == "amd64" && runtime.GOOS == "windows"
	isSystemVAMD64 = runtime.GOARCH == "amd64" && runtime.GOOS != "windows"
)

// The addresses of assembly functions that follow C's convention. They are zero on other architectures.
var (
	// storeMapStatus is a WGPUBufferMapCallback that writes its status to the uint32 at userdata1. A Go callback
	// would allocate in every frame.
	storeMapStatus uintptr
	// callWithFloats, given (first, floats *[6]float32, f), calls f(first, floats[0], ..., floats[5]).
	callWithFloats uintptr
)

// callFloats calls a function that takes a handle and six floats.
func (c *caller) callFloats(function, handle uintptr, floats [6]float32) {
	if isWindowsAMD64 {
		args := [7]uintptr{handle}
		for i, f := range floats {
			args[1+i] = uintptr(math.Float32bits(f))
		}
		c.call(function, args[:]...)
		return
	}
	c.floats = floats
	c.call(callWithFloats, handle, c.pin(&c.floats), function)
}

// callByValue calls a function whose parameters are args and then *value, a struct of more than 16 bytes.
func (c *caller) callByValue[T any](function uintptr, value *T, args ...uintptr) {
	words := unsafe.Slice((*uintptr)(unsafe.Pointer(value)), unsafe.Sizeof(*value)/8)
	var all [maxArgs]uintptr
	count := copy(all[:], args)
	if isSystemVAMD64 {
		const registerCount = 6 // Later arguments go on the stack.
		count = registerCount + copy(all[registerCount:], words)
	} else {
		// The callee may overwrite the copy, and Windows requires 16-byte alignment. The arguments end before it.
		copied := c.args[maxArgs-len(words)-1:]
		copied = copied[uintptr(unsafe.Pointer(&copied[0]))%16/8:]
		copy(copied, words)
		all[count], count = c.pin(&copied[0]), count+1
	}
	c.call(function, all[:count]...)
}

// newDeviceCallback creates a C function whose parameters are (ignored, value, message WGPUStringView, device ID).
func newDeviceCallback(handler func(d *device, value uintptr, message string)) uintptr {
	callback := func(_, value, address, length, deviceID uintptr) uintptr {
		d, _ := devicesByID.Load(deviceID)
		handler(d.(*device), value, copyString(address, length))
		return 0
	}
	if !isWindowsAMD64 {
		return purego.NewCallback(callback)
	}
	return purego.NewCallback(func(_, value uintptr, message *[2]uintptr, deviceID uintptr) uintptr {
		return callback(0, value, message[0], message[1], deviceID)
	})
}
