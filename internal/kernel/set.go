package kernel

import (
	"fmt"
	"os"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
)

// A Set is the kernels for one instruction set.
type Set struct {
	Name string

	skin, stream skinFunc
	// skinNormals and streamNormals write only the normals, from a normal palette.
	skinNormals, streamNormals skinFunc

	fence    func()
	morph    morphFunc
	mix, add layerFunc
	lerp     func(dst, from, to []Locals, t float32)
	compose  func(dst []mgl32.Mat4, locals []Locals)
	chain    func(world, locals []mgl32.Mat4, links []link)
	enclose  func(corners *[2]mgl32.Vec4, world []mgl32.Mat4, boxes []box)
	// pose is compose, chain, the products with the inverse bind matrices, and enclose.
	pose func(palette, world []mgl32.Mat4, t *Tree, locals []Locals, scratch *Scratch)
}

type (
	skinFunc  func(dst []Posed, vertices []Block, weights []Row, joints []uint32, palette []mgl32.Mat4)
	morphFunc func(vertices, deltas []Block, blocks []uint32, weight float32)
	layerFunc func(dst, src, base []Locals, mask []Mask, weight float32)
)

var portable = &Set{
	Name: "go", skin: skinGo, stream: skinGo, skinNormals: skinNormalsGo, streamNormals: skinNormalsGo,
	fence: func() {}, morph: morphGo, mix: mixGo, add: addGo,
	lerp: lerpGo, compose: composeGo, chain: chainGo, enclose: encloseGo, pose: poseGo,
}

// Sets lists what this processor can run, fastest first.
var Sets = append(vectorSets(), portable)

// Choose returns the set that SINEW_KERNEL names, or the fastest when it is unset.
func Choose() (*Set, error) {
	name := os.Getenv("SINEW_KERNEL")
	var names []string
	for _, set := range Sets {
		if name == "" || name == set.Name {
			return set, nil
		}
		names = append(names, set.Name)
	}
	return nil, fmt.Errorf("SINEW_KERNEL is %q, expected one that this processor supports: %s", name, strings.Join(names, ", "))
}
