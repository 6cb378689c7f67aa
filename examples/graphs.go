package examples

import "embed"

// Graphs contains each example graph as NAME/NAME.lua, beside its shaders and models.
//
//go:embed flock fluid terrain traffic army/*.lua army/*.computeShader army/*.glb
var Graphs embed.FS
