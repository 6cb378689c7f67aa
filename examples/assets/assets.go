package assets

import "embed"

// FS contains figure.glb: a figure 1.7 m tall that faces +Z, with the clips Idle, Walk, Run, Wave and Swing.
//
//go:embed figure.glb
var FS embed.FS
