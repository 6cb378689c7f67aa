package simplify

// A quadric is a weighted sum of squared distances to planes: pᵀAp + 2bᵀp + c, with A symmetric.
type quadric struct {
	xx, yy, zz, xy, xz, yz float64
	b                      vector
	c                      float64
}

// newPlaneQuadric returns the quadric of the plane through point with a unit normal.
func newPlaneQuadric(normal, point vector, weight float64) quadric {
	n, offset := normal.scale(weight), -normal.dot(point)
	return quadric{
		n.x * normal.x, n.y * normal.y, n.z * normal.z, n.x * normal.y, n.x * normal.z, n.y * normal.z,
		n.scale(offset), weight * offset * offset,
	}
}

func (q *quadric) addScaled(other *quadric, weight float64) {
	q.xx += other.xx * weight
	q.yy += other.yy * weight
	q.zz += other.zz * weight
	q.xy += other.xy * weight
	q.xz += other.xz * weight
	q.yz += other.yz * weight
	q.b = q.b.add(other.b.scale(weight))
	q.c += other.c * weight
}

// multiply returns Ap.
func (q *quadric) multiply(p vector) vector {
	return vector{q.xx*p.x + q.xy*p.y + q.xz*p.z, q.xy*p.x + q.yy*p.y + q.yz*p.z, q.xz*p.x + q.yz*p.y + q.zz*p.z}
}

func (q *quadric) evaluate(p vector) float64 {
	if value := q.multiply(p).dot(p) + 2*q.b.dot(p) + q.c; value > 0 {
		return value
	}
	return 0
}

// minimizeNearEdge returns the minimum on the edge from a to b, refined by one damped Newton step. The damping keeps
// the point on the edge in directions where the quadric is flat, so that attributes interpolated along the edge stay valid.
func (q *quadric) minimizeNearEdge(a, b vector) vector {
	const midpointBias, damping = 1e-9, 0.04
	trace, edge := q.xx+q.yy+q.zz, b.sub(a)
	gradient, edgeGradient := q.multiply(a).add(q.b), q.multiply(edge)
	bias := midpointBias*trace*edge.lengthSquared() + tiny
	t := clamp01((0.5*bias - gradient.dot(edge)) / (edgeGradient.dot(edge) + bias))
	gradient = gradient.add(edgeGradient.scale(t))

	xx, yy, zz := q.xx+damping*trace, q.yy+damping*trace, q.zz+damping*trace
	cxx, cxy, cxz := yy*zz-q.yz*q.yz, q.xz*q.yz-q.xy*zz, q.xy*q.yz-q.xz*yy
	cyy, cyz, czz := xx*zz-q.xz*q.xz, q.xy*q.xz-xx*q.yz, xx*yy-q.xy*q.xy
	step := vector{
		cxx*gradient.x + cxy*gradient.y + cxz*gradient.z,
		cxy*gradient.x + cyy*gradient.y + cyz*gradient.z,
		cxz*gradient.x + cyz*gradient.y + czz*gradient.z,
	}
	return a.add(edge.scale(t)).sub(step.scale(1 / (xx*cxx + q.xy*cxy + q.xz*cxz + tiny)))
}
