//go:build unix && !linux

package native

import "sync/atomic"

// replaceSymbolResolver does nothing on other systems. macOS renders through Metal.
func replaceSymbolResolver(uintptr, *atomic.Uintptr, uintptr) error { return nil }
