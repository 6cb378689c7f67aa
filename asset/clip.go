package asset

import (
	"errors"
	"fmt"
	"slices"
)

// A Clip is an animation: tracks that set nodes' properties over time.
type Clip struct {
	Name   string
	Tracks []Track
	// PropertyTracks animate the visibility of nodes, and materials, lights and cameras.
	PropertyTracks []PropertyTrack
	// Duration is the time of the last key in seconds. [NewModel] raises a smaller value to that.
	Duration float32
	Extras   Extras
}

// A Track contains the keyframes of one property of one node. It clamps to its first and last key.
type Track struct {
	Node          int
	Path          Path
	Interpolation Interpolation
	// Times is in seconds and never decreases.
	Times []float32
	// Values contains the keys' values in order: x, y, z for a vector, x, y, z, w for a rotation, or a weight for each of the
	// node's morph targets. A CubicSpline key is three values: in-tangent, value, out-tangent.
	Values []float32
	// Target is the index of the node's morph target whose weight a track with the Path Weight sets.
	Target int
}

// Path names the property that a track sets.
type Path uint8

// The properties that tracks set.
const (
	Translation Path = iota
	Rotation
	Scale
	Weights
	Weight // one of Weights
)

// Interpolation specifies how a track is evaluated between keys.
type Interpolation uint8

// The kinds of interpolation, as glTF defines them.
const (
	Linear Interpolation = iota // shortest-path slerp for rotations
	Step
	CubicSpline
)

// remapNodes validates a source clip, and returns a copy whose node indices are mapped through nodeRemap.
func (c *Clip) remapNodes(skeleton *Skeleton, nodeRemap []int) (*Clip, error) {
	clip := *c
	clip.Tracks, clip.PropertyTracks = slices.Clone(c.Tracks), slices.Clone(c.PropertyTracks)
	if !allFinite(c.Duration) || c.Duration < 0 {
		return nil, fmt.Errorf("Clip.Duration is %v, expected a finite value of at least 0", c.Duration)
	}
	for i := range clip.Tracks {
		track := &clip.Tracks[i]
		if track.Node < 0 || track.Node >= len(nodeRemap) {
			return nil, fmt.Errorf("track %d: Node is %d, expected an index in [0, %d)", i, track.Node, len(nodeRemap))
		}
		track.Node = nodeRemap[track.Node]
		if err := track.validate(skeleton); err != nil {
			return nil, fmt.Errorf("track %d, on %q: %w", i, skeleton.Nodes[track.Node].Name, err)
		}
		clip.Duration = max(clip.Duration, track.Times[len(track.Times)-1])
	}
	return &clip, nil
}

func (t *Track) validate(skeleton *Skeleton) error {
	if t.Path > Weight {
		return fmt.Errorf("Track.Path is %d, expected at most %d", t.Path, Weight)
	}
	count := skeleton.morphTargetCount(t.Node)
	if t.Path == Weight && (t.Target < 0 || t.Target >= count) {
		return fmt.Errorf("Track.Target is %d, expected an index in [0, %d)", t.Target, count)
	}
	return t.validateKeys([...]int{Translation: 3, Rotation: 4, Scale: 3, Weights: count, Weight: 1}[t.Path])
}

// countKeyValues returns the number of values in the keys, with tangents.
func (t *Track) countKeyValues() int {
	if t.Interpolation == CubicSpline {
		return 3 * len(t.Times)
	}
	return len(t.Times)
}

// validateKeys checks keys whose values have width numbers each.
func (t *Track) validateKeys(width int) error {
	switch expected := width * t.countKeyValues(); {
	case t.Interpolation > CubicSpline:
		return fmt.Errorf("Track.Interpolation is %d, expected at most %d", t.Interpolation, CubicSpline)
	case len(t.Times) == 0:
		return errors.New("len(Times) is 0, expected at least 1")
	case len(t.Values) != expected:
		return fmt.Errorf("len(Values) is %d, expected %d for %d keys", len(t.Values), expected, len(t.Times))
	case !allFinite(t.Times...) || !allFinite(t.Values...):
		return errors.New("Track.Times or Values contains NaN or infinity, expected finite values")
	case !slices.IsSorted(t.Times):
		return errors.New("Track.Times decreases, expected non-decreasing key times")
	}
	return nil
}
