// Package scenetest builds frames for tests that run a system without an engine.
package scenetest
