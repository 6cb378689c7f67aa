// Package sdf describes a shape as the signed distance field (SDF) that shape.wgsl draws and that rays are cast against.
//
// Get a shape's [Primitive]: [NewPrimitive].
package sdf
