// Package raycast finds what a ray, sphere or capsule hits among the meshes and shapes of a posed frame. It needs no GPU, and also hits what is outside the view frustum.
//
//   - Cast a ray: the engine's Raycast method, with a [Filter], gives a [Hit].
//   - Cast a sphere or a [Capsule]: the engine's CastSphere and CastCapsule.
//   - Move a character among walls: the engine's MoveCapsule and FindOverlap.
//   - Index a large model before the first ray needs it: [Prepare].
//
// Rigid parts are searched through a bounding volume hierarchy (BVH). For skinned ones, boxes that follow the joints select
// a few clusters of triangles, and only those are tested, after skinning into scratch memory.
package raycast
