package loaders

import (
	"errors"
	"fmt"
	"slices"
	"strconv"
	"strings"

	"github.com/sinew/sinew/asset"
)

func (r *gltfReader) readClips() error {
	for i := range r.doc.Animations {
		animation := &r.doc.Animations[i]
		clip := &asset.Clip{Name: animation.Name, Extras: asset.Extras(animation.Extras), Tracks: make([]asset.Track, 0, len(animation.Channels))}
		for k := range animation.Channels {
			ignored, err := r.readChannel(clip, &animation.Channels[k], animation.Samplers)
			if err != nil {
				return fmt.Errorf("animations[%d].channels[%d]: %w", i, k, err)
			}
			if ignored != "" {
				r.warnings.add(formatElementName("animations", i)+formatElementName(".channels", k), "it is ignored: %s", ignored)
			}
		}
		r.source.Clips = append(r.source.Clips, clip)
	}
	return nil
}

// readChannel adds a channel's tracks to clip, or returns the reason why the channel is ignored.
func (r *gltfReader) readChannel(clip *asset.Clip, channel *gltfChannel, samplers []gltfKeySampler) (ignored string, err error) {
	if channel.Target.Path == "pointer" && channel.Target.Extensions.Pointer.Pointer != "" {
		return r.readPointerChannel(clip, channel, samplers)
	}
	path, elements, known := parseTrackPath(channel.Target.Path)
	target := 0
	if index, isElement := strings.CutPrefix(channel.Target.Path, "weights/"); isElement {
		target, err = strconv.Atoi(index)
		path, elements, known = asset.Weight, scalarElements, err == nil
	}
	switch {
	case !known:
		return fmt.Sprintf("its path is %.40q", channel.Target.Path), nil
	case channel.Target.Node == nil:
		return "it has no target node", nil
	case channel.Sampler == nil:
		return "", errors.New("sampler is missing")
	}
	mapping, err := getElement(r.nodeMappings, "nodes", *channel.Target.Node)
	if err != nil {
		return "", err
	}
	sampler, err := getElement(samplers, "samplers", *channel.Sampler)
	if err != nil {
		return "", err
	}
	first, nodes, perKey := mapping.index, 1, 1
	if path >= asset.Weights {
		first, nodes, perKey = mapping.firstMeshNode, mapping.meshNodeCount, mapping.morphTargetCount
	}
	switch {
	case !mapping.kept:
		return "its node is not in the scene", nil
	case perKey == 0:
		return "its node has no morph targets", nil
	case target < 0 || target >= perKey:
		return "", fmt.Errorf("weights[%d] does not exist: the node has %d morph targets", target, perKey)
	case path == asset.Weight:
		perKey = 1
	}
	track, err := r.readKeys(sampler, elements, perKey)
	if err != nil {
		return "", wrapElementError("samplers", *channel.Sampler, err)
	}
	if len(track.Times) == 0 {
		return "it has no keys", nil
	}
	if err := r.reserveTracks(&track, nodes); err != nil {
		return "", err
	}
	for node := range nodes {
		track.Node, track.Path, track.Target = first+node, path, target
		clip.Tracks = append(clip.Tracks, track)
	}
	return "", nil
}

// reserveTracks counts the keys of each of count tracks. They may share them, but each costs validation time and playback memory.
func (r *gltfReader) reserveTracks(keys *asset.Track, count int) error {
	const trackBytes = 128
	return r.reserveMemory(int64(count), trackBytes+4*int64(len(keys.Times)+len(keys.Values)))
}

func parseTrackPath(name string) (path asset.Path, elements elementType, known bool) {
	switch name {
	case "translation":
		return asset.Translation, vec3Elements, true
	case "rotation":
		return asset.Rotation, vec4Elements, true
	case "scale":
		return asset.Scale, vec3Elements, true
	case "weights":
		return asset.Weights, scalarElements, true
	}
	return 0, elementType{}, false
}

// readKeys reads an animation sampler whose output has perKey elements per key.
func (r *gltfReader) readKeys(sampler *gltfKeySampler, elements elementType, perKey int) (track asset.Track, err error) {
	switch sampler.Interpolation {
	case "", "LINEAR":
	case "STEP":
		track.Interpolation = asset.Step
	case "CUBICSPLINE":
		track.Interpolation, perKey = asset.CubicSpline, 3*perKey
	default:
		return track, fmt.Errorf("interpolation is %.20q, expected LINEAR, STEP or CUBICSPLINE", sampler.Interpolation)
	}
	if sampler.Input == nil || sampler.Output == nil {
		return track, errors.New("input or output is missing")
	}
	if track.Times, err = r.readKeyFloats(*sampler.Input, scalarElements, anyCount); err != nil {
		return track, fmt.Errorf("input: %w", err)
	}
	if !slices.IsSorted(track.Times) {
		return track, fmt.Errorf("input: accessors[%d]: the key times decrease, expected non-decreasing times", *sampler.Input)
	}
	if track.Values, err = r.readKeyFloats(*sampler.Output, elements, len(track.Times)*perKey); err != nil {
		return track, fmt.Errorf("output: %w", err)
	}
	return track, nil
}

// readKeyFloats is readFloats for values that the model retains. They are copied, so that the model does not retain the file.
func (r *gltfReader) readKeyFloats(index int, elements elementType, count int) ([]float32, error) {
	values, err := r.readFloats(index, elements, count)
	if err != nil || r.copied[index] {
		return values, err
	}
	// A clip has hundreds of short tracks, which are cheaper to allocate together.
	const poolSize = 2048
	if len(values) > cap(r.keyPool)-len(r.keyPool) {
		r.keyPool = make([]float32, 0, max(len(values), poolSize))
	}
	start := len(r.keyPool)
	r.keyPool = append(r.keyPool, values...)
	r.floats[index], r.copied[index] = slices.Clip(r.keyPool[start:]), true
	return r.floats[index], nil
}
