package animation

import (
	"fmt"
	"math"
	"slices"
	"sync/atomic"
	"unsafe"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/kernel"
)

// maxClipBytes bounds a baked clip, which a file can inflate by pointing thousands of tracks at one long array.
const maxClipBytes = 1 << 30

var bakedClips atomic.Uint32

// A baker converts a clip's tracks into whole poses at shared times, so that sampling is one search and one vector lerp.
type baker struct {
	*clip
	// base is the rest pose with the clip's constant tracks applied, and groups contains the other tracks of each of its elements.
	base   []kernel.Locals
	groups []trackGroup
	bytes  int
}

type trackGroup struct {
	tracks []track
	timeline
}

// A timeline is the times at which some tracks need keys, and at which they jump, both in order and without repeats.
type timeline struct{ times, jumps []float32 }

func (l *timeline) add(times, jumps []float32) {
	if !slices.Equal(l.times, times) {
		l.times = append(l.times, times...)
	}
	l.jumps = append(l.jumps, jumps...)
}

func (l *timeline) sort() {
	slices.Sort(l.times)
	slices.Sort(l.jumps)
	l.times, l.jumps = slices.Compact(l.times), slices.Compact(l.jumps)
}

var firstRow = [...]int{asset.Translation: kernel.TranslationRow, asset.Rotation: kernel.RotationRow, asset.Scale: kernel.ScaleRow}

func bake(model *asset.Model, source *asset.Clip) *clip {
	b := baker{base: slices.Clone(model.Rig.Locals), groups: make([]trackGroup, len(model.Rig.Locals))}
	b.clip = &clip{
		Clip: source, id: bakedClips.Add(1), keyed: make([]kernel.Mask, len(b.base)),
		roots: make([]atomic.Pointer[rootPath], len(model.Skeleton.Nodes)), moved: make([]bool, len(model.Skeleton.Nodes)),
	}
	b.maxCachedPoses, b.properties = computeMaxCachedPoses(model), bakeProperties(model, source)
	b.sharing = computeSharingParams(model, source.Duration, b.maxCachedPoses)
	for i := range source.Tracks {
		t := newTrack(&source.Tracks[i])
		if t.Path >= asset.Weights {
			first, _ := model.Skeleton.MorphRange(t.Node)
			if t.Path == asset.Weight {
				first += t.Target
			}
			b.morphs = append(b.morphs, morphTrack{t, first})
			continue
		}
		b.keyed[t.Node/kernel.Lanes][t.Node%kernel.Lanes] = 1
		if t.isConstant() {
			t.store(&b.base[t.Node/kernel.Lanes], t.value(0))
			continue
		}
		b.moved[t.Node] = true
		group := &b.groups[t.Node/kernel.Lanes]
		group.tracks = append(group.tracks, t)
		group.add(t.computeBakeTimes())
		if b.bytes += 4 * len(t.Times); b.bytes > maxClipBytes {
			break
		}
	}
	for i := range b.groups {
		b.groups[i].sort()
	}
	if b.addSections(0, len(b.groups)); b.bytes > maxClipBytes {
		return &clip{err: fmt.Errorf("%s: clip %q would take over %d MiB to play", model.Name, source.Name, maxClipBytes>>20)}
	}
	return b.clip
}

func (t track) store(locals *kernel.Locals, value []float32) {
	for i, x := range value {
		locals[firstRow[t.Path]+i][t.Node%kernel.Lanes] = x
	}
}

// addSections bakes a range of groups on one timeline, or on several where sharing one would double the memory.
func (b *baker) addSections(first, end int) {
	var shared timeline
	separateKeyCount, cubic := 0, false
	for _, group := range b.groups[first:end] {
		shared.add(group.times, group.jumps)
		separateKeyCount += max(len(group.times)+len(group.jumps), 1)
		cubic = cubic || slices.ContainsFunc(group.tracks, func(t track) bool { return t.Interpolation == asset.CubicSpline })
	}
	shared.sort()
	// A jump is two keys at one time: the value before it, and the value after.
	times := append(shared.times, shared.jumps...)
	slices.Sort(times)
	const negligible = 256
	if len(times)*(end-first) > 2*separateKeyCount+negligible {
		b.addSections(first, (first+end)/2)
		b.addSections((first+end)/2, end)
		return
	}
	s := section{first: first, groups: end - first, times: times, stride: 1}
	if len(times) == 0 {
		s.times = []float32{0}
	} else if last := times[len(times)-1]; last > 0 && len(times) > 1 {
		s.keyLookupTable = make([]int32, 8*len(times))
		s.lookupRate = float32(len(s.keyLookupTable)) / last
		for i := range s.keyLookupTable {
			s.keyLookupTable[i] = int32(min(max(findKeyAt(times, float32(i)/s.lookupRate), 0), len(times)-2))
		}
	}
	if cubic {
		s.stride = 3
	}
	rows := (len(s.times)-1)*s.stride + 1
	if b.bytes += rows * s.groups * int(unsafe.Sizeof(kernel.Locals{})); b.bytes > maxClipBytes {
		return
	}
	s.rows = kernel.AllocateAligned[kernel.Locals](rows * s.groups)
	for row := range rows {
		copy(s.row(row), b.base[first:end])
	}
	for _, group := range b.groups[first:end] {
		for _, t := range group.tracks {
			s.fill(t)
		}
	}
	kernel.FlushDenormals(s.rows)
	b.sections = append(b.sections, s)
}

// fill writes one track into every row.
func (s *section) fill(t track) {
	var buffers [3][4]float32
	value, previous, control := buffers[0][:t.width], buffers[1][:t.width], buffers[2][:t.width]
	group, key := t.Node/kernel.Lanes-s.first, -1
	for i, at := range s.times {
		// The section has every key of the track, so the interval that ends here lies after one key.
		intervalKey, beforeJump := key, i+1 < len(s.times) && s.times[i+1] == at
		for !beforeJump && key+1 < len(t.Times) && t.Times[key+1] <= at {
			key++
		}
		t.evaluate(value, key, at)
		if t.Path == asset.Rotation && t.Interpolation != asset.CubicSpline {
			scale := float32(math.Copysign(inverseLength(value), dot(value, previous)))
			for k := range value {
				value[k] *= scale
			}
		}
		t.store(&s.row(i * s.stride)[group], value)
		if s.stride > 1 && i > 0 {
			// The Bézier control points lie a third of the interval along the tangent at each end.
			for side, end := range [][]float32{previous, value} {
				for k := range control {
					control[k] = value[k] - previous[k]
				}
				third := float32(1-2*side) / 3
				if t.Interpolation == asset.CubicSpline {
					t.evaluateSlope(control, intervalKey, s.times[i-1+side])
					third *= at - s.times[i-1]
				}
				for k := range control {
					control[k] = end[k] + third*control[k]
				}
				t.store(&s.row((i-1)*s.stride + 1 + side)[group], control)
			}
		}
		value, previous = previous, value
	}
}
