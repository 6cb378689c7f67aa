package raycast

import (
	"cmp"
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/resize"
	"github.com/sinew/sinew/internal/geometry/bvh"
	"github.com/sinew/sinew/internal/kernel"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// A Filter limits what a cast can hit. The zero value is no limit.
type Filter struct {
	// MaxDistance is in metres. 0 is no limit.
	MaxDistance float32
	// Layers has bit n set for the meshes and shapes whose Layer is n. 0 is all layers.
	Layers uint32
	// Ignore is the ID of an entity to skip, such as the one that shoots.
	Ignore uint64
	// IgnoreChildren also skips that entity's descendants, such as the weapon in its hand.
	IgnoreChildren bool
}

func (f *Filter) ignores(frame *scene.Frame, item *scene.Instance) bool {
	return f.Ignore != 0 && (item.ID == f.Ignore || f.IgnoreChildren && frame.HasAncestor(item, f.Ignore))
}

func (f *Filter) matchesLayer(layer uint8) bool { return f.Layers == 0 || f.Layers>>layer&1 != 0 }

// A Hit is the nearest point at which a ray, sphere or capsule meets a triangle or a shape.
type Hit struct {
	// ID is the item's, and Item its index in the frame.
	ID   uint64
	Item int
	// Part and Joint are indices in Model's Parts and Skeleton.Nodes. Joint is the one with the most weight at the point;
	// for a rigid part, the joint that is its nearest ancestor, or else its own node. For a shape, Model is nil and they are -1.
	Model       *asset.Model
	Part, Joint int
	// Distance is how far the ray went, or the sphere or capsule moved.
	Distance float32
	// Point and Normal are in world space. Normal is the geometric normal, of unit length, on the side that the ray came from.
	// For a sphere or capsule, Point is the contact on the surface, and Normal points from there to its centre or axis.
	Point, Normal mgl32.Vec3
	// Depth is how far a sphere or capsule overlaps the surface at its start. Moving it that far along Normal separates them.
	Depth float32
}

// JointName returns the name of the hit's joint. It is empty for a shape or a miss.
func (h Hit) JointName() string {
	if h.Model == nil {
		return ""
	}
	return h.Model.Skeleton.Nodes[h.Joint].Name
}

// PartName returns the name of the hit's part. It is empty for a shape or a miss.
func (h Hit) PartName() string {
	if h.Model == nil {
		return ""
	}
	return h.Model.Parts[h.Part].Name
}

// A Caster contains scratch memory for one goroutine's casts. The zero value is ready.
type Caster struct {
	skinner    kernel.Skinner
	candidates []candidate
	clusters   []clusterCandidate
	vertices   asset.Vertices
	skinned    []bool // which spans of the current item are in vertices

	box     asset.Bounds
	corners [2]mgl32.Vec4

	origin, direction mgl32.Vec3
	sweep             sweep
	item              *scene.Instance
	pose              *asset.Pose // the exact one of item
	itemIndex         int
	index             *index
	limit             float64
	best              intersection
}

func (c *Caster) isSweep() bool { return c.sweep.radius > 0 }

type candidate struct {
	item     int
	distance float64
}

type clusterCandidate struct {
	index    int
	distance float64
	box      asset.Bounds
}

// An intersection is the nearest hit so far.
type intersection struct {
	item, part int
	corners    [3]uint32
	positions  [3]mgl32.Vec3 // in the part's space
	u, v       float64
	normal     mgl32.Vec3 // of a sweep, or of a shape, whose part is -1
	point      point      // of a sweep
	depth      float64
}

// Cast finds what a ray hits in a frame that animation has posed. Hidden meshes, parts and shapes, and domains, are passed through.
// The direction may have any length; a ray that is NaN or has no direction hits nothing.
func (c *Caster) Cast(frame *scene.Frame, worldRay systems.Ray, filter Filter) (Hit, bool) {
	c.origin, c.direction = worldRay.Origin, worldRay.Direction.Normalize()
	if sum := c.origin.Len() + c.direction.Len(); sum-sum != 0 || !(filter.MaxDistance >= 0) {
		return Hit{}, false
	}
	c.limit, c.sweep = cmp.Or(float64(filter.MaxDistance), math.Inf(1)), sweep{}
	if !c.searchFrame(frame, &filter) {
		return Hit{}, false
	}
	return c.buildHit(frame), true
}

// searchFrame sets best to the nearest hit within limit, and reports whether there is one.
func (c *Caster) searchFrame(frame *scene.Frame, filter *Filter) bool {
	c.best, c.candidates = intersection{item: -1}, c.candidates[:0]
	r := c.newWorldRay()
	for i := range frame.Chunks {
		chunk := &frame.Chunks[i]
		if _, ok := r.intersectBox(&chunk.HitBounds, c.limit); !ok && chunk.IsStatic() {
			continue
		}
		for slot := range scene.Slots(i, chunk.Occupied) {
			item := &frame.Instances[slot]
			box := &item.Bounds
			if chunk.Colliders&scene.Bit(slot) != 0 {
				box = &item.HitBounds
			}
			distance, ok := r.intersectBox(box, c.limit)
			if ok && !item.Hidden && !item.Pending && (hasMesh(item, filter) || hasShape(item, filter)) && !filter.ignores(frame, item) {
				c.candidates = append(c.candidates, candidate{slot, distance})
			}
		}
	}
	slices.SortFunc(c.candidates, func(a, b candidate) int {
		return cmp.Or(cmp.Compare(a.distance, b.distance), cmp.Compare(frame.Order[a.item], frame.Order[b.item]))
	})
	for _, candidate := range c.candidates {
		if candidate.distance > c.limit {
			break
		}
		// Of equally distant hits the last item's wins, whatever the order of their bounds, which depend on the camera.
		previous, previousLimit := c.best, c.limit
		if c.item, c.itemIndex = &frame.Instances[candidate.item], candidate.item; hasShape(c.item, filter) {
			c.searchShape()
		}
		if hasMesh(c.item, filter) {
			c.pose = frame.GetExactPose(candidate.item)
			c.searchItem()
		}
		if c.limit == previousLimit && c.best.depth == previous.depth && previous.item >= 0 && frame.Order[previous.item] > frame.Order[c.best.item] {
			c.best = previous
		}
	}
	c.item, c.pose, c.index = nil, nil, nil
	return c.best.item >= 0
}

func hasMesh(item *scene.Instance, filter *Filter) bool {
	return item.Model != nil && item.Domain == nil && filter.matchesLayer(item.Layer)
}

func hasShape(item *scene.Instance, filter *Filter) bool {
	return item.Shape != nil && !item.ShapeCopy.Bounds().Empty() && filter.matchesLayer(item.ShapeCopy.Layer)
}

func (c *Caster) searchItem() {
	model := c.item.Model
	if c.index = getIndex(model); c.skinner.Set == nil {
		c.skinner.Set = kernel.Sets[0]
	}
	if len(c.vertices) < model.DeformedBlocks {
		c.vertices = kernel.AllocateAligned[asset.VertexBlock](model.DeformedBlocks)
	}
	c.skinned = resize.Uninitialized(c.skinned, len(model.Rig.Spans))
	clear(c.skinned)
	if r, ok := c.newLocalRay(&c.item.Matrix); ok && c.pose == &model.Rest {
		r.search(c.index.parts, &c.limit, c.searchPart)
		return
	}
	for part := range model.Parts {
		c.searchPart(part)
	}
}

func (c *Caster) searchPart(index int) {
	if _, visible := c.item.Part(index); !visible {
		return
	}
	model, pose := c.item.Model, c.pose
	part := &model.Parts[index]
	primitive, matrix := &model.Primitives[part.Primitive], c.item.Matrix.Mul4(*pose.PartMatrix(part))
	r, ok := c.newLocalRay(&matrix)
	vertices, toWorld := model.Vertices, (*mgl32.Mat4)(nil)
	if primitive.Deformed {
		vertices = c.vertices
	}
	triangles := bvh.GetTriangles(model, primitive)
	test := func(triangle int) { c.testTriangle(&r, index, vertices, triangles.Corners(triangle), toWorld) }
	if c.isSweep() {
		test = func(triangle int) { c.sweepTriangle(index, vertices, triangles.Corners(triangle), &matrix) }
	}
	switch {
	case !ok:
		// The matrix is singular, so transform each triangle to world space instead.
		r, toWorld = c.newWorldRay(), &matrix
		for span := range model.Rig.Spans {
			c.skin(span)
		}
		for triangle := range primitive.IndexCount / 3 {
			test(triangle)
		}
	case primitive.Deformed:
		c.searchClusters(&r, part, &matrix, test)
	default:
		r.search(c.index.primitives[part.Primitive].triangles, &c.limit, test)
	}
}

func (c *Caster) searchClusters(r *ray, part *asset.Part, matrix *mgl32.Mat4, test func(triangle int)) {
	pose := c.pose
	// Morph targets displace a vertex by at most this in model space. margin is that bound in the part's space.
	displacement := c.item.Model.Rig.ComputeMorphMargin(pose.Nodes, pose.Palette, pose.MorphWeights)
	margin := kernel.Inverse(pose.PartMatrix(part)).Abs().Mul3x1(mgl32.Vec3{displacement, displacement, displacement})
	clusters := c.index.primitives[part.Primitive].clusters
	c.clusters = c.clusters[:0]
	for i := range clusters {
		c.skinner.Bounds((*kernel.Box)(&c.box), &clusters[i].boxes, pose.Palette, &c.corners)
		if displacement > 0 {
			c.box = asset.Bounds{Min: c.box.Min.Sub(margin), Max: c.box.Max.Add(margin)}
		}
		if distance, ok := r.intersectBox(&c.box, c.limit); ok {
			c.clusters = append(c.clusters, clusterCandidate{i, distance, c.box})
		}
	}
	// Near ones first, since a hit lowers the limit for the rest.
	slices.SortStableFunc(c.clusters, func(a, b clusterCandidate) int { return cmp.Compare(a.distance, b.distance) })
	for i := range c.clusters {
		candidate := &c.clusters[i]
		if _, ok := r.intersectBox(&candidate.box, c.limit); !ok || c.missesBox(&candidate.box, matrix) {
			continue
		}
		cluster := &clusters[candidate.index]
		for _, span := range cluster.spans {
			c.skin(span)
		}
		for _, triangle := range cluster.triangles {
			test(int(triangle))
		}
	}
}

func (c *Caster) skin(index int) {
	if span := &c.item.Model.Rig.Spans[index]; !c.skinned[index] {
		// A hit's normal comes from the positions, so the normal palette is not needed.
		c.skinner.Skin(c.vertices[span.First:], span, c.pose.Palette, nil, c.pose.MorphWeights)
		c.skinned[index] = true
	}
}

// testTriangle records a triangle's intersection if it is the nearest so far. matrix, if set, transforms it to the ray's space.
func (c *Caster) testTriangle(r *ray, part int, vertices asset.Vertices, corners *[3]uint32, matrix *mgl32.Mat4) {
	first, second, third := loadPoint(vertices, corners[0]), loadPoint(vertices, corners[1]), loadPoint(vertices, corners[2])
	if matrix != nil {
		first, second, third = first.transform(matrix), second.transform(matrix), third.transform(matrix)
	}
	if distance, u, v, ok := r.intersectTriangle(first, second, third); ok && distance <= c.limit {
		c.limit, c.best = distance, intersection{item: c.itemIndex, part: part, corners: *corners, positions: bvh.Positions(vertices, corners), u: u, v: v}
	}
}

// faceForward returns normal with unit length, flipped to face the ray's origin.
func (c *Caster) faceForward(normal mgl32.Vec3) mgl32.Vec3 {
	if normal.Dot(c.direction) > 0 {
		normal = normal.Mul(-1)
	}
	return normal.Normalize()
}

// computeNormal returns a world-space normal of the surface that the ray hit, of any length and on either side.
func (c *Caster) computeNormal(frame *scene.Frame) mgl32.Vec3 {
	best, item := &c.best, &frame.Instances[c.best.item]
	if best.part < 0 {
		return best.normal
	}
	linear := item.Matrix.Mul4(*frame.GetExactPose(best.item).PartMatrix(&item.Model.Parts[best.part])).Mat3()
	edge := func(corner int) mgl32.Vec3 {
		return linear.Mul3x1(best.positions[corner].Sub(best.positions[0])).Normalize()
	}
	return edge(1).Cross(edge(2))
}

func (c *Caster) buildHit(frame *scene.Frame) Hit {
	best, item := &c.best, &frame.Instances[c.best.item]
	model := item.Model
	hit := Hit{ID: item.ID, Item: int(frame.Order[best.item]), Part: best.part, Joint: -1, Distance: float32(c.limit)}
	if c.isSweep() {
		hit.Point, hit.Normal, hit.Depth = best.point.toVec3(), best.normal, float32(best.depth)
	} else {
		hit.Point, hit.Normal = c.origin.Add(c.direction.Mul(hit.Distance)), c.faceForward(c.computeNormal(frame))
	}
	if best.part < 0 {
		return hit
	}
	part := &model.Parts[best.part]
	hit.Model, hit.Joint = model, part.Node
	if part.Skinned {
		barycentrics := [3]float32{float32(1 - best.u - best.v), float32(best.u), float32(best.v)}
		hit.Joint = model.Rig.Tree.JointNode(getIndex(model).findDominantJoint(&best.corners, barycentrics))
		return hit
	}
	for node := part.Node; node >= 0; node = model.Skeleton.Nodes[node].Parent {
		if _, isJoint := slices.BinarySearch(model.Skeleton.Joints, node); isJoint {
			hit.Joint = node
			break
		}
	}
	return hit
}
