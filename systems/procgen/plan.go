package procgen

import (
	"crypto/sha256"
	"encoding/binary"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/core/textfile"
)

const (
	// maxNodes bounds a graph, and with it the depth of the checker's recursion.
	maxNodes = 10_000
	// maxColumns bounds a domain, since every node stores all the columns that it forwards.
	maxColumns = 256
)

// A Checker validates a graph without a GPU, so it finds every error but WGSL compile errors and the adapter's limits. It
// caches the valid nodes. The zero value is ready to use.
type Checker struct {
	nodes map[*asset.Graph]*node // nil for a node whose inputs are being checked
	// modules caches each shader's module, for all the nodes that use it.
	modules map[moduleKey]*module
}

type moduleKey struct {
	shader *asset.ComputeShader
	sorted bool
	cache  string
}

func (c *Checker) getModule(shader *asset.ComputeShader, sorted bool, cache *neighborCache) (m *module, err error) {
	at := moduleKey{shader, sorted, cache.String()}
	if c.modules == nil {
		c.modules = map[moduleKey]*module{}
	}
	if c.modules[at] == nil {
		c.modules[at], err = newModule(shader, sorted, cache)
	}
	return c.modules[at], err
}

// Check returns the first error in graph or upstream of it.
func (c *Checker) Check(graph *asset.Graph) error {
	_, err := c.plan(graph)
	return err
}

// A nodeKey is a digest of a node and all that is upstream of it. Nodes with equal keys give equal results.
type nodeKey [sha256.Size]byte

// A node is a validated node of a graph. It contains no GPU objects.
type node struct {
	op     *op
	origin string
	key    nodeKey
	// checker is set only while the node is planned, so that a running graph keeps no others alive.
	checker *Checker

	// domain is the node that supplies the input points, or nil.
	domain  *node
	count   int
	columns []column
	// surface is set if the points are the vertices of a mesh.
	surface *surface
	// reordered is true if the point order changes between steps, so that pointId identifies a point.
	reordered bool
	// hasLiveCount is true if count is a capacity, and the number of points is known only on the GPU.
	hasLiveCount bool
	// hasParticles is true if sim.particles has created some of the points.
	hasParticles bool
	// isInWorldSpace is true if the entity's transform does not apply to the points.
	isInWorldSpace bool
	// staleNormals is true if P was written by a later node than N.
	staleNormals bool

	// A domain node computes ownedColumns either with generateColumns, on the CPU, or with program.
	ownedColumns    []string
	generateColumns func() [][]uint32
	program         *program
	// Or else built-in kernels compute them: prepare creates their GPU objects, and returns the function that records them.
	prepare func(*nodeState) (record func())
	// sources contains the input domains other than domain.
	sources []*node
	// particles is set for sim.particles, which has a program too, of any number of passes.
	particles *particleSpec

	// animatedColumns caches findAnimatedColumns. A solver copies followedColumns from its domain before each step.
	animatedColumns, followedColumns []string
	warning                          string

	// A value node has a value, or resolveValue alone if its type depends on the node that uses it.
	value        *value
	resolveValue func(*valueResolver) (*value, error)
	// A column node names a column of domain.
	column string
	// outputs is set by graph.outputs.
	outputs namedOutputs
}

type column struct {
	name string
	columnType
}

type nodeError struct {
	origin, op string
	err        error
}

func (e *nodeError) Unwrap() error { return e.err }

func (e *nodeError) Error() string {
	text := e.err.Error()
	for _, prefix := range []string{e.op, e.origin} {
		if prefix != "" {
			text = prefix + ": " + text
		}
	}
	return text
}

// wrapNodeError attributes err to n, unless it is nil or already a nodeError.
func (n *node) wrapNodeError(err error) error {
	if err == nil {
		return nil
	}
	if upstream, ok := errors.AsType[*nodeError](err); ok {
		return upstream
	}
	return &nodeError{n.origin, n.op.id, err}
}

func (c *Checker) plan(graph *asset.Graph) (*node, error) {
	if graph == nil {
		return nil, errors.New("procgen: the graph is nil")
	}
	n, visited := c.nodes[graph]
	switch {
	case n != nil:
		return n, nil
	case visited:
		return nil, &nodeError{graph.Origin, graph.Op, errors.New("graph cycle: this node is upstream of itself; to feed a result back, use sim.shader")}
	case len(c.nodes) >= maxNodes:
		return nil, &nodeError{graph.Origin, graph.Op, fmt.Errorf("the graph has more than the limit of %d nodes", maxNodes)}
	}
	o, err := findOp(graph.Op)
	if err != nil {
		return nil, &nodeError{origin: graph.Origin, err: err}
	}
	if c.nodes == nil {
		c.nodes = map[*asset.Graph]*node{}
	}
	c.nodes[graph] = nil
	n = &node{op: o, origin: graph.Origin}
	if err := c.planNode(n, graph.Inputs); err != nil {
		delete(c.nodes, graph)
		return nil, n.wrapNodeError(err)
	}
	c.nodes[graph] = n
	return n, nil
}

func (c *Checker) planNode(n *node, inputs Inputs) error {
	args, err := c.checkArguments(n.op, inputs)
	if err != nil {
		return err
	}
	values := append(make([]any, 0, 1+len(n.op.inputs)), n.op.id)
	for i := range n.op.inputs {
		values = append(values, args[n.op.inputs[i].Name])
	}
	n.key = computeKey(values...)
	if domain := getArgument[*node](args, "domain"); domain != nil {
		n.inheritDomain(domain)
	}
	n.checker = c
	defer func() { n.checker = nil }()
	return n.op.plan(n, args)
}

// planUpstream plans the graph in value, which must have the output kind output.
func (c *Checker) planUpstream(value any, output string) (*node, error) {
	graph, _ := value.(*asset.Graph)
	if graph == nil {
		return nil, fmt.Errorf("expected a node, not %s", describeValue(value))
	}
	n, err := c.plan(graph)
	if err != nil || n.op.output == output {
		return n, err
	}
	if n.op.output == outputGraph {
		return nil, fmt.Errorf("%s must be the last node of a graph; pass its domain here", n.op.id)
	}
	var candidates []string
	for i := range registry {
		if registry[i].output == output {
			candidates = append(candidates, registry[i].id)
		}
	}
	return nil, fmt.Errorf("%s yields a %s, but a %s is needed here%s", n.op.id, n.op.output, output, textfile.FormatSuggestion("", candidates))
}

func computeKey(values ...any) nodeKey {
	data := make([]byte, 0, 1024)
	for _, value := range values {
		data = appendKeyData(data, value)
	}
	return sha256.Sum256(data)
}

// appendKeyData accepts any type in arguments. It avoids fmt for the common ones, since a game may plan emitters in every frame.
func appendKeyData(data []byte, value any) []byte {
	switch v := value.(type) {
	case *node:
		return append(data, v.key[:]...)
	case []*node:
		for _, n := range v {
			data = append(data, n.key[:]...)
		}
	case *surface:
		return append(data, v.key[:]...)
	case *asset.Texture: // by identity, since Update can make equal textures differ
		return fmt.Appendf(data, "%p;", v)
	case nil:
		return append(data, 'n')
	case bool:
		return append(data, 'b', byte(boolToUint(v)))
	case float64:
		return binary.LittleEndian.AppendUint64(append(data, 'f'), math.Float64bits(v))
	case string:
		return appendBytes(append(data, 's'), []byte(v))
	case []byte:
		return appendBytes(data, v)
	case *numericArray:
		return appendBytes(appendBytes(appendInts(append(data, 'a'), int(v.scalar), v.rowCount), gpu.Bytes(v.words)), gpu.Bytes(v.numbers))
	case []*asset.ComputeShader:
		for _, shader := range v {
			data = appendBytes(data, []byte(shader.Code.Text))
			for _, b := range shader.Bindings {
				data = fmt.Appendf(data, "%q %v %q %v;", b.Name, b.Writes, b.Element, b.Lanes)
			}
			for _, p := range shader.Params {
				data = fmt.Appendf(data, "%q %v %v;", p.Name, p.Type, p.Default)
			}
			for _, t := range shader.Textures {
				data = fmt.Appendf(data, "%q %p %v %v;", t.Name, t.Texture, t.Sampler, t.Linear)
			}
		}
	case Inputs:
		data = appendInts(data, len(v))
		for _, name := range textfile.GetSortedKeys(v) {
			data = appendKeyData(appendBytes(data, []byte(name)), v[name])
		}
	default:
		return fmt.Appendf(data, "%#v;", v)
	}
	return data
}

func appendInts(data []byte, values ...int) []byte {
	for _, value := range values {
		data = binary.AppendVarint(data, int64(value))
	}
	return data
}

// appendBytes appends the length of content, and then content or, if that is long, its digest.
func appendBytes(data, content []byte) []byte {
	const maxCopiedBytes = 256
	if data = appendInts(data, len(content)); len(content) > maxCopiedBytes {
		content = new(sha256.Sum256(content))[:]
	}
	return append(data, content...)
}

func (n *node) inheritDomain(domain *node) {
	n.domain, n.count, n.columns, n.surface, n.reordered = domain, domain.count, slices.Clone(domain.columns), domain.surface, domain.reordered
	n.staleNormals, n.hasLiveCount = domain.staleNormals, domain.hasLiveCount
	n.hasParticles, n.isInWorldSpace = domain.hasParticles, domain.isInWorldSpace
}

// newHiddenNode returns a node for a stage of n. domain may be nil.
func (n *node) newHiddenNode(stage string, domain *node) *node {
	hidden := &node{op: n.op, origin: n.origin, key: computeKey(stage, n)}
	if domain != nil {
		hidden.inheritDomain(domain)
	}
	return hidden
}

// planHiddenNode lends hidden the checker of n while plan runs.
func (n *node) planHiddenNode(hidden *node, plan func() error) error {
	hidden.checker = n.checker
	defer func() { hidden.checker = nil }()
	return plan()
}

func (n *node) setCount(count float64) error {
	if count > MaxPoints {
		return fmt.Errorf("the point count is %.0f, over the limit of %d", count, MaxPoints)
	}
	n.count = int(count)
	return nil
}

// getColumnType returns the zero columnType if there is no such column.
func (n *node) getColumnType(name string) columnType {
	for _, c := range n.columns {
		if c.name == name {
			return c.columnType
		}
	}
	return columnType{}
}

// hasColumn is false for a nil node.
func (n *node) hasColumn(name string) bool { return n != nil && n.getColumnType(name) != columnType{} }

func (n *node) getColumnBytes(name string) int {
	return 4 * n.count * n.getColumnType(name).componentCount
}

func (n *node) requireColumn(name string) error {
	if n.hasColumn(name) {
		return nil
	}
	return fmt.Errorf("the domain has no column %q%s", name, textfile.FormatSuggestion(name, n.columnNames()))
}

func (n *node) columnNames() []string {
	return collectNames(n.columns, func(c column) string { return c.name })
}

const pointID = "pointId"

// defineColumn adds or replaces a column, and marks it as owned by n.
func (n *node) defineColumn(name string, s columnType) error {
	switch {
	case name == "P" && s != vec3Type:
		return fmt.Errorf("column P must be a Vec3, not a %v", s)
	case name == pointID && n.reordered:
		return errors.New("pointId is maintained by a solver with cellOrder, and cannot be written")
	case len(n.columns) == maxColumns && !n.hasColumn(name):
		return fmt.Errorf("column %q exceeds the limit of %d columns", name, maxColumns)
	}
	if i := slices.IndexFunc(n.columns, func(c column) bool { return c.name == name }); i >= 0 {
		n.columns[i].columnType = s
	} else {
		n.columns = append(n.columns, column{name, s})
	}
	if !slices.Contains(n.ownedColumns, name) {
		n.ownedColumns = append(n.ownedColumns, name)
	}
	n.staleNormals = (n.staleNormals || name == "P") && !slices.Contains(n.ownedColumns, "N")
	return nil
}

// getSources returns the dependencies of n other than its domain.
func (n *node) getSources() []*node {
	if n.program == nil {
		return slices.Clip(n.sources)
	}
	sources := slices.Clone(n.sources)
	for _, p := range n.program.passes {
		for _, b := range p.bindings {
			sources = append(sources, b.source)
		}
		for _, u := range p.uniforms {
			if u.wired != nil {
				sources = append(sources, u.wired.getSources()...)
			}
		}
	}
	return slices.DeleteFunc(sources, func(source *node) bool { return source == nil })
}

func (n *node) isSolver() bool { return n.program != nil && n.program.dt > 0 }

// sortTopologically returns roots and the domain nodes upstream of them in dependency order, with each key once.
func sortTopologically(roots []*node) []*node {
	var order []*node
	visited := map[nodeKey]bool{}
	var visit func(*node)
	visit = func(n *node) {
		if n == nil || visited[n.key] {
			return
		}
		visited[n.key] = true
		visit(n.domain)
		for _, source := range n.getSources() {
			visit(source)
		}
		order = append(order, n)
	}
	for _, root := range roots {
		visit(root)
	}
	return order
}
