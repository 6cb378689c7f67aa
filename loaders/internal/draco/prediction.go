package draco

import (
	"math"
	"math/bits"

	"github.com/sinew/sinew/internal/core/slicecast"
)

// The prediction methods. Each value is stored as a correction to a prediction from the values before it.
const (
	noPrediction                 = -2
	differencePrediction         = 0
	parallelogramPrediction      = 1
	multiParallelogramPrediction = 4
	uvPrediction                 = 5
	normalPrediction             = 6
)

func (a *attribute) readPredictionMethod(in *reader) int {
	const wrapTransform, octahedronTransform = 1, 3
	method := int(int8(in.readByte()))
	if method == noPrediction {
		return method
	}
	isNormal, expectedTransform := a.encoding == normalEncoding, byte(wrapTransform)
	if isNormal {
		expectedTransform = octahedronTransform
	}
	if transform := in.readByte(); transform != expectedTransform {
		failf("attribute %d has prediction transform %d, expected %d", a.ID, transform, expectedTransform)
	}
	isValid := false
	switch method {
	case differencePrediction:
		return method
	case parallelogramPrediction, multiParallelogramPrediction:
		isValid = !isNormal
	case uvPrediction:
		isValid = a.Width == 2
	case normalPrediction:
		isValid = isNormal
	}
	if !isValid || a.traversal == nil {
		failf("attribute %d has prediction method %d, which is unknown or does not apply to it", a.ID, method)
	}
	return method
}

// applyPrediction reads the data of a prediction method, and turns the corrections in a.values into values.
func (d *Decoder) applyPrediction(a *attribute, method int) {
	if (method == uvPrediction || method == normalPrediction) && d.positions == nil {
		failf("attribute %d is predicted from quantized positions, which do not precede it", a.ID)
	}
	switch {
	case method == noPrediction:
	case a.encoding == normalEncoding:
		d.predictNormals(a, method)
	case method == uvPrediction:
		d.predictUVs(a)
	case method == multiParallelogramPrediction:
		d.predictMultiParallelograms(a)
	case method == parallelogramPrediction:
		predictParallelograms(a, d.input.readValueRange())
	default:
		limits := d.input.readValueRange()
		for i, correction := range a.values {
			var prediction int32
			if i >= a.Width {
				prediction = a.values[i-a.Width]
			}
			a.values[i] = limits.applyCorrection(prediction, correction)
		}
	}
}

// A valueRange is the inclusive range to which predictions are clamped, and around which corrected values wrap.
type valueRange struct{ low, high int32 }

func (r *reader) readValueRange() valueRange {
	low, high := int32(r.readUint32()), int32(r.readUint32())
	if low > high {
		failf("an attribute's minimum is %d, expected at most its maximum, %d", low, high)
	}
	return valueRange{low, high}
}

func (r valueRange) applyCorrection(prediction, correction int32) int32 {
	value := min(max(prediction, r.low), r.high) + correction
	if value > r.high {
		return value - (r.high - r.low + 1)
	} else if value < r.low {
		return value + (r.high - r.low + 1)
	}
	return value
}

// findParallelogram returns the values of the face opposite corner, whose prediction is next + previous - far. It is
// valid if they all precede value.
func (t *traversal) findParallelogram(corner uint32, value int) (next, previous, far int, isValid bool) {
	opposite := t.opposites[corner]
	next, previous, far = int(t.cornerValues[getNextCorner(corner)]), int(t.cornerValues[getPreviousCorner(corner)]), int(t.cornerValues[opposite])
	return next, previous, far, opposite != 0 && max(next, previous, far) < value
}

func predictParallelograms(a *attribute, limits valueRange) {
	values, width := a.values, a.Width
	for value, corner := range a.traversal.valueCorners {
		current := values[value*width:][:width]
		if value == 0 {
			for i, correction := range current {
				current[i] = limits.applyCorrection(0, correction)
			}
			continue
		}
		next, previous, far, isValid := a.traversal.findParallelogram(corner, value)
		if !isValid {
			next, previous, far = value-1, 0, 0
		}
		nextValue, previousValue, farValue := values[next*width:][:width], values[previous*width:][:width], values[far*width:][:width]
		for i, correction := range current {
			current[i] = limits.applyCorrection(nextValue[i]+previousValue[i]-farValue[i], correction)
		}
	}
}

// predictMultiParallelograms averages up to four parallelograms around each vertex, except those flagged as creases.
func (d *Decoder) predictMultiParallelograms(a *attribute) {
	const maxParallelograms = 4
	t, values, width := a.traversal, a.values, a.Width
	var creases [maxParallelograms][]bool // by the number of parallelograms, less 1
	for i := range creases {
		if count := d.input.readCount("the crease flag count", len(t.opposites)); count > 0 {
			creases[i] = d.decodeFlags(count)
		}
	}
	limits := d.input.readValueRange()
	for value, start := range t.valueCorners {
		var parallelograms [maxParallelograms][3]int
		count := 0
		for corner, isGoingLeft := start, true; corner >= firstCorner && count < maxParallelograms; {
			if next, previous, far, isValid := t.findParallelogram(corner, value); isValid {
				parallelograms[count] = [3]int{next * width, previous * width, far * width}
				count++
			}
			if !isGoingLeft {
				corner = t.swingRight(corner)
			} else if corner = t.swingLeft(corner); corner < firstCorner {
				corner, isGoingLeft = t.swingRight(start), false
			}
			if corner == start {
				break
			}
		}
		var sums [maxAttributeWidth]int32
		var usedCount int32
		if count > 0 {
			flags := &creases[count-1]
			if len(*flags) < count {
				failf("attribute %d has no crease flags left at value %d", a.ID, value)
			}
			for j, isCrease := range (*flags)[:count] {
				if offsets := &parallelograms[j]; !isCrease {
					for i := range sums[:width] {
						sums[i] += values[offsets[0]+i] + values[offsets[1]+i] - values[offsets[2]+i]
					}
					usedCount++
				}
			}
			*flags = (*flags)[count:]
		}
		current := values[value*width:][:width]
		for i, correction := range current {
			prediction := sums[i]
			if usedCount > 1 {
				prediction /= usedCount
			} else if usedCount == 0 && value > 0 {
				prediction = values[(value-1)*width+i]
			}
			current[i] = limits.applyCorrection(prediction, correction)
		}
	}
}

// A vector is a difference of quantized positions, or a product of them.
type vector struct{ x, y, z int64 }

func subtractPositions(a, b *[3]int32) vector {
	return vector{int64(a[0]) - int64(b[0]), int64(a[1]) - int64(b[1]), int64(a[2]) - int64(b[2])}
}

func (v vector) dot(w vector) int64 { return v.x*w.x + v.y*w.y + v.z*w.z }

// predictUVs predicts that a face has the same shape in texture space as in model space. A flag gives its orientation.
func (d *Decoder) predictUVs(a *attribute) {
	t, uvs := a.traversal, slicecast.Cast[[2]int32](a.values)
	orientations := d.decodeFlags(checkCount("the UV orientation count", uint64(d.input.readUint32()), len(uvs)))
	orientation := true
	for i, isUnchanged := range orientations {
		orientation = orientation == isUnchanged
		orientations[i] = orientation
	}
	limits := d.input.readValueRange()
	positions, cornerPositions := slicecast.Cast[[3]int32](d.positions.values), d.positions.traversal.cornerValues
	for value, corner := range t.valueCorners {
		nextCorner, previousCorner := getNextCorner(corner), getPreviousCorner(corner)
		next, previous := int(t.cornerValues[nextCorner]), int(t.cornerValues[previousCorner])
		var u, v int32
		if next < value {
			u, v = uvs[next][0], uvs[next][1]
		} else if value > 0 {
			u, v = uvs[value-1][0], uvs[value-1][1]
		}
		if max(next, previous) < value && uvs[next] != uvs[previous] {
			origin := &positions[cornerPositions[nextCorner]]
			edge, tip := subtractPositions(&positions[cornerPositions[previousCorner]], origin), subtractPositions(&positions[cornerPositions[corner]], origin)
			if lengthSquared := edge.dot(edge); lengthSquared != 0 {
				// The tip's coordinates along and across the edge are both scaled by lengthSquared.
				along := edge.dot(tip)
				height := vector{tip.x - edge.x*along/lengthSquared, tip.y - edge.y*along/lengthSquared, tip.z - edge.z*along/lengthSquared}
				across := computeSquareRoot(uint64(height.dot(height) * lengthSquared))
				last := len(orientations) - 1
				if last < 0 {
					failf("attribute %d has no UV orientations left at value %d", a.ID, value)
				}
				if !orientations[last] {
					across = -across
				}
				orientations = orientations[:last]
				edgeU, edgeV := int64(uvs[previous][0])-int64(u), int64(uvs[previous][1])-int64(v)
				u = int32((int64(u)*lengthSquared + edgeU*along + edgeV*across) / lengthSquared)
				v = int32((int64(v)*lengthSquared + edgeV*along - edgeU*across) / lengthSquared)
			}
		}
		uv := &uvs[value]
		uv[0], uv[1] = limits.applyCorrection(u, uv[0]), limits.applyCorrection(v, uv[1])
	}
}

// computeSquareRoot rounds down.
func computeSquareRoot(value uint64) int64 {
	root := min(uint64(math.Sqrt(float64(value))), math.MaxUint32)
	if root*root > value {
		root--
	} else if high, square := bits.Mul64(root+1, root+1); high == 0 && square <= value {
		root++
	}
	return int64(root)
}
