package driver

import (
	"errors"
	"testing"
)

func TestResolveBackend(t *testing.T) {
	for _, c := range []struct {
		option, variable, goos, expected string
		isNoAdapter                      bool
	}{
		{goos: "windows"},
		{option: "d3d12", goos: "windows", expected: "D3D12"},
		{option: "D3D12", variable: "vulkan ", goos: "windows", expected: "Vulkan"},
		{option: "opengl", goos: "linux", expected: `gpu: Options.Backend is "opengl", expected one of Vulkan, D3D12, Metal, WebGPU`},
		{option: "Vulkan", variable: "dx", goos: "linux", expected: `gpu: SINEW_BACKEND is "dx", expected one of Vulkan, D3D12, Metal, WebGPU`},
		{
			variable: "metal", goos: "windows", isNoAdapter: true,
			expected: `gpu: no graphics adapter: SINEW_BACKEND is "metal", which GOOS=windows does not have; expected Vulkan or D3D12`,
		},
	} {
		t.Setenv(BackendEnvVar, c.variable)
		actual, _, err := ResolveBackend(c.option, c.goos)
		if err != nil {
			actual = err.Error()
		}
		if actual != c.expected || errors.Is(err, ErrNoAdapter) != c.isNoAdapter {
			t.Errorf("%+v: got %q", c, actual)
		}
	}
}
