package procgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/loaders"
	"github.com/sinew/sinew/shaders"
)

// A program contains the shaders of one node, with their resolved bindings and params.
type program struct {
	label  string
	passes []*pass
	// radius is neighborRadius, or 0. The grid's cell size is radius * cellScale.
	radius, cellScale float64
	// dt is 0 unless the node is a solver.
	dt        float64
	cellOrder bool
	// builtin is true for the engine's shaders, which read any float column as f32 and need no validation dispatch.
	builtin bool
	// isHidden is true for a stage of an op, which Instance.Set does not reach.
	isHidden bool
	// overwrites is true if the owned columns need no initial values.
	overwrites bool
}

type pass struct {
	*module
	bindings []binding
	uniforms []uniform
	textures []asset.ShaderTexture
}

// A binding refers to a column of this node, a column of source, or the user's list in words.
type binding struct {
	bindingSlot
	column string
	// readsPreviousState is true if it reads a copy of the column from before the dispatch.
	readsPreviousState bool
	source             *node
	words              []uint32
	// scratch is true for a vec4 per point that a built-in shader writes for a later pass.
	scratch bool
}

// A uniform is a param and the source of its value: the engine, wired, or else constant.
type uniform struct {
	asset.ShaderParam
	engineProvided bool
	wired          *value
	constant       []float64
}

func planCompute(n *node, a arguments) error { return n.planProgram(a, &program{cellScale: 1}) }

func planSolver(n *node, a arguments) error {
	p := &program{cellScale: 1, dt: getArgument[float64](a, "dt"), cellOrder: getArgument[bool](a, "cellOrder")}
	if p.cellOrder {
		if err := n.insertPointIDNode(); err != nil {
			return err
		}
	}
	if err := n.planProgram(a, p); err != nil {
		return err
	}
	if p.cellOrder && !p.needsGrid() {
		return errors.New(`input "cellOrder" needs a shader that declares the grid's bindings`)
	}
	n.ownedColumns = n.columnNames() // isolates the state from later changes upstream
	return n.planFollowing(a["follow"])
}

// insertPointIDNode inserts a node that generates pointId between n and its domain.
func (n *node) insertPointIDNode() error {
	switch {
	case n.reordered:
		return nil
	case n.surface != nil:
		return errors.New(`input "cellOrder" cannot be used on a mesh's vertices, whose order the triangles rely on`)
	case n.hasColumn(pointID):
		return errors.New(`input "cellOrder" creates the column pointId, which the domain already has; rename that column`)
	}
	numbered := &node{op: n.op, origin: n.origin, key: computeKey(pointID, n.domain)} // Its key outlasts a change of the solver.
	numbered.inheritDomain(n.domain)
	numbered.generateColumns = func() [][]uint32 {
		ids := make([]uint32, numbered.count)
		for i := range ids {
			ids[i] = uint32(i)
		}
		return [][]uint32{ids}
	}
	err := numbered.defineColumn(pointID, uintType)
	n.inheritDomain(numbered)
	n.reordered = true
	return err
}

func (n *node) planBuiltin(a arguments, p *program, names ...string) error {
	passes := make([]*asset.ComputeShader, len(names))
	for i, name := range names {
		var err error
		if first := slices.Index(names, name); first < i {
			passes[i] = passes[first]
		} else if passes[i], err = loaders.ComputeShader(shaders.Files, "procgen/"+name+".computeShader"); err != nil {
			return err
		}
	}
	a["shader"], p.builtin = passes, true
	return n.planProgram(a, p)
}

func (p *program) needsGrid() bool {
	return slices.ContainsFunc(p.passes, func(p *pass) bool { return p.UsesGrid })
}

func (p *program) readsGridPoints() bool {
	return slices.ContainsFunc(p.passes, func(p *pass) bool { return p.ReadsGridPoints })
}

func (n *node) planProgram(a arguments, p *program) error {
	n.program, p.label, p.radius = p, getArgument[string](a, "label"), getArgument[float64](a, "neighborRadius")
	for _, shader := range getArgument[[]*asset.ComputeShader](a, "shader") {
		m, err := n.checker.getModule(shader, p.cellOrder || p.builtin, nil)
		if err != nil {
			return err
		}
		if m.UsesGrid && p.radius == 0 {
			return fmt.Errorf(`%s declares the grid's bindings, so input "neighborRadius" is required: the width of a cell`, shader.Name)
		}
		p.passes = append(p.passes, &pass{module: m})
	}
	if err := n.planBindings(getArgument[Inputs](a, "bind")); err != nil {
		return err
	}
	if err := n.planTextures(getArgument[Inputs](a, "textures")); err != nil {
		return err
	}
	for _, pass := range p.passes {
		if err := n.planNeighborCache(pass); err != nil {
			return err
		}
	}
	return n.planUniforms(getArgument[Inputs](a, "uniforms"))
}

// planBindings resolves the writable bindings first, so that any pass may read a column that another creates.
func (n *node) planBindings(bind Inputs) error {
	var names []string
	for _, p := range n.program.passes {
		for _, s := range p.Columns {
			p.bindings, names = append(p.bindings, binding{bindingSlot: s}), append(names, s.Name)
		}
	}
	for _, name := range textfile.GetSortedKeys(bind) {
		if !slices.Contains(names, name) {
			return fmt.Errorf(`input "bind": %w`, textfile.NewUnknownNameError("binding", name, names))
		}
	}
	for _, writes := range []bool{true, false} {
		for _, p := range n.program.passes {
			for i := range p.bindings {
				if b := &p.bindings[i]; b.Writes == writes {
					err := n.resolveBinding(p, b, bind)
					if err == nil {
						err = n.checkStride(p, b)
					}
					if err != nil {
						return fmt.Errorf("%v: binding %q: %w", b.Line, b.Name, err)
					}
				}
			}
		}
	}
	return nil
}

func (n *node) resolveBinding(p *pass, b *binding, bind Inputs) (err error) {
	if b.scratch = n.program.builtin && strings.HasPrefix(b.Name, "scratch_"); b.scratch {
		return nil
	}
	target := bind[b.Name]
	if base, ok := strings.CutPrefix(b.Name, "prev_"); ok && target == nil {
		target = bind[base] // a list or another node's column does not change during the dispatch
	}
	if source, isNode := target.(*node); p.ReadsBufferSize && (n.hasLiveCount || isNode && source.hasLiveCount) {
		return errors.New("its length varies, which requires every arrayLength call to have the form arrayLength(&binding)")
	}
	if b.Writes && target != nil && !hasType[string](target) {
		return errors.New("only a read binding can take another node's column or a list")
	}
	switch target := target.(type) {
	case *numericArray:
		b.words, err = p.convertList(b, target)
		return err
	case *node:
		b.source, b.column = target.domain, target.column
		if target.count == 0 && n.count > 0 && p.ReadsBufferSize {
			return errEmptyBinding
		}
		return n.checkColumnType(b, target.getColumnType(b.column))
	}
	n.resolveColumnName(b, bind)
	if b.Writes {
		return n.resolveWrite(p, b)
	}
	if err := n.requireColumn(b.column); err != nil {
		return err
	}
	b.readsPreviousState = b.readsPreviousState || p.writesColumn(b.column, b)
	return n.checkColumnType(b, n.getColumnType(b.column))
}

func (n *node) resolveColumnName(b *binding, bind Inputs) {
	base, isPrevious := strings.CutPrefix(b.Name, "prev_")
	b.column, b.readsPreviousState = b.Name, isPrevious
	if column, ok := bind[b.Name].(string); ok {
		b.column = column
	} else if column, ok := bind[base].(string); ok {
		b.column = column
	} else if n.hasColumn(base) || !n.hasColumn(b.Name) {
		b.column = base
	}
	// A bind target may be prev_X too, with the same meaning as in a binding's name.
	if base, isPrevious := strings.CutPrefix(b.column, "prev_"); isPrevious && !n.hasColumn(b.column) {
		b.column, b.readsPreviousState = base, true
		if column, ok := bind[base].(string); ok {
			b.column = column
		}
	}
}

func (n *node) resolveWrite(p *pass, b *binding) error {
	if b.readsPreviousState {
		return errors.New("a prev_ binding is a copy taken before the dispatch, so it needs \"access: read\"")
	}
	if p.writesColumn(b.column, b) {
		return fmt.Errorf("another binding writes the column %q too", b.column)
	}
	s := n.getColumnType(b.column)
	if !n.hasColumn(b.column) {
		if s = elementTypes[b.Element]; s == floatType {
			s.componentCount = b.Lanes
		}
		if s.componentCount == 0 {
			s.componentCount = max(getDefaultComponentCount(b.column), getDefaultComponentCount(b.Name))
		}
	}
	if err := n.checkColumnType(b, s); err != nil {
		return err
	}
	return n.defineColumn(b.column, s)
}

func (p *pass) writesColumn(column string, except *binding) bool {
	for i := range p.bindings {
		if b := &p.bindings[i]; b != except && b.Writes && b.column == column {
			return true
		}
	}
	return false
}

func (n *node) checkColumnType(b *binding, s columnType) error {
	declared := elementTypes[b.Element]
	if declared == floatType && (b.Lanes == 3 || (b.Lanes == 0 && s == vec3Type)) {
		declared = vec3Type
	}
	if declared != s && !n.program.builtin {
		return fmt.Errorf("it is declared as a %v, but column %q is a %v: write \"%s\"", declared, b.column, s, s.formatElement())
	}
	return nil
}

var errEmptyBinding = errors.New("it is empty, which requires every arrayLength call to have the form arrayLength(&binding)")

// convertList encodes the user's list d as the array of b.
func (p *pass) convertList(b *binding, d *numericArray) ([]uint32, error) {
	s := elementTypes[b.Element]
	componentCount := max(s.componentCount, b.Lanes)
	switch {
	case d.len() == 0 && p.ReadsBufferSize:
		return nil, errEmptyBinding
	case d.len()%componentCount != 0 || (componentCount > 1 && d.rowCount != d.len() && d.rowCount*componentCount != d.len()):
		return nil, fmt.Errorf("the list has %d numbers in %d entries, expected %d numbers per element", d.len(), d.rowCount, componentCount)
	}
	return d.toWords(s.scalar)
}

func (p *program) providesParam(param string) bool {
	return param == "count" || param == "time" || param == "frame" || (param == "dt" && p.dt > 0) || (param == "neighborRadius" && p.radius > 0)
}

func (n *node) planUniforms(given Inputs) error {
	var names []string
	for _, p := range n.program.passes {
		for _, param := range p.Params {
			u := uniform{ShaderParam: param, engineProvided: n.program.providesParam(param.Name), constant: param.Default}
			if err := n.planUniform(&u, given[param.Name]); err != nil {
				return fmt.Errorf("%v: uniform %w", param.Line, err)
			}
			if p.uniforms = append(p.uniforms, u); !u.engineProvided && !slices.Contains(names, u.Name) {
				names = append(names, u.Name)
			}
		}
	}
	for _, name := range textfile.GetSortedKeys(given) {
		if !slices.Contains(names, name) {
			return textfile.NewUnknownNameError("uniform", name, names)
		}
	}
	return nil
}

func (n *node) planUniform(u *uniform, value any) (err error) {
	isInteger := (u.Name == "count" || u.Name == "frame") && (u.Type == "int" || u.Type == "uint")
	switch {
	case u.engineProvided && value != nil:
		return fmt.Errorf("%q is provided by the node; remove it from uniforms", u.Name)
	case u.engineProvided && u.Type != "float" && !isInteger:
		return fmt.Errorf("%q is provided by the node and has type %s, expected float", u.Name, u.Type)
	}
	switch value := value.(type) {
	case *numericArray:
		u.constant, err = u.ConvertValue(value.toFloats())
	case *node:
		err = n.wireUniform(u, value)
	}
	return err
}

func getParamType(p *asset.ShaderParam) columnType {
	return columnType{elementTypes[p.WGSL()].scalar, p.Lanes()}
}

// checkStride rejects a binding that the pass indexes with the stride of another column type.
func (n *node) checkStride(p *pass, b *binding) error {
	use, source := p.Strides[b.Name], n
	if b.source != nil {
		source = b.source
	}
	if use == nil || use.MaxStride == 0 || b.column == "" || n.program.builtin {
		return nil
	}
	columnType, elementCount := source.getColumnType(b.column), source.getColumnBytes(b.column)/b.elementBytes()
	if b.Writes && use.ScalarOnly && columnType == vec3Type && n.count > 3 {
		return newScalarWriteError(b, use.Line.String())
	}
	if use.MaxStride == 1 || use.MaxStride*(n.count-1) < max(elementCount, 1) {
		return nil
	}
	remedy := fmt.Sprintf("write %s[i]", b.Name)
	switch {
	case columnType == vec3Type:
		remedy = fmt.Sprintf("write %s[i * 3u + k]", b.Name)
	case columnType == floatType && use.MaxStride == 3 && b.source == nil && !n.domain.hasColumn(b.column):
		remedy += ", or for a Vec3 add \"lanes: 3\""
	case columnType == floatType && use.MaxStride == 3:
		remedy += ", or for \"lanes: 3\" make the column a Vec3 upstream, with three numbers as its value, min or max"
	}
	return fmt.Errorf("column %q is a %v, but %v indexes it with a stride of %d, past its end: %s", b.column, columnType, use.Line, use.MaxStride, remedy)
}

func newScalarWriteError(b *binding, writer string) error {
	return fmt.Errorf("column %q is a Vec3, three f32 per point, but %s writes it as a Float: write %s[i * 3u + k], "+
		"or for a new column of one f32 per point add \"lanes: 1\"", b.column, writer, b.Name)
}
