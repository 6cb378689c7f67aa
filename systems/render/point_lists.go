package render

import (
	"unsafe"

	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/lod"
	"github.com/sinew/sinew/internal/scene"
)

// These must match point_culling.wgsl and its includes.
const (
	maxViewCount, levelsPerView = 1 + scene.MaxCascades, lod.MaxLevelCount
	listCount                   = maxViewCount * levelsPerView
	binsPerView                 = 2 * levelsPerView

	pointsPerBlock, blocksPerWorkgroup, pointsPerWorkgroup = 64, 64, 256

	// listAlignment is the size of an AlignedList. The offsets are those of a Directory's members.
	listAlignment      = 256
	worksOffset        = (listCount + 1) * listAlignment
	lengthsOffset      = worksOffset + maxViewCount*rasterWorkSize
	blockOffsetsOffset = lengthsOffset + 4*(listCount+maxViewCount*binsPerView)
)

// drawArguments is DrawArguments in point_lists.wgsl. The GPU sets the instance count.
type drawArguments struct{ indexCount, _, firstIndex, _, _ uint32 }

const drawArgumentsSize = int(unsafe.Sizeof(drawArguments{}))

// pointLists contains the indices of the points that each view draws at each level. A view's lists share one range with
// an element for each point, so the memory does not depend on the number of levels.
type pointLists struct {
	job, selections, directory, indices, draws *gpu.Buffer
	group                                      *gpu.BindGroup
	// sort is nil until the camera's list is first sorted.
	sort *pointSort
	// The buffers are for this many levels of model, and this many views.
	model                 *model
	levelCount, viewCount int
	// dirty is true until the culling pass has run for the domain's job and points.
	dirty bool
	// cameraLengths contains the lengths of the first view's lists, as last read back. hasNewLengths is true if they
	// have changed since the last readback started.
	cameraLengths [levelsPerView]uint32
	hasNewLengths bool
}

// fits reports whether l, which may be nil, can list the points of m for viewCount views.
func (l *pointLists) fits(m *model, viewCount int) bool {
	return l != nil && l.model == m && l.levelCount == len(m.levels) && l.viewCount >= viewCount
}

// newPointLists allocates lists in the scope of d. No buffer is larger than the domain's interpolation states.
func newPointLists(d *domain, m *model, viewCount int, layout *gpu.BindGroupLayout) *pointLists {
	count := d.points.Count
	newStorage := func(label string, size int, usage gpu.BufferUsage) *gpu.Buffer {
		return d.newBuffer(gpu.BufferDesc{Label: label, Size: size, Usage: gpu.BufferStorage | usage})
	}
	l := &pointLists{
		model: m, levelCount: len(m.levels), viewCount: viewCount, cameraLengths: [levelsPerView]uint32{uint32(count)},
		job:        newStorage("culling job", int(unsafe.Sizeof(d.job)), 0),
		directory:  newStorage("point list directory", blockOffsetsOffset+4*viewCount*binsPerView*divideRoundingUp(count, pointsPerBlock), gpu.BufferUniform|gpu.BufferIndirect),
		selections: newStorage("point selections", 4*count, 0),
		indices:    newStorage("point lists", 4*viewCount*count, 0),
		draws:      d.newBuffer(gpu.BufferDesc{Label: "point draws", Data: gpu.Bytes(listDrawArguments(m, viewCount)), Usage: gpu.BufferStorage | gpu.BufferIndirect}),
	}
	l.group = d.newGroup("point culling", layout, d.getCullingEntries(l.job, l.selections, l.directory, l.indices, l.draws)...)
	return l
}

// getCullingEntries returns the bindings of points.wgsl that culling needs, and then buffers.
func (d *domain) getCullingEntries(buffers ...*gpu.Buffer) []gpu.Entry {
	entries := d.getEntries()
	for _, buffer := range buffers {
		entries = append(entries, gpu.Entry{Binding: len(entries), Buffer: buffer})
	}
	// Without the colors, it has the 8 storage buffers that a stage may have.
	return append(entries[:colorBinding], entries[colorBinding+1:]...)
}

// listDrawArguments returns the arguments of each part for each list, without their instance counts.
func listDrawArguments(m *model, viewCount int) []drawArguments {
	arguments := make([]drawArguments, viewCount*levelsPerView*len(m.parts))
	for view := range viewCount {
		for index, level := range m.levels {
			for i := range level.parts {
				arguments[(view*levelsPerView+index)*len(m.parts)+i] = getDrawArguments(level, i)
			}
		}
	}
	return arguments
}

func getDrawArguments(level *model, part int) drawArguments {
	return drawArguments{indexCount: uint32(level.parts[part].indexCount), firstIndex: uint32(level.indices.start + level.parts[part].firstIndex)}
}

func divideRoundingUp(dividend, divisor int) int { return (dividend + divisor - 1) / divisor }
