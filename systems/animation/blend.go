package animation

import (
	"fmt"

	"github.com/sinew/sinew/components"
	"github.com/sinew/sinew/internal/kernel"
)

// blendClips sets p.locals and the morph weights to the weighted mean of clips.
func (p *poseEvaluator) blendClips(clips []weightedClip) {
	if len(clips) == 0 {
		copy(p.locals, p.model.Rig.Locals)
		return
	}
	p.sampleInPlace(p.locals, 0, &clips[0])
	if len(clips) > 1 {
		p.normalizeRotations(p.locals)
		first := p.locals
		if len(clips) > 2 {
			first = p.base[:copy(p.base, p.locals)]
		}
		for i := 1; i < len(clips); i++ {
			other := &clips[i]
			p.sampleInPlace(p.other, 0, other)
			p.Mix(p.locals, p.other, first, p.fullMask, other.weight)
		}
	}
	if weights := p.pose.MorphWeights; len(weights) > 0 {
		copy(p.baseWeights, weights)
		for _, clip := range clips {
			for _, morph := range clip.morphs {
				p.addTrack(weights, morph, clip.time, p.baseWeights[morph.first:], clip.weight)
			}
		}
	}
}

// sampleInPlace samples a clip with its root motion removed.
func (p *poseEvaluator) sampleInPlace(dst []kernel.Locals, first int, clip *weightedClip) {
	clip.sample(p.Set, dst, first, clip.time)
	p.hashClip(clip)
	if clip.root.path != nil {
		p.removeRootMotion(dst, first, clip)
	}
}

func (p *poseEvaluator) normalizeRotations(locals []kernel.Locals) {
	p.Mix(locals, locals, locals, p.fullMask, 1)
}

// addTrack adds fraction × (a track's values − base) to its part of values, which are morph weights or properties.
func (p *poseEvaluator) addTrack(values []float32, morph morphTrack, time float32, base []float32, fraction float32) {
	sampled, weights := p.otherWeights[:morph.width], values[morph.first:]
	morph.evaluate(sampled, findKeyAt(morph.Times, time), time)
	for i, weight := range sampled {
		weights[i] += fraction * (weight - base[i])
	}
}

// applyLayer advances a layer and applies it.
func (p *poseEvaluator) applyLayer(l *components.Layer, seconds float64) {
	c := p.findClip(l.Clip)
	if c == nil {
		return
	}
	time := p.advanceClip(c, l.Clip, &l.Time, p.validateRate(&l.Time, l.Speed), seconds, l.Mode, l.Finished)
	l.Finished = p.interval.finished
	if !isFinite(float64(l.Weight + l.Ease)) {
		p.fail(fmt.Errorf("its layer %q has the weight %v and the ease %v", l.Clip, l.Weight, l.Ease))
	}
	joints, except := p.findSubtree(l.Joint, nodeRange{0, len(p.model.Skeleton.Nodes)}), p.findSubtree(l.Except, nodeRange{})
	clip := &weightedClip{c, rootRemoval{}, p.quantizeTime(c, time), clamp(l.Weight, 1)}
	if clip.weight > 0 {
		p.emitEvents(c, &p.interval)
	}
	if l.Mode == components.Once && l.Ease > 0 {
		clip.weight *= clamp(min(clip.time, c.Duration-clip.time)/l.Ease, 1)
	}
	if clip.weight == 0 || joints.end == joints.first {
		return
	}
	// Only the groups that contain the subtree are sampled and mixed.
	first, end := joints.first/kernel.Lanes, kernel.GroupCount(joints.end)
	locals, other, mask := p.locals[first:end], p.other[first:end], p.mask[first:end]
	copy(mask, c.keyed[first:end])
	for _, excluded := range [...]nodeRange{{first * kernel.Lanes, joints.first}, {joints.end, end * kernel.Lanes}, except} {
		for node := excluded.first; node < excluded.end; node++ {
			p.mask[node/kernel.Lanes][node%kernel.Lanes] = 0
		}
	}
	p.hashPoseInput(uint32(joints.first), uint32(joints.end))
	p.hashPoseInput(uint32(except.first), uint32(except.end)<<1|boolToUint32(l.Additive))
	if l.Additive {
		p.hashClip(clip)
		c.sample(p.Set, other, first, clip.time)
		c.sample(p.Set, p.base[first:end], first, 0)
		p.Add(locals, other, p.base[first:end], mask, clip.weight)
	} else {
		clip.root = p.findRootRemoval(c)
		p.sampleInPlace(other, first, clip)
		p.normalizeRotations(locals)
		p.Mix(locals, other, locals, mask, clip.weight)
	}
	p.applyLayerTracks(l, clip, c.morphs, p.pose.MorphWeights, joints, except)
	p.applyLayerTracks(l, clip, c.properties, p.properties, joints, except)
}

// applyLayerTracks applies those of a layer's tracks that its mask selects to values. Only a layer without a Joint has the materials.
func (p *poseEvaluator) applyLayerTracks(l *components.Layer, clip *weightedClip, tracks []morphTrack, values []float32, joints, except nodeRange) {
	for _, morph := range tracks {
		if !joints.contains(morph.Node) && (morph.Node >= 0 || l.Joint != "") || except.contains(morph.Node) {
			continue
		}
		base := values[morph.first:]
		if l.Additive {
			base = p.baseWeights[:morph.width]
			morph.evaluate(base, findKeyAt(morph.Times, 0), 0)
		}
		p.addTrack(values, morph, clip.time, base, clip.weight)
	}
}

func boolToUint32(set bool) uint32 {
	if set {
		return 1
	}
	return 0
}

type nodeRange struct{ first, end int }

func (r nodeRange) contains(node int) bool { return node >= r.first && node < r.end }

// findSubtree returns a joint and its descendants: fallback for the empty name, and none for an unknown one.
func (p *poseEvaluator) findSubtree(joint string, fallback nodeRange) nodeRange {
	if joint == "" {
		return fallback
	}
	if node, ok := p.findJoint(joint); ok {
		return nodeRange{node, p.model.Skeleton.SubtreeEnd(node)}
	}
	return nodeRange{}
}
