package native

import (
	"debug/elf"
	"os"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/ebitengine/purego"
	"golang.org/x/sys/unix"
)

// replaceSymbolResolver makes the library that contains function call replacement instead of dlsym, and stores dlsym
// in original.
func replaceSymbolResolver(function uintptr, original *atomic.Uintptr, replacement uintptr) error {
	dladdr, err := findSymbol(purego.RTLD_DEFAULT, "dladdr")
	if err != nil {
		return err
	}
	var loaded struct {
		path       *byte
		base, _, _ uintptr
	}
	callC(dladdr, function, uintptr(unsafe.Pointer(&loaded)))
	file, err := elf.Open(unix.BytePtrToString(loaded.path))
	if err != nil {
		return err
	}
	defer file.Close()
	offsets, err := findImportOffsets(file, "dlsym")
	if err != nil {
		return err
	}
	pageSize := uint64(os.Getpagesize())
	for _, offset := range offsets {
		start := offset &^ (pageSize - 1)
		page := cSlice[byte](loaded.base+uintptr(start), int(pageSize))
		if err := unix.Mprotect(page, unix.PROT_READ|unix.PROT_WRITE); err != nil {
			return err
		}
		slot := cPointer[uintptr](loaded.base + uintptr(offset))
		original.Store(*slot)
		*slot = replacement
		if slices.ContainsFunc(file.Progs, func(p *elf.Prog) bool {
			return p.Type == elf.PT_GNU_RELRO && offset >= p.Vaddr && start+pageSize <= p.Vaddr+p.Memsz
		}) {
			if err := unix.Mprotect(page, unix.PROT_READ); err != nil {
				return err
			}
		}
	}
	return nil
}

// findImportOffsets returns the offsets at which a library stores the address of an imported function.
func findImportOffsets(file *elf.File, name string) (offsets []uint64, err error) {
	symbols, err := file.DynamicSymbols()
	if err != nil {
		return nil, err
	}
	// The list omits symbol zero, the undefined symbol.
	symbol := uint32(1 + slices.IndexFunc(symbols, func(s elf.Symbol) bool { return s.Name == name }))
	for _, section := range file.Sections {
		if section.Type != elf.SHT_RELA || symbol == 0 {
			continue
		}
		data, err := section.Data()
		if err != nil {
			return nil, err
		}
		for _, relocation := range unsafe.Slice((*elf.Rela64)(unsafe.Pointer(unsafe.SliceData(data))), len(data)/int(unsafe.Sizeof(elf.Rela64{}))) {
			if elf.R_SYM64(relocation.Info) == symbol {
				offsets = append(offsets, relocation.Off)
			}
		}
	}
	return offsets, nil
}
