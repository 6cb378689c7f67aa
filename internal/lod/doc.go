// Package lod builds a model's levels of detail. Each level is a model of its own, which the original's pose skins.
// [GetBuilder] builds them once, in the background or at once.
package lod
