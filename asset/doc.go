// Package asset contains the data that entities share: models, clips, textures, fonts, shaders and procgen graphs.
// Assets contain no GPU handles and are immutable once created, so any goroutine may read them.
// The one exception, [Texture.Update], is synchronized.
//
//   - Read a model from a file: package loaders.
//   - Create a simple one: [Box], [Sphere], [Plane].
//   - Create one from Go slices: [FromGeometry], or [NewModel] for several parts, skins and clips.
//   - Take one part of a model as a model of its own: [Model.ExtractPart].
//   - Create a texture from an image: [NewTexture]. Change its pixels: [Texture.Update].
//   - Create a texture that a camera draws into: [NewRenderTarget].
//   - Inspect a model: [Model.Clip], [Skeleton.Find], [Model.Parts], [Model.Bounds].
package asset
