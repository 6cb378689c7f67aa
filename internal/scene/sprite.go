package scene

import (
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

// GetSpriteBox returns a box, in model space, that contains its Sprite in any orientation.
func (i *Instance) GetSpriteBox() asset.Bounds {
	extent := i.Sprite.Extent()
	width, height := float64(extent[0]), float64(extent[1])
	radius := float32(math.Sqrt(width*width+height*height) / 2)
	pivot, halfSize := i.GetPivot(), mgl32.Vec3{radius, radius, radius}
	return asset.Bounds{Min: pivot.Sub(halfSize), Max: pivot.Add(halfSize)}
}

// HasSpriteOnLayers reports whether the instance has a Sprite on one of layers, which is a Camera's.
func (i *Instance) HasSpriteOnLayers(layers uint32) bool {
	return i.Sprite != nil && (layers == 0 || layers>>i.Sprite.Layer&1 != 0)
}

// HasOnlySprites reports whether all that the instance draws is sprites, which cast no shadow.
func (i *Instance) HasOnlySprites() bool { return i.Sprite != nil && i.Model == nil && i.Shape == nil }
