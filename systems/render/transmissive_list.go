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

const (
	// maxLayerCount is how much glass can be seen through other glass. It bounds the passes of any scene.
	maxLayerCount = 5
	// Up to maxSeparateObjects get a layer each, whether they overlap or not.
	maxSeparateObjects = 3
	// Overlaps are found on a grid this many cells wide and high, so that a row of it is one word.
	gridSize = 64
)

// A transmissiveObject is glass that encloses one volume: a shape, a model's skinned parts, or its parts on one node.
type transmissiveObject struct {
	rect      image.Rectangle // the pixels that it may cover
	near, far float32         // its distances along the camera's axis
	flags     materialFlags
	layer     int // 0 is the nearest
}

// A transmissiveItem is a shape, or one part of a mesh.
type transmissiveItem struct {
	drawItem
	object int
}

// A transmissiveLayer is glass that is drawn together, refracting one copy of all that was drawn before it.
type transmissiveLayer struct {
	draws []draw
	rect  image.Rectangle
	flags materialFlags // of meshes and shapes together
}

// A transmissiveList sorts a frame's glass into layers.
type transmissiveList struct {
	view    *systems.View
	toClip  mgl32.Mat4
	objects []transmissiveObject
	items   []transmissiveItem
	byDepth []*transmissiveObject
	layers  [maxLayerCount]transmissiveLayer
	// layerCount is the number of layers.
	layerCount int
	// recent contains the last skinned and the last rigid object, by their data's object, for their other parts to join.
	recent [2]struct {
		id     uint32
		object int
	}
}

func (g *transmissiveList) reset(view *systems.View) {
	clear(g.recent[:])
	g.view, g.toClip, g.objects, g.items, g.layerCount = view, view.RelativeToClip(), g.objects[:0], resize.Zeroed(g.items, 0), 0
	for i := range g.layers {
		g.layers[i] = transmissiveLayer{draws: resize.Zeroed(g.layers[i].draws, 0)}
	}
}

func (g *transmissiveList) newObject() int {
	g.objects = append(g.objects, transmissiveObject{near: math.MaxFloat32})
	return len(g.objects) - 1
}

func (g *transmissiveList) addShape(instance *scene.Instance, row int32, data *shapeData, entry *drawEntry) {
	// A shape finds its own far side.
	item := drawItem{drawState: drawState{batch: entry.batch}, row: uint32(row)}
	g.add(transmissiveItem{item, g.newObject()}, instance.ShapeCopy.Bounds(), &data.toWorld, entry.flags&^isSolid)
}

// addMesh lists the part of an instance that has this data.
func (g *transmissiveList) addMesh(part drawItem, instance *scene.Instance, data *instanceData, flags materialFlags) {
	recent := &g.recent[toBit(part.batch.part.node >= 0)]
	if recent.id != data.object {
		recent.id, recent.object = data.object, g.newObject()
	}
	switch item, p := (transmissiveItem{part, recent.object}), part.batch.part; {
	case instance.Domain != nil:
		// Its points may be anywhere in its bounds, so it is sorted by its origin.
		object := &g.objects[item.object]
		object.rect, object.near = g.getScreenRect(), instance.Matrix.Col(3).Vec3().Sub(g.view.Position).Dot(g.view.Forward)
		object.far, object.flags, g.items = object.near, object.flags|flags, append(g.items, item)
	case p.deformed:
		var rows [3]mgl32.Vec4
		setRows(&rows, &instance.Matrix)
		g.add(item, instance.Pose.Bounds, &rows, flags)
	default:
		g.add(item, instance.Model.Primitives[p.primitive].Bounds, &data.rows, flags)
	}
}

func (g *transmissiveList) getScreenRect() image.Rectangle {
	return image.Rect(0, 0, g.view.Width, g.view.Height)
}

// computeExitDepth returns the depth at which rays begin to leave the glass, most of the way through the nearest object.
func (g *transmissiveList) computeExitDepth() float32 {
	distance := float32(math.MaxFloat32)
	for _, object := range g.byDepth {
		distance = min(distance, (object.near+3*object.far)/4)
	}
	clip := g.toClip.Mul4x1(g.view.Forward.Mul(distance).Vec4(1))
	if clip[2] >= clip[3] {
		return 1
	}
	return max(clip[2]/clip[3], 1e-12)
}

// add lists an item, and grows its object around a box that rows take to the world.
func (g *transmissiveList) add(item transmissiveItem, box asset.Bounds, rows *[3]mgl32.Vec4, flags materialFlags) {
	object := &g.objects[item.object]
	rect, near, far := projectBox(g.view, &g.toClip, box, rows)
	object.near, object.far = min(object.near, near), max(object.far, far)
	if !rect.Empty() {
		object.rect, object.flags = object.rect.Union(rect), object.flags|flags
		g.items = append(g.items, item)
	}
}

// projectBox returns the pixels and the view depths that a box may cover. rows take it to the world, and toClip is the view's.
func projectBox(view *systems.View, toClip *mgl32.Mat4, box asset.Bounds, rows *[3]mgl32.Vec4) (rect image.Rectangle, near, far float32) {
	near, far = math.MaxFloat32, -math.MaxFloat32
	onScreen, allInFront := asset.EmptyBounds(), true
	for corner := range 8 {
		local := box.Min.Vec4(1)
		for axis := range 3 {
			if corner>>axis&1 != 0 {
				local[axis] = box.Max[axis]
			}
		}
		point := mgl32.Vec3{rows[0].Dot(local), rows[1].Dot(local), rows[2].Dot(local)}.Sub(view.Position)
		clip := toClip.Mul4x1(point.Vec4(1))
		onScreen.Add(clip.Vec3().Mul(1 / clip[3]))
		distance := point.Dot(view.Forward)
		near, far, allInFront = min(near, distance), max(far, distance), allInFront && clip[3] > 0
	}
	rect = image.Rect(0, 0, view.Width, view.Height)
	if allInFront {
		pixel := func(ndc float32, size int) int { return int((clamp(ndc, -2, 2) + 1) / 2 * float32(size)) }
		low, high, size := onScreen.Min, onScreen.Max, rect.Max
		rect = rect.Intersect(image.Rect(pixel(low[0], size.X)-1, pixel(-high[1], size.Y)-1, pixel(high[0], size.X)+2, pixel(-low[1], size.Y)+2))
	}
	return rect, near, far
}

// sortAndBatch sorts the items into layers of instanced draws.
func (g *transmissiveList) sortAndBatch(list *drawList) {
	if len(g.items) == 0 {
		return
	}
	g.assignLayers()
	slices.SortStableFunc(g.items, func(a, b transmissiveItem) int {
		return cmp.Or(a.batch.serial-b.batch.serial, cmp.Compare(g.objects[a.object].near, g.objects[b.object].near))
	})
	for i := range g.layerCount {
		layer := &g.layers[i]
		for _, item := range g.items {
			if g.objects[item.object].layer == i {
				layer.draws = list.appendItem(layer.draws, &item.drawItem)
			}
		}
	}
}

// assignLayers puts each object one layer behind the nearer ones that overlap it. A lens also shows what lies beside it,
// so when there are only a few objects, each gets its own.
func (g *transmissiveList) assignLayers() {
	g.byDepth = g.byDepth[:0]
	for i := range g.objects {
		if !g.objects[i].rect.Empty() {
			g.byDepth = append(g.byDepth, &g.objects[i])
		}
	}
	slices.SortFunc(g.byDepth, func(a, b *transmissiveObject) int { return cmp.Compare(a.near, b.near) })
	var covered [maxLayerCount][gridSize]uint64
	for rank, object := range g.byDepth {
		size := g.getScreenRect().Max
		left, right := object.rect.Min.X*gridSize/size.X, (object.rect.Max.X-1)*gridSize/size.X
		top, bottom := object.rect.Min.Y*gridSize/size.Y, (object.rect.Max.Y-1)*gridSize/size.Y
		columns := uint64(math.MaxUint64) >> (gridSize - 1 - (right - left)) << left
		for layer := range maxLayerCount - 1 {
			if slices.ContainsFunc(covered[layer][top:bottom+1], func(row uint64) bool { return row&columns != 0 }) {
				object.layer = layer + 1
			}
		}
		if len(g.byDepth) <= maxSeparateObjects {
			object.layer = rank
		}
		for row := top; row <= bottom; row++ {
			covered[object.layer][row] |= columns
		}
		layer := &g.layers[object.layer]
		layer.rect, layer.flags, g.layerCount = layer.rect.Union(object.rect), layer.flags|object.flags, max(g.layerCount, object.layer+1)
	}
}
