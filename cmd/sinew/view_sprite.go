package main

import (
	"errors"
	"fmt"
	"math"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/demo/cli"
	"github.com/sinew/sinew/loaders"
)

// spriteFlags describe the sprite on each point of a graph.
type spriteFlags struct {
	Sprite    string               `help:"Draw the points of a graph as sprites with this texture." placeholder:"F.png"`
	Flipbook  cli.Size             `help:"The columns and rows of frames in the texture of --sprite." placeholder:"CxR"`
	AlphaMode components.AlphaMode `help:"The sprites' alpha mode: blend, additive, premultiplied, multiply, mask or opaque." placeholder:"M"`
	Stretch   float32              `help:"Lengthen each sprite by the distance that it covers in this many seconds." placeholder:"T"`
}

func (f *spriteFlags) hasSpriteFlag() bool { return *f != spriteFlags{} }

func (f *spriteFlags) loadSprite(options ...loaders.Option) (sprite components.Sprite, err error) {
	switch side := max(f.Flipbook.Width, f.Flipbook.Height); {
	case !(f.Stretch >= 0 && f.Stretch <= math.MaxFloat32):
		return sprite, fmt.Errorf("--stretch is %v, expected a finite value of at least 0", f.Stretch)
	case side > components.MaxFlipbookSide:
		return sprite, fmt.Errorf("--flipbook has %d frames on a side, expected at most %d", side, components.MaxFlipbookSide)
	case side > 0 && f.Sprite == "":
		return sprite, errors.New("--flipbook needs the texture of --sprite")
	}
	sprite = components.Sprite{AlphaMode: f.AlphaMode, Stretch: f.Stretch, Flipbook: components.Flipbook{Columns: f.Flipbook.Width, Rows: f.Flipbook.Height}}
	if f.Sprite != "" {
		if sprite.Texture, err = loadTexture(f.Sprite, options...); err != nil {
			return sprite, fmt.Errorf("--sprite: %w", err)
		}
	}
	return sprite, nil
}
