package main

import (
	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems/procgen"
)

// newFlame returns the emitter of the flame with this index, which rises about height metres from base.
func newFlame(index int, base mgl32.Vec3, height float32) sinew.Item {
	graph := procgen.Op("sim.particles", procgen.Inputs{
		"seed": index, "rate": 90, "lifetime": []float32{0.4, 0.7}, "radius": mgl32.Vec3{0.2, 0, 0.2}, "gravity": mgl32.Vec3{0, 6, 0}, "turbulence": 2,
		"size":  []float32{0.3, 0.4, 0.24, 0.06},
		"color": []mgl32.Vec4{{2, 0.8, 0.12, 0.1}, {2, 0.5, 0.05, 0.45}, {2, 0.28, 0.02, 0.6}, {1.2, 0.08, 0, 0}},
	})
	return sinew.Item{
		ID: firstFlameID + uint64(index), Transform: &components.Transform{Position: base, Scale: components.Some(mgl32.Vec3{height, height, height})},
		Domain: &components.Domain{Graph: graph}, Sprite: &components.Sprite{AlphaMode: components.AlphaAdditive, Stretch: 0.08},
	}
}

// newSparks returns the one emitter of every hit's sparks.
func newSparks() sinew.Item {
	graph := procgen.Op("sim.particles", procgen.Inputs{
		"lifetime": []float32{0.3, 0.9}, "velocity": mgl32.Vec3{0, 2, 0}, "spread": 6, "gravity": mgl32.Vec3{0, -7, 0}, "drag": 2.5,
		"size": []float32{0.07, 0.03}, "color": []mgl32.Vec3{{20, 14, 6}, {8, 1.5, 0.2}},
	})
	return sinew.Item{ID: sparksID, Domain: &components.Domain{Graph: graph}, Sprite: &components.Sprite{AlphaMode: components.AlphaAdditive, Stretch: 0.06}}
}

// emitSparks does nothing on an engine with no GPU.
func (g *game) emitSparks(position mgl32.Vec3) error {
	if g.engine.Procgen() == nil {
		return nil
	}
	return g.engine.Procgen().Instance(sparksID).Emit(80, position)
}
