package animation

import (
	"sync/atomic"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/kernel"
)

// A clip is an asset.Clip baked for its skeleton, which happens when it is first played.
type clip struct {
	*asset.Clip
	err                error
	id                 uint32
	sections           []section
	morphs, properties []morphTrack
	// keyed is 1 for the nodes that have tracks, and moved is set for those that change.
	keyed []kernel.Mask
	moved []bool

	roots []atomic.Pointer[rootPath] // by node, once it has been the root motion joint

	maxCachedPoses int
	sharing        sharingParams
	poseCaches     atomic.Pointer[poseCache] // a linked list
}

type morphTrack struct {
	track
	first int // in the pose's morph weights, or in the instance's properties
}

// A section is the poses of some groups of nodes at a sequence of times. Most clips are one section.
type section struct {
	first, groups int
	times         []float32
	// keyLookupTable contains the key at the start of each of some equal intervals, of which a second has lookupRate.
	keyLookupTable []int32
	lookupRate     float32
	// stride is the rows from one time to the next: 1, or 3 where two Bézier control points lie between.
	stride int
	rows   []kernel.Locals
}

func (s *section) row(i int) []kernel.Locals { return s.rows[i*s.groups:][:s.groups] }

// locate returns the key before a time, and the fraction of the interval to the next. That is 0 when there is no next.
func (s *section) locate(at float32) (key int, u float32) {
	times := s.times
	if interval := int(at * s.lookupRate); interval >= 0 && interval < len(s.keyLookupTable) {
		key = int(s.keyLookupTable[interval])
		if at >= times[key+1] {
			key++
		}
	}
	if key >= len(times)-1 || at < times[key] || at >= times[key+1] {
		if key = findKeyAt(times, at); key < 0 || key == len(times)-1 {
			return max(key, 0), 0
		}
	}
	return key, (at - times[key]) / (times[key+1] - times[key])
}

// sample stores the pose at a time in dst, which contains the groups from first on.
func (c *clip) sample(kernels *kernel.Set, dst []kernel.Locals, first int, at float32) {
	for i := range c.sections {
		s := &c.sections[i]
		low, high := max(first, s.first), min(first+len(dst), s.first+s.groups)
		if low >= high {
			continue
		}
		key, u := s.locate(at)
		out, rows := dst[low-first:high-first], s.rows[key*s.stride*s.groups+low-s.first:]
		switch {
		case u == 0:
			copy(out, rows)
		case s.stride == 1:
			kernels.Lerp(out, rows, rows[s.groups:], u)
		default:
			// The Bernstein weights, as a chain of lerps: each takes its point's fraction of the sum so far.
			v, total := 1-u, (1-u)*(1-u)*(1-u)
			copy(out, rows)
			for point, weight := range [...]float32{3 * v * v * u, 3 * v * u * u, u * u * u} {
				total += weight
				kernels.Lerp(out, out, rows[(point+1)*s.groups:], weight/total)
			}
		}
	}
}
