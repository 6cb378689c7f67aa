package animation

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/rig"
)

// A rootMotionDelta is a root motion: a rotation about Y, then an offset.
type rootMotionDelta struct {
	offset mgl64.Vec3
	yaw    float64
}

func (s rootMotionDelta) apply(point mgl64.Vec3) mgl64.Vec3 {
	if s.yaw == 0 {
		return point.Add(s.offset)
	}
	sin, cos := math.Sincos(s.yaw)
	return mgl64.Vec3{cos*point[0] + sin*point[2], point[1], cos*point[2] - sin*point[0]}.Add(s.offset)
}

// compose returns s followed by next, which is relative to the end of s.
func (s rootMotionDelta) compose(next rootMotionDelta) rootMotionDelta {
	return rootMotionDelta{s.apply(next.offset), s.yaw + next.yaw}
}

func (s rootMotionDelta) inverse() rootMotionDelta {
	return rootMotionDelta{rootMotionDelta{yaw: -s.yaw}.apply(s.offset.Mul(-1)), -s.yaw}
}

// repeat returns s composed count times, or its inverse if count is negative.
func (s rootMotionDelta) repeat(count float64) (total rootMotionDelta) {
	if count < 0 {
		s, count = s.inverse(), -count
	}
	for remaining := uint64(min(count, 1<<53)); remaining > 0; remaining, s = remaining/2, s.compose(s) {
		if remaining%2 == 1 {
			total = total.compose(s)
		}
	}
	return total
}

// A modelSpaceTransform is a node in model space.
type modelSpaceTransform struct {
	matrix   mgl32.Mat4
	rotation mgl32.Quat
}

func (parent *modelSpaceTransform) computeChild(local kernel.Local) modelSpaceTransform {
	return modelSpaceTransform{parent.matrix.Mul4(local.Matrix()), parent.rotation.Mul(local.Rotation)}
}

// A rootTransform is the part of a node's model-space transform that root motion needs in each frame.
type rootTransform struct {
	position mgl64.Vec3
	rotation mgl32.Quat
}

// computeRootTransform returns a child's transform in a pose. The rotation is most of the work, and is computed only if hasYaw is true.
func (parent *modelSpaceTransform) computeRootTransform(pose []kernel.Locals, node int, hasYaw bool) (at rootTransform) {
	m, group, lane := &parent.matrix, &pose[node/kernel.Lanes], node%kernel.Lanes
	x, y, z := group[kernel.TranslationRow][lane], group[kernel.TranslationRow+1][lane], group[kernel.TranslationRow+2][lane]
	for i := range at.position {
		at.position[i] = float64(m[i]*x + m[4+i]*y + m[8+i]*z + m[12+i])
	}
	if hasYaw {
		at.rotation = parent.rotation.Mul(kernel.Get(pose, node).Rotation)
	}
	return at
}

// A rootPath is the trajectory of one joint in one clip.
type rootPath struct {
	node       int
	start, end rootTransform
	// hasYaw is true if the clip ends facing another direction. Otherwise the rotation stays in the pose.
	hasYaw bool
	// staticParent is the joint's parent, if no track moves that.
	staticParent *modelSpaceTransform
	// siblings contains the joint and its siblings. Rigs often have the feet as siblings of the body, and they move with it.
	siblings []int
}

// sampleNode returns a node's transform in a clip, or the identity for -1.
func (p *poseEvaluator) sampleNode(c *clip, node int, time float32) modelSpaceTransform {
	if node < 0 {
		return modelSpaceTransform{mgl32.Ident4(), mgl32.QuatIdent()}
	}
	parent := p.sampleNode(c, p.model.Skeleton.Nodes[node].Parent, time)
	c.sample(p.Set, p.single[:], node/kernel.Lanes, time)
	return parent.computeChild(kernel.Get(p.single[:], node%kernel.Lanes))
}

// sampleRoot returns the transform of a path's joint, and of its parent, which is valid until the next call.
func (p *poseEvaluator) sampleRoot(c *clip, path *rootPath, time float32) (at rootTransform, parent *modelSpaceTransform) {
	if parent = path.staticParent; parent == nil {
		p.rootParent = p.sampleNode(c, p.model.Skeleton.Nodes[path.node].Parent, time)
		parent = &p.rootParent
	}
	c.sample(p.Set, p.single[:], path.node/kernel.Lanes, time)
	return parent.computeRootTransform(p.single[:], path.node%kernel.Lanes, path.hasYaw), parent
}

// findRootMotionJoint returns the node with the most descendants among those that any clip translates, or else rotates, or -1.
// One choice for all clips keeps an action that only leans the hips from moving a rig that has a root bone.
func findRootMotionJoint(model *asset.Model) int {
	return rig.Derive(model.Rig, model, func() int {
		for _, path := range []asset.Path{asset.Translation, asset.Rotation} {
			best, maxSize := -1, 0
			for _, clip := range model.Clips {
				for i := range clip.Tracks {
					if clip.Tracks[i].Node >= len(model.Skeleton.Nodes) {
						break // The game appended another model's clip, which Model.Clip rejects.
					}
					t := newTrack(&clip.Tracks[i])
					if size := model.Skeleton.SubtreeEnd(t.Node) - t.Node; t.Path == path && size > maxSize && t.changes(model) {
						best, maxSize = t.Node, size
					}
				}
			}
			if best >= 0 {
				return best
			}
		}
		return -1
	})
}

// changes reports whether a track changes by more than an exporter's rounding.
func (t track) changes(model *asset.Model) bool {
	threshold := 1e-4
	if parent := model.Skeleton.Nodes[t.Node].Parent; t.Path == asset.Translation && parent >= 0 {
		threshold /= float64(model.Rest.Nodes[parent].Col(0).Len())
	}
	for key := range t.Times {
		for i, x := range t.value(key) {
			if math.Abs(float64(x-t.value(0)[i])) > threshold {
				return true
			}
		}
	}
	return false
}

// A rootRemoval specifies the root motion to remove from a clip's poses. The zero value is none.
type rootRemoval struct {
	path     *rootPath
	vertical bool
}

func (p *poseEvaluator) findRootRemoval(c *clip) rootRemoval {
	if root := &p.item.Animator.Root; root.Mode != components.RootInPose {
		return rootRemoval{p.findRootPath(c), root.Vertical}
	}
	return rootRemoval{}
}

// findRootPath returns nil if the model has no root motion joint.
func (p *poseEvaluator) findRootPath(c *clip) *rootPath {
	node := findRootMotionJoint(p.model)
	ok := node >= 0
	if name := p.item.Animator.Root.Joint; name != "" {
		node, ok = p.findJoint(name)
	}
	if !ok {
		return nil
	}
	if path := c.roots[node].Load(); path != nil {
		return path
	}
	nodes, parent := p.model.Skeleton.Nodes, p.sampleNode(c, p.model.Skeleton.Nodes[node].Parent, 0)
	path := &rootPath{node: node, hasYaw: true, staticParent: &parent}
	for ancestor := nodes[node].Parent; ancestor >= 0; ancestor = nodes[ancestor].Parent {
		if c.moved[ancestor] {
			path.staticParent = nil
		}
	}
	path.start, _ = p.sampleRoot(c, path, 0)
	path.end, _ = p.sampleRoot(c, path, c.Duration)
	// A clip that walks a whole circle ends as it began, having faced backwards on the way.
	halfway, _ := p.sampleRoot(c, path, c.Duration/2)
	const minYaw = math.Pi / 180
	path.hasYaw = math.Abs(path.computeDelta(&path.end, false).yaw) > minYaw ||
		math.Abs(path.computeDelta(&halfway, false).yaw) > 3*math.Pi/4 && isUpright(&halfway, &path.start)
	for i := range nodes {
		if nodes[i].Parent == nodes[node].Parent {
			path.siblings = append(path.siblings, i)
		}
	}
	c.roots[node].CompareAndSwap(nil, path) // Pose caches compare paths by address.
	return c.roots[node].Load()
}

// isUpright reports whether a joint has tilted by less than a right angle since start, which distinguishes a yaw from a somersault.
func isUpright(at, start *rootTransform) bool {
	return at.rotation.Mul(start.rotation.Conjugate()).Rotate(mgl32.Vec3{0, 1, 0})[1] > 0
}

// computeDelta returns the motion of the joint from its start to at.
func (path *rootPath) computeDelta(at *rootTransform, vertical bool) (s rootMotionDelta) {
	if path.hasYaw {
		rotation := at.rotation.Mul(path.start.rotation.Conjugate())
		s.yaw = math.Remainder(2*math.Atan2(float64(rotation.V[1]), float64(rotation.W)), 2*math.Pi)
	}
	if s.offset = at.position.Sub(s.apply(path.start.position)); !vertical {
		s.offset[1] = 0
	}
	return s
}

func toVec32(v mgl64.Vec3) mgl32.Vec3 { return mgl32.Vec3{float32(v[0]), float32(v[1]), float32(v[2])} }

func createYawRotation(radians float32) mgl32.Quat {
	return mgl32.QuatRotate(radians, mgl32.Vec3{0, 1, 0})
}

// accumulateRootMotion adds a clip's weighted root motion over the interval s, whose unit of time is scale seconds, to the animator's.
func (p *poseEvaluator) accumulateRootMotion(c *clip, path *rootPath, s *playbackInterval, scale float64, weight float32) {
	root := &p.item.Animator.Root
	if s.rate == 0 {
		return
	}
	var ends [2]rootMotionDelta
	for i, clock := range [...]float64{s.from, s.to} {
		at, _ := p.sampleRoot(c, path, float32(s.mirrorPingPongTime(clock)*scale))
		ends[i] = path.computeDelta(&at, root.Vertical)
	}
	moved := ends[0].inverse()
	if s.mode == components.Loop && s.loopCount != 0 {
		moved = moved.compose(path.computeDelta(&path.end, root.Vertical).repeat(s.loopCount))
	}
	moved = moved.compose(ends[1])
	root.Moved = root.Moved.Add(toVec32(moved.offset).Mul(weight))
	root.Turned += weight * float32(math.Remainder(moved.yaw, 2*math.Pi))
}

// removeRootMotion removes a clip's root motion from its sampled pose, which contains the groups from first on.
func (p *poseEvaluator) removeRootMotion(pose []kernel.Locals, first int, clip *weightedClip) {
	path := clip.root.path
	at, parent := p.sampleRoot(clip.clip, path, clip.time)
	inverse, toParent := path.computeDelta(&at, clip.root.vertical).inverse(), kernel.Inverse(&parent.matrix)
	shift := toParent.Mul3x1(toVec32(inverse.offset))
	for _, node := range path.siblings {
		if node -= first * kernel.Lanes; node < 0 || node >= len(pose)*kernel.Lanes {
			continue
		}
		if inverse.yaw != 0 {
			at, local := parent.computeRootTransform(pose, node, true), kernel.Get(pose, node)
			shift = toParent.Mul3x1(toVec32(inverse.apply(at.position).Sub(at.position)))
			local.Rotation = parent.rotation.Conjugate().Mul(createYawRotation(float32(inverse.yaw))).Mul(at.rotation)
			kernel.Put(pose, node, local)
		}
		for axis := range shift {
			pose[node/kernel.Lanes][kernel.TranslationRow+axis][node%kernel.Lanes] += shift[axis]
		}
	}
	p.hashPoseInput(uint32(path.node), boolToUint32(clip.root.vertical))
}

// applyRootMotion moves a transform by the frame's root motion.
func applyRootMotion(t *components.Transform, root *components.RootMotion) {
	t.Position = mgl32.TransformCoordinate(root.Moved, t.Matrix())
	if root.Turned != 0 {
		t.Rotation = t.Rotation.Normalize().Mul(createYawRotation(root.Turned))
	}
}
