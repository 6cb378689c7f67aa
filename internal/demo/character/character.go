package character

import "embed"

// FS contains [File] and [CoarseFile].
//
//go:embed character.glb coarse.glb
var FS embed.FS

// The files in [FS]. CoarseFile is the same figure, joints and clips with far fewer triangles, for use as a distant LOD.
const (
	File       = "character.glb"
	CoarseFile = "coarse.glb"
)

// The speeds along +Z, in metres per second, at which the planted foot of Walk and Run is stationary on the ground.
const (
	WalkSpeed = 1.2
	RunSpeed  = 3.2
)
