// Package animation is the first system of a frame: it plays each item's components.Animator, and gives every item its
// pose, its matrix and its bounds. It needs no GPU. The engine runs it, through [System].
//
//   - Set joints between sampling and skinning: [Pose].
//   - Update distant characters less often: [Distant].
package animation
