package procgen

import (
	"bytes"
	"cmp"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/gpu"
	"github.com/sinew/sinew/internal/scene"
)

var interpolationKernel = builtinKernel{"interpolation", []gpu.BindingType{uniformBuffer, readBuffer, readBuffer, readBuffer, readBuffer, writeBuffer, readBuffer}, []string{"main"}}

// These must match interpolation.wgsl and interpolation_state.wgsl.
const (
	orientNone = iota
	orientVelocity
	orientQuaternion
	orientUp
	orientVertexNormal

	interpolationStateBytes      = scene.InterpolationStateBytes
	interpolationLiveCountOffset = 20
)

const (
	changeStep = iota
	changeReset
	changeEdit
)

// interpolationJob is InterpolationJob in interpolation.wgsl.
type interpolationJob struct {
	count, orientMode, hasID, hasVelocity uint32
	dt                                    float32
	liveCount, hasAge, mode               uint32
}

func (j *interpolationJob) getWords() []uint32 { return gpu.Slice[uint32](gpu.BytesOf(j)) }

// A drawState contains the GPU objects that draw an instance.
type drawState struct {
	// version is the result's at the last updateInterpolation, and lastStepCount is the clock at the last one after a step.
	version, lastStepCount int
	// solver is set if it is the result's only time source. Its timestep may be longer than the clock's.
	solver *nodeState
	// emitter is the result's. pool is set if that is in a shared one, which then owns and updates interpolationStates.
	emitter *emitter
	pool    *particlePool
	// poses is nil unless the points have a column for their clip, time or variant.
	poses *pointPoses
	// normals is set if the graph moves a mesh's vertices and does not update N.
	normals *nodeState
	// colorSolver is set if it creates Cd, which is not drawn until its first step.
	colorSolver *nodeState
	// columnErr and posed are the state of checkIgnoredInputs.
	columnErr error
	posed     bool
	// needsReset is true if the points have no previous state to interpolate from.
	needsReset bool
	// These are the result's.
	isInWorldSpace, hasParticles bool
	// reachedBox is the union of the measured bounds of particles.
	reachedBox asset.Bounds
	reduction  *boundsReduction
	boundsJob  boundsJob
	points     scene.Points

	resourceScope
	interpolationStates *gpu.Buffer
	kernel              *kernel
	bindings            *gpu.BindGroup
	jobUniform          uniformBlock
	job                 interpolationJob
}

func (n *node) checkDrawable(device *gpu.Device) error {
	return n.wrapNodeError(checkPointBytes(device, n.count, interpolationStateBytes, "drawing"))
}

// newDrawState inherits the interpolation state of old, which may be nil, if the solver's state was preserved.
func newDrawState(in *Instance, old *drawState) (*drawState, error) {
	s, n := in.getResultState(), in.result
	if err := n.checkDrawable(in.queue.device); err != nil {
		return nil, err
	}
	d := &drawState{
		resourceScope: resourceScope{queue: in.queue}, needsReset: true, reachedBox: asset.EmptyBounds(), emitter: s.emitter, isInWorldSpace: n.isInWorldSpace, hasParticles: n.hasParticles,
		points: scene.Points{First: s.firstRow, Count: n.count, HasDeadPoints: n.hasLiveCount},
	}
	deformed, drawnColumns := in.entity.drawsSurface(n), instanceColumns
	if deformed {
		model, err := asset.FromGeometry(n.surface.geometry())
		if err != nil {
			return nil, n.wrapNodeError(err)
		}
		d.points.Count, d.points.Model = 1, model
		drawnColumns = surfaceColumns
	}
	d.columnErr = n.checkDrawnColumns(drawnColumns)
	d.colorSolver = s.findColorSolver()
	ids, hasID := s.getStateIndices(), boolToUint(s.getStateIndices() != nil)
	ages, ageComponents := s.findColumn("age", floatType)
	velocity, velocityComponents := s.findColumn("v", vec3Type)
	scale, _ := s.findColumn(scaleColumn.name, scaleColumn.types...)
	for _, buffer := range [...]**gpu.Buffer{&ids, &ages, &velocity, &scale} {
		*buffer = cmp.Or(*buffer, s.buffers["P"]) // the placeholder, never read, for a column that is missing or of another type
	}
	orientMode, orientColumnName := n.selectOrientation(deformed)
	orientBuffer := s.buffers[cmp.Or(orientColumnName, "P")]
	if n.surface != nil && n.staleNormals && orientColumnName == "N" {
		if d.normals = newNormalsState(s); d.normals != nil {
			d.releases, orientBuffer = append(d.releases, d.normals.release), d.normals.buffers["N"]
		}
	}

	dt := in.dt
	if s.timeSource != nil && s.timeSource.isSolver() {
		d.solver, dt = s.timeSource, s.timeSource.dt
	}
	d.job = interpolationJob{uint32(n.count), orientMode, hasID, velocityComponents, float32(dt), uint32(n.count), ageComponents * boolToUint(n.hasParticles), changeReset}
	if d.pool = s.getSharedPool(); d.pool != nil {
		if d.interpolationStates = d.pool.interpolationStates; d.pool.drawnColumns == nil {
			d.pool.drawnColumns = s.newPointColumns(d.interpolationStates, false)
		}
		d.points.Columns = d.pool.drawnColumns
	} else {
		d.interpolationStates = d.newStorageBuffer("interpolation states", max(n.count, 1)*interpolationStateBytes)
		d.kernel, d.jobUniform = d.getBuiltinKernel(&interpolationKernel), d.newUniformBlock("interpolation", len(d.job.getWords()))
		d.bindings = d.bindBuffers(d.kernel.layout, d.jobUniform.buffer, s.buffers["P"], velocity, orientBuffer, ids, d.interpolationStates, ages)
		d.points.Columns = s.newPointColumns(d.interpolationStates, deformed)
	}
	d.points.StepSeconds, d.points.ColorComponents = float32(dt), d.points.Columns.ColorComponents
	d.boundsJob = boundsJob{firstRow: uint32(s.firstRow), count: uint32(n.count), scaleComponents: d.points.Columns.ScaleComponents, hasID: hasID}
	if velocityComponents != 0 {
		d.boundsJob.velocityDT = float32(dt)
	}
	if d.pool != nil && in.views[0] == in { // The pool has room for one view of each emitter.
		d.reduction = d.pool.reduction
	} else {
		d.reduction = d.newBoundsReduction(1, scale, velocity, ids, d.interpolationStates)
	}
	if !deformed {
		if d.poses = newPointPoses(s, d.interpolationStates, dt); d.poses != nil {
			d.releases = append(d.releases, d.poses.close)
		}
	}
	in.bounds.cooked = true
	if old != nil && s.hasStepped() && old.pool == nil && d.pool == nil && [3]uint32(old.job.getWords()) == [3]uint32(d.job.getWords()) { // the same count, orientation mode and point order
		d.copyBuffer(d.interpolationStates, old.interpolationStates)
		d.poses.inherit(old.poses)
		d.needsReset, d.lastStepCount = false, old.lastStepCount
	}
	in.evaluateDirtyNodes(false)
	d.updateInterpolation(in, false)
	if err := d.submit(); err != nil {
		d.close()
		return nil, n.wrapNodeError(err)
	}
	return d, nil
}

// selectOrientation returns the orientation mode of the instances, and its source column.
func (n *node) selectOrientation(deformed bool) (kind uint32, column string) {
	switch hasNormals := n.getColumnType("N") == vec3Type; {
	case deformed && hasNormals:
		return orientVertexNormal, "N"
	case n.getColumnType("orient") == vec4Type:
		return orientQuaternion, "orient"
	case n.getColumnType("v") == vec3Type:
		return orientVelocity, "v"
	case hasNormals:
		return orientUp, "N"
	}
	return orientNone, ""
}

// updateInterpolation records a change of the result in the interpolation states. stepped is false for an edit.
func (d *drawState) updateInterpolation(in *Instance, stepped bool) {
	if d.version == in.getResultState().version {
		return
	}
	mode := uint32(changeEdit)
	switch {
	case d.needsReset:
		mode = changeReset
	case stepped:
		mode, d.lastStepCount = changeStep, in.stepCount
	}
	d.version, d.needsReset = in.getResultState().version, false
	in.bounds.revision++
	d.points.Revision = in.queue.nextRevision()
	if d.normals != nil {
		d.normals.cook(in.getTime(), false)
	}
	if d.pool != nil {
		return
	}
	d.job.mode = mode
	d.updateUniforms(&d.jobUniform, d.job.getWords())
	in.getResultState().copyLiveCount(d.jobUniform.buffer, interpolationLiveCountOffset)
	d.recordDispatches(d.kernel, d.bindings, dispatch{"main", divideRoundingUp(in.result.count, workgroupSize)})
	d.poses.recordChange(mode, in.entity.crossFade)
}

// updatePoints sets the transform of the points, and the interpolation factor between the last two steps.
func (d *drawState) updatePoints(in *Instance, item *scene.Instance) {
	p, blend, colorComponents := &d.points, float32(1), d.points.ColorComponents
	switch {
	case in.paused:
	case d.solver != nil:
		blend = mgl32.Clamp(float32((d.solver.timeAccumulator+in.stepAccumulator*in.dt)/d.solver.dt), 0, 1)
	case in.timeDependent && d.lastStepCount == in.stepCount:
		blend = float32(max(in.stepAccumulator, 0))
	}
	if d.colorSolver != nil {
		colorComponents = p.Columns.ColorComponents * boolToUint(d.colorSolver.stepCount > 0)
	}
	changed := setTransform(p, item, d.isInWorldSpace)
	changed = replace(&p.Blend, blend) || changed
	if replace(&p.ColorComponents, colorComponents) || changed {
		p.Revision = in.queue.nextRevision()
	}
}

// setTransform sets the Pivot and World of the points that item draws, and reports whether they have changed.
// Like item.Matrix, World centres a Centered mesh.
func setTransform(p *scene.Points, item *scene.Instance, isInWorldSpace bool) (changed bool) {
	var x, y, z float32
	if p.Model == nil && item.Model != nil && item.Mesh.Centered {
		x, y, z = item.GetPivot().Elem()
	}
	if changed = x != p.Pivot[0] || y != p.Pivot[1] || z != p.Pivot[2]; changed {
		p.Pivot = mgl32.Vec3{x, y, z}
	}
	switch {
	case !isInWorldSpace && !bytes.Equal(gpu.BytesOf(&p.World), gpu.BytesOf(&item.Matrix)):
		p.World, changed = item.Matrix, true
	case isInWorldSpace && (changed || p.World[15] == 0):
		p.World, changed = mgl32.Translate3D(-x, -y, -z), true
	}
	return changed
}

func (d *drawState) close() {
	if d != nil {
		d.release()
	}
}
