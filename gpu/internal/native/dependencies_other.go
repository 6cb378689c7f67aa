//go:build !windows && !wasm

package native

func findDXC() string { return "" }
