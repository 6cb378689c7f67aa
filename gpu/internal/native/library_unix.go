//go:build unix

package native

import (
	"debug/elf"
	"errors"
	"fmt"
	"io"
	"path/filepath"
	"runtime"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

func openLibrary(path string) (uintptr, error) {
	if filepath.IsAbs(path) {
		if err := checkELF(path); err != nil {
			return 0, err
		}
	}
	return purego.Dlopen(path, purego.RTLD_NOW|purego.RTLD_LOCAL)
}

// checkELF detects two errors that dlopen does not explain: it crashes on a truncated file, and reports that a
// library for another architecture does not exist.
func checkELF(path string) error {
	file, err := elf.Open(path)
	if errors.Is(err, io.EOF) || errors.Is(err, io.ErrUnexpectedEOF) {
		return errors.New("the file is truncated")
	}
	if err == nil {
		defer file.Close()
		if file.Machine != map[string]elf.Machine{"amd64": elf.EM_X86_64, "arm64": elf.EM_AARCH64}[runtime.GOARCH] {
			return fmt.Errorf("machine type is %v, expected that of %s", file.Machine, runtime.GOARCH)
		}
	}
	return nil
}

func findSymbol(lib uintptr, name string) (uintptr, error) { return purego.Dlsym(lib, name) }

func readSymbolName(address uintptr) string { return unix.BytePtrToString(cPointer[byte](address)) }
