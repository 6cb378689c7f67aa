package skinning

import (
	"sort"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/parallel"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
)

// A System skins the visible items of each frame, skipping any pose that it has already skinned.
type System struct {
	// MaxBufferSize limits each buffer of a vertex pool, in bytes: it is the GPU's limit for a binding. 0 is no limit.
	MaxBufferSize int

	kernels      *kernel.Set
	skinners     []kernel.Skinner
	pools        []*vertexPool
	byModel      map[*asset.Model]*vertexPool
	requests     requestList
	requestCount int
	unreferenced map[*asset.Model]bool

	frame *scene.Frame
	// starts contains the number of spans before each upload, and in all.
	starts []int
}

// New returns a system on the fastest kernel, or on the one that SINEW_KERNEL names.
func New() (*System, error) {
	kernels, err := kernel.Choose()
	if err != nil {
		return nil, err
	}
	return &System{kernels: kernels, byModel: map[*asset.Model]*vertexPool{}, unreferenced: map[*asset.Model]bool{}}, nil
}

// Kernel returns the name of the kernel in use: avx512, avx2, neon, simd128 or go.
func (s *System) Kernel() string { return s.kernels.Name }

// Start begins to fill the Vertices of the frame's uploads, on its workers. The caller is free until it calls [System.Wait].
// Memory that starts on a 64-byte boundary is filled twice as fast.
func (s *System) Start(frame *scene.Frame) {
	for len(s.skinners) < frame.Workers.Count() {
		s.skinners = append(s.skinners, kernel.Skinner{Set: s.kernels})
	}
	s.frame, s.starts = frame, append(s.starts[:0], 0)
	var spans, blocks int
	for i := range frame.Uploads {
		upload := &frame.Uploads[i]
		spans += len(upload.Poses) * len(frame.VertexPools[upload.Pool].Model.Rig.Spans)
		blocks += len(upload.Vertices)
		s.starts = append(s.starts, spans)
	}
	// About 20 µs of work at a time.
	const blocksPerTask = 1500
	frame.Workers.Start((*skinJob)(s), spans, parallel.Grain(spans, blocks, blocksPerTask))
}

// Wait helps with the work that [System.Start] began, until every vertex is written.
func (s *System) Wait() {
	s.frame.Workers.Wait()
	s.frame = nil
}

// A skinJob numbers the spans of all poses of all uploads in turn.
type skinJob System

func (s *skinJob) Do(worker, first, end int) {
	skinner := &s.skinners[worker]
	for u := sort.SearchInts(s.starts, first+1) - 1; first < end; u++ {
		upload := &s.frame.Uploads[u]
		model := s.frame.VertexPools[upload.Pool].Model
		spans := model.Rig.Spans
		for last := min(end, s.starts[u+1]); first < last; first++ {
			slot, span := (first-s.starts[u])/len(spans), &spans[(first-s.starts[u])%len(spans)]
			pose := upload.Poses[slot]
			skinner.Stream(upload.Vertices[slot*model.DeformedBlocks+span.First:], span, pose.Palette, pose.NormalPalette, pose.MorphWeights)
		}
	}
	skinner.Fence()
}
