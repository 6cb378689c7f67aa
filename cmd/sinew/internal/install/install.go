package install

import (
	"context"
	"errors"
	"fmt"
	"io"
	"maps"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"github.com/sinew/sinew/internal/wgpulib"
)

// LicenceFile is the name under which wgpu-native's licence is put beside the library.
const LicenceFile = "wgpu-native-LICENSE.txt"

// platform contains conda-forge's name for one GOOS/GOARCH, and its release archive's name and SHA-256.
type platform struct{ goos, condaSubdir, archive, digest string }

var platforms = map[string]platform{
	"linux/amd64":   {"linux", "linux-64", "wgpu-linux-x86_64-release.zip", "271481ef76fbf3ea09631a6079e9493636ecf813cd9c92306c44a1a452991ba1"},
	"linux/arm64":   {"linux", "linux-aarch64", "wgpu-linux-aarch64-release.zip", "a2f22248200997b69373273b10d50a58164f6ed840877289f3e46bff317b134e"},
	"darwin/amd64":  {"darwin", "osx-64", "wgpu-macos-x86_64-release.zip", "660fe9be59b555ec1d7c839e5cf8b6c71762938af61ab444a7a58dd87970dba2"},
	"darwin/arm64":  {"darwin", "osx-arm64", "wgpu-macos-aarch64-release.zip", "15367c26fdbe6892db35007d39f3883593384e777360b70e6bd704cb5dedde53"},
	"windows/amd64": {"windows", "win-64", "wgpu-windows-x86_64-msvc-release.zip", "f14ca334b4d253881bde2605bd147f332178d705f56fbd74f81458797c77fce1"},
	"windows/arm64": {"windows", "win-arm64", "wgpu-windows-aarch64-msvc-release.zip", "71271c3671bbcbb8935211dc18bfc1f765326d72f6d1710c93afb0d597000aa9"},
}

// Options specifies what to install and where.
type Options struct {
	// Target is GOOS/GOARCH.
	Target string
	// Dir receives the library, its licence and an include directory.
	Dir string
	// Headers requests the include directory.
	Headers bool
	// ReleaseURL replaces the directories that release archives and their licence are fetched from, and Digest the
	// archive's SHA-256.
	ReleaseURL, Digest string
	// Log receives progress.
	Log io.Writer
}

// files maps paths relative to the install directory to their contents.
type files map[string][]byte

var headers = []string{"webgpu.h", "wgpu.h"}

// Install puts wgpu-native in a directory and returns the library's path. It uses conda-forge if micromamba, mamba or
// conda is on the PATH, and the project's release archive if none is or that fails.
func Install(ctx context.Context, options Options) (string, error) {
	p, ok := platforms[options.Target]
	if !ok {
		return "", fmt.Errorf("the target is %q, expected one of %s", options.Target, strings.Join(slices.Sorted(maps.Keys(platforms)), ", "))
	}
	if options.Log == nil {
		options.Log = io.Discard
	}
	if err := os.MkdirAll(options.Dir, 0o755); err != nil {
		return "", err
	}
	found, err := fetch(ctx, p, options)
	if err != nil {
		return "", fmt.Errorf("could not get wgpu-native %s for %s: %w", wgpulib.Version, options.Target, err)
	}
	// The library is written last, so that its presence means a complete installation.
	library := wgpulib.FileName(p.goos)
	for name, data := range found {
		if name != library && (options.Headers || name == LicenceFile) {
			err = errors.Join(err, writeFileAtomically(filepath.Join(options.Dir, name), data))
		}
	}
	if err != nil {
		return "", err
	}
	path := filepath.Join(options.Dir, library)
	return path, writeFileAtomically(path, found[library])
}

func fetch(ctx context.Context, p platform, options Options) (files, error) {
	var condaErr error
	if tool := findConda(); tool != "" {
		fmt.Fprintf(options.Log, "Fetching wgpu-native %s from conda-forge with %s\n", wgpulib.Version, filepath.Base(tool))
		found, err := fetchFromConda(ctx, tool, p, options.Headers)
		if err == nil || ctx.Err() != nil {
			return found, err
		}
		condaErr = err
	}
	found, err := fetchFromRelease(ctx, p, options)
	if err != nil {
		return nil, errors.Join(condaErr, err)
	}
	return found, nil
}

// writeFileAtomically writes a file atomically, and leaves the old one intact for programs that have it loaded.
func writeFileAtomically(path string, data []byte) error {
	if err := os.MkdirAll(filepath.Dir(path), 0o755); err != nil {
		return err
	}
	temp, err := os.CreateTemp(filepath.Dir(path), ".partial-*")
	if err != nil {
		return err
	}
	defer os.Remove(temp.Name())
	_, err = temp.Write(data)
	if err = errors.Join(err, temp.Close(), os.Chmod(temp.Name(), 0o644)); err != nil {
		return err
	}
	return os.Rename(temp.Name(), path)
}
