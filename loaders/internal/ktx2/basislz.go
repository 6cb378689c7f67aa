package ktx2

import (
	"cmp"
	"fmt"
	"image"
)

const globalHeaderSize, imageDescSize = 20, 20

// measureCodebooks returns the number of bytes in the decoded codebooks.
func measureCodebooks(globalData []byte) int64 {
	if len(globalData) < globalHeaderSize {
		return 0
	}
	return etc1sEndpointSize*int64(le.Uint16(globalData)) + etc1sSelectorsSize*int64(le.Uint16(globalData[2:]))
}

// A sliceDecoder has the Huffman tables that all slices share.
type sliceDecoder struct {
	predictors, endpointDeltas, selectors, runLengths *huffmanTable
	historySize, endpointCount, selectorCount         int
}

// An etc1sDecoder fills an etc1sImage from BasisLZ data.
type etc1sDecoder struct {
	*etc1sImage
	sliceDecoder
}

// newETC1SDecoder reads the codebooks and Huffman tables in BasisLZ's global data.
func newETC1SDecoder(f *File) (*etc1sDecoder, error) {
	offset := uint64(globalHeaderSize + imageDescSize*f.LevelCount)
	header, err := getSection(f.globalData, "the global data's header", 0, offset)
	if err != nil {
		return nil, err
	}
	d := &etc1sDecoder{etc1sImage: &etc1sImage{levels: make([]etc1sLevel, f.LevelCount)}}
	if d.endpointCount, d.selectorCount = int(le.Uint16(header)), int(le.Uint16(header[2:])); min(d.endpointCount, d.selectorCount) == 0 {
		return nil, fmt.Errorf("endpointCount is %d and selectorCount %d, expected at least 1 of each", d.endpointCount, d.selectorCount)
	}
	for i, read := range []func(*bitReader){d.readEndpoints, d.readSelectors, d.readTables} {
		name, length := [...]string{"endpointsData", "selectorsData", "tablesData"}[i], uint64(le.Uint32(header[4+4*i:]))
		section, err := getSection(f.globalData, name, offset, length)
		if err != nil {
			return nil, err
		}
		r := &bitReader{data: section}
		if read(r); r.getError() != nil {
			return nil, fmt.Errorf("%s: %w", name, r.getError())
		}
		offset += length
	}
	return d, nil
}

func (d *etc1sDecoder) readEndpoints(r *bitReader) {
	colorTables := [...]*huffmanTable{r.readTable(), r.readTable(), r.readTable()}
	intensityTable, isGray := r.readTable(), r.readBits(1) == 1
	color, intensity := [3]uint8{16, 16, 16}, uint8(0)
	d.endpoints = make([]etc1sEndpoint, d.endpointCount)
	for i := range d.endpoints {
		intensity = (intensity + uint8(r.readSymbol(intensityTable))) & 7
		for channel, previous := range color {
			if isGray && channel > 0 {
				color[channel] = color[0]
				continue
			}
			table := colorTables[(previous+2)/12] // for [0, 9], [10, 21] and [22, 31]
			color[channel] = (previous + uint8(r.readSymbol(table))) & 31
		}
		d.endpoints[i] = newETC1SEndpoint(color, intensity)
	}
}

func (d *etc1sDecoder) readSelectors(r *bitReader) {
	if reserved := r.readBits(2); reserved != 0 {
		r.fail("the reserved bits are %d, expected 0", reserved)
	}
	var deltaTable *huffmanTable
	if r.readBits(1) == 0 {
		deltaTable = r.readTable()
	}
	var rows [4]byte
	d.selectorBook = make([]etc1sSelectors, d.selectorCount)
	for i := range d.selectorBook {
		for y := range rows {
			if deltaTable == nil || i == 0 {
				rows[y] = byte(r.readBits(8))
			} else {
				rows[y] ^= byte(r.readSymbol(deltaTable))
			}
		}
		d.selectorBook[i] = newETC1SSelectors(le.Uint32(rows[:]))
	}
}

func (d *sliceDecoder) readTables(r *bitReader) {
	d.predictors, d.endpointDeltas, d.selectors, d.runLengths = r.readTable(), r.readTable(), r.readTable(), r.readTable()
	d.historySize = r.readBits(13)
}

func (d *etc1sDecoder) decodeLevel(f *File, level int) (isOpaque bool, err error) {
	const isPFrame = 2
	desc := f.globalData[globalHeaderSize+imageDescSize*level:]
	if le.Uint32(desc)&isPFrame != 0 {
		return false, fmt.Errorf("imageFlags is %d, expected an image that is not a video's P-frame", le.Uint32(desc))
	}
	var slices [2][]etc1sBlock
	for i, name := range []string{"the RGB slice", "the alpha slice"}[:f.sampleCount] {
		data, err := getSection(f.levels[level], name, uint64(le.Uint32(desc[4+8*i:])), uint64(le.Uint32(desc[8+8*i:])))
		if err != nil {
			return false, err
		}
		if slices[i], err = d.decodeSlice(data, measureBlocks(f.GetLevelSize(level))); err != nil {
			return false, fmt.Errorf("%s: %w", name, err)
		}
	}
	if isOpaque = d.isOpaque(slices[1]); isOpaque {
		slices[1] = nil
	}
	d.levels[level] = etc1sLevel{color: slices[0], alpha: slices[1]}
	return isOpaque, nil
}

// The predictors of a block's endpoint.
const (
	predictLeft = iota
	predictAbove
	predictAboveLeft
	predictDelta
)

// decodeSlice reads the codebook indices of size blocks.
func (d *sliceDecoder) decodeSlice(data []byte, size image.Point) ([]etc1sBlock, error) {
	const repeatSymbol, minRunLength, longRunSymbol = 256, 3, 63
	r, blocks := &bitReader{data: data}, make([]etc1sBlock, size.X*size.Y)
	// Each group of 2×2 blocks has one symbol, with 2 bits for each block.
	groupPredictors := make([]uint8, (size.X+1)/2)
	// history is an approximate move-to-front list of selector indices. New ones replace its second half in turn.
	history, historyCursor := make([]uint16, d.historySize), d.historySize/2
	var endpoint, lastPredictors, predictorRun, selectorRun int
	for y := range size.Y {
		for x := range size.X {
			if (x|y)&1 == 0 {
				if predictorRun > 0 {
					predictorRun--
				} else if symbol := r.readSymbol(d.predictors); symbol == repeatSymbol {
					predictorRun = r.readVariableLength(4) + minRunLength - 1
				} else {
					lastPredictors = symbol
				}
				groupPredictors[x>>1] = uint8(lastPredictors)
			}
			index := y*size.X + x
			switch predictor := groupPredictors[x>>1] >> (4*(y&1) + 2*(x&1)) & 3; {
			case predictor == predictDelta:
				if endpoint += r.readSymbol(d.endpointDeltas); endpoint >= d.endpointCount {
					endpoint -= d.endpointCount
				}
			case predictor == predictLeft && x > 0:
			case predictor == predictAbove && y > 0:
				endpoint = int(blocks[index-size.X].endpoint)
			case predictor == predictAboveLeft && x > 0 && y > 0:
				endpoint = int(blocks[index-size.X-1].endpoint)
			default:
				return nil, cmp.Or(r.getError(), fmt.Errorf("block (%d, %d) is predicted from one outside the image", x, y))
			}

			// Symbols are the codebook's indices, then the history's, then one for a run of the history's first entry.
			selector := d.selectorCount
			if selectorRun > 0 {
				selectorRun--
			} else if symbol := r.readSymbol(d.selectors); symbol != d.selectorCount+len(history) {
				selector = symbol
			} else {
				if selectorRun = r.readSymbol(d.runLengths); selectorRun == longRunSymbol {
					selectorRun = r.readVariableLength(7)
				}
				selectorRun += minRunLength - 1
			}
			switch i := selector - d.selectorCount; {
			case i >= len(history) || endpoint >= d.endpointCount:
				return nil, cmp.Or(r.getError(), fmt.Errorf("block (%d, %d) has endpoint %d and selector %d, expected less than %d and %d",
					x, y, endpoint, selector, d.endpointCount, d.selectorCount+len(history)))
			case i >= 0:
				selector = int(history[i])
				history[i], history[i>>1] = history[i>>1], history[i]
			case len(history) > 0:
				history[historyCursor] = uint16(selector)
				if historyCursor++; historyCursor == len(history) {
					historyCursor = len(history) / 2
				}
			}
			blocks[index] = etc1sBlock{uint16(endpoint), uint16(selector)}
		}
		if err := r.getError(); err != nil {
			return nil, err
		}
	}
	return blocks, nil
}
