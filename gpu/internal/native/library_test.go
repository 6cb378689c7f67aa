//go:build !wasm

package native

import (
	"errors"
	"os"
	"path/filepath"
	"strings"
	"testing"

	"github.com/sinew/sinew/gpu/internal/driver"
)

func TestMissingLibraryErrorNamesTheRemedy(t *testing.T) {
	invalid := filepath.Join(t.TempDir(), "invalid.so")
	if err := os.WriteFile(invalid, []byte("not a library"), 0o600); err != nil {
		t.Fatal(err)
	}
	err := findLibrary([]string{invalid + ".absent", invalid})
	for _, expected := range []string{"sinew setup", "invalid.so.absent: file does not exist"} {
		if !errors.Is(err, driver.ErrNoLibrary) || !strings.Contains(err.Error(), expected) {
			t.Errorf("got %v, expected ErrNoLibrary with %q", err, expected)
		}
	}
}
