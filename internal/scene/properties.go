package scene

import "github.com/sinew/sinew/asset"

// GetModelLight returns one of the lights of the instance's model as it is animated. A hidden one has an Intensity of 0.
func (i *Instance) GetModelLight(index int) asset.Light {
	light := i.Model.Lights[index]
	if table := i.Model.Rig.Properties; table != nil {
		if table.Lights[index].Apply(&light, i.Properties); table.IsHidden(light.Node, i.Properties) {
			light.Intensity = 0
		}
	}
	return light
}

// GetModelCamera returns one of the cameras of the instance's model as it is animated.
func (i *Instance) GetModelCamera(index int) asset.Camera {
	camera := i.Model.Cameras[index]
	if table := i.Model.Rig.Properties; table != nil {
		table.Cameras[index].Apply(&camera, i.Properties)
	}
	return camera
}
