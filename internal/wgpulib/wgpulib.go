package wgpulib

import (
	"fmt"
	"os"
	"path/filepath"
	"runtime"
)

const (
	// Version is the one release of wgpu-native whose structures package gpu's back end matches.
	Version = "27.0.4.0"
	// VersionCode is Version as wgpuGetVersion reports it.
	VersionCode = 0x1b000400
	// EnvVar names the variable that overrides the search for the library.
	EnvVar = "SINEW_WGPU"
)

// FileName returns the library's file name on an operating system.
func FileName(goos string) string {
	switch goos {
	case "windows":
		return "wgpu_native.dll"
	case "darwin":
		return "libwgpu_native.dylib"
	default:
		return "libwgpu_native.so"
	}
}

// CacheDir returns the directory in the user's cache that contains this machine's copy.
func CacheDir() (string, error) {
	cache, err := os.UserCacheDir()
	if err != nil {
		return "", fmt.Errorf("finding the user's cache: %w", err)
	}
	return filepath.Join(cache, "sinew", "wgpu-native-"+Version+"-"+runtime.GOOS+"-"+runtime.GOARCH), nil
}

// Candidates returns the paths to try, in order. The last is a bare name, for the system's own search.
// When SINEW_WGPU is set it is the only one, so that an invalid value is reported rather than hidden.
func Candidates() []string {
	name := FileName(runtime.GOOS)
	if path := os.Getenv(EnvVar); path != "" {
		if info, err := os.Stat(path); err == nil && info.IsDir() {
			path = filepath.Join(path, name)
		}
		if abs, err := filepath.Abs(path); err == nil {
			path = abs
		}
		return []string{path}
	}
	var paths []string
	if exe, err := os.Executable(); err == nil {
		paths = append(paths, filepath.Join(filepath.Dir(exe), name))
	}
	if dir, err := CacheDir(); err == nil {
		paths = append(paths, filepath.Join(dir, name))
	}
	return append(paths, name)
}
