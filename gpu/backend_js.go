//go:build !nogpu

package gpu

import "github.com/sinew/sinew/gpu/internal/webgpu"

var openBackend = webgpu.Open
