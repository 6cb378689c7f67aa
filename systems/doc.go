// Package systems contains the types that a game and the systems exchange in a frame. The systems themselves are the packages
// below this one: the engine runs them, and they do not import one another.
//
//   - Describe an entity: [Item].
//   - Convert between world and screen space: [View.Project], [View.Ray].
//   - Draw in 2D over the scene: [Overlay], and [Overlay.WithFont] for a font of your own.
//   - Draw lines in the scene: [DebugLines].
//   - Receive an animation event: [Event].
package systems
