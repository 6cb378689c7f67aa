package procgen

import (
	"fmt"
	"regexp"
	"slices"
	"strings"
	"sync"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/template"
	"github.com/sinew/sinew/internal/wgsl"
	"github.com/sinew/sinew/shaders"
)

// A module is a user shader wrapped by wrapper.wgsl.tmpl, which reads the exported fields.
type module struct {
	*wgsl.Analysis // whose texts end in the wrapper
	shader         *asset.ComputeShader
	// body is Text without the wrapper.
	body string
	// poolText is the last result of buildPoolShader, which was for poolStrides.
	poolText    string
	poolStrides []int

	Params   []asset.ShaderParam
	Columns  []bindingSlot
	Textures []textureSlot
	// UsesGrid is true if the shader has the grid's bindings, and UsesIterator if it calls zero_grid_walk.
	UsesGrid, UsesIterator, readsOrder bool
	// Sorted is true if the neighbour data that it reads is in cell order.
	Sorted bool
	// neighborReads lists the bindings that its loops over neighbours read. Neither field is set if it has a Cache.
	neighborReads   []string
	hasNeighborLoop bool
	// Cache is nil unless its neighbour loops are optimized. ReadsGridPoints is true if they are, or with UsesIterator.
	Cache           *neighborCache
	ReadsGridPoints bool
}

type bindingSlot struct {
	asset.ShaderBinding
	Slot int
	// LengthFunction names the wrapper's replacement for this binding's arrayLength, if the shader calls that.
	LengthFunction string
}

type textureSlot struct {
	asset.ShaderTexture
	Slot, SamplerSlot int
}

// The bindings of wrapper.wgsl.tmpl.
const (
	slotParams = iota
	slotRun
	slotGrid
	slotRanges
	slotOrder
	slotPoints
	slotCache
	slotColumns
)

// defaultWorkgroupSize is used for a shader that cannot observe its workgroup size.
const defaultWorkgroupSize = 256

var (
	gridBindings  = []string{"gcfg", "grange", "gorder"}
	builtinValues = map[string]string{
		"global_invocation_id": "vec3(zero_index, 0u, 0u)", "local_invocation_id": "vec3(zero_local_index, 0u, 0u)", "local_invocation_index": "zero_local_index",
		"workgroup_id": "vec3(zero_group, 0u, 0u)", "num_workgroups": "vec3(zero_group_count, 1u, 1u)",
	}
	wrapperTemplates = sync.OnceValue(func() *template.Set {
		functions := template.Functions{"formatType": func(p asset.ShaderParam) string { return p.WGSL() }}
		return template.Parse(shaders.Files, functions, "procgen/wrapper.wgsl.tmpl", "procgen/pool_wrapper.wgsl.tmpl")
	})
)

func newModule(shader *asset.ComputeShader, sorted bool, cache *neighborCache) (*module, error) {
	m := &module{shader: shader, Params: shader.Params, Sorted: sorted, Cache: cache}
	names, err := m.partitionBindings()
	if err != nil {
		return nil, err
	}
	if m.Analysis, err = wgsl.Analyze(shader.Name, shader.Code, names, builtinValues); err != nil {
		return nil, err
	}
	if m.UsesIterator = m.Tokens["zero_grid_walk"]; m.UsesIterator && !m.Tokens[".near"] {
		return nil, fmt.Errorf("%s: zero_grid_walk also visits some points beyond the radius; put the loop's body inside \"if (walk.near)\"", shader.Name)
	}
	if cache == nil && m.UsesGrid && !m.UsesWorkgroup {
		m.neighborReads, m.hasNeighborLoop = m.FindNeighborReads(names)
	} else if cache != nil {
		writable := slices.DeleteFunc(slices.Clone(m.Columns), func(c bindingSlot) bool { return !c.Writes })
		positions := slices.DeleteFunc(slices.Clone(cache.Bindings), func(b cachedBinding) bool { return b.Section >= 0 })
		getName := func(b cachedBinding) string { return b.Name }
		m.OptimizeNeighborLoops(collectNames(cache.Bindings, getName), collectNames(positions, getName), collectNames(writable, func(c bindingSlot) string { return c.Name }), names)
	}
	m.ReadsGridPoints = m.UsesIterator || cache != nil
	m.readsOrder = m.UsesGrid && cache == nil && (m.Tokens["gorder"] || !m.UsesIterator && !m.UsesWorkgroup)
	if !m.UsesWorkgroup {
		m.WorkgroupSize = defaultWorkgroupSize
	}
	for i, name := range names {
		m.Columns[i].LengthFunction = m.LengthFunctions[name]
	}
	for i, t := range shader.Textures {
		slot := slotColumns + len(m.Columns) + 2*i
		m.Textures = append(m.Textures, textureSlot{t, slot, slot + 1})
	}
	m.body = m.Text
	m.AppendWrapper(wrapperTemplates().Execute("wrapper.wgsl.tmpl", m))
	return m, nil
}

// adaptToBackend returns a module's text as backend needs it. FXC cannot write to an array in a local struct by a dynamic
// index, as the neighbour iterator does with a long batch. A batch of one visits the same neighbours in the same order.
func adaptToBackend(text, backend string) string {
	if backend != "D3D12" {
		return text
	}
	return batchLengthDeclaration.ReplaceAllLiteralString(text, "const ZERO_GRID_RUNS = 1u;")
}

var batchLengthDeclaration = regexp.MustCompile(`const ZERO_GRID_RUNS = \w+;`)

func (m *module) partitionBindings() (names []string, err error) {
	missing := slices.Clone(gridBindings)
	for _, b := range m.shader.Bindings {
		switch {
		case !slices.Contains(gridBindings, b.Name):
			m.Columns, names = append(m.Columns, bindingSlot{ShaderBinding: b, Slot: slotColumns + len(m.Columns)}), append(names, b.Name)
		case b.Writes:
			return nil, fmt.Errorf("%v: the grid's binding %q needs \"access: read\"", b.Line, b.Name)
		default:
			m.UsesGrid, missing = true, slices.DeleteFunc(missing, func(name string) bool { return name == b.Name })
		}
	}
	included := slices.ContainsFunc(m.shader.Code.Lines, func(l shaders.Line) bool { return l.File == shaders.GridModule })
	switch {
	case (m.UsesGrid || included) && len(missing) > 0:
		return nil, fmt.Errorf("%s: the neighbour grid needs the read bindings gcfg, grange and gorder; add %s to the header", m.shader.Name, strings.Join(missing, ", "))
	case m.UsesGrid && !included:
		return nil, fmt.Errorf("%s: it declares the grid's bindings, so add the line #include %q", m.shader.Name, shaders.GridModule)
	}
	return names, nil
}

func (m *module) buildLayout() []gpu.LayoutEntry {
	entries := m.buildBufferLayout()
	for _, t := range m.Textures {
		entries = append(entries, gpu.LayoutEntry{Binding: t.Slot, Type: gpu.BindTexture, Stages: gpu.StageCompute},
			gpu.LayoutEntry{Binding: t.SamplerSlot, Type: gpu.BindSampler, Stages: gpu.StageCompute})
	}
	return entries
}

func (m *module) buildBufferLayout() []gpu.LayoutEntry {
	var entries []gpu.LayoutEntry
	add := func(used bool, binding int, kind gpu.BindingType) {
		if used {
			entries = append(entries, gpu.LayoutEntry{Binding: binding, Type: kind, Stages: gpu.StageCompute})
		}
	}
	add(true, slotParams, gpu.BindUniform)
	add(true, slotRun, gpu.BindUniform)
	add(m.UsesGrid, slotGrid, gpu.BindUniform)
	add(m.UsesGrid, slotRanges, gpu.BindReadOnlyStorage)
	add(m.readsOrder, slotOrder, gpu.BindReadOnlyStorage)
	add(m.ReadsGridPoints, slotPoints, gpu.BindReadOnlyStorage)
	add(m.Cache != nil && m.Cache.SectionCount > 0, slotCache, gpu.BindReadOnlyStorage)
	for _, c := range m.Columns {
		add(c.Writes, c.Slot, gpu.BindStorage)
		add(!c.Writes, c.Slot, gpu.BindReadOnlyStorage)
	}
	return entries
}
