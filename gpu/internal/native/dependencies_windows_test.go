package native

import (
	"bytes"
	"os"
	"path/filepath"
	"strings"
	"testing"
)

// readSystemLibrary returns the contents of a small DLL that every Windows has.
func readSystemLibrary(t *testing.T) []byte {
	data, err := os.ReadFile(filepath.Join(os.Getenv("SystemRoot"), "System32", "winmm.dll"))
	if err != nil {
		t.Fatal(err)
	}
	return data
}

// writeBesideExecutable stands in for t.TempDir, whose cleanup fails under Wine 8.
func writeBesideExecutable(t *testing.T, name string, data []byte) (path string) {
	executable, err := os.Executable()
	if err != nil {
		t.Fatal(err)
	}
	path = filepath.Join(filepath.Dir(executable), name)
	t.Cleanup(func() { _ = os.Remove(path) })
	if err := os.WriteFile(path, data, 0o600); err != nil {
		t.Fatal(err)
	}
	return path
}

func TestWindowsLoadErrorNamesTheMissingRuntime(t *testing.T) {
	// Both names have 12 characters, so the import table stays valid.
	data := bytes.ReplaceAll(readSystemLibrary(t), []byte("ucrtbase.dll"), []byte("VCRUNTIME.00"))
	if !bytes.Contains(data, []byte("VCRUNTIME.00")) {
		t.Skip("winmm.dll does not import ucrtbase.dll, as Wine's does")
	}
	const expected = "it imports VCRUNTIME.00, which cannot be loaded; install the Microsoft Visual C++ Redistributable"
	if err := findLibrary([]string{writeBesideExecutable(t, "incomplete.dll", data)}); err == nil || !strings.Contains(err.Error(), expected) {
		t.Errorf("got %v, expected %q", err, expected)
	}
}

func TestWindowsUsesDXCOnlyIfItLoads(t *testing.T) {
	writeBesideExecutable(t, "dxcompiler.dll", []byte("not a library"))
	if actual := findDXC(); actual != "" {
		t.Errorf("findDXC() is %q for an invalid file, expected none", actual)
	}
	expected := writeBesideExecutable(t, "dxcompiler.dll", readSystemLibrary(t))
	if actual := findDXC(); actual != expected {
		t.Errorf("findDXC() is %q, expected %q", actual, expected)
	}
}
