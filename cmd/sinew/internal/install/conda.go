package install

import (
	"bytes"
	"context"
	"encoding/json"
	"fmt"
	"io/fs"
	"os"
	"os/exec"
	"path/filepath"

	"github.com/sinew/sinew/internal/wgpulib"
)

// condaHeaders is the revision of webgpu.h that wgpu-native's package is built against.
const condaHeaders = "webgpu-headers=0.0.0.2024.11.12.bac5208"

func findConda() string {
	for _, name := range []string{"micromamba", "mamba", "conda"} {
		if path, err := exec.LookPath(name); err == nil {
			return path
		}
	}
	return ""
}

// fetchFromConda creates a temporary environment and reads the files from it.
func fetchFromConda(ctx context.Context, tool string, p platform, withHeaders bool) (files, error) {
	temp, err := os.MkdirTemp("", "sinew-setup-")
	if err != nil {
		return nil, err
	}
	defer os.RemoveAll(temp)
	prefix := filepath.Join(temp, "env")
	args := []string{"create", "--yes", "--prefix", prefix, "--override-channels", "--channel", "conda-forge", "--no-deps", "wgpu-native=" + wgpulib.Version}
	if withHeaders && p.goos != "windows" { // The headers' package is for Unix only.
		args = append(args, condaHeaders)
	}
	cmd := exec.CommandContext(ctx, tool, args...)
	// The solver needs the target's system versions, which it cannot detect for another platform.
	cmd.Env = append([]string{"CONDA_OVERRIDE_GLIBC=2.28", "CONDA_OVERRIDE_OSX=13.0"}, os.Environ()...)
	cmd.Env = append(cmd.Env, "CONDA_SUBDIR="+p.condaSubdir)
	if output, err := cmd.CombinedOutput(); err != nil {
		return nil, fmt.Errorf("%s: %w: %s", filepath.Base(tool), err, bytes.TrimSpace(output))
	}
	found, err := extractFiles(os.DirFS(prefix), p)
	if err != nil {
		return nil, fmt.Errorf("conda-forge's package: %w", err)
	}
	if licence := readCondaLicence(os.DirFS(prefix)); len(licence) > 0 {
		found[LicenceFile] = licence
	}
	return found, nil
}

// readCondaLicence reads the licence files that conda keeps in its package cache rather than in an environment.
func readCondaLicence(env fs.FS) []byte {
	records, _ := fs.Glob(env, "conda-meta/wgpu-native-*.json")
	if len(records) == 0 {
		return nil
	}
	var record struct {
		Dir string `json:"extracted_package_dir"`
	}
	if data, err := fs.ReadFile(env, records[0]); err != nil || json.Unmarshal(data, &record) != nil || record.Dir == "" {
		return nil
	}
	pkg := os.DirFS(record.Dir)
	names, _ := fs.Glob(pkg, "info/licenses/*")
	var all []byte
	for _, name := range names {
		if text, err := fs.ReadFile(pkg, name); err == nil {
			all = append(append(all, text...), '\n')
		}
	}
	return all
}
