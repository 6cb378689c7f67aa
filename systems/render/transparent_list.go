package render

import (
	"cmp"
	"image"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// A transparentItem is one part of one instance whose material is blended.
type transparentItem struct {
	drawItem
	// center is relative to the camera, and depth is its distance along the camera's axis.
	center        mgl32.Vec3
	radius, depth float32
	// source is the model if the order of its triangles may matter, and toDepth then takes its vertices to view depth.
	source  *asset.Model
	toDepth mgl32.Vec4
	// emitter indexes the sprite list, if the item has no batch.
	emitter int
}

// A transparentList sorts blended parts from far to near. Most are drawn before glass, which refracts them, and those in
// front of it after.
type transparentList struct {
	// keys is the result of sortItems.
	keys, spareKeys          []depthKey
	view                     *systems.View
	items                    []transparentItem
	behindGlass, beforeGlass []draw
	hasItemsBeforeGlass      bool
	triangleCount            int
	triangles                triangleSorter
}

// An instance index may have one of these flags, as in mesh.wgsl.
const (
	skipFront = 1 << 30
	skipBack  = 1 << 31
)

// A mesh that shows both sides is drawn twice, so that its near side lies over its far one.
var oneSide, bothSides, interleavedSides = []uint32{0}, []uint32{skipFront, skipBack}, []uint32{skipFront | skipBack}

// minSortedRadius is the radius on screen, in pixels, from which a part's triangles are sorted.
const minSortedRadius = 4

func (l *transparentList) reset(view *systems.View) {
	l.triangles.reset()
	l.hasItemsBeforeGlass = false
	l.view, l.items, l.behindGlass, l.beforeGlass, l.triangleCount = view, resize.Zeroed(l.items, 0), resize.Zeroed(l.behindGlass, 0), resize.Zeroed(l.beforeGlass, 0), 0
}

// add lists the part of an instance that has this data.
func (l *transparentList) add(part *drawItem, instance *scene.Instance, data *instanceData) {
	if instance.Domain != nil {
		l.addDomain(instance).drawItem = *part
		return
	}
	box := instance.Bounds
	if p := part.batch.part; !p.deformed {
		matrix := mgl32.Mat4FromRows(data.rows[0], data.rows[1], data.rows[2], mgl32.Vec4{3: 1})
		box = instance.Model.Primitives[p.primitive].Bounds.Transformed(&matrix)
	}
	l.addItem(*part, box)
	if item := &l.items[len(l.items)-1]; !item.batch.variant.equation.isCommutative() {
		item.source = instance.Model
		for i, row := range data.rows {
			row[3] -= l.view.Position[i]
			item.toDepth = item.toDepth.Add(row.Mul(l.view.Forward[i]))
		}
	}
}

// addShape lists the shape of an instance, which has this row and entry.
func (l *transparentList) addShape(instance *scene.Instance, row int32, entry *drawEntry) {
	l.addItem(drawItem{drawState: drawState{batch: entry.batch}, row: uint32(row)}, instance.ShapeCopy.Bounds().Transformed(&instance.Matrix))
}

// addSprites lists the emitter with this index in the sprite list.
func (l *transparentList) addSprites(instance *scene.Instance, emitter int) {
	if instance.Domain == nil {
		l.addItem(drawItem{}, instance.Bounds)
		l.items[len(l.items)-1].emitter = emitter
		return
	}
	item := l.addDomain(instance)
	item.points, item.emitter = instance.Points, emitter
}

// addDomain appends an item at the origin of instance, by which a domain is sorted.
func (l *transparentList) addDomain(instance *scene.Instance) *transparentItem {
	l.items = append(l.items, transparentItem{})
	item, v, m := &l.items[len(l.items)-1], l.view, &instance.Matrix
	x, y, z := m[12]-v.Position[0], m[13]-v.Position[1], m[14]-v.Position[2]
	item.center[0], item.center[1], item.center[2], item.depth = x, y, z, x*v.Forward[0]+y*v.Forward[1]+z*v.Forward[2]
	return item
}

func (l *transparentList) addItem(part drawItem, box asset.Bounds) {
	item := transparentItem{drawItem: part, center: box.Center().Sub(l.view.Position), radius: box.Size().Len() / 2}
	item.depth = item.center.Dot(l.view.Forward)
	l.items = append(l.items, item)
}

// sortItems sets keys to the order of the items from far to near, which is stable. The items are costly to move.
func (l *transparentList) sortItems() {
	l.keys = resize.Uninitialized(l.keys, len(l.items))
	for i := range l.items {
		// These bits are ordered as the negated depths are. Adding 0 makes -0 equal to it.
		bits := math.Float32bits(l.items[i].depth + 0)
		l.keys[i] = depthKey{bits ^ uint32(int32(^bits)>>31)>>1, int32(i)}
	}
	const minRadixSortCount = 64
	if len(l.keys) < minRadixSortCount {
		slices.SortStableFunc(l.keys, func(a, b depthKey) int { return cmp.Compare(a.bits, b.bits) })
		return
	}
	l.spareKeys = resize.Uninitialized(l.spareKeys, len(l.keys))
	for shift := uint(0); shift < 32; shift += 8 {
		var offsets [256]int32
		for _, key := range l.keys {
			offsets[uint8(key.bits>>shift)]++
		}
		end := int32(0)
		for digit, count := range &offsets {
			offsets[digit], end = end, end+count
		}
		for _, key := range l.keys {
			offset := &offsets[uint8(key.bits>>shift)]
			l.spareKeys[*offset] = key
			*offset++
		}
		l.keys, l.spareKeys = l.spareKeys, l.keys
	}
}

type depthKey struct {
	bits  uint32
	index int32
}

// sortAndBatch turns the items into draws, one for each run of a batch.
func (l *transparentList) sortAndBatch(list *drawList, transmissive *transmissiveList, sprites *spriteList) {
	l.sortItems()
	// The nearest parts are the first to take the sorter's budget.
	for _, key := range slices.Backward(l.keys) {
		if item := &l.items[key.index]; item.source != nil && l.getPixelRadius(item) >= minSortedRadius && !item.batch.part.isConvex(item.source) {
			l.triangles.add(&item.drawItem, item.toDepth)
		}
	}
	for _, key := range l.keys {
		item, draws := &l.items[key.index], &l.behindGlass
		// What overlaps no glass follows the items behind it.
		if glass := l.findNearestGlass(transmissive, item); glass == nil && l.hasItemsBeforeGlass || glass != nil && item.depth < glass.near {
			draws, l.hasItemsBeforeGlass = &l.beforeGlass, true
		}
		if item.batch == nil {
			sprites.appendToRun(item.emitter, draws)
			list.separateDraws()
			continue
		}
		sides := bothSides
		if item.batch.culled || item.batch.variant.equation.isCommutative() || item.sortedIndexEnd > 0 {
			sides = oneSide
		} else if item.points != nil && item.points.Count > 1 {
			sides, item.interleavesSides = interleavedSides, true
		}
		for _, side := range sides {
			item.row ^= side
			*draws = list.appendItem(*draws, &item.drawItem)
			item.row ^= side
		}
		if l.triangleCount += item.getTriangleCount(); item.points != nil {
			l.triangleCount += item.getTriangleCount() * (item.points.Count - 1)
		}
	}
}

// getPixelRadius returns a bound on the radius of an item on screen.
func (l *transparentList) getPixelRadius(item *transparentItem) float32 {
	radius := item.radius * l.view.Projection[5] * float32(l.view.Height) / 2
	if l.view.Orthographic() {
		return radius
	}
	return radius / max(item.depth-item.radius, 1e-9)
}

// findNearestGlass returns the nearest glass that may share pixels with an item, or nil.
func (l *transparentList) findNearestGlass(glass *transmissiveList, item *transparentItem) *transmissiveObject {
	if glass.layerCount == 0 {
		return nil
	}
	v := l.view
	rect := image.Rect(0, 0, v.Width, v.Height)
	if pixel, inFront := v.Project(v.Position.Add(item.center)); inFront && item.depth > 2*item.radius && item.points == nil {
		pixelRadius := l.getPixelRadius(item)
		rect = image.Rect(int(pixel[0]-pixelRadius), int(pixel[1]-pixelRadius), int(pixel[0]+pixelRadius)+1, int(pixel[1]+pixelRadius)+1)
	}
	for _, object := range glass.byDepth {
		if object.rect.Overlaps(rect) {
			return object
		}
	}
	return nil
}
