// Package skinning is the second system of a frame: it turns poses into vertices, on all cores, in memory that it is
// handed. It needs no GPU. The engine runs it, through [System].
//
//   - Get an entity's posed triangles: [Surface], from the engine's Surfaces method.
package skinning
