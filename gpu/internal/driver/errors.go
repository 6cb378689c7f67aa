package driver

import (
	"errors"
	"fmt"
)

// The errors that a back end wraps. Package gpu exports them.
var (
	ErrNoLibrary   = errors.New("gpu: wgpu-native is not installed")
	ErrNoAdapter   = errors.New("gpu: no graphics adapter")
	ErrOutOfMemory = errors.New("gpu: out of memory")
	ErrDeviceLost  = errors.New("gpu: device lost")
)

// ShaderError is a WGSL compilation error.
type ShaderError struct {
	// Label is the one given to NewShader.
	Label string
	// Line and Column count from 1, in the source given to NewShader. They are zero if the compiler reports no position.
	Line, Column int
	// Message is the cause, on one line and without a position.
	Message string
	// Report is the compiler's own text, with an excerpt of the source.
	Report string
}

func (e *ShaderError) Error() string {
	if e.Line == 0 {
		return e.Label + ": " + e.Message
	}
	return fmt.Sprintf("%s:%d:%d: %s", e.Label, e.Line, e.Column, e.Message)
}
