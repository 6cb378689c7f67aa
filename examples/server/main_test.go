package main

import (
	"debug/elf"
	"os"
	"os/exec"
	"path/filepath"
	"testing"
)

func TestServerRunsWithoutCgoOrLibrary(t *testing.T) {
	t.Run("dynamic", func(t *testing.T) { buildAndRun(t, "") })
	t.Run("static", func(t *testing.T) {
		program := buildAndRun(t, "nogpu")
		if file, err := elf.Open(program); err == nil { // Other systems have no static programs.
			defer file.Close()
			if libraries, err := file.ImportedLibraries(); err != nil || len(libraries) > 0 {
				t.Errorf("the imported libraries are %v and the error is %v, expected none", libraries, err)
			}
		}
	})
}

func buildAndRun(t *testing.T, tags string) string {
	program := filepath.Join(t.TempDir(), "server.exe")
	build := exec.Command("go", "build", "-tags", tags, "-o", program, ".")
	build.Env = append(os.Environ(), "CGO_ENABLED=0")
	if output, err := build.CombinedOutput(); err != nil {
		t.Fatalf("%v\n%s", err, output)
	}
	server := exec.Command(program)
	server.Env = []string{"SINEW_WGPU=absent"}
	const expected = `a shot at player 1's head hits player 1 in the Head
a shot at player 2's raised hand hits player 2 in the Hand.R
a shot at the same position by player 1 misses
`
	if output, err := server.CombinedOutput(); err != nil || string(output) != expected {
		t.Errorf("the error is %v and the output is:\n%s\nexpected:\n%s", err, output, expected)
	}
	return program
}
