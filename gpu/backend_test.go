//go:build !wasm

package gpu_test

import (
	"errors"
	"strings"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestOpenUsesTheRequiredBackend(t *testing.T) {
	expected := gputest.Device(t).Adapter().Backend
	t.Setenv("SINEW_BACKEND", strings.ToLower(expected))
	if actual := gputest.OpenDevice(t, gpu.Options{Backend: "WebGPU"}).Adapter().Backend; actual != expected {
		t.Errorf("the back end is %s, expected %s", actual, expected)
	}
	t.Setenv("SINEW_BACKEND", "")
	if _, err := gpu.Open(gpu.Options{Backend: "WebGPU"}); !errors.Is(err, gpu.ErrNoAdapter) {
		t.Errorf("got %v, expected ErrNoAdapter", err)
	}
}
