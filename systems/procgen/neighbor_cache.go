package procgen

import (
	"fmt"
	"slices"
	"strings"

	"github.com/sinew/sinew/gpu"
)

// A shader that reads its neighbours by index would gather them from all over its columns. The neighbour cache has those
// columns in cell order, 16 bytes to a point, and the wrapper redirects each read of the current neighbour to it.

// These are WebGPU's default limits. A graph is planned without a device.
const defaultBindingBytes, defaultStorageBufferCount = 128 << 20, 8

const cacheRowBytes = 16

// A cachedBinding is a read binding that wrapper.wgsl.tmpl defines a load function for.
type cachedBinding struct {
	Name, Element  string
	ComponentCount int
	// Section is its index among the cache's sections, or -1 for the positions, which zero_grid_points has.
	Section int
}

// A neighborCache describes the cache of a module.
type neighborCache struct {
	Bindings     []cachedBinding
	SectionCount int
}

func (c *neighborCache) String() string {
	if c == nil {
		return ""
	}
	return fmt.Sprint(*c)
}

// planNeighborCache replaces the module of p with one whose neighbour loops are optimized, if it has any and they fit the limits.
func (n *node) planNeighborCache(p *pass) (err error) {
	if !p.hasNeighborLoop || n.program.builtin || computeIteratorBytes(n.count) > defaultBindingBytes {
		return nil
	}
	// Besides its columns, the shader binds grange, zero_grid_points and the cache.
	hasFreeBinding := len(p.bindings)+3 <= defaultStorageBufferCount
	cache, isSorted := &neighborCache{}, true
	for _, b := range p.bindings {
		cached := cachedBinding{b.Name, b.Element, n.getColumnType(b.column).componentCount, -1}
		switch {
		case !slices.Contains(p.neighborReads, b.Name) || b.Writes || b.source != nil || b.words != nil || strings.HasPrefix(b.Element, "atomic"):
			continue
		case b.column == "P":
		case hasFreeBinding && (cache.SectionCount+1)*computeCacheSectionBytes(n.count) <= defaultBindingBytes && !n.program.cellOrder:
			cached.Section, cache.SectionCount = cache.SectionCount, cache.SectionCount+1
		default:
			isSorted = false
			continue
		}
		cache.Bindings = append(cache.Bindings, cached)
	}
	p.module, err = n.checker.getModule(p.shader, p.Sorted || isSorted, cache)
	return err
}

// computeCacheSectionBytes returns a multiple of the alignment of a storage binding.
func computeCacheSectionBytes(count int) int { return 256 * divideRoundingUp(count*cacheRowBytes, 256) }

// allocateNeighborCache requires the grid. The passes of a node share their buffer where it has the same size.
func (r *programExecutor) allocateNeighborCache(p *passExecutor) {
	if p.Cache == nil || p.Cache.SectionCount == 0 || r.grid == nil {
		return
	}
	sectionBytes, name := computeCacheSectionBytes(r.count), fmt.Sprint("neighbor cache of ", p.Cache.SectionCount)
	if r.scratch[name] == nil {
		r.scratch[name] = r.allocateShared(name, p.Cache.SectionCount*sectionBytes)
	}
	p.cache = r.scratch[name]
	k := r.getBuiltinKernel(&copyKernel)
	for _, cached := range p.Cache.Bindings {
		if b := p.bindings[slices.IndexFunc(p.bindings, func(b binding) bool { return b.Name == cached.Name })]; cached.Section >= 0 {
			bindings := r.bindEntries(k.layout, []gpu.Entry{
				{Buffer: r.grid.order}, {Binding: 1, Buffer: r.buffers[b.column]}, {Binding: 2, Buffer: p.cache, Offset: cached.Section * sectionBytes, Size: sectionBytes},
			})
			p.gathers = append(p.gathers, boundDispatch{k, bindings, dispatch{fmt.Sprint("gather_rows", cached.ComponentCount), divideRoundingUp(r.count, workgroupSize)}})
		}
	}
}
