package benchscene

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/systems"
	"github.com/sinew/sinew/systems/animation"
)

// A Crowd contains the components of a model's instances. Animators is empty if the model has no clips.
type Crowd struct {
	Mesh       components.Mesh
	Material   components.Material
	Transforms []components.Transform
	Animators  []components.Animator
}

// New returns count instances of model in a square grid. The first is at time in clip, and the others at distributed phases.
func New(model *asset.Model, count int, clip string, time float64) (*Crowd, error) {
	c := &Crowd{Mesh: components.Mesh{Model: model}, Transforms: make([]components.Transform, count)}
	size, side := model.Bounds.Size(), int(math.Ceil(math.Sqrt(float64(count))))
	spacing, middle := 1.1*max(size[0], size[2], size[1]/2), float32(side-1)/2
	for i := range c.Transforms {
		c.Transforms[i].Position = mgl32.Vec3{float32(i%side) - middle, 0, middle - float32(i/side)}.Mul(spacing)
	}
	if clip == "" && len(model.Clips) == 0 {
		return c, nil
	}
	found, err := model.Clip(clip)
	if err != nil {
		return nil, err
	}
	c.Animators = make([]components.Animator, count)
	for i := range c.Animators {
		// The golden ratio sequence keeps neighbours' phases apart, and never gives one instance a time that another has had.
		_, phase := math.Modf(float64(i) * math.Phi)
		c.Animators[i] = components.Animator{Clip: clip, Time: time + phase*float64(found.Duration)}
	}
	return c, nil
}

// Item returns instance i.
func (c *Crowd) Item(i int) systems.Item {
	item := systems.Item{ID: uint64(i + 1), Transform: &c.Transforms[i], Mesh: &c.Mesh, Material: &c.Material}
	if len(c.Animators) > 0 {
		item.Animator = &c.Animators[i]
	}
	return item
}

// Bounds returns the bounding box of the crowd, for a camera to frame.
func (c *Crowd) Bounds() asset.Bounds {
	box, instance := asset.EmptyBounds(), c.Mesh.Model.Bounds
	if len(c.Animators) > 0 {
		instance = animation.FramingBounds(c.Mesh.Model, c.Animators[0].Clip)
	}
	for i := range c.Transforms {
		matrix := c.Transforms[i].Matrix()
		box.Merge(instance.Transformed(&matrix))
	}
	return box
}
