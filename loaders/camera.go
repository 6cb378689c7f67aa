package loaders

import (
	"cmp"
	"errors"
	"fmt"
	"math"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/asset"
)

func (r *gltfReader) attachCamera(index int) error {
	node := &r.doc.Nodes[index]
	if node.Camera == nil {
		return nil
	}
	from, err := getElement(r.doc.Cameras, "cameras", *node.Camera)
	if err != nil {
		return err
	}
	camera, err := from.toCamera()
	if err != nil {
		// The model is usable without it.
		r.warnings.add(formatElementName("cameras", *node.Camera), "it is skipped: %v", err)
		return nil
	}
	camera.Name, camera.Node, camera.Extras = cmp.Or(from.Name, node.Name), r.nodeMappings[index].index, asset.Extras(from.Extras)
	r.pointers.cameras[*node.Camera] = append(r.pointers.cameras[*node.Camera], len(r.source.Cameras))
	r.source.Cameras = append(r.source.Cameras, camera)
	return nil
}

func (c *gltfCamera) toCamera() (asset.Camera, error) {
	switch p, o := c.Perspective, c.Orthographic; {
	case p != nil && p.YFOV > 0 && p.YFOV < math.Pi && p.Near > 0 && (p.Far == 0 || p.Far > p.Near):
		return asset.Camera{FOV: p.YFOV, Near: p.Near, Far: p.Far}, nil
	case o != nil && o.YMag != 0 && o.Far > o.Near:
		return asset.Camera{Height: min(2*mgl32.Abs(o.YMag), math.MaxFloat32), Near: o.Near, Far: o.Far}, nil
	}
	return asset.Camera{}, errors.New("the projection is missing or its frustum is empty")
}

var lightKinds = map[string]asset.LightKind{"directional": asset.DirectionalLight, "point": asset.PointLight, "spot": asset.SpotLight}

func (r *gltfReader) attachLight(index int) error {
	node := &r.doc.Nodes[index]
	lightIndex := node.Extensions.Punctual.Light
	if lightIndex == nil {
		return nil
	}
	from, err := getElement(r.doc.Extensions.Punctual.Lights, "lights", *lightIndex)
	if err != nil {
		return fmt.Errorf("KHR_lights_punctual: %w", err)
	}
	kind, known := lightKinds[from.Type]
	if !known {
		r.warnings.add(formatElementName("lights", *lightIndex), "it is skipped: type is %.20q, expected directional, point or spot", from.Type)
		return nil
	}
	light := asset.Light{
		Name: cmp.Or(from.Name, node.Name), Node: r.nodeMappings[index].index, Kind: kind, Extras: asset.Extras(from.Extras),
		Color: valueOr(from.Color, mgl32.Vec3{1, 1, 1}), Intensity: valueOr(from.Intensity, 1), Range: max(from.Range, 0),
	}
	if kind == asset.SpotLight {
		light.InnerAngle, light.OuterAngle = from.Spot.Inner, valueOr(from.Spot.Outer, math.Pi/4)
	}
	r.pointers.lights[*lightIndex] = append(r.pointers.lights[*lightIndex], len(r.source.Lights))
	r.source.Lights = append(r.source.Lights, light)
	return nil
}
