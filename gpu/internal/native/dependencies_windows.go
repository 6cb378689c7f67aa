package native

import (
	"debug/pe"
	"fmt"
	"os"
	"path/filepath"
	"slices"
	"strings"

	"golang.org/x/sys/windows"
)

// explainLoadError names the DLLs that the library at path imports and that are missing. Windows reports only that
// "the specified module could not be found", as if it were the library itself.
func explainLoadError(path string, loadError error) error {
	file, err := pe.Open(path)
	if err != nil {
		return loadError
	}
	defer func() { _ = file.Close() }()
	symbols, _ := file.ImportedSymbols() // Each is "symbol:library". Without them loadError is returned.
	var imports []string
	for _, symbol := range symbols {
		_, name, _ := strings.Cut(symbol, ":")
		imports = append(imports, name)
	}
	slices.Sort(imports)
	missing := slices.DeleteFunc(slices.Compact(imports), func(name string) bool {
		return isLoadable(name) || isLoadable(filepath.Join(filepath.Dir(path), name))
	})
	if len(missing) == 0 {
		return loadError
	}
	remedy := ""
	if slices.ContainsFunc(missing, func(name string) bool { return strings.HasPrefix(strings.ToUpper(name), "VCRUNTIME") }) {
		remedy = "; install the Microsoft Visual C++ Redistributable, or put the DLL beside this file"
	}
	return fmt.Errorf("it imports %s, which cannot be loaded%s", strings.Join(missing, " and "), remedy)
}

func isLoadable(path string) bool {
	library, err := loadDLL(path)
	return err == nil && windows.FreeLibrary(library) == nil
}

// findDXC returns the path of a dxcompiler.dll beside the executable, or "" if there is none that loads. Given one that
// does not load, wgpu-native would drop Direct3D 12 instead of using FXC.
func findDXC() string {
	executable, err := os.Executable()
	if path := filepath.Join(filepath.Dir(executable), "dxcompiler.dll"); err == nil && isLoadable(path) {
		return path
	}
	return ""
}
