package lighting

import (
	"cmp"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/scene"
)

// defaultSun is high, in front of a model and to one side.
var defaultSun = scene.Light{
	Light:     components.Light{Color: components.Some(mgl32.Vec3{1, 0.92, 0.78}), Intensity: 2.4},
	Direction: mgl32.Vec3{-0.35, -0.75, -0.55}.Normalize(),
}

// A Collector gathers a frame's lights. The zero value is ready.
type Collector struct {
	slots  []int
	lights []scene.Light
	// entityDirectional and modelDirectional index the first shadow-casting directional lights of an entity and of a model, or are -1.
	entityDirectional, modelDirectional int
}

// Collect sets the frame's Lights, and returns the index of the one that casts shadows, or -1.
func (c *Collector) Collect(frame *scene.Frame, env *components.Environment) (shadowLight int, err error) {
	c.slots = frame.AppendInOrder(c.slots[:0], func(chunk int) uint64 { return frame.Chunks[chunk].Lights })
	c.lights, c.entityDirectional, c.modelDirectional = c.lights[:0], -1, -1
	hasDirectional := false
	for _, slot := range c.slots {
		instance := &frame.Instances[slot]
		if instance.Hidden {
			continue
		}
		first := len(c.lights)
		if light := instance.Light; light != nil {
			if light.Kind == asset.SpotLight && light.OuterAngle.Or(0) > math.Pi && err == nil {
				err = fmt.Errorf("%s: Light.OuterAngle is %v, expected radians in [0, π]", frame.Describe(slot), light.OuterAngle.Value)
			}
			if hasDirectional = hasDirectional || light.Kind == asset.DirectionalLight; light.Intensity > 0 {
				c.add(*light, instance.Matrix, slot, &c.entityDirectional)
			}
		}
		if instance.Model != nil && instance.Domain == nil && !instance.CollisionOnly {
			hasDirectional = c.addModelLights(instance, slot, env.ModelLights.Or(1)) || hasDirectional
		}
		for i := first; i < len(c.lights); i++ {
			light := &c.lights[i]
			if light.Key, light.NoShadow = uint64(i), light.NoShadow || env.NoShadows; frame.IDs[slot] != 0 {
				light.Key = frame.IDs[slot] + uint64(i-first)<<20
			}
		}
	}
	if shadowLight = c.entityDirectional; shadowLight < 0 {
		shadowLight = c.modelDirectional
	}
	if shadowLight < 0 && !hasDirectional && !env.NoSun && env.Image == nil {
		shadowLight, c.lights = len(c.lights), append(c.lights, defaultSun)
	}
	if frame.Lights = c.lights; shadowLight < 0 || env.NoShadows || env.ShadowDistance.Or(1) <= 0 || !(c.lights[shadowLight].Intensity > 0) {
		return -1, err
	}
	return shadowLight, err
}

// addModelLights takes directional lights from one entity alone, or each copy of a model would light the whole world again.
// It reports whether the model has a directional light that is under a clip's control.
func (c *Collector) addModelLights(instance *scene.Instance, slot int, scale float32) (hasDirectional bool) {
	// A model that is no larger than a lamp or a car is the fixture of its lights. A level is not.
	const maxFixtureSide = 2.5
	if scene.GetMedianSide(instance.Model.Bounds.Size()) > maxFixtureSide {
		slot = -1
	}
	skipsDirectional := c.modelDirectional >= 0
	isAnimated := instance.Model.Rig.Properties != nil && instance.Properties != nil
	for i := range instance.Model.Lights {
		from := instance.GetModelLight(i)
		isOn, isDirectional := from.Intensity > 0 && from.Color != (mgl32.Vec3{}), from.Kind == asset.DirectionalLight
		// A directional light that scale or a clip has dimmed to 0 still replaces the default one. Another that a clip has
		// turned off stays in the list, so that the later ones keep their keys.
		isListed := isOn || isAnimated
		if isDirectional {
			isListed, hasDirectional = isOn && !skipsDirectional, isAnimated
		}
		if isListed {
			c.add(components.Light{
				Kind: from.Kind, Color: components.Some(from.Color), Intensity: max(from.Intensity, 0) * scale,
				Range: from.Range, InnerAngle: from.InnerAngle, OuterAngle: components.Float(cmp.Or(from.OuterAngle, math.Pi/4)),
			}, instance.Matrix.Mul4(instance.Pose.Nodes[from.Node]), slot, &c.modelDirectional)
		}
	}
	return hasDirectional
}

func (c *Collector) add(light components.Light, matrix mgl32.Mat4, fixture int, firstDirectional *int) {
	if light.Kind == asset.DirectionalLight && !light.NoShadow && *firstDirectional < 0 {
		*firstDirectional = len(c.lights)
	}
	direction := matrix.Col(2).Vec3().Normalize().Mul(-1)
	if !(mgl32.Abs(direction.Len()-1) < 0.01) {
		direction = mgl32.Vec3{0, -1, 0}
	}
	c.lights = append(c.lights, scene.Light{Light: light, Position: matrix.Col(3).Vec3(), Direction: direction, Fixture: fixture})
}
