// Package assets contains the model that the examples share.
//
// Read it: pass [FS] and "figure.glb" to loaders.GLTF.
package assets
