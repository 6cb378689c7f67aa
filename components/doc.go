// Package components contains the plain data that describes an entity. A component has no GPU handle, is safe to copy or
// move, needs no clean-up, and is useful at its zero value. They work in package ecs or in a game's own storage.
//
//   - Position an entity: [Transform], [LookAt], [Facing]; [Parent] to follow an entity or a joint.
//   - Replace a default, with any value including zero: [Some], [Float].
//   - Draw a model: [Mesh], and [Material] to override its materials.
//   - Shade it with WGSL of your own: [CustomShader].
//   - Draw a ray-marched signed distance field (SDF): [Shape].
//   - Draw a billboard, or one on each particle: [Sprite].
//   - Play its clips: [Animator].
//   - Simulate points on the GPU: [Domain].
//   - View and light the scene: [Camera], [Orbit], [Light], [Environment].
//   - Post-process the image: [ToneMap], [Bloom], [Fog], [AmbientOcclusion], [Outline], [PostEffect].
package components
