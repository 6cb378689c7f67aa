package lighting

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/systems"
)

// MaxClusteredLights is the largest number of point and spot lights in a view.
const MaxClusteredLights = 1 << 16

// Clusters lists the lights that reach each part of a view. The zero value is ready.
//
// The image is divided into square tiles, each with a list of lights. A tile is divided into slices that span the
// distances of its own lights, and each slice, or cluster, is a bit mask over that list.
type Clusters struct {
	// Visible indexes the volumes that reach the view, in order. OverflowCount more were left out.
	Visible       []int32
	OverflowCount int
	// Tiles is in rows of ColumnCount, and is empty without visible lights. TileSize is in pixels.
	Tiles                 []Tile
	ColumnCount, TileSize int
	// Words contains, for each tile, the masks of its slices and then its lights, as indices in Visible.
	Words []uint32
	// DistanceBias is added to a distance to give its key. It keeps logarithmic slices from crowding at the camera.
	DistanceBias float32

	view    systems.View
	volumes []LightVolume
	lights  []viewLight // parallel to Visible
	cones   []cone
	// beams is parallel to Tiles, and was computed for beamGrid.
	beams    []beam
	beamGrid tileGrid
	rows     []tileRow
	scratch  []rowScratch // by worker
}

// A Tile is laid out as LightTile in local_lights.wgsl.
//
// A point's distance is that from the camera, or its depth in an orthographic view. Its key is the bit pattern of the
// biased distance as a float32, which is a piecewise linear logarithm.
type Tile struct {
	// Offset indexes Clusters.Words. WordCount is the length of each mask.
	Offset, WordCount uint32
	FirstKey          uint32
	LastSlice, Shift  uint16
}

// findSlice returns the slice that contains key. The first and last slices are unbounded.
func (t Tile) findSlice(key uint32) int {
	return int(min((max(key, t.FirstKey)-t.FirstKey)>>(t.Shift&31), uint32(t.LastSlice)))
}

// A viewLight is a visible light.
type viewLight struct {
	bounds sphere
	// left, top, right and bottom bound it in pixels, and are all inclusive.
	left, top, right, bottom int32
	// cone indexes Clusters.cones, or is -1.
	cone int32
}

// A tileGrid is all that the tiles' beams depend on.
type tileGrid struct {
	width, height, tileSize int
	// pixelSize is in metres, at a depth of 1.
	pixelSize    float64
	orthographic bool
}

// Build assigns volumes to the clusters of view, and reports whether either differs from those of the last call.
func (c *Clusters) Build(view *systems.View, volumes []LightVolume, workers *parallel.Pool) (changed bool) {
	if slices.Equal(volumes, c.volumes) && (len(volumes) == 0 || *view == c.view) {
		return false
	}
	c.view, c.volumes = *view, append(c.volumes[:0], volumes...)
	grid := tileGrid{width: view.Width, height: view.Height, pixelSize: 2 / (float64(view.Projection[5]) * float64(view.Height)), orthographic: view.Orthographic()}
	c.cullLights(&grid)
	if c.Tiles, c.Words, c.ColumnCount, c.TileSize, c.DistanceBias = c.Tiles[:0], c.Words[:0], 0, 0, 0; len(c.lights) == 0 {
		return true
	}
	grid.tileSize = c.chooseTileSize()
	c.TileSize, c.ColumnCount, c.DistanceBias = grid.tileSize, (grid.width-1)/grid.tileSize+1, c.chooseDistanceBias()
	rowCount := (grid.height-1)/grid.tileSize + 1
	c.Tiles = resize.Uninitialized(c.Tiles, c.ColumnCount*rowCount)
	if grid != c.beamGrid {
		c.computeBeams(grid)
	}
	const testsPerChunk = 4096
	testCount := c.assignRows(rowCount)
	c.scratch = resize.Uninitialized(c.scratch, workers.Count())
	workers.Run((*rowJob)(c), rowCount, parallel.Grain(rowCount, testCount, testsPerChunk))
	for y := range c.rows {
		for x := range c.ColumnCount {
			c.Tiles[y*c.ColumnCount+x].Offset += uint32(len(c.Words))
		}
		c.Words = append(c.Words, c.rows[y].words...)
	}
	return true
}

// cullLights keeps the volumes that reach the view, and finds their bounds in it.
func (c *Clusters) cullLights(grid *tileGrid) {
	c.Visible, c.lights, c.cones, c.OverflowCount = c.Visible[:0], c.lights[:0], c.cones[:0], 0
	near, far := float64(c.view.Camera.Near), float64(c.view.Camera.Far)
	for i := range c.volumes {
		volume := &c.volumes[i]
		s, isSpot := volume.computeRangeSphere(&c.view), volume.Direction != mgl32.Vec3{}
		var spot cone
		if isSpot {
			spot, s = volume.computeCone(&c.view, s)
		}
		if !(s.center.z+s.radius > near) || far > 0 && s.center.z-s.radius > far {
			continue
		}
		left, right := grid.projectSphere(s.center.x, &s, grid.width)
		top, bottom := grid.projectSphere(s.center.y, &s, grid.height)
		if left > right || top > bottom {
			continue
		}
		if len(c.lights) == MaxClusteredLights {
			c.OverflowCount++
			continue
		}
		light := viewLight{s, left, top, right, bottom, -1}
		if isSpot {
			light.cone, c.cones = int32(len(c.cones)), append(c.cones, spot)
		}
		c.Visible, c.lights = append(c.Visible, int32(i)), append(c.lights, light)
	}
}

// projectSphere returns the pixels that s covers along an axis of pixelCount pixels, on which it is at center.
func (g *tileGrid) projectSphere(center float64, s *sphere, pixelCount int) (first, last int32) {
	low, high := center-s.radius, center+s.radius
	if !g.orthographic {
		low, high = projectCircle(center, s.center.z, s.radius)
	}
	size := float64(pixelCount)
	if low, high = low/g.pixelSize+size/2, high/g.pixelSize+size/2; !(low < size && high >= 0) {
		return 1, 0
	}
	return int32(max(low, 0)), int32(min(high, size-1))
}

// chooseTileSize returns the smallest size at which the tiles, and the lights' tests against them, fit a budget. That bounds
// time and memory however large the lights are, and large lights lose little to large tiles.
func (c *Clusters) chooseTileSize() int {
	const baseBudget, budgetPerLight, maxBudget = 12 << 10, 96, 1 << 20
	area, perimeter := 2*float64(c.view.Width)*float64(c.view.Height), 0.0
	for i := range c.lights {
		l := &c.lights[i]
		width, height := float64(l.right-l.left), float64(l.bottom-l.top)
		area, perimeter = area+width*height, perimeter+width+height
	}
	// This solves area / size² + perimeter / size + light count = budget.
	budget := float64(min(baseBudget+budgetPerLight*len(c.lights), maxBudget) - len(c.lights))
	size := (perimeter + math.Sqrt(perimeter*perimeter+4*area*budget)) / (2 * budget)
	// Whole 4 × 4 blocks of pixels run the same loop.
	return max(4*int(math.Ceil(size/4)), 8)
}

// chooseDistanceBias returns the lights' harmonic mean radius, which a few huge ones do not affect. An orthographic view
// gets their mean depth too, since its slices should be nearly uniform.
func (c *Clusters) chooseDistanceBias() float32 {
	var inverseRadii, depths float64
	for i := range c.lights {
		inverseRadii += 1 / c.lights[i].bounds.radius
		depths += math.Abs(c.lights[i].bounds.center.z)
	}
	count := float64(len(c.lights))
	if c.view.Orthographic() {
		return float32(count/inverseRadii + depths/count)
	}
	return float32(count / inverseRadii)
}

func (c *Clusters) computeBeams(grid tileGrid) {
	c.beams, c.beamGrid = resize.Uninitialized(c.beams, len(c.Tiles)), grid
	side := float64(grid.tileSize) * grid.pixelSize
	for i := range c.beams {
		left := float64(i%c.ColumnCount)*side - float64(grid.width)/2*grid.pixelSize
		top := float64(i/c.ColumnCount)*side - float64(grid.height)/2*grid.pixelSize
		if grid.orthographic {
			c.beams[i] = beam{axis: viewVector{left + side/2, top + side/2, 0}}
		} else {
			c.beams[i] = newConicalBeam(left, top, left+side, top+side)
		}
	}
}

// assignRows lists each light in the rows of tiles that it covers, and returns the number of tiles in all the spans.
func (c *Clusters) assignRows(rowCount int) (testCount int) {
	c.rows = resize.Uninitialized(c.rows, rowCount)
	for y := range c.rows {
		c.rows[y].spans = c.rows[y].spans[:0]
	}
	size := int32(c.TileSize)
	for i := range c.lights {
		l := &c.lights[i]
		span, rows := lightSpan{uint32(i), l.left / size, l.right/size + 1}, c.rows[l.top/size:l.bottom/size+1]
		for y := range rows {
			rows[y].spans = append(rows[y].spans, span)
		}
		testCount += len(rows) * int(span.end-span.first)
	}
	return testCount
}
