package testenv

import (
	"flag"
	"os"
	"path/filepath"
	"testing"
)

// SkipOrFail skips a test whose dependency is missing on this machine. CI has everything, so there it fails.
func SkipOrFail(tb testing.TB, format string, args ...any) {
	tb.Helper()
	if os.Getenv("CI") != "" {
		tb.Fatalf(format, args...)
	}
	tb.Skipf(format, args...)
}

// Shared returns the path of a file or directory in the reference material that SINEW_SHARED names.
func Shared(tb testing.TB, name string) string {
	tb.Helper()
	root := os.Getenv("SINEW_SHARED")
	if root == "" {
		SkipOrFail(tb, "SINEW_SHARED is unset, so there is no %s", name)
	}
	return filepath.Join(root, filepath.FromSlash(name))
}

// Main is the TestMain of a package with property tests: it fixes their seed, which -rapid.seed still overrides.
func Main(m *testing.M) {
	for name, value := range map[string]string{"rapid.seed": "1", "rapid.nofailfile": "true"} {
		if err := flag.Set(name, value); err != nil {
			panic("testenv: Main is for packages whose tests import rapid: " + err.Error())
		}
	}
	m.Run()
}
