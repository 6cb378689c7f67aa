package lighting

import (
	"cmp"
	"image"
	"math"
	"math/bits"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/scene"
)

const (
	// cellSize is the side of the smallest block, in texels.
	cellSize = 64
	// maxCellCount is that of the largest atlas.
	maxCellCount = (4096 / cellSize) * (4096 / cellSize)
	// fadingMapCount is the number of maps, at the end of the budget, over which shadows fade out.
	fadingMapCount = 32
	// A spot light that is wider than maxPlanarAngle gets a cube map, whose texels are then smaller.
	maxPlanarAngle = math.Pi / 3
)

// An AtlasAllocator gives the point and spot lights in view blocks of the shadow atlas. The zero value is ready.
//
// The layout is a function of the frame alone, since the position of a block affects the rounding of its texels, and an
// image must not depend on earlier frames. It is stable nevertheless: like a hash table with linear probing, each light
// takes the first free block from the one that its Key selects, so a change displaces few others.
type AtlasAllocator struct {
	requests []blockRequest
	// occupied marks the cells in Morton order, in which an aligned block is a range.
	occupied []bool
	// maps contains the last frame's maps by their first cell. spareMaps are unused.
	maps, previousMaps map[int]*scene.ShadowMap
	spareMaps          []*scene.ShadowMap
}

type blockRequest struct {
	light *scene.Light
	index int
	// radius is that of the light's range on screen, in pixels.
	radius, distance float32
	// level is the base-2 logarithm of the block's side in cells.
	level int
}

// Allocate sets the frame's LocalShadows, except for their casters, and its lights' Shadow. A map that was not in the
// last frame has no Casters.
func (a *AtlasAllocator) Allocate(frame *scene.Frame) {
	shadows, camera := &frame.LocalShadows, frame.Camera()
	a.listRequests(frame)
	shadows.AtlasSize, shadows.FadedCount, shadows.Maps = 0, max(len(a.requests)-(scene.MaxLocalShadows-fadingMapCount), 0), shadows.Maps[:0]
	if a.requests = a.requests[:min(len(a.requests), scene.MaxLocalShadows)]; len(a.requests) > 0 {
		if shadows.AtlasSize = 2048; max(camera.Width, camera.Height) > 1024 {
			shadows.AtlasSize = 4096
		}
		if a.maps == nil {
			a.maps, a.previousMaps = map[int]*scene.ShadowMap{}, map[int]*scene.ShadowMap{}
		}
		a.occupied = append(a.occupied[:0], make([]bool, shadows.AtlasSize*shadows.AtlasSize/(cellSize*cellSize))...)
		a.selectLevels()
	}
	a.maps, a.previousMaps = a.previousMaps, a.maps
	// Blocks come in order of decreasing size, so the free cells are never too fragmented for the next.
	for rank, request := range a.requests {
		cell := a.allocateCells(request.light.Key, 1<<(2*request.level))
		m := a.getMap(cell, newShadowProjection(request.light, getBlock(cell, request.level)))
		m.Strength = min(float32(scene.MaxLocalShadows-rank)/(fadingMapCount+1), 1)
		request.light.Shadow, shadows.Maps = m, append(shadows.Maps, m)
	}
	for _, m := range a.previousMaps {
		a.spareMaps = append(a.spareMaps, m)
	}
	clear(a.previousMaps)
}

// listRequests lists the lights that cast shadows and reach the view, from the largest on screen.
func (a *AtlasAllocator) listRequests(frame *scene.Frame) {
	view := &frame.Views[0]
	var frustum scene.CullingPlanes
	a.requests = a.requests[:0]
	for i := range frame.Lights {
		light := &frame.Lights[i]
		if light.NoShadow || light.Reach == 0 || view.Viewport.Empty() {
			continue
		}
		if frustum.Count == 0 {
			for _, plane := range scene.NewFrustum(view.Camera.RelativeToClip()) {
				frustum.Add(plane, 0)
			}
		}
		offset := light.Position.Sub(view.Camera.Position)
		if slices.ContainsFunc(frustum.Planes[:frustum.Count], func(p mgl32.Vec4) bool { return p.Dot(offset.Vec4(1)) < -light.Reach }) {
			continue
		}
		request := blockRequest{light: light, index: i, radius: light.Reach / view.GetPixelSize(), distance: offset.Len()}
		if !view.Camera.Orthographic() {
			request.radius /= max(request.distance, light.Reach)
		}
		// Lights that fill the view tie, and the nearest of them comes first.
		request.radius = min(request.radius, float32(view.Camera.Height))
		a.requests = append(a.requests, request)
	}
	slices.SortFunc(a.requests, func(x, y blockRequest) int {
		return cmp.Or(cmp.Compare(y.radius, x.radius), cmp.Compare(x.distance, y.distance), x.index-y.index)
	})
}

// selectLevels gives a block texelsPerPixel times its light's radius, or as large a fraction of that as fits.
func (a *AtlasAllocator) selectLevels() {
	// The free quarter keeps probe sequences short.
	const texelsPerPixel, scaleStep = 6, 0.8
	maxLevel, budget := bits.Len(uint(len(a.occupied)))/2-1, len(a.occupied)*3/4
	for scale := float32(texelsPerPixel) / cellSize; ; scale *= scaleStep {
		cellCount := 0
		for i := range a.requests {
			request := &a.requests[i]
			request.level = min(bits.Len(uint(min(request.radius*scale, maxCellCount))), maxLevel)
			cellCount += 1 << (2 * request.level)
		}
		if cellCount <= budget {
			return
		}
	}
}

// allocateCells returns the first cell of a free block of cellCount cells, and marks the block occupied.
func (a *AtlasAllocator) allocateCells(key uint64, cellCount int) (cell int) {
	// Fibonacci hashing spreads consecutive keys evenly.
	cell = int(key*0x9e3779b97f4a7c15>>32*uint64(len(a.occupied))>>32) &^ (cellCount - 1)
	for a.occupied[cell] {
		cell = (cell + cellCount) % len(a.occupied)
	}
	for i := range cellCount {
		a.occupied[cell+i] = true
	}
	return cell
}

// getBlock returns the texels of the block that starts at a cell.
func getBlock(cell, level int) image.Rectangle {
	var corner image.Point
	for bit := 0; cell != 0; bit, cell = bit+1, cell>>2 {
		corner.X, corner.Y = corner.X|cell&1<<bit, corner.Y|cell>>1&1<<bit
	}
	return image.Rect(0, 0, cellSize<<level, cellSize<<level).Add(corner.Mul(cellSize))
}

// getMap returns the last frame's map at cell if it has this projection, or else an empty one.
func (a *AtlasAllocator) getMap(cell int, projection scene.ShadowProjection) *scene.ShadowMap {
	m := a.previousMaps[cell]
	if delete(a.previousMaps, cell); m == nil {
		if n := len(a.spareMaps) - 1; n >= 0 {
			m, a.spareMaps = a.spareMaps[n], a.spareMaps[:n]
		} else {
			m = new(scene.ShadowMap)
		}
		m.ShadowProjection = scene.ShadowProjection{}
	}
	if a.maps[cell] = m; m.ShadowProjection != projection {
		m.ShadowProjection, m.Casters = projection, m.Casters[:0]
		m.DirtyFaces.Store(projection.GetFaceMask())
	}
	return m
}

func newShadowProjection(light *scene.Light, block image.Rectangle) scene.ShadowProjection {
	p := scene.ShadowProjection{Position: light.Position, Range: light.Reach, Axes: mgl32.Ident3(), Block: block, Fixture: light.Fixture}
	if !(light.Range > 0) {
		// A derived range follows the intensity. Rounding it up keeps the map of a flickering light cached.
		_, exponent := math.Frexp(float64(light.Reach))
		p.Range = float32(math.Ldexp(1, exponent))
	}
	if light.Kind == asset.SpotLight && light.ConeAngle <= maxPlanarAngle {
		right, up := getPerpendicularAxes(light.Direction)
		scale := float32(1 / math.Tan(max(float64(light.ConeAngle), 0.01)))
		p.Axes, p.IsPlanar = mgl32.Mat3FromRows(right.Mul(scale), up.Mul(scale), light.Direction), true
	}
	return p
}

// getPerpendicularAxes returns the X and Y of a right-handed basis whose Z is the unit vector axis.
func getPerpendicularAxes(axis mgl32.Vec3) (right, up mgl32.Vec3) {
	if up = (mgl32.Vec3{0, 1, 0}); mgl32.Abs(axis[1]) > 0.999 {
		up = mgl32.Vec3{0, 0, -1}
	}
	right = up.Cross(axis).Normalize()
	return right, axis.Cross(right)
}
