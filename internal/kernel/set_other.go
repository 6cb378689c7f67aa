//go:build !amd64 && !arm64 && !wasm

package kernel

func vectorSets() []*Set { return nil }
