// Package loaders reads assets from files. It needs no GPU and never uses the network.
//
//   - Read a .glb or .gltf model from an [io/fs.FS], such as an embed.FS: [GLTF].
//   - Read one from a path on disk: [GLTFFile].
//   - Select a scene, skip textures or bound memory: [Scene], [SkipImages], [MemoryLimit].
//   - Distinguish errors: [ErrNotGLTF], [ErrUnsupported], [ErrTooLarge].
//   - List what was ignored: the model's Warnings.
//   - Read an image, such as an .hdr environment: [Texture].
//   - Read a .ttf or .otf font: [Font].
//   - Read a shader: [ComputeShader], [MaterialShader], [PostShader].
package loaders
