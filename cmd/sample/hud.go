package main

import (
	"fmt"
	"image/color"
	"time"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/window"
)

const help = "Drag to orbit, right-drag to pan, scroll to zoom, F11 for full screen, Esc to quit"

// hud shows the frame time, averaged over half a second for readability.
type hud struct {
	statsText string
	frames    float64
	seconds   float64
	cpuTime   time.Duration
}

func (h *hud) draw(engine *sinew.Engine, win *window.Window, caption string) {
	stats := engine.Stats()
	h.frames++
	h.seconds += win.Delta()
	h.cpuTime += stats.Total - stats.Waiting
	if h.seconds >= 0.5 {
		*h = hud{statsText: fmt.Sprintf("%.1f ms a frame, %.2f ms of it in Sinew on the CPU; %d vertices skinned with %s\n",
			1000*h.seconds/h.frames, 1000*h.cpuTime.Seconds()/h.frames, stats.SkinnedVertices, stats.Kernel)}
	}
	overlay, text := engine.Overlay(), h.statsText+help+"\n"+caption
	size, margin := 14*win.Scale(), 8*win.Scale()
	width, height := overlay.TextSize(size, text)
	overlay.Rect(margin, margin, width+2*margin, height+2*margin, color.NRGBA{A: 150})
	overlay.Text(2*margin, 2*margin, size, color.White, text)
}
