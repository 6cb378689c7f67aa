package procgen_test

import (
	"errors"
	"testing"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
	"github.com/sinew/sinew/systems/procgen"
)

func TestOutOfMemoryAndDeviceLoss(t *testing.T) {
	driver := gputest.FaultyDriver(t)
	device, err := gpu.Open(gpu.Options{})
	requireNoError(t, err)
	defer device.Close()
	system := procgen.New(device)
	defer system.Close()
	add := newAddShader(t)
	instance := cookGraph(t, system, newSolverNode(newRow(1), add, withK(1)))

	driver.SetFault("vkAllocateMemory", gputest.OutOfMemory)
	if err := instance.SetGraph(newSolverNode(newRow(11_000_000), add, withK(1))); !errors.Is(err, gpu.ErrOutOfMemory) && !errors.Is(err, gpu.ErrDeviceLost) {
		t.Fatalf("SetGraph returned %v, expected ErrOutOfMemory or ErrDeviceLost", err)
	}
	driver.SetFault("vkAllocateMemory", gputest.NoFault)
	if device.Err() == nil {
		requireNoError(t, instance.Step(2))
		expectX(t, "the last valid graph", instance, 2)
		driver.LoseDevice(t, device)
	}
	_, readErr := instance.Read()
	_, cookErr := system.Cook(newSolverNode(newRow(2), add, withK(1)))
	for _, err := range []error{instance.Step(1), readErr, cookErr} {
		if !errors.Is(err, gpu.ErrDeviceLost) {
			t.Errorf("the error is %v, expected ErrDeviceLost", err)
		}
	}
}
