package scenetest

import (
	"github.com/sinew/sinew/internal/extract"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// A Frame contains the items that were added to it, in consecutive slots.
type Frame struct {
	scene.Frame
	// Items is the occupied part of Instances.
	Items []scene.Instance

	extractor extract.Extractor
	submitted []systems.Item
}

// Add adds items, which the camera's view draws.
func (f *Frame) Add(items ...systems.Item) {
	f.submitted = append(f.submitted, items...)
	f.extract()
	for slot := len(f.Items) - len(items); slot < len(f.Items); slot++ {
		f.SetVisible(slot, true)
	}
}

// Extract finds what has changed, and returns the frame for the systems. Slots stay dirty until ClearDirty.
func (f *Frame) Extract() *scene.Frame {
	f.extract()
	return &f.Frame
}

func (f *Frame) extract() {
	for _, item := range f.submitted {
		f.extractor.Add(item)
	}
	if err := f.extractor.Extract(&f.Frame); err != nil {
		panic(err)
	}
	f.Items = f.Instances[:len(f.Slots)]
}

// SetVisible adds a slot to the camera's visible set, or removes it.
func (f *Frame) SetVisible(slot int, visible bool) {
	chunk := &f.Views[0].Chunks[slot/scene.ChunkSize]
	if mask := chunk.Visible &^ scene.Bit(slot); visible {
		chunk.SetVisible(mask|scene.Bit(slot), 0)
	} else {
		chunk.SetVisible(mask, 0)
	}
}

// IsVisible reports whether a slot is in the camera's visible set.
func (f *Frame) IsVisible(slot int) bool {
	return f.Views[0].Chunks[slot/scene.ChunkSize].Visible&scene.Bit(slot) != 0
}
