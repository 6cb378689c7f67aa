package native

import (
	"debug/pe"
	"errors"
	"path/filepath"
	"sync/atomic"
	"unsafe"

	"golang.org/x/sys/windows"
)

func openLibrary(path string) (uintptr, error) {
	library, err := loadDLL(path)
	if errors.Is(err, windows.ERROR_MOD_NOT_FOUND) && filepath.IsAbs(path) {
		err = explainLoadError(path, err)
	}
	return uintptr(library), err
}

// loadDLL excludes the working directory from the search, since anyone may have put a DLL there.
func loadDLL(path string) (windows.Handle, error) {
	flags := uintptr(windows.LOAD_LIBRARY_SEARCH_DEFAULT_DIRS)
	if filepath.IsAbs(path) {
		flags |= windows.LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR
	}
	return windows.LoadLibraryEx(path, 0, flags)
}

func findSymbol(lib uintptr, name string) (uintptr, error) {
	return windows.GetProcAddress(windows.Handle(lib), name)
}

// readSymbolName returns "" for a function that is requested by ordinal.
func readSymbolName(address uintptr) string {
	if address < 1<<16 {
		return ""
	}
	return windows.BytePtrToString(cPointer[byte](address))
}

// replaceSymbolResolver makes the library that contains function call replacement instead of GetProcAddress, and
// stores GetProcAddress in original.
func replaceSymbolResolver(function uintptr, original *atomic.Uintptr, replacement uintptr) error {
	var module windows.Handle
	if err := windows.GetModuleHandleEx(windows.GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS, cPointer[uint16](function), &module); err != nil {
		return err
	}
	const headerOffsetField = 0x3c
	base := uintptr(module)
	headers := cPointer[struct {
		_ uint32
		_ pe.FileHeader
		pe.OptionalHeader64
	}](base + uintptr(*cPointer[uint32](base + headerOffsetField)))
	table := headers.DataDirectory[pe.IMAGE_DIRECTORY_ENTRY_IAT]
	original.Store(windows.NewLazySystemDLL("kernel32.dll").NewProc("GetProcAddress").Addr())

	slots := cSlice[uintptr](base+uintptr(table.VirtualAddress), int(table.Size)/8)
	for i := range slots {
		if slots[i] != original.Load() {
			continue
		}
		var protection uint32
		address := uintptr(unsafe.Pointer(&slots[i]))
		if err := windows.VirtualProtect(address, unsafe.Sizeof(address), windows.PAGE_READWRITE, &protection); err != nil {
			return err
		}
		slots[i] = replacement
		if err := windows.VirtualProtect(address, unsafe.Sizeof(address), protection, &protection); err != nil {
			return err
		}
	}
	return nil
}
