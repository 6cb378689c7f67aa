package procgen

import (
	"cmp"
	"errors"
	"fmt"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/core/textfile"
	"github.com/sinew/sinew/internal/scene"
)

// An emitCall is a call of Instance.Emit before its entity's first frame.
type emitCall struct {
	count    int
	position mgl32.Vec3
	labels   []string
}

// Emit makes the graph's sim.particles node spawn count particles at the start of its next step, with position in place of
// the entity's origin. position is in world space if the node has worldSpace, and otherwise in the entity's. If the graph has
// several such nodes, labels selects one or more.
//
// It creates no GPU object and does not block. Particles that do not fit are counted in [Status.Overflow], as are those of
// any call after the 1,024th in a step. Before an entity's first frame, an invalid label is reported by that frame.
func (in *Instance) Emit(count int, position mgl32.Vec3, labels ...string) error {
	switch {
	case in.closed:
		return ErrClosed
	case count < 0:
		return fmt.Errorf("procgen: count is %d, expected at least 0", count)
	case slices.ContainsFunc(position[:], func(x float32) bool { return !(mgl32.Abs(x) <= math.MaxFloat32) }):
		return fmt.Errorf("procgen: position is %v, expected finite coordinates", position)
	case in.root == nil && in.entity.err != nil:
		return in.entity.err
	case in.root == nil:
		in.earlyEmitCalls = append(in.earlyEmitCalls, emitCall{count, position, slices.Clone(labels)})
		return nil
	}
	if err := in.checkEmitterLabels(labels); err != nil {
		return fmt.Errorf("procgen: %w", err)
	}
	for _, s := range in.states {
		if s.emitter != nil && (len(labels) == 0 || slices.Contains(labels, s.program.label)) {
			s.emitter.addBurst(count, position)
		}
	}
	return nil
}

func (in *Instance) checkEmitterLabels(labels []string) error {
	known := make([]string, 0, 8)
	for _, s := range in.states {
		if s.emitter != nil {
			known = append(known, s.program.label)
		}
	}
	switch {
	case len(known) == 0:
		return errors.New("the graph has no sim.particles node to emit from")
	case len(known) > 1 && len(labels) == 0:
		return fmt.Errorf("the graph has %d sim.particles nodes; give them labels, and pass those that emit", len(known))
	}
	for _, label := range labels {
		if !slices.Contains(known, label) {
			return textfile.NewUnknownNameError("label", label, slices.Clone(known))
		}
	}
	return nil
}

// replayEmitCalls repeats the calls that were made before the instance had a graph.
func (in *Instance) replayEmitCalls() (err error) {
	for _, call := range in.earlyEmitCalls {
		err = cmp.Or(err, in.Emit(call.count, call.position, call.labels...))
	}
	in.earlyEmitCalls = nil
	return err
}

// applyParameter reports false if name is not one of the emitter's parameters, or is also a uniform of its shader.
func (e *emitter) applyParameter(s setting) (isParameter bool, err error) {
	_, name := splitLabel(s.name)
	if e == nil || !slices.Contains(particleParameterNames, name) {
		return false, nil
	}
	for _, p := range e.program.passes {
		if slices.ContainsFunc(p.uniforms, func(u uniform) bool { return u.Name == name }) {
			return false, nil
		}
	}
	if err := e.parameters.set(name, s.value.toFloats()); err != nil {
		return true, fmt.Errorf("%s %w", name, err)
	}
	e.encodeParameters()
	return true, nil
}

// matrixRows is the first three rows of an affine matrix.
type matrixRows [12]float32

var identityRows = matrixRows{0: 1, 5: 1, 10: 1}

// An entityMotion is an entity's world matrix at the start and the end of a frame, which are times of the clock.
type entityMotion struct {
	start, end          matrixRows
	startTime, duration float64
	// hasStart is false until the entity's first frame is over.
	hasStart bool
}

// interpolate sets rows to the matrix at time, or to end for a time outside the frame, such as that of Instance.Step.
func (m *entityMotion) interpolate(rows *matrixRows, time float64) {
	remaining := float32(1 - (time-m.startTime)/m.duration)
	if !(remaining > 0 && remaining <= 1) || !m.hasStart {
		*rows = m.end
		return
	}
	for i := range rows {
		rows[i] = m.end[i] + (m.start[i]-m.end[i])*remaining
	}
}

// setEnd makes the frame end with the matrix of item, less the centring of its Mesh.
func (m *entityMotion) setEnd(item *scene.Instance) {
	matrix, end := &item.Matrix, &m.end
	end[0], end[1], end[2], end[3] = matrix[0], matrix[4], matrix[8], matrix[12]
	end[4], end[5], end[6], end[7] = matrix[1], matrix[5], matrix[9], matrix[13]
	end[8], end[9], end[10], end[11] = matrix[2], matrix[6], matrix[10], matrix[14]
	if item.Model != nil && item.Mesh.Centered {
		for i, pivot := 0, item.GetPivot(); i < len(end); i += 4 {
			end[i+3] += end[i]*pivot[0] + end[i+1]*pivot[1] + end[i+2]*pivot[2]
		}
	}
}

// restartWorldSpaceBursts spawns again the initial bursts that SetGraph spawned before the entity's matrix was known.
func (in *Instance) restartWorldSpaceBursts() {
	for _, s := range in.states {
		if e := s.emitter; e != nil && e.followsEntity {
			pending := e.emitterProgress
			in.invalidate(s)
			in.evaluateDirtyNodes(true)
			e.emitterProgress = pending // with the calls of Emit
		}
	}
}

// advanceEntity is Advance for a frame, over which the entity has moved.
func (in *Instance) advanceEntity(seconds float64) error {
	m := &in.motion
	m.startTime, m.duration = (float64(in.stepCount)+in.stepAccumulator)*in.dt, min(seconds, MaxCatchUp)
	err := in.Advance(seconds)
	m.start, m.hasStart = m.end, true
	return err
}

// isMeasurementDue is false in most frames for sprites that move in a shared pool. Nothing culls them by their stale bounds.
// The pools take turns, since a measurement has a fixed cost for each.
func (in *Instance) isMeasurementDue() bool {
	const intervalFrames = 4
	if in.drawing.pool == nil || in.entity.hasMesh || in.bounds.requested.revision == 0 || !in.isMoving() {
		return true
	}
	return (in.system.frame+in.drawing.pool.serial)%intervalFrames == 0
}

// isMoving reports whether the result, which is drawn, may change at the next step.
func (in *Instance) isMoving() bool {
	e := in.drawing.emitter
	return in.timeDependent && !in.paused && (e == nil || !e.isIdle())
}
