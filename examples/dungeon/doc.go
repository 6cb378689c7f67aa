// Command dungeon is a top-down night level: take the sword, and defeat the enemies to light the seal on the floor.
//
//	go run ./examples/dungeon                            # WASD, space; tab for debug lines
//	go run ./examples/dungeon --out F.png --frames 30    # plays a script, with no window
//
// All models and textures but the figure are generated in code.
//
//   - Set up fog, bloom, ambient occlusion, the tone map and a post shader: game.configureEnvironment.
//   - Add a light that walls block: level.addFlame.
//   - Write material shaders: the shaders directory. game.updateEnemy animates one entity's value.
//   - Collide with geometry that is not drawn: level.addCollider and game.moveActor.
//   - Cast a ray or a sphere that ignores the hero and the sword: game.updateEnemy and game.updateHero.
//   - Take one part of a model as a model: loadResources.
//   - Emit flames and hit sparks as particles: effects.go.
//   - Draw an additive, unlit decal: newAdditiveMaterial.
//   - Draw a minimap with a second camera: minimap.go.
//   - Update a texture: paintSeal.
//   - Draw text in a font of your own, and debug lines: hud.go.
package main
