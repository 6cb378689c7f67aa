package extract

import (
	"hash/maphash"
	"unsafe"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
	"github.com/sinew/sinew/systems"
)

// hashMaterial hashes the bytes of material. Without a material shader it does not read the values, which are a third of them.
func hashMaterial(material *components.Material) uint64 {
	if material.Custom.Shader != nil {
		return hashBytes(material)
	}
	const size = unsafe.Offsetof(material.Custom)
	const _ = size + unsafe.Sizeof(material.Custom) - unsafe.Sizeof(*material) // overflows unless Custom is the last field
	return maphash.Bytes(hashSeed, (*[size]byte)(unsafe.Pointer(material))[:])
}

// updateCustomShaders sets the MaxDisplacement of an instance whose materials or model have changed, and returns its hasAnimatedShadow flag.
func updateCustomShaders(instance *scene.Instance, chunk *scene.Chunk, bit uint64, item *systems.Item) (now flags) {
	var displacement float32
	add := func(material *components.Material) {
		if material != nil && material.Custom.Shader != nil {
			shader := material.Custom.Shader
			displacement = max(displacement, shader.MaxDisplacement)
			isAnimated := shader.AnimatesCoverage || shader.AnimatesAlpha && scene.UsesAlpha(item.Mesh, item.Material)
			now |= flagIf(isAnimated && scene.MayCastShadow(item.Mesh, material), hasAnimatedShadow)
		}
	}
	add(item.Material)
	for i := 0; item.Mesh != nil && i < len(item.Mesh.Parts); i++ {
		add(item.Mesh.Parts[i].Material)
	}
	if displacement != instance.MaxDisplacement {
		instance.MaxDisplacement, chunk.Dirty.Transform = displacement, chunk.Dirty.Transform|bit
	}
	return now
}
