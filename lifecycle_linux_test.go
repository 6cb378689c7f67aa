package sinew_test

import (
	"bytes"
	"errors"
	"math"
	"testing"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/testutil/gputest"
)

func TestNewEngineRecoversFromDeviceLoss(t *testing.T) {
	gputest.Device(t)
	driver := gputest.FaultyDriver(t)
	t.Run("out of memory", func(t *testing.T) {
		checkDeviceLossRecovery(t, driver, func(dev *gpu.Device) { driver.LoseDevice(t, dev) })
	})
	t.Run("driver reset", func(t *testing.T) { checkDeviceLossRecovery(t, driver, func(*gpu.Device) { driver.SimulateReset() }) })
	if liveCount := driver.DeviceCount(); liveCount != 0 {
		t.Errorf("%d devices were not freed, expected 0", liveCount)
	}
}

func checkDeviceLossRecovery(t *testing.T, driver *gputest.Driver, lose func(*gpu.Device)) {
	options := sinew.Options{Width: 96, Height: 64}
	engine := must(sinew.New(options))
	defer func() { engine.Close() }()
	world, solver := newFullWorld(2)
	const step = 1.0 / 60
	for range 5 {
		requireNoError(t, engine.Update(world, step))
	}
	lose(engine.Device())

	lostEngine := engine
	if _, err := engine.Image(); !errors.Is(err, gpu.ErrDeviceLost) {
		t.Errorf("Image on a lost device returned %v, expected ErrDeviceLost", err)
	}
	driver.SetFault("vk", gputest.NoFault)
	frame := func(seconds float64) error {
		err := engine.Update(world, seconds)
		if errors.Is(err, gpu.ErrDeviceLost) {
			engine.Close()
			engine, err = sinew.New(options)
		}
		return err
	}
	for range 1 + 3 {
		requireNoError(t, frame(step))
		disableLOD(engine) // Levels have hysteresis.
	}
	points := must(engine.Procgen().Instance(solver).Read("P"))
	if height := points.Column("P").Floats[1]; engine == lostEngine || points.Steps != 3 || math.Abs(float64(height)-3*3*step) > 1e-6 {
		t.Errorf("with the engine replaced (%v), the solver has risen %v m in %d steps", engine != lostEngine, height, points.Steps)
	}

	// The same scene with no loss: its characters have had nine frames, and its solver the last three.
	baseline := must(sinew.New(options))
	defer baseline.Close()
	disableLOD(baseline)
	world, solver = newFullWorld(2)
	for i := range 9 {
		if i == 6 {
			requireNoError(t, baseline.Procgen().Instance(solver).Reset())
		}
		requireNoError(t, baseline.Update(world, step))
	}
	if !bytes.Equal(must(engine.Image()).Pix, must(baseline.Image()).Pix) {
		t.Error("the new engine's image differs from that of an engine whose device was never lost")
	}
}

func TestEngineRecoversFromOutOfMemory(t *testing.T) {
	gputest.Device(t)
	driver := gputest.FaultyDriver(t)
	engine := must(sinew.New(sinew.Options{Width: 96, Height: 64}))
	defer engine.Close()
	disableLOD(engine) // Levels have hysteresis, which the larger frame would show.
	world, _ := newFullWorld(2)
	requireNoError(t, engine.Update(world, 0.1))
	before := must(engine.Image()).Pix

	driver.SetFault("vkAllocateMemory", gputest.OutOfMemory)
	engine.Renderer().Resize(4096, 4096)
	err := engine.Update(world, 0)
	driver.SetFault("vkAllocateMemory", gputest.NoFault)
	if !errors.Is(err, gpu.ErrOutOfMemory) {
		t.Fatalf("Update without memory returned %v, expected ErrOutOfMemory", err)
	}
	engine.Renderer().Resize(96, 64)
	if requireNoError(t, engine.Update(world, 0)); !bytes.Equal(must(engine.Image()).Pix, before) {
		t.Error("the image after recovery differs from the one before")
	}
}
