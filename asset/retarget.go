package asset

import (
	"errors"
	"fmt"
	"slices"

	"github.com/sinew/sinew/internal/rig"
)

// WithClips returns a model that shares m's geometry and also has another model's clips, which replace any of the same name.
// Joints are matched by name, or else by what follows a prefix such as "mixamorig:". Keys are used as they are, so the
// two skeletons should have the same proportions and axes.
//
// names, if given, renames the other's clips in order; Mixamo calls every clip "mixamo.com". unmatched lists the joints
// whose tracks were dropped because m has no such joint, which is an error if that is all of a clip's tracks. It also lists
// the fields of property tracks, which belong to the other's materials and lights and so are dropped.
func (m *Model) WithClips(other *Model, names ...string) (model *Model, unmatched []string, err error) {
	if other == nil {
		return nil, nil, errors.New("asset: WithClips: other is nil, expected a model created by NewModel or a loader")
	}
	if m == nil || m.Rig == nil || other.Rig == nil {
		return nil, nil, errors.New("asset: WithClips: m is nil or a Rig is nil, expected two models created by NewModel or a loader")
	}
	if len(other.Clips) == 0 || len(names) > len(other.Clips) {
		return nil, nil, fmt.Errorf("%s: len(other.Clips) is %d, expected at least %d", other.Name, len(other.Clips), max(len(names), 1))
	}
	matches, clips := m.Skeleton.matchNodes(other.Skeleton), slices.Clone(m.clips)
	for i, source := range other.Clips {
		clip := &Clip{Name: source.Name, Duration: source.Duration, Extras: source.Extras}
		if i < len(names) {
			clip.Name = names[i]
		}
		for _, track := range source.Tracks {
			node := matches[track.Node]
			if node < 0 || track.Path >= Weights && m.Skeleton.morphTargetCount(node) != other.Skeleton.morphTargetCount(track.Node) {
				unmatched = append(unmatched, other.Skeleton.Nodes[track.Node].Name)
				continue
			}
			track.Node = node
			clip.Tracks = append(clip.Tracks, track)
		}
		if other.Rig.Properties == m.Rig.Properties {
			clip.PropertyTracks = source.PropertyTracks
		}
		for _, track := range source.PropertyTracks[len(clip.PropertyTracks):] {
			unmatched = append(unmatched, other.Properties[track.Property].Field)
		}
		if len(clip.Tracks) == 0 && len(source.Tracks) > 0 {
			first := other.Skeleton.Nodes[source.Tracks[0].Node].Name
			return nil, nil, fmt.Errorf("%s: clip %q animates no joint of %s: %w", other.Name, source.Name, m.Name, m.Skeleton.newUnknownJointError(first))
		}
		if old := slices.IndexFunc(m.clips, func(c *Clip) bool { return c.Name == clip.Name && c.Name != "" }); old >= 0 {
			clips[old] = clip
		} else {
			clips = append(clips, clip)
		}
	}
	combined := *m
	// A separate rig ties the lifetime of the data derived from its clips to the new model instead of m.
	combined.Rig = &rig.Rig{Tree: m.Rig.Tree, Locals: m.Rig.Locals, Spans: m.Rig.Spans, Morphed: m.Rig.Morphed, PaletteEntries: m.Rig.PaletteEntries}
	combined.Rig.Properties = m.Rig.Properties
	combined.setClips(clips)
	combined.Rig.MayNeedNormalPalette = combined.mayNeedNormalPalette()
	slices.Sort(unmatched)
	return &combined, slices.Compact(unmatched), nil
}

// matchNodes returns the node of s for each of other's, or -1.
func (s *Skeleton) matchNodes(other *Skeleton) []int {
	byUnprefixedName := map[string]int{}
	for i, node := range slices.Backward(s.Nodes) {
		byUnprefixedName[stripNamePrefix(node.Name)] = i
	}
	delete(byUnprefixedName, "")
	matches := make([]int, len(other.Nodes))
	for i, node := range other.Nodes {
		var found bool
		if matches[i], found = s.byName[node.Name]; !found {
			if matches[i], found = byUnprefixedName[stripNamePrefix(node.Name)]; !found {
				matches[i] = -1
			}
		}
	}
	return matches
}

func (s *Skeleton) morphTargetCount(node int) int { return s.firstWeight[node+1] - s.firstWeight[node] }
