//go:build amd64 || arm64 || wasm

package kernel

import (
	"unsafe"

	"github.com/go-gl/mathgl/mgl32"
)

type (
	skinAssembly  func(dst, vertices, weights, joints, palette *byte, blocks int)
	morphAssembly func(vertices, deltas, blocks *byte, count int, weight float32)
)

// vectorSet joins one instruction set's skinning to the posing kernels, of which an architecture has only one version.
func vectorSet(name string, skin, stream, skinNormals, streamNormals skinAssembly, morph morphAssembly) *Set {
	return &Set{
		Name: name, skin: skinWith(skin), stream: skinWith(stream), fence: storeFence,
		skinNormals: skinWith(skinNormals), streamNormals: skinWith(streamNormals),
		mix: layerWith(mixVector), add: layerWith(addVector),
		morph: func(vertices, deltas []Block, blocks []uint32, weight float32) {
			morph(dataPointer(vertices), dataPointer(deltas), dataPointer(blocks), len(blocks), weight)
		},
		lerp: func(dst, from, to []Locals, t float32) {
			lerpVector(dataPointer(dst), dataPointer(from), dataPointer(to), len(dst), t)
		},
		compose: func(dst []mgl32.Mat4, locals []Locals) {
			composeVector(dataPointer(dst), dataPointer(locals), len(locals))
		},
		chain: func(world, locals []mgl32.Mat4, links []link) {
			chainVector(dataPointer(world), dataPointer(locals), dataPointer(links), len(links))
		},
		pose: func(palette, world []mgl32.Mat4, t *Tree, locals []Locals, scratch *Scratch) {
			poseVector(dataPointer(palette), dataPointer(world), dataPointer(scratch.corners[:]), dataPointer(scratch.affines), dataPointer(locals),
				dataPointer(t.links), dataPointer(t.inverseBinds), dataPointer(t.joints), dataPointer(t.Boxes.boxes),
				len(locals), len(t.links), len(t.joints), len(t.Boxes.boxes))
		},
		enclose: func(corners *[2]mgl32.Vec4, world []mgl32.Mat4, boxes []box) {
			encloseVector(dataPointer(corners[:]), dataPointer(world), dataPointer(boxes), len(boxes))
		},
	}
}

func dataPointer[T any](s []T) *byte { return (*byte)(unsafe.Pointer(unsafe.SliceData(s))) }

func skinWith(kernel skinAssembly) skinFunc {
	return func(dst []Posed, vertices []Block, weights []Row, joints []uint32, palette []mgl32.Mat4) {
		kernel(dataPointer(dst), dataPointer(vertices), dataPointer(weights), dataPointer(joints), dataPointer(palette), len(dst))
	}
}

func layerWith(kernel func(dst, src, base, mask *byte, groups int, weight float32)) layerFunc {
	return func(dst, src, base []Locals, mask []Mask, weight float32) {
		kernel(dataPointer(dst), dataPointer(src), dataPointer(base), dataPointer(mask), len(dst), weight)
	}
}
