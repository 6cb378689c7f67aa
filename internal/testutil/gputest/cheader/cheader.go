package cheader

import (
	"cmp"
	"fmt"
	"os"
	"os/exec"
	"path/filepath"
	"reflect"
	"strings"
	"testing"

	"github.com/sinew/sinew/internal/testutil/testenv"
	"github.com/sinew/sinew/internal/wgpulib"
)

// Check compiles and evaluates C expressions with the real headers, which are beside or above the library.
func Check(t *testing.T, assertions []string) {
	t.Helper()
	cc, err := exec.LookPath("cc")
	if err != nil {
		testenv.SkipOrFail(t, "no C compiler: %v", err)
	}
	// The header's flags are variables, so the assertions are checked by a program rather than by the compiler.
	source := "#include <stdio.h>\n#include \"wgpu.h\"\nint main(void) {\n"
	for _, assertion := range assertions {
		source += fmt.Sprintf("if (!(%s)) puts(%[1]q);\n", assertion)
	}
	source += "}\n"
	program := filepath.Join(t.TempDir(), "assertions.exe")
	for _, lib := range wgpulib.Candidates() {
		for _, relative := range []string{"include", "../include", "../include/webgpu"} {
			dir := filepath.Join(filepath.Dir(lib), relative)
			if _, err := os.Stat(filepath.Join(dir, "wgpu.h")); err != nil {
				continue
			}
			cmd := exec.Command(cc, "-o", program, "-w", "-I", dir, "-x", "c", "-")
			cmd.Stdin = strings.NewReader(source)
			if output, err := cmd.CombinedOutput(); err != nil {
				t.Fatalf("%v\n%s", err, output)
			}
			if output, err := exec.Command(program).CombinedOutput(); err != nil || len(output) > 0 {
				t.Fatalf("%v; these are false:\n%s", err, output)
			}
			return
		}
	}
	testenv.SkipOrFail(t, "no wgpu.h near the library: run `sinew setup`")
}

// CheckConstants checks the value of each name, to which it adds the prefix WGPU.
func CheckConstants(t *testing.T, values map[string]any) {
	t.Helper()
	var assertions []string
	for name, value := range values {
		assertions = append(assertions, fmt.Sprintf("WGPU%s == %d", name, value))
	}
	Check(t, assertions)
}

// CheckStructs checks each value's size, and its fields' offsets and sizes, against the structure of its name, to which
// it adds the prefix WGPU. members maps "Structure.field" or "field" to the C member, where their names differ.
func CheckStructs(t *testing.T, values map[string]any, members map[string]string) {
	t.Helper()
	var assertions []string
	var addFields func(name, path string, offset uintptr, typ reflect.Type)
	addFields = func(name, path string, offset uintptr, typ reflect.Type) {
		for field := range typ.Fields() {
			member, size := strings.ToLower(field.Name[:1])+field.Name[1:], field.Type.Size()
			member = path + cmp.Or(members[name+"."+member], members[member], member)
			if strings.HasPrefix(field.Type.Name(), "Array[") {
				size /= 2 // The member is its count.
			}
			switch {
			case field.Anonymous:
				addFields(name, path, offset+field.Offset, field.Type)
			case field.Name != "_":
				assertions = append(assertions, fmt.Sprintf("offsetof(WGPU%s, %s) == %d && sizeof(((WGPU%[1]s*)0)->%[2]s) == %[4]d", name, member, offset+field.Offset, size))
				if field.Type.Kind() == reflect.Struct && field.Type.Name() == "" {
					addFields(name, member+".", offset+field.Offset, field.Type)
				}
			}
		}
	}
	for name, value := range values {
		assertions = append(assertions, fmt.Sprintf("sizeof(WGPU%s) == %d", name, reflect.TypeOf(value).Size()))
		addFields(name, "", 0, reflect.TypeOf(value))
	}
	Check(t, assertions)
}
