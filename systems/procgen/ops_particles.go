package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
)

const (
	// maxParticles keeps the blocks of an emitter within one dimension of a dispatch.
	maxParticles = 16_000_000
	// defaultEmitCapacity is the capacity of an emitter that has only Instance.Emit to spawn particles.
	defaultEmitCapacity = 1024
	maxCurveKeys        = 32
)

var particlesOp = op{
	id: "sim.particles", pack: "particles", output: outputDomain, plan: planParticles,
	summary: "A solver whose points are born and die. A new particle copies the columns of a source point, and gets v, age, lifetime and pointId.",
	inputs: slices.Concat(
		[]InputInfo{
			newOptionalInput("source", "domain", nil, "The points that particles copy, as they are at each step. By default one at the origin."),
			newOptionalInput("rate", "number", 0, "Particles per second, which may be fractional."),
			newOptionalInput("burst", "count", 0, "Particles at time 0."),
			newOptionalInput("lifetime", "numbers", 1, "Seconds, or a minimum and a maximum."),
			newOptionalInput("capacity", "count", nil, "The most live particles. By default what rate, burst and lifetime need, or 1024 with neither a rate nor a burst."),
			newOptionalInput("radius", "numbers", 0, "Adds a random offset within this radius to P. Three numbers give a radius for each axis."),
			newOptionalInput("velocity", "numbers", 0, "Three numbers that are added to the initial v."),
			newOptionalInput("spread", "numbers", 0, "Adds a random velocity of up to this speed. Three numbers give a speed for each axis."),
			newOptionalInput("gravity", "numbers", 0, "An acceleration: three numbers, in m/s²."),
			newOptionalInput("drag", "number", 0, "The rate at which v decays, per second."),
			newOptionalInput("turbulence", "number", 0, "The largest random acceleration in m/s². It changes smoothly, for each particle separately."),
			newOptionalInput("size", "list", nil, "The column scale over life: 1 to 32 evenly spaced keys. It multiplies the source's."),
			newOptionalInput("color", "list", nil, "The Vec4 column Cd over life: a colour of 3 or 4 numbers, or 1 to 32 of them, evenly spaced. It multiplies the source's."),
			newOptionalInput("worldSpace", "bool", false, "The entity's transform applies to a particle at its birth only."),
			seedInput,
			newOptionalInput("shader", "shaders", nil, "Runs on the live particles at the end of each step. If it writes P, it replaces the built-in motion by v."),
		},
		shaderInputs, []InputInfo{newOptionalInput("dt", "positive", defaultStep, "The length of a step in seconds.")}),
}

// A particleSpec contains the inputs of sim.particles other than its program.
type particleSpec struct {
	source *node // nil for one point at the origin
	particleParameters
	burst                    int
	minLifetime, maxLifetime float64
	sizeKeys                 []float32
	colorKeys                []mgl32.Vec4
	// shaderMovesPoints is true if a shader writes P, and shaderEndsPoints if one writes age or lifetime.
	shaderMovesPoints, shaderEndsPoints bool
	// columns contains every buffer with a row for each particle, starting with the first group of particles.wgsl.
	columns []particleColumn
	// columnKey is equal for two nodes if their buffers have the same layout.
	columnKey []byte
	// stateKey is equal for two nodes if one can continue with the other's particles.
	stateKey nodeKey
}

type particleColumn struct {
	name           string
	componentCount int
	// sourceName is the source's column that a new particle copies, or empty for zeros.
	sourceName string
	// isDerived is true if a curve overwrites it after every compaction, so that it need not be compacted.
	isDerived bool
}

// The hidden columns that keep what the curves multiply.
const sourceScaleColumn, sourceColorColumn = "source scale", "source Cd"

// particleParameters contains the inputs that Instance.Set can change.
type particleParameters struct {
	rate, drag, turbulence, seed      float64
	radius, velocity, spread, gravity mgl32.Vec3
}

var particleParameterNames = []string{"rate", "drag", "turbulence", "seed", "radius", "velocity", "spread", "gravity"}

// set assigns one of particleParameterNames, unless values is invalid.
func (p *particleParameters) set(name string, values []float64) error {
	isDirection := name == "velocity" || name == "gravity"
	for _, x := range values {
		if !(math.Abs(x) <= math.MaxFloat32) {
			return fmt.Errorf("must be a finite 32-bit number, not %v", x)
		} else if x < 0 && !isDirection {
			return fmt.Errorf("must be at least 0, not %v", x)
		}
	}
	index := slices.Index(particleParameterNames, name)
	scalars, vectors := [...]*float64{&p.rate, &p.drag, &p.turbulence, &p.seed}, [...]*mgl32.Vec3{&p.radius, &p.velocity, &p.spread, &p.gravity}
	switch {
	case index < len(scalars) && len(values) != 1:
		return fmt.Errorf("has %d numbers, expected 1", len(values))
	case name == "seed" && (values[0] != math.Trunc(values[0]) || values[0] >= 1<<64):
		return fmt.Errorf("must be an integer below 2^64, not %v", values[0])
	case index < len(scalars):
		*scalars[index] = values[0]
	case len(values) == 3 || len(values) == 1 && (!isDirection || values[0] == 0):
		for k := range 3 {
			vectors[index-len(scalars)][k] = float32(values[k%len(values)])
		}
	default:
		return fmt.Errorf("has %d number(s), expected one each for x, y and z", len(values))
	}
	return nil
}

func planParticles(n *node, a arguments) error {
	p := &particleSpec{source: getArgument[*node](a, "source"), burst: int(min(getArgument[float64](a, "burst"), math.MaxUint32))}
	n.particles, n.hasLiveCount, n.hasParticles, n.isInWorldSpace = p, true, true, getArgument[bool](a, "worldSpace")
	for _, name := range particleParameterNames {
		values := []float64{getArgument[float64](a, name)}
		if array := getArgument[*numericArray](a, name); array != nil {
			values = array.toFloats()
		}
		if err := p.set(name, values); err != nil {
			return fmt.Errorf("input %q: %w", name, err)
		}
	}
	dt := getArgument[float64](a, "dt")
	if err := errors.Join(p.readLifetime(a), p.readSizeKeys(a), p.readColorKeys(a)); err != nil {
		return err
	}
	if err := n.planCapacity(a, dt); err != nil {
		return err
	}
	if err := n.defineParticleColumns(); err != nil {
		return err
	}
	n.ownedColumns = nil // so that it collects the columns that the shaders write
	if err := n.planProgram(a, &program{cellScale: 1, dt: dt}); err != nil {
		return err
	}
	if slices.Contains(n.ownedColumns, pointID) {
		return errors.New(`input "shader": pointId is maintained by sim.particles, so its binding needs "access: read"`)
	}
	p.shaderMovesPoints = slices.Contains(n.ownedColumns, "P")
	p.shaderEndsPoints = slices.Contains(n.ownedColumns, "age") || slices.Contains(n.ownedColumns, "lifetime")
	n.ownedColumns, n.staleNormals, p.columns = nil, false, n.listParticleColumns() // The pool owns the buffers.
	p.columnKey = n.encodeColumnKey()
	p.stateKey = computeKey(a["source"], a["burst"], a["lifetime"], a["label"], a["worldSpace"], float64(n.count), p.shaderEndsPoints, p.columnKey)
	return nil
}

func (n *node) encodeColumnKey() []byte {
	key := appendInts(make([]byte, 0, 256), len(n.columns))
	for _, c := range n.columns {
		key = appendInts(appendBytes(key, []byte(c.name)), int(c.scalar), c.componentCount)
	}
	for _, c := range n.particles.columns {
		key = appendInts(appendBytes(appendBytes(key, []byte(c.name)), []byte(c.sourceName)), c.componentCount, int(boolToUint(c.isDerived)))
	}
	return key
}

func (p *particleSpec) readLifetime(a arguments) error {
	lifetime := getArgument[*numericArray](a, "lifetime").toFloats()
	p.minLifetime, p.maxLifetime = lifetime[0], lifetime[len(lifetime)-1]
	if len(lifetime) > 2 || p.minLifetime < 0 || p.maxLifetime < max(p.minLifetime, 1e-18) {
		return fmt.Errorf(`input "lifetime" is %v, expected a positive number of seconds, or a minimum of at least 0 and a larger maximum`, lifetime)
	}
	return nil
}

func (p *particleSpec) readSizeKeys(a arguments) error {
	keys := getArgument[*numericArray](a, "size")
	if keys == nil {
		return nil
	}
	if keys.len() != keys.rowCount || keys.len() < 1 || keys.len() > maxCurveKeys {
		return fmt.Errorf(`input "size" has %d numbers in %d keys, expected 1 to %d keys of one number`, keys.len(), keys.rowCount, maxCurveKeys)
	}
	if err := checkFinite(keys.toFloats()); err != nil {
		return fmt.Errorf(`input "size": %w`, err)
	}
	for _, x := range keys.toFloats() {
		p.sizeKeys = append(p.sizeKeys, float32(x))
	}
	return nil
}

func (p *particleSpec) readColorKeys(a arguments) error {
	keys := getArgument[*numericArray](a, "color")
	if keys == nil {
		return nil
	}
	keyCount := keys.rowCount
	if keyCount == keys.len() { // a flat list
		keyCount = 1
	}
	componentCount := keys.len() / max(keyCount, 1)
	if componentCount < 3 || componentCount > 4 || keyCount > maxCurveKeys {
		return fmt.Errorf(`input "color" has %d key(s) of %d numbers, expected 1 to %d keys of 3 or 4`, keyCount, componentCount, maxCurveKeys)
	}
	if err := checkFinite(keys.toFloats()); err != nil {
		return fmt.Errorf(`input "color": %w`, err)
	}
	p.colorKeys = slices.Repeat([]mgl32.Vec4{{3: 1}}, keyCount)
	for i, x := range keys.toFloats() {
		p.colorKeys[i/componentCount][i%componentCount] = float32(x)
	}
	return nil
}

// getMaxAge bounds the seconds for which a particle lives. Each step's addition to its f32 age may round down.
func (p *particleSpec) getMaxAge(dt float64) float64 {
	return p.maxLifetime*(1+p.maxLifetime/dt/(1<<24)) + dt
}

func (n *node) planCapacity(a arguments, dt float64) error {
	p := n.particles
	capacity, isGiven := a["capacity"].(float64)
	switch {
	case isGiven && (capacity < 1 || capacity > maxParticles):
		return fmt.Errorf(`input "capacity" is %.0f, expected 1 to %d`, capacity, maxParticles)
	case isGiven:
	case p.rate == 0 && p.burst == 0:
		capacity = defaultEmitCapacity
	default:
		if capacity = float64(p.burst) + math.Ceil(p.rate*p.getMaxAge(dt)); capacity > maxParticles {
			return fmt.Errorf(`inputs "rate", "burst" and "lifetime" need a capacity of %.4g, over the limit of %d; lower them, or set "capacity"`, capacity, maxParticles)
		}
	}
	return n.setCount(max(capacity, 1))
}

func (n *node) defineParticleColumns() error {
	p := n.particles
	own := []column{{"P", vec3Type}, {"v", vec3Type}, {"age", floatType}, {"lifetime", floatType}, {pointID, uintType}}
	var curved []drawnColumn
	if p.sizeKeys != nil {
		own, curved = append(own, column{scaleColumn.name, cmp.Or(p.getSourceType(scaleColumn.name), floatType)}), append(curved, scaleColumn)
	}
	if p.colorKeys != nil {
		own, curved = append(own, column{colorColumn.name, vec4Type}), append(curved, colorColumn)
	}
	if p.source != nil {
		switch {
		case p.source.count == 0:
			return errors.New(`input "source" has no points, expected at least 1`)
		case p.source.isInWorldSpace && !n.isInWorldSpace:
			return errors.New(`input "source" is in world space, so input "worldSpace" must be true`)
		}
		for _, c := range append(curved, drawnColumn{"v", []columnType{vec3Type}, "a Vec3"}) {
			if actual := p.getSourceType(c.name); p.source.hasColumn(c.name) && !slices.Contains(c.types, actual) {
				return fmt.Errorf(`input "source": column %q is a %v, expected %s`, c.name, actual, c.usage)
			}
		}
		n.sources, n.columns = []*node{p.source}, slices.Clone(p.source.columns)
	}
	n.columns, n.ownedColumns = slices.Grow(n.columns, len(own)), make([]string, 0, len(own))
	for _, c := range own {
		if err := n.defineColumn(c.name, c.columnType); err != nil {
			return err
		}
	}
	return nil
}

func (p *particleSpec) getSourceType(name string) columnType {
	if p.source == nil {
		return columnType{}
	}
	return p.source.getColumnType(name)
}

func (n *node) listParticleColumns() []particleColumn {
	p := n.particles
	copySource := func(name, sourceName string, componentCount int) particleColumn {
		if p.getSourceType(sourceName) == (columnType{}) {
			sourceName = ""
		}
		return particleColumn{name: name, componentCount: componentCount, sourceName: sourceName}
	}
	columns := []particleColumn{
		copySource("age", "", 1), copySource("lifetime", "", 1), copySource("P", "P", 3), copySource("v", "v", 3), copySource(pointID, "", 1), copySource(stateIndexColumn, "", 1),
	}
	for _, c := range n.columns {
		if slices.ContainsFunc(columns, func(listed particleColumn) bool { return listed.name == c.name }) {
			continue
		}
		var hiddenName string
		switch {
		case c.name == scaleColumn.name && p.sizeKeys != nil:
			hiddenName = sourceScaleColumn
		case c.name == colorColumn.name && p.colorKeys != nil:
			hiddenName = sourceColorColumn
		default:
			columns = append(columns, copySource(c.name, c.name, c.componentCount))
			continue
		}
		columns = append(columns, particleColumn{name: c.name, componentCount: c.componentCount, isDerived: !p.shaderEndsPoints})
		if count := p.getSourceType(c.name).componentCount; count > 0 {
			columns = append(columns, copySource(hiddenName, c.name, count))
		}
	}
	return columns
}
