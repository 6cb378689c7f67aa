package install

import (
	"archive/zip"
	"bytes"
	"cmp"
	"context"
	"crypto/sha256"
	"fmt"
	"io"
	"io/fs"
	"net/http"
	"path"
	"slices"
	"time"

	"github.com/sinew/sinew/internal/wgpulib"
)

const (
	releaseURL = "https://github.com/gfx-rs/wgpu-native/releases/download/v" + wgpulib.Version
	sourceURL  = "https://raw.githubusercontent.com/gfx-rs/wgpu-native/v" + wgpulib.Version
	// maxBytes bounds an archive and each file taken from it. The real ones are under a quarter of this.
	maxBytes        = 256 << 20
	downloadTimeout = 15 * time.Minute
)

func fetchFromRelease(ctx context.Context, p platform, options Options) (files, error) {
	url := cmp.Or(options.ReleaseURL, releaseURL) + "/" + p.archive
	fmt.Fprintln(options.Log, "Downloading", url)
	data, err := download(ctx, url)
	if err != nil {
		return nil, fmt.Errorf("downloading the release: %w", err)
	}
	if got, expected := fmt.Sprintf("%x", sha256.Sum256(data)), cmp.Or(options.Digest, p.digest); got != expected {
		return nil, fmt.Errorf("%s is corrupt or has been replaced: its SHA-256 is %s, expected %s", url, got, expected)
	}
	archive, err := zip.NewReader(bytes.NewReader(data), int64(len(data)))
	if err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	found, err := extractFiles(archive, p)
	if err != nil {
		return nil, fmt.Errorf("%s: %w", url, err)
	}
	// The archives contain no licence. The library works without one, so failing to get it is only worth a warning.
	if licence, err := download(ctx, cmp.Or(options.ReleaseURL, sourceURL)+"/LICENSE.MIT"); err == nil {
		found[LicenceFile] = licence
	} else {
		fmt.Fprintf(options.Log, "Add wgpu-native's licence yourself before you ship it: %v\n", err)
	}
	return found, nil
}

func download(ctx context.Context, url string) ([]byte, error) {
	ctx, cancel := context.WithTimeout(ctx, downloadTimeout)
	defer cancel()
	request, err := http.NewRequestWithContext(ctx, http.MethodGet, url, nil)
	if err != nil {
		return nil, err
	}
	response, err := http.DefaultClient.Do(request)
	if err != nil {
		return nil, err
	}
	defer response.Body.Close()
	if response.StatusCode != http.StatusOK {
		return nil, fmt.Errorf("%s: %s", url, response.Status)
	}
	return readBounded(response.Body)
}

func readBounded(r io.Reader) ([]byte, error) {
	data, err := io.ReadAll(io.LimitReader(r, maxBytes+1))
	if len(data) > maxBytes {
		return nil, fmt.Errorf("the size is over the limit of %d MiB", maxBytes>>20)
	}
	return data, err
}

// extractFiles extracts the library and headers from any directory of pkg. It assigns their names, so no archive path determines where
// a file is written.
func extractFiles(pkg fs.FS, p platform) (files, error) {
	library, found := wgpulib.FileName(p.goos), files{}
	err := fs.WalkDir(pkg, ".", func(name string, entry fs.DirEntry, err error) error {
		if err != nil || entry.IsDir() {
			return err
		}
		var outputName string
		switch base := path.Base(name); {
		case base == library:
			outputName = library
		case slices.Contains(headers, base):
			outputName = "include/" + base
		default:
			return nil
		}
		file, err := pkg.Open(name)
		if err != nil {
			return err
		}
		defer file.Close()
		found[outputName], err = readBounded(file)
		return err
	})
	if err == nil && len(found[library]) == 0 {
		err = fmt.Errorf("the package contains no %s", library)
	}
	return found, err
}
