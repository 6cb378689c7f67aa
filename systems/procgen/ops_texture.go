package procgen

import (
	"errors"
	"fmt"
	"slices"
	"strings"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/core/textfile"
)

var wrapModes = map[string]asset.Wrap{"clamp": asset.ClampToEdge, "repeat": asset.Repeat, "mirror": asset.MirroredRepeat}

func checkTexture(value any) (*asset.Texture, error) {
	texture, _ := value.(*asset.Texture)
	if texture == nil {
		return nil, fmt.Errorf("expected a texture from asset.resolve(name, \"texture\"), or in Go an *asset.Texture, not %s", describeValue(value))
	}
	return texture, nil
}

// getSampler returns the sampler that the inputs wrap and filter describe.
func getSampler(a arguments) asset.Sampler {
	wrap, nearest := wrapModes[getArgument[string](a, "wrap")], a["filter"] == "nearest"
	return asset.Sampler{WrapU: wrap, WrapV: wrap, NearestMag: nearest, NearestMin: nearest}
}

// planTextures gives each pass the textures of its header, with those in given in place of the header's files.
func (n *node) planTextures(given Inputs) error {
	var names []string
	for _, p := range n.program.passes {
		p.textures = slices.Clone(p.shader.Textures)
		for i := range p.textures {
			t := &p.textures[i]
			if texture, ok := given[t.Name].(*asset.Texture); ok {
				t.Texture = texture
			}
			names = append(names, t.Name)
		}
	}
	for _, name := range textfile.GetSortedKeys(given) {
		if !slices.Contains(names, name) {
			return fmt.Errorf(`input "textures": %w`, textfile.NewUnknownNameError("texture", name, names))
		}
	}
	return nil
}

func planSampleTexture(n *node, a arguments) error {
	if err := n.requireColumn("uv"); err != nil {
		return fmt.Errorf("the texture is sampled at uv, but %w", err)
	}
	name, channel := getArgument[string](a, "name"), getArgument[string](a, "channel")
	if actual := n.getColumnType("uv"); actual != vec2Type {
		return fmt.Errorf(`column "uv" is a %v, expected a Vec2`, actual)
	}
	if name == "uv" {
		return errors.New(`input "name" is "uv", which is the column of coordinates; use another name`)
	}
	if err := n.defineColumn(name, columnType{f32, len(channel)}); err != nil {
		return err
	}
	inner := arguments{
		"label": a["label"], "bind": Inputs{"sampled": name}, "textures": Inputs{"texture": a["texture"]},
		"uniforms": Inputs{"first_channel": newScalarArray(strings.Index("rgba", channel)), "channel_count": newScalarArray(len(channel))},
	}
	if err := n.planBuiltin(inner, &program{overwrites: true}, "sample_texture"); err != nil {
		return err
	}
	texture := &n.program.passes[0].textures[0]
	texture.Linear, texture.Sampler = len(channel) == 1, getSampler(a)
	return nil
}

func newScalarArray(x int) *numericArray { return &numericArray{numbers: []float64{float64(x)}} }
