package loaders

import (
	"errors"
	"fmt"
	"strconv"
	"strings"

	"github.com/sinew/sinew/asset"
)

// A pointerIndex finds what KHR_animation_pointer channels refer to.
type pointerIndex struct {
	// lights and cameras list the source's copies of each of the document's, one for each node that has it.
	lights, cameras map[int][]int
	properties      map[propertyKey]int
}

type propertyKey struct {
	owner asset.PropertyOwner
	index int
	field string
}

func newPointerIndex() pointerIndex {
	return pointerIndex{map[int][]int{}, map[int][]int{}, map[propertyKey]int{}}
}

// splitPointer splits "/list/index/path", where list may be KHR_lights_punctual's.
func splitPointer(pointer string) (list string, index int, path string, ok bool) {
	parts := strings.SplitN(strings.TrimPrefix(pointer, "/extensions/KHR_lights_punctual"), "/", 4)
	if len(parts) < 4 || parts[0] != "" {
		return "", 0, "", false
	}
	index, err := strconv.Atoi(parts[2])
	return parts[1], index, parts[3], err == nil
}

// readPointerChannel is readChannel for KHR_animation_pointer.
func (r *gltfReader) readPointerChannel(clip *asset.Clip, channel *gltfChannel, samplers []gltfKeySampler) (ignored string, err error) {
	pointer := channel.Target.Extensions.Pointer.Pointer
	list, index, path, ok := splitPointer(pointer)
	if _, _, isTrackPath := parseTrackPath(path); ok && list == "nodes" && (isTrackPath || strings.HasPrefix(path, "weights/")) {
		channel.Target.Node, channel.Target.Path = &index, path
		return r.readChannel(clip, channel, samplers)
	}
	var property asset.Property
	var target pointerTarget
	var copies []int
	switch {
	case !ok:
	case list == "nodes" && path == "extensions/KHR_node_visibility/visible":
		var mapping *nodeMapping
		if mapping, err = getElement(r.nodeMappings, list, index); err == nil && mapping.kept {
			copies = []int{mapping.index}
		}
		target = pointerTarget{"Hidden", scalarElements, 0}
	case list == "materials":
		var from *gltfMaterial
		if from, err = getElement(r.doc.Materials, list, index); err != nil {
			break
		}
		if material := r.materials[index]; material != nil {
			property.Material, copies = material.Material, []int{index}
		}
		property.Owner = asset.MaterialProperty
		target, property.Rest, ok = from.findTarget(path)
	case list == "lights":
		_, err = getElement(r.doc.Extensions.Punctual.Lights, list, index)
		property.Owner, target, copies = asset.LightProperty, lightTargets[path], r.pointers.lights[index]
	case list == "cameras":
		_, err = getElement(r.doc.Cameras, list, index)
		property.Owner, target, copies = asset.CameraProperty, cameraTargets[path], r.pointers.cameras[index]
	}
	switch property.Field = target.field; {
	case err != nil:
		return "", fmt.Errorf("pointer %.200q: %w", pointer, err)
	case !ok || target.field == "":
		return fmt.Sprintf("its pointer is %.200q", pointer), nil
	case len(copies) == 0:
		return "its target is not in the scene", nil
	}
	keys, err := r.readPropertyKeys(channel, samplers, &target, len(copies))
	if err != nil || len(keys.Times) == 0 {
		return "it has no keys", err
	}
	for _, property.Index = range copies {
		clip.PropertyTracks = append(clip.PropertyTracks, asset.PropertyTrack{
			Property: r.addProperty(property), FirstValue: target.firstValue, Interpolation: keys.Interpolation, Times: keys.Times, Values: keys.Values,
		})
	}
	return "", nil
}

// readPropertyKeys reads the keys that trackCount tracks share.
func (r *gltfReader) readPropertyKeys(channel *gltfChannel, samplers []gltfKeySampler, target *pointerTarget, trackCount int) (keys asset.Track, err error) {
	if channel.Sampler == nil {
		return keys, errors.New("sampler is missing")
	}
	sampler, err := getElement(samplers, "samplers", *channel.Sampler)
	if err != nil {
		return keys, err
	}
	if keys, err = r.readKeys(sampler, target.elements, 1); err != nil {
		return keys, wrapElementError("samplers", *channel.Sampler, err)
	}
	if err := r.reserveTracks(&keys, trackCount); err != nil || target.field != "Hidden" {
		return keys, err
	}
	if keys.Interpolation == asset.CubicSpline {
		return keys, wrapElementError("samplers", *channel.Sampler, errors.New("interpolation is CUBICSPLINE, expected STEP for a Boolean"))
	}
	hidden := make([]float32, len(keys.Values))
	for i, visible := range keys.Values {
		if visible == 0 {
			hidden[i] = 1
		}
	}
	keys.Interpolation, keys.Values = asset.Step, hidden
	return keys, nil
}

// addProperty returns the index of a property in the source, and appends it if it is new.
func (r *gltfReader) addProperty(property asset.Property) int {
	key := propertyKey{property.Owner, property.Index, property.Field}
	if index, known := r.pointers.properties[key]; known {
		return index
	}
	// The keys are in the file's units, and the last value converts them.
	switch property.Field {
	case "Intensity":
		property.Rest = []float32{r.source.Lights[property.Index].Intensity, 1}
	case "Height":
		property.Rest = []float32{r.source.Cameras[property.Index].Height / 2, 2}
	}
	r.pointers.properties[key], r.source.Properties = len(r.source.Properties), append(r.source.Properties, property)
	return len(r.source.Properties) - 1
}
