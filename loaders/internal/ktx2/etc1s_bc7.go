package ktx2

import (
	"math"

	"github.com/sinew/sinew/internal/core/slicecast"
)

// newBC7Transcoder returns a function that converts a row to mode 5, which also has four colors and four alphas.
func (m *etc1sImage) newBC7Transcoder() func(output []byte, color, alpha []etc1sBlock) {
	colorFits := make([]fitCache, len(m.endpoints))
	return func(output []byte, color, alpha []etc1sBlock) {
		blocks := slicecast.Cast[block128](output)
		for x, block := range color {
			selectors := m.selectorBook[block.selectors]
			fit := colorFits[block.endpoint].getFit(&m.endpoints[block.endpoint], selectors.usedMask, fitBC7Color)
			colorIndices := remapFields(uint64(selectors.fields), lowFieldBits, fit)
			alphaEndpoints, alphaIndices := uint64(0xffff), uint64(0)
			if alpha != nil {
				e, selectors := &m.endpoints[alpha[x].endpoint], m.selectorBook[alpha[x].selectors]
				fit := bc7AlphaFits[e.getAlphaKey()].getFit(e, selectors.usedMask, fitBC7Alpha)
				alphaEndpoints, alphaIndices = fit>>12&0xffff, remapFields(uint64(selectors.fields), lowFieldBits, fit)
			}
			blocks[x] = packBC7Mode5(0, fit>>12&(1<<42-1), alphaEndpoints, colorIndices, alphaIndices)
		}
	}
}

// bc7AlphaFits is indexed by getAlphaKey.
var bc7AlphaFits [256]fitCache

// bc7Weights are those of 2-bit indices, in 64ths.
var bc7Weights = [4]int{0, 21, 43, 64}

// mapToNearestWeights returns a mapping for remapFields, to the nearest points between values[first] and values[last].
func mapToNearestWeights(values [4]int, first, last int) (mapping uint64) {
	if span := values[last] - values[first]; span > 0 {
		for i := first; i <= last; i++ {
			mapping |= uint64((6*(values[i]-values[first])+span)/(2*span)) << (3 * i)
		}
	}
	return mapping
}

// fitBC7Alpha returns two endpoints above a mapping. They are the extreme values, so that 0 and 255 stay exact.
func fitBC7Alpha(e *etc1sEndpoint, usedMask uint8) uint64 {
	values := e.getChannel(alphaChannel)
	first, last := findUsedRange(usedMask)
	return uint64(values[first]|values[last]<<8)<<12 | mapToNearestWeights(values, first, last)
}

// fitBC7Color returns the endpoints for packBC7Mode5 above a mapping. They are the least-squares fit to the used colors.
func fitBC7Color(e *etc1sEndpoint, usedMask uint8) uint64 {
	channels := [3][4]int{e.getChannel(0), e.getChannel(1), e.getChannel(2)}
	var sums [4]int
	for i := range sums {
		sums[i] = channels[0][i] + channels[1][i] + channels[2][i]
	}
	first, last := findUsedRange(usedMask)
	if sums[first] == sums[last] {
		return encodeBC7SolidColor(e.palette[first])<<12 | 0o1111
	}
	mapping, endpoints := mapToNearestWeights(sums, first, last), uint64(0)
	for channel, values := range channels {
		var count, sumW, sumWW, sumV, sumWV int
		for i, value := range values {
			if w := bc7Weights[mapping>>(3*i)&3]; usedMask>>i&1 != 0 {
				count, sumW, sumWW, sumV, sumWV = count+1, sumW+w, sumWW+w*w, sumV+value, sumWV+w*value
			}
		}
		slope := float64(count*sumWV-sumW*sumV) / float64(count*sumWW-sumW*sumW)
		for end, w := range [2]int{0, 64} {
			value := (float64(sumV) + float64(slope*float64(count*w-sumW))) / float64(count)
			endpoints |= uint64(min(max(math.Round(value*127/255), 0), 127)) << (14*channel + 7*end)
		}
	}
	return endpoints<<12 | mapping
}
