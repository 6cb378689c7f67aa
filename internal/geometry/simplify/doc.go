// Package simplify reduces a triangle mesh to a chain of levels by quadric edge collapse, and orders indices for the
// vertex cache.
//
//   - Build every level of a mesh in one run: [BuildChain].
//   - Reorder triangles for the post-transform vertex cache: [OptimizeVertexCache].
//
// Edges collapse on the mesh welded by position. Normals and surface attributes (UVs and colours) are indexed
// separately for each triangle corner, and are interpolated only along an edge on which they are continuous, so no
// triangle ever spans two UV charts. Each level is then corrected for coverage and colour, and its error is measured
// against samples of the input. Equal input gives equal output.
package simplify
