//go:build !nogpu && !wasm

package gpu

import "github.com/sinew/sinew/gpu/internal/native"

var openBackend = native.Open
