package lighting

import (
	"math"
	"math/bits"
	"slices"

	"github.com/sinew/sinew/internal/core/resize"
)

// A tileRow is a row of tiles, which one worker builds.
type tileRow struct {
	spans []lightSpan
	// words is the row's part of Clusters.Words.
	words []uint32
}

// A lightSpan is the half-open range of a row's columns that a light may reach.
type lightSpan struct {
	light      uint32
	first, end int32
}

// A chord is the inclusive range of keys within which a light reaches a tile.
type chord struct{ light, nearKey, farKey uint32 }

// A rowScratch contains the chords of a row, sorted by column.
type rowScratch struct {
	chords  []chord
	columns []struct{ first, end int32 }
	// intervals and rangeIntervals are for one span.
	intervals, rangeIntervals []interval
}

// A rowJob builds rows of tiles.
type rowJob Clusters

func (j *rowJob) Do(worker, first, end int) {
	c, scratch := (*Clusters)(j), &j.scratch[worker]
	for y := first; y < end; y++ {
		row, tiles := &c.rows[y], c.Tiles[y*c.ColumnCount:][:c.ColumnCount]
		scratch.allocate(row.spans, len(tiles))
		for _, span := range row.spans {
			c.addChords(scratch, span, c.beams[y*c.ColumnCount:])
		}
		words := row.words[:0]
		for x := range tiles {
			tiles[x], words = appendTile(words, scratch.chords[scratch.columns[x].first:scratch.columns[x].end])
		}
		row.words = words
	}
}

// allocate gives each column an empty range with capacity for all the spans that cover it.
func (s *rowScratch) allocate(spans []lightSpan, columnCount int) {
	columns := resize.Uninitialized(s.columns, columnCount+1)
	clear(columns)
	for _, span := range spans {
		columns[span.first].end++
		columns[span.end].end--
	}
	var capacity, total int32
	for x := range columns {
		capacity += columns[x].end
		columns[x].first, columns[x].end = total, total
		total += capacity
	}
	s.intervals, s.rangeIntervals = resize.Uninitialized(s.intervals, columnCount), resize.Uninitialized(s.rangeIntervals, columnCount)
	s.columns, s.chords = columns, resize.Uninitialized(s.chords, int(total))
}

// addChords intersects a light with the beams of its span.
func (c *Clusters) addChords(scratch *rowScratch, span lightSpan, beams []beam) {
	light := &c.lights[span.light]
	beams = beams[span.first:span.end]
	intervals := scratch.intervals[:len(beams)]
	c.beamGrid.intersectSphere(&light.bounds, beams, intervals)
	if light.cone >= 0 {
		c.beamGrid.clipToCone(&c.cones[light.cone], beams, intervals, scratch.rangeIntervals)
	}
	columns, chords, bias := scratch.columns[span.first:][:len(intervals)], scratch.chords, float64(c.DistanceBias)
	minKey := int32(math.Float32bits(c.DistanceBias))
	for x, in := range intervals {
		// A miss is written too, and then overwritten, since a branch would be mispredicted at both ends of each span.
		end := columns[x].end
		chords[end] = chord{span.light, uint32(max(int32(math.Float32bits(float32(in.near+bias))), minKey)), math.Float32bits(float32(in.far + bias))}
		columns[x].end = end + toBit(in.near <= in.far)&toBit(in.far >= 0)
	}
}

func toBit(condition bool) int32 {
	if condition {
		return 1
	}
	return 0
}

// getCylinderRadius returns the radius of an orthographic view's beams.
func (g *tileGrid) getCylinderRadius() float64 {
	return float64(g.tileSize) * g.pixelSize * (math.Sqrt2 / 2)
}

func (g *tileGrid) intersectSphere(s *sphere, beams []beam, intervals []interval) {
	if g.orthographic {
		s.intersectCylinders(beams, g.getCylinderRadius(), intervals)
	} else {
		s.intersectCones(beams, intervals)
	}
}

// clipToCone narrows intervals to the distances at which the rays of beams may be in a spot light's volume.
func (g *tileGrid) clipToCone(spot *cone, beams []beam, intervals, rangeIntervals []interval) {
	g.intersectSphere(&spot.apex, beams, rangeIntervals)
	for i := range beams {
		b, in := &beams[i], interval{max(intervals[i].near, rangeIntervals[i].near), min(intervals[i].far, rangeIntervals[i].far)}
		switch {
		case !(in.near <= in.far):
		case g.orthographic:
			in = spot.clipRay(b.axis, viewVector{z: 1}, g.getCylinderRadius(), in)
		case b.cos > 0:
			// At equal distances, a ray of the beam is within this padding of its axis.
			in = spot.clipRay(viewVector{}, b.axis, in.far*math.Sqrt(2-2*b.cos), in)
		}
		intervals[i] = in
	}
}

// maxInnerSlices is the most slices that a tile has between its first and its last.
const maxInnerSlices = 64

// fitSlices returns the first key, the shift and the number of the slices that suit chords.
func fitSlices(chords []chord) (firstKey uint32, shift, sliceCount int) {
	// A typical chord crosses between half of slicesPerChord and all of it.
	const slicesPerChord = 16
	firstEntry, firstExit, lastEntry, lastExit := uint32(math.MaxUint32), uint32(math.MaxUint32), uint32(0), uint32(0)
	var logSum uint64
	for _, c := range chords {
		firstEntry, firstExit, lastEntry, lastExit = min(firstEntry, c.nearKey), min(firstExit, c.farKey), max(lastEntry, c.nearKey), max(lastExit, c.farKey)
		logSum += uint64(math.Float32bits(float32(int32(c.farKey - c.nearKey))))
	}
	// The typical length is the geometric mean. Far longer chords end in the outer slices, and do not stretch the others.
	length := int64(math.Float32frombits(uint32(logSum / uint64(len(chords)))))
	first, last := max(int64(firstEntry), int64(firstExit)-3*length), min(int64(lastExit), int64(lastEntry)+3*length)
	extent := max(last-first, 0)
	shift = bits.Len64(uint64(max(length/slicesPerChord, extent/int64(min(maxInnerSlices, 8*len(chords))))))
	first = max(first-1<<shift, 0)
	return uint32(first), shift, int(max(last-first, 0)>>shift) + 2
}

// appendTile appends the masks and lights of a tile with these chords to words.
func appendTile(words []uint32, chords []chord) (Tile, []uint32) {
	if len(chords) == 0 {
		return Tile{}, words
	}
	firstKey, shift, sliceCount := fitSlices(chords)
	tile := Tile{uint32(len(words)), uint32(len(chords)+31) / 32, firstKey, uint16(sliceCount - 1), uint16(shift)}
	wordCount := int(tile.WordCount)
	offset, maskSize := len(words), sliceCount*wordCount
	words = slices.Grow(words, maskSize+len(chords))[:offset+maskSize+len(chords)]
	masks, lights := words[offset:], words[offset+maskSize:]
	// A chord toggles its bit where it starts and after it ends, and a prefix XOR fills in the slices between.
	for first := 0; first < len(chords); first += 32 {
		var toggles [maxInnerSlices + 3]uint32
		for i, c := range chords[first:min(first+32, len(chords))] {
			toggles[tile.findSlice(c.nearKey)] ^= 1 << (i & 31)
			toggles[tile.findSlice(c.farKey)+1] ^= 1 << (i & 31)
			lights[first+i] = c.light
		}
		mask, index := uint32(0), first/32
		for _, toggle := range toggles[:sliceCount] {
			mask ^= toggle
			masks[index] = mask
			index += wordCount
		}
	}
	return tile, words
}
