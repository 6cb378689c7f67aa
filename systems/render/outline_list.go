package render

import (
	"cmp"
	"fmt"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
)

// maxOutlineStyles is the number of indices, other than 0, that a sample of the outline mask can contain.
const maxOutlineStyles = 255

// outlineStyle is laid out as OutlineStyle in outline_style.wgsl.
type outlineStyle struct {
	color mgl32.Vec4
	width float32
	index uint32
	_     [232]byte
}

// An outlineState is all that the draws of one run share.
type outlineState struct {
	style int
	phase renderPhase
}

type outlineItem struct {
	drawItem
	outlineState
}

// An outlineRun is a range of an outlineList's draws.
type outlineRun struct {
	outlineState
	first, end int
}

// An outlineList contains the visible parts that have an outline.
type outlineList struct {
	// masks contains, by chunk, the slots whose Material or Parts have an outline.
	masks []uint64
	// The first of styles is that of no outline, and its width is the radius.
	styles     trackedBuffer[outlineStyle]
	styleCount int
	slots      []int
	items      []outlineItem
	draws      []draw
	runs       []outlineRun
	// rect contains the pixels that the parts may cover, and radius is how far their outlines extend beyond them.
	rect   image.Rectangle
	radius int
}

func hasOutline(m *components.Material) bool { return m != nil && m.Outline.Width > 0 }

// updateMasks examines the slots that are dirty, and those of new chunks.
func (l *outlineList) updateMasks(frame *scene.Frame) {
	knownCount := len(l.masks)
	l.masks = resize.Zeroed(l.masks, len(frame.Chunks))
	for c := range frame.Chunks {
		chunk := &frame.Chunks[c]
		dirty := chunk.Dirty.Material | chunk.Dirty.Mesh
		if c >= knownCount {
			dirty = math.MaxUint64
		}
		l.masks[c] &^= dirty
		for slot := range scene.Slots(c, dirty&chunk.Occupied) {
			instance := &frame.Instances[slot]
			if hasOutline(instance.Material) || slices.ContainsFunc(instance.Parts, func(p components.Part) bool { return hasOutline(p.Material) }) {
				l.masks[c] |= scene.Bit(slot)
			}
		}
	}
}

// build lists the outlined parts that the camera sees, and appends their instance indices to the camera's draw list.
func (l *outlineList) build(r *resources, frame *scene.Frame) {
	view := &frame.Views[0]
	l.items, l.draws, l.runs = resize.Zeroed(l.items, 0), resize.Zeroed(l.draws, 0), l.runs[:0]
	l.styleCount, l.rect, l.radius = 0, image.Rectangle{}, 0
	l.slots = frame.AppendInOrder(l.slots[:0], func(c int) uint64 { return l.masks[c] & view.Chunks[c].Visible })
	for _, slot := range l.slots {
		l.addInstance(r, frame, slot)
	}
	if len(l.items) == 0 {
		return
	}
	slices.SortFunc(l.items, func(a, b outlineItem) int {
		return cmp.Or(a.style-b.style, cmp.Compare(a.phase, b.phase), a.batch.serial-b.batch.serial, a.level-b.level, a.source-b.source, cmp.Compare(a.row, b.row))
	})
	for i := range l.items {
		if item := &l.items[i]; i == 0 || item.outlineState != l.items[i-1].outlineState {
			l.runs = append(l.runs, outlineRun{outlineState: item.outlineState, first: len(l.draws)})
			// Appending to no draws keeps the item from joining the last draw of the previous run.
			var first [1]draw
			l.draws = append(l.draws, r.cameraDraws.appendItem(first[:0], &item.drawItem)...)
		} else {
			l.draws = r.cameraDraws.appendItem(l.draws, &item.drawItem)
		}
		l.runs[len(l.runs)-1].end = len(l.draws)
	}
	l.styles.set(0, &outlineStyle{width: float32(l.radius)})
	l.styles.flush(r.gpuContext)
}

func (l *outlineList) addInstance(r *resources, frame *scene.Frame, slot int) {
	view, instance, allocation := &frame.Views[0], &frame.Instances[slot], &r.instances.allocations[slot]
	var item outlineItem
	if row := allocation.shapeRow(); row >= 0 && r.instances.shapeEntries[row].flags != 0 && l.selectState(r, &item, frame, slot, nil) {
		item.drawItem = drawItem{drawState: drawState{batch: r.instances.shapeEntries[row].batch}, row: uint32(row)}
		l.items = append(l.items, item)
	}
	for i := 0; i < int(allocation.count) && (instance.Domain == nil || instance.Points != nil); i++ {
		row, override := allocation.first+int32(i), (*components.Material)(nil)
		if allocation.model == instance.Model {
			override, _ = instance.Part(i)
		}
		entry, levelCount := &r.instances.entries[row], 1
		if entry.flags == 0 || !l.selectState(r, &item, frame, slot, override) {
			continue
		}
		if instance.Domain != nil {
			levelCount = max(int(r.domains.byPoints[instance.Points].job.views[0].levelCount), 1)
		}
		for level := range levelCount {
			if item.set(entry.batch, row, frame, view, slot); level > 0 {
				item.setPointLevel(level)
				item.setVertexSlot(frame.DomainVertexSlots[slices.Index(frame.Domains, slot)][level])
			}
			if item.hasIndices() {
				l.items = append(l.items, item)
			}
		}
	}
	rect := view.Viewport
	if instance.Domain == nil { // A domain's bounds may be stale.
		var rows [3]mgl32.Vec4
		toClip := view.Camera.RelativeToClip()
		setRows(&rows, &identity)
		rect, _, _ = projectBox(&view.Camera, &toClip, instance.Bounds, &rows)
	}
	l.rect = l.rect.Union(rect)
}

// selectState gives item the outline of a part's override, which may be nil, or else that of the instance in slot.
// It reports whether there is one to draw.
func (l *outlineList) selectState(r *resources, item *outlineItem, frame *scene.Frame, slot int, override *components.Material) bool {
	material := frame.Instances[slot].Material
	if hasOutline(override) {
		material = override
	} else if !hasOutline(material) {
		return false
	}
	outline := &material.Outline
	color, width := outline.Color.Or(mgl32.Vec4{1, 1, 1, 1}), min(outline.Width, components.MaxOutlineWidth)
	for i := range color {
		color[i] = clamp(color[i], 0, 1)
	}
	// Rounding the opacity bounds the number of styles that a fading crowd needs.
	const opacityLevels = 64
	color[3] *= float32(math.Round(float64(1-scene.CombineFade(frame.Instances[slot].Fade(), override))*opacityLevels)) / opacityLevels
	item.phase, item.style = outlinePhase+renderPhase(toBit(outline.ThroughWalls)), l.styleCount
	for item.style > 0 && (l.styles.rows[item.style].color != color || l.styles.rows[item.style].width != width) {
		item.style--
	}
	switch {
	case item.style > 0:
	case l.styleCount == maxOutlineStyles:
		r.report(fmt.Errorf("render: %s: its Outline is over the limit of %d combinations of Color and Width in view", frame.Describe(slot), maxOutlineStyles))
		return false
	default:
		l.styleCount++
		item.style, l.radius = l.styleCount, max(l.radius, int(math.Ceil(float64(width))))
		l.styles.set(item.style, &outlineStyle{color: color, width: width, index: uint32(item.style)})
	}
	return true
}
