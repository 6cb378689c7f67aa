package render

import (
	"cmp"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/geometry/bvh"
	"github.com/sinew/sinew/internal/scene"
)

// An image of back faces lacks those seen edge-on or from the front, and a large flat face shows every gap in it. So
// rays in a mesh with such faces are traced against a bounding volume hierarchy (BVH) of its own triangles.
const (
	maxBVHTriangles = 8192
	bvhRowSize      = 16
	// A triangle takes four rows, and a BVH has at most two nodes of two rows for each.
	maxBVHSize = maxBVHTriangles * 8 * bvhRowSize
	// bvhCapacity is for the BVHs of all visible glass. What does not fit uses its back faces.
	bvhCapacity = 4 << 20
	// bvhAlignment is the largest that WebGPU may require of an offset.
	bvhAlignment = 256
)

// A triangleBVH is some primitives that enclose one volume, and where their BVH is.
type triangleBVH struct {
	primitives []int
	// size is 0 until the BVH has been built, and negative if there can be none.
	size int
	// offset is valid during one generation of the buffer.
	offset, generation int
	lastFrame          uint64
}

// A bvhBuffer contains BVHs. It never grows, so changing a mesh to glass is one write.
type bvhBuffer struct {
	resourceScope
	buffer *gpu.Buffer
	// generation counts the times that it has been emptied, from 1.
	generation, end int
	// requestedSize is that of the BVHs that this frame asked for, and full is true if one did not fit.
	requestedSize int
	full          bool
}

func (b *bvhBuffer) getBuffer() *gpu.Buffer {
	if b.buffer == nil {
		b.buffer = b.newBuffer(gpu.BufferDesc{Label: "BVHs", Size: bvhCapacity + maxBVHSize, Usage: gpu.BufferStorage})
	}
	return b.buffer
}

// beginFrame empties the buffer if all the visible BVHs would then fit.
func (b *bvhBuffer) beginFrame() {
	if b.generation == 0 || b.full && b.requestedSize <= bvhCapacity {
		b.generation, b.end = b.generation+1, 0
	}
	b.requestedSize, b.full = 0, false
}

// request uploads the BVH around one of an instance's parts, unless it is there. It returns nil if the part is to use
// its back faces.
func (b *bvhBuffer) request(instance *scene.Instance, m *model, partIndex int) *triangleBVH {
	parts := m.getParts(instance)
	p := &parts[partIndex]
	// An entity may hide some skinned parts, or give them another material.
	if instance.Domain != nil || p.node < 0 && instance.Parts != nil {
		return nil
	}
	if p.bvh == nil {
		m.findBVH(instance.Model, parts, p)
	}
	tree := p.bvh
	if tree.size >= 0 && tree.lastFrame != b.context.frameNumber {
		if tree.generation != b.generation && b.end+tree.size <= bvhCapacity {
			b.upload(tree, instance.Model, m.getFirstVertex(), p.deformed)
		}
		tree.lastFrame, b.requestedSize = b.context.frameNumber, b.requestedSize+max(tree.size, 0)
		b.full = b.full || tree.generation != b.generation && tree.size > 0
	}
	if tree.generation != b.generation {
		return nil
	}
	return tree
}

// findBVH sets that of all the parts that are glass together with one: the parts of its object that the model makes
// glass, or the others.
func (m *model) findBVH(from *asset.Model, parts []part, p *part) {
	ownGlass := func(p *part) bool { return from.Materials[p.material].Transmission > 0 }
	var together []*part
	found, triangles := &triangleBVH{}, 0
	// A node's parts follow one another, and skinned ones may be anywhere.
	for i := p.object; i < len(parts) && (p.node < 0 || from.Parts[i].Node == p.node); i++ {
		if other := &parts[i]; other.object == p.object && ownGlass(other) == ownGlass(p) {
			together, found.primitives = append(together, other), append(found.primitives, other.primitive)
			if triangles += other.indexCount / 3; triangles > maxBVHTriangles || other.deformed != p.deformed {
				found.size = -1
			}
		}
	}
	// Nodes that show the same mesh share a BVH, and so a draw.
	key := string(gpu.Bytes(found.primitives))
	m.bvhs[key] = cmp.Or(m.bvhs[key], found)
	for _, other := range together {
		other.bvh = m.bvhs[key]
	}
}

func (b *bvhBuffer) upload(tree *triangleBVH, source *asset.Model, firstVertex int, deformed bool) {
	var triangles bvh.Triangles
	for _, primitive := range tree.primitives {
		triangles = append(triangles, bvh.GetTriangles(source, &source.Primitives[primitive])...)
	}
	rows := gpu.Bytes(buildTriangleBVH(source.Vertices, triangles, uint32(firstVertex), deformed))
	if len(rows) == 0 {
		tree.size = -1
	} else if tree.size = (len(rows) + bvhAlignment - 1) &^ (bvhAlignment - 1); b.end+tree.size <= bvhCapacity {
		copy(b.context.upload(b.getBuffer(), b.end, len(rows)), rows)
		tree.offset, tree.generation, b.end = b.end, b.generation, b.end+tree.size
	}
}
