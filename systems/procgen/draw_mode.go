package procgen

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sinew/sinew/internal/scene"
)

// drawsSurface reports whether result is drawn as its deformed mesh, rather than as a Mesh on each point.
func (l *entityBinding) drawsSurface(result *node) bool {
	if l.model == nil {
		return result.surface != nil && !l.hasSprite && !l.hasVariants
	}
	return result.surface != nil && l.model == result.surface.model
}

type drawnColumn struct {
	name  string
	types []columnType
	usage string
}

var (
	colorColumn     = drawnColumn{"Cd", []columnType{vec3Type, vec4Type, floatType}, "a Vec3, Vec4 or Float colour"}
	scaleColumn     = drawnColumn{"scale", []columnType{vec3Type, floatType}, "a Float or Vec3"}
	uvColumn        = drawnColumn{"uv", []columnType{vec2Type}, "a Vec2"}
	orientColumn    = drawnColumn{"orient", []columnType{vec4Type}, "a Vec4 quaternion (x, y, z, w); for a direction use v (+Z) or N (+Y)"}
	surfaceColumns  = []drawnColumn{colorColumn, uvColumn}
	instanceColumns = []drawnColumn{colorColumn, scaleColumn, orientColumn, clipColumn, clipTimeColumn, variantColumn}
)

func (n *node) checkDrawnColumns(columns []drawnColumn) error {
	var errs []error
	for _, c := range columns {
		if actual := n.getColumnType(c.name); n.hasColumn(c.name) && !slices.Contains(c.types, actual) {
			errs = append(errs, fmt.Errorf("column %q is a %v, so it is not drawn; it must be %s", c.name, actual, c.usage))
		}
	}
	return n.wrapNodeError(errors.Join(errs...))
}

var errPosedSurface = errors.New("the domain is drawn as a deformed mesh, which starts from the model's rest pose and is one part, " +
	"so the entity's Animator, Mesh.Variant, Mesh.MorphWeights and Mesh.Parts have no effect; remove them, and move P in a shader")

// checkIgnoredInputs reports, once, the columns and components of item that have no effect on the drawing.
func (d *drawState) checkIgnoredInputs(result *node, item *scene.Instance) error {
	err := d.columnErr
	d.columnErr = nil
	posed := d.points.Model != nil && (item.Animator != nil || item.Mesh != nil && len(item.Mesh.MorphWeights)+len(item.Mesh.Parts)+len(item.Mesh.Variant) > 0)
	if posed && !d.posed {
		err = errors.Join(err, result.wrapNodeError(errPosedSurface))
	}
	d.posed = posed
	return err
}

// newNormalsState returns a nodeState that computes normals for the result of input, for drawing only.
func newNormalsState(input *nodeState) *nodeState {
	n := &node{op: input.op, origin: input.origin, checker: new(Checker)}
	n.inheritDomain(input.node)
	input.fail(planNormals(n, nil))
	if n.checker = nil; input.err != nil {
		return nil
	}
	return newNodeState(input.queue, n, map[nodeKey]*nodeState{input.key: input}, segmentLayout{}, emitterHost{})
}

// findColorSolver returns the solver that creates the column Cd of s, if no later node writes it.
func (s *nodeState) findColorSolver() *nodeState {
	for s.input != nil && s.buffers["Cd"] == s.input.buffers["Cd"] {
		s = s.input
	}
	if p := s.particles; p != nil && p.colorKeys == nil && !p.source.hasColumn("Cd") || p == nil && s.isSolver() && !s.input.hasColumn("Cd") {
		return s
	}
	return nil
}
