// Command sample shows how a game uses Sinew: a crowd of skinned characters in a park, with an army round it and a flock of birds above.
//
// Read main.go for the loop, scene.go for the world, crowd.go for animated models, flock.go for a compute shader drawn
// as instances, army.go for instances that each have a pose, statue.go for glass and shapes, and park.go for models created from Go slices.
package main
