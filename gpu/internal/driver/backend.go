package driver

import (
	"fmt"
	"os"
	"slices"
	"strings"
)

// BackendEnvVar names the variable with which a player overrides Options.Backend.
const BackendEnvVar = "SINEW_BACKEND"

// backendsByOS lists each system's values of Adapter.Backend, in order of preference.
var backendsByOS = map[string][]string{
	"linux": {"Vulkan"}, "windows": {"Vulkan", "D3D12"}, "darwin": {"Metal"}, "js": {"WebGPU"},
}

var allBackends = []string{"Vulkan", "D3D12", "Metal", "WebGPU"}

// ResolveBackend returns the back end that BackendEnvVar or else option requires on goos, spelled as in Adapter.Backend,
// and which of the two named it. The back end is empty if neither does.
func ResolveBackend(option, goos string) (backend, source string, err error) {
	name, source := option, "Options.Backend"
	if value := strings.TrimSpace(os.Getenv(BackendEnvVar)); value != "" {
		name, source = value, BackendEnvVar
	}
	if name == "" {
		return "", "", nil
	}
	index := slices.IndexFunc(allBackends, func(known string) bool { return strings.EqualFold(known, name) })
	if index < 0 {
		return "", "", fmt.Errorf("gpu: %s is %q, expected one of %s", source, name, strings.Join(allBackends, ", "))
	}
	if available, isKnown := backendsByOS[goos]; isKnown && !slices.Contains(available, allBackends[index]) {
		return "", "", fmt.Errorf("%w: %s is %q, which GOOS=%s does not have; expected %s", ErrNoAdapter, source, name, goos, strings.Join(available, " or "))
	}
	return allBackends[index], source, nil
}
