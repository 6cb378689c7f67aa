package asset

import (
	"slices"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/kernel"
)

// mayNeedNormalPalette reports whether the rest pose or a clip can give an entry of the palette that is not a similarity.
// If it cannot, posing does not check the palette.
func (m *Model) mayNeedNormalPalette() bool {
	tree, nodes := m.Rig.Tree, m.Skeleton.Nodes
	movesPalette := make([]bool, len(nodes))
	for entry := range uint32(tree.PaletteSize()) {
		if !kernel.IsSimilarity(tree.InverseBind(entry)) {
			return true
		}
		for node := tree.JointNode(entry); node >= 0 && !movesPalette[node]; node = nodes[node].Parent {
			if movesPalette[node] = true; !isUniformScale(nodes[node].Scale) {
				return true
			}
		}
	}
	return slices.ContainsFunc(m.clips, func(clip *Clip) bool {
		return slices.ContainsFunc(clip.Tracks, func(track Track) bool {
			return track.Path == Scale && movesPalette[track.Node] && !track.keepsScaleUniform()
		})
	})
}

// isUniformScale reports whether the three factors of scale are equal, within the tolerance, and not negative.
func isUniformScale(scale mgl32.Vec3) bool {
	lowest, highest := min(scale[0], scale[1], scale[2]), max(scale[0], scale[1], scale[2])
	return highest-lowest <= kernel.ScaleTolerance*lowest
}

// keepsScaleUniform reports whether a scale track is uniform at all times. A cubic segment lies in the convex hull of its
// Bézier control points, so those are checked with the keys.
func (t *Track) keepsScaleUniform() bool {
	getVector := func(index int) mgl32.Vec3 { return mgl32.Vec3(t.Values[3*index:]) }
	for key, time := range t.Times {
		if t.Interpolation != CubicSpline {
			if !isUniformScale(getVector(key)) {
				return false
			}
			continue
		}
		value, before, after := getVector(3*key+1), time-t.Times[max(key-1, 0)], t.Times[min(key+1, len(t.Times)-1)]-time
		incoming, outgoing := value.Sub(getVector(3*key).Mul(before/3)), value.Add(getVector(3*key+2).Mul(after/3))
		if !isUniformScale(value) || !isUniformScale(incoming) || !isUniformScale(outgoing) {
			return false
		}
	}
	return true
}
