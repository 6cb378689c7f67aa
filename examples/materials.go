package examples

import "embed"

// Materials contains each example material shader as materials/NAME.materialShader.
//
//go:embed materials
var Materials embed.FS
