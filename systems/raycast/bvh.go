package raycast

import "github.com/sinew/sinew/internal/geometry/bvh"

// search visits the BVH's primitives that the ray may hit within limit, near to far. visit may lower limit.
func (r *ray) search(tree *bvh.Tree, limit *float64, visit func(index int)) {
	if _, ok := r.intersectBox(&tree.Nodes[0].Box, *limit); ok && len(tree.Primitives) > 0 {
		r.descend(tree, &tree.Nodes[0], limit, visit)
	}
}

func (r *ray) descend(tree *bvh.Tree, node *bvh.Node, limit *float64, visit func(index int)) {
	if node.Count > 0 {
		for _, index := range tree.Primitives[node.First:][:node.Count] {
			visit(int(index))
		}
		return
	}
	near, far := &tree.Nodes[node.First], &tree.Nodes[node.First+1]
	toNear, hitsNear := r.intersectBox(&near.Box, *limit)
	toFar, hitsFar := r.intersectBox(&far.Box, *limit)
	if hitsFar && (!hitsNear || toFar < toNear) {
		near, far, toFar, hitsNear, hitsFar = far, near, toNear, true, hitsNear
	}
	if hitsNear {
		r.descend(tree, near, limit, visit)
	}
	if hitsFar && toFar <= *limit {
		r.descend(tree, far, limit, visit)
	}
}
