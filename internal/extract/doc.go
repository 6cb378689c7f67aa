// Package extract copies a game's entities into stable slots of a scene.Store, and sets the dirty bits of those that changed.
// Games write components in place, so each is compared in every frame. That happens here, and nowhere downstream.
package extract
