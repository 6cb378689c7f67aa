// Package character embeds Sinew's own skinned figure, for the sample, examples, tests and benchmarks. Read [File] from
// [FS] with the glTF loader.
//
// The figure is one closed surface, 1.7 m tall, facing +Z with its feet at y = 0.
//
//   - Parts, each with a material of its name: Skin, Hair, Shirt, Trousers, Shoes and Trim.
//     Vertex colours add shading and the face.
//   - Joints: Root, Hips, Spine, Chest, Neck and Head; with .L or .R, Shoulder, UpperArm, LowerArm, Hand, UpperLeg,
//     LowerLeg, Foot and Toes. A limb runs along its joint's -Y. A hand closes around a line along Z, 9 cm down its -Y.
//   - Clips, all of which loop: Idle, Walk, Run, Wave and Swing. Walk and Run stay in place, and land the left foot at
//     the start and the right halfway. Wave and Swing use the right arm, and also suit a layer from Spine up.
package character

// Fused multiply-add changes the last bits, and through them the mesh. With it disabled, every
// processor writes the same files.
//go:generate go run -gcflags=all=-d=fmahash=qn ./generate

// The examples are for copying into other modules, which cannot import this package.
//go:generate cp character.glb ../../../examples/character/character.glb
//go:generate cp character.glb ../../../examples/army/soldier.glb
//go:generate cp coarse.glb ../../../examples/first/figure.glb
//go:generate cp coarse.glb ../../../examples/assets/figure.glb
