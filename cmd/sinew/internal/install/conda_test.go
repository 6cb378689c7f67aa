//go:build unix

package install_test

import (
	"os"
	"path/filepath"
	"testing"
)

func fakeConda(t *testing.T, script string) {
	if err := os.WriteFile(filepath.Join(os.Getenv("PATH"), "mamba"), []byte("#!/bin/sh\nPATH=/usr/bin:/bin\n"+script), 0o700); err != nil {
		t.Fatal(err)
	}
}

func TestCondaIsPreferred(t *testing.T) {
	o := newTestOptions(t, "darwin/arm64", "absent.zip", nil)
	fakeConda(t, `prefix=$4; shift 4; mkdir -p "$prefix/lib"; echo "$CONDA_SUBDIR $*" >"$prefix/lib/libwgpu_native.dylib"`)
	expectInstall(t, o, "", map[string]string{"libwgpu_native.dylib": "osx-arm64 --override-channels --channel conda-forge --no-deps wgpu-native=27.0.4.0\n"})
}

func TestCondaFailureFallsBackToRelease(t *testing.T) {
	o := newTestOptions(t, "linux/amd64", linuxZip, createZip(t, map[string]string{"libwgpu_native.so": "so"}))
	fakeConda(t, "echo no such package; exit 1")
	o.Target = "linux/arm64"
	expectInstall(t, o, "no such package\ndownloading the release", map[string]string{})
	o.Target = "linux/amd64"
	expectInstall(t, o, "", map[string]string{"libwgpu_native.so": "so"})
}
