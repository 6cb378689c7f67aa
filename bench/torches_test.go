package bench

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
)

// torchScene has all of its lights in view.
var torchScene = frameScene{"torches", mgl32.Vec3{0, 52, 24}, mgl32.Vec3{}, addTorches}

// addTorches adds 16 × 8 rooms with doorways, a pillar and a shadow-casting point light in each, and 30 characters. The
// lights reach into the neighbouring rooms, so each character is in the maps of several.
func addTorches(b *sceneBuilder) {
	const columnCount, rowCount, characterCount, side, height, thickness, doorWidth = 16, 8, 30, 4, 2.5, 0.3, 1.2
	const wallLength = side - doorWidth
	getCenter := func(room int) mgl32.Vec3 {
		return mgl32.Vec3{float32(room%columnCount) - (columnCount-1)/2.0, 0, float32(room/columnCount) - (rowCount-1)/2.0}.Mul(side)
	}
	wallX, wallZ, pillar := asset.Box(wallLength, height, thickness), asset.Box(thickness, height, wallLength), asset.Box(0.4, height, 0.4)
	b.addFloor(2 * columnCount * side)
	for room := range columnCount * rowCount {
		center := getCenter(room)
		b.addMesh(wallX, components.Transform{Position: center.Add(mgl32.Vec3{-doorWidth / 2, height / 2, -side / 2})})
		b.addMesh(wallZ, components.Transform{Position: center.Add(mgl32.Vec3{-side / 2, height / 2, -doorWidth / 2})})
		b.addMesh(pillar, components.Transform{Position: center.Add(mgl32.Vec3{0.6, height / 2, -0.7})})
		b.addPointLight(center.Add(mgl32.Vec3{-0.9, 1.8, -1.2}), 8, 5, false)
	}
	character := b.loadModel(cesiumMan.file)
	for _, room := range b.random.Perm(columnCount * rowCount)[:characterCount] {
		b.addCharacter(character, "", b.newRandomTransform(getCenter(room).Add(mgl32.Vec3{b.random.Float32() - 0.5, 0, b.random.Float32()}), 1.2))
	}
}
