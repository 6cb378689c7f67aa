package install_test

import (
	"archive/zip"
	"bytes"
	"crypto/sha256"
	"fmt"
	"io/fs"
	"net/http"
	"net/http/httptest"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/google/go-cmp/cmp"

	"github.com/sinew/sinew/cmd/sinew/internal/install"
)

func createZip(t *testing.T, files map[string]string) []byte {
	var archive bytes.Buffer
	w := zip.NewWriter(&archive)
	for name, text := range files {
		f, err := w.Create(name)
		if err == nil {
			_, err = f.Write([]byte(text))
		}
		if err != nil {
			t.Fatal(err)
		}
	}
	if err := w.Close(); err != nil {
		t.Fatal(err)
	}
	return archive.Bytes()
}

// newTestOptions serve one archive from this machine, with no conda on the PATH. Only Windows targets find a licence.
func newTestOptions(t *testing.T, target, name string, archive []byte) install.Options {
	t.Setenv("PATH", t.TempDir())
	server := httptest.NewServer(http.HandlerFunc(func(w http.ResponseWriter, r *http.Request) {
		if r.URL.Path == "/LICENSE.MIT" && strings.HasPrefix(target, "windows") {
			fmt.Fprint(w, "mit")
		} else if r.URL.Path != "/"+name {
			http.NotFound(w, r)
		} else if _, err := w.Write(archive); err != nil {
			t.Error(err)
		}
	}))
	t.Cleanup(server.Close)
	digest := fmt.Sprintf("%x", sha256.Sum256(archive))
	return install.Options{Target: target, Dir: filepath.Join(t.TempDir(), "my game"), ReleaseURL: server.URL, Digest: digest}
}

func expectInstall(t *testing.T, o install.Options, expectedError string, expected map[string]string) {
	t.Helper()
	if _, err := install.Install(t.Context(), o); (err == nil) != (expectedError == "") || err != nil && !strings.Contains(err.Error(), expectedError) {
		t.Errorf("got the error %v, expected %q", err, expectedError)
	}
	got, root := map[string]string{}, os.DirFS(filepath.Dir(o.Dir))
	err := fs.WalkDir(root, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		data, err := fs.ReadFile(root, name)
		got[strings.TrimPrefix(name, "my game/")] = string(data)
		return err
	})
	if diff := cmp.Diff(expected, got); err != nil || diff != "" {
		t.Errorf("%v; files (-expected +got):\n%s", err, diff)
	}
}

const linuxZip = "wgpu-linux-x86_64-release.zip"

func TestReleaseArchive(t *testing.T) {
	o := newTestOptions(t, "linux/amd64", linuxZip, createZip(t, map[string]string{
		"lib/libwgpu_native.so": "so", "lib/libwgpu_native.a": "a", "include/webgpu/wgpu.h": "h", "../escape": "x",
	}))
	expectInstall(t, o, "", map[string]string{"libwgpu_native.so": "so"})
	o.Headers = true
	expectInstall(t, o, "", map[string]string{"libwgpu_native.so": "so", "include/wgpu.h": "h"})

	o = newTestOptions(t, "windows/amd64", "wgpu-windows-x86_64-msvc-release.zip", createZip(t, map[string]string{"lib/wgpu_native.dll": "dll"}))
	expectInstall(t, o, "", map[string]string{"wgpu_native.dll": "dll", install.LicenceFile: "mit"})
}

func TestFailedInstallWritesNoFiles(t *testing.T) {
	good := createZip(t, map[string]string{"lib/libwgpu_native.so": "so"})
	replaced := newTestOptions(t, "linux/amd64", linuxZip, good)
	replaced.Digest = ""
	for expectedError, o := range map[string]install.Options{
		"has been replaced":             replaced,
		"404 Not Found":                 newTestOptions(t, "linux/arm64", linuxZip, good),
		"not a valid zip":               newTestOptions(t, "linux/amd64", linuxZip, good[:len(good)-9]),
		"contains no libwgpu_native.so": newTestOptions(t, "linux/amd64", linuxZip, createZip(t, map[string]string{"README": "hello"})),
		"darwin/amd64, darwin/arm64":    newTestOptions(t, "plan9/386", linuxZip, good),
	} {
		expectInstall(t, o, expectedError, map[string]string{})
	}
}
