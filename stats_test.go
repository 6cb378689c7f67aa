package sinew_test

import (
	"testing"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/systems"
)

// The comparisons hold on any machine: the stages and the wait are disjoint parts of the total.
func TestStatsSeparateWaitingFromStages(t *testing.T) {
	engine := newEngine(t, sinew.Options{})
	engine.Renderer().OnDraw = func(*gpu.RenderPass, *systems.View) { requireNoError(t, engine.Device().Wait()) }
	for frame := range 6 {
		engine.Add(sinew.Item{Shape: &components.Shape{}})
		before := engine.Device().Waited()
		requireNoError(t, engine.Frame(0))
		stats, waited := engine.Stats(), engine.Device().Waited()-before
		if waited <= 0 || stats.Waiting != waited || engine.Renderer().Stats().Waited != waited {
			t.Errorf("frame %d: Waiting is %v and the renderer's Waited %v, expected the device's %v", frame, stats.Waiting, engine.Renderer().Stats().Waited, waited)
		}
		if stages := stats.Extraction + stats.Animation + stats.Culling + stats.Staging + stats.Skinning + stats.Submitting; stages+stats.Waiting > stats.Total {
			t.Errorf("frame %d: the stages take %v and Waiting %v, which exceeds the Total of %v", frame, stages, stats.Waiting, stats.Total)
		}
	}
}

// A software adapter blocks within its submit call, for far longer than these frames take to encode.
func TestBlockedSubmissionCountsAsWaiting(t *testing.T) {
	engine := newEngine(t, sinew.Options{})
	engine.Renderer().Resize(512, 512)
	var submitting, waiting time.Duration
	for range 8 {
		engine.Add(sinew.Item{Shape: &components.Shape{}})
		requireNoError(t, engine.Frame(0))
		submitting, waiting = submitting+engine.Stats().Submitting, waiting+engine.Stats().Waiting
	}
	if engine.Device().Adapter().Software && submitting >= waiting {
		t.Errorf("Submitting is %v and Waiting %v, expected the blocked time in Waiting", submitting, waiting)
	}
}
