// Package bvh builds bounding volume hierarchies (BVH) for ray queries, on the CPU and in glass: [New] over any boxes, and [Triangles.Tree] over a mesh.
package bvh
