package rig

import (
	"math"
	"sync"

	"github.com/go-gl/mathgl/mgl32"

	"github.com/sinew/sinew/internal/kernel"
)

// A Rig is a model in the data layout of the posing and skinning kernels.
type Rig struct {
	Tree    *kernel.Tree
	Locals  []kernel.Locals // the rest pose
	Spans   []kernel.Span
	Morphed []MorphedPart
	// PaletteEntries lists, by the index of a skinned primitive, the entries of the palette that influence it.
	PaletteEntries map[int][]uint32
	// MayNeedNormalPalette is true if the rest pose or a clip can mirror a joint or scale it non-uniformly.
	MayNeedNormalPalette bool
	// Properties is nil unless the model has an animated property or a hidden node.
	Properties *PropertyTable

	derived sync.Map
}

// Derive returns the data cached on rig under key, calling build once on first use. The data has the model's lifetime. A key
// that is a pointer or an empty struct costs no allocation.
func Derive[T any](rig *Rig, key any, build func() T) T {
	type entry struct {
		once  sync.Once
		table T
	}
	stored, ok := rig.derived.Load(key)
	if !ok {
		stored, _ = rig.derived.LoadOrStore(key, new(entry))
	}
	e := stored.(*entry)
	e.once.Do(func() { e.table = build() })
	return e.table
}

// A MorphedPart contains the data that bounds one part's morph targets.
type MorphedPart struct {
	Node             int // -1 if it is skinned
	Joints           []uint32
	FirstWeight      int
	MaxDisplacements []float32 // by target
}

// ComputePose is [kernel.Set.Pose], with bounds that allow for the morph weights.
func (r *Rig) ComputePose(palette, world []mgl32.Mat4, bounds *kernel.Box, kernels *kernel.Set, locals []kernel.Locals, weights []float32, scratch *kernel.Scratch) {
	kernels.Pose(palette, world, bounds, r.Tree, locals, scratch)
	if len(r.Morphed) > 0 {
		displacement := r.ComputeMorphMargin(world[1:], palette, weights)
		margin := mgl32.Vec3{displacement, displacement, displacement}
		bounds.Min, bounds.Max = bounds.Min.Sub(margin), bounds.Max.Add(margin)
	}
}

// ComputeMorphMargin returns an upper bound on the morph displacement of any vertex along any model-space axis.
func (r *Rig) ComputeMorphMargin(nodes, palette []mgl32.Mat4, weights []float32) (margin float32) {
	for i := range r.Morphed {
		part := &r.Morphed[i]
		var displacement, maxScale float32
		for target, length := range part.MaxDisplacements {
			displacement += length * kernel.Abs(weights[part.FirstWeight+target])
		}
		if displacement == 0 {
			continue
		}
		if part.Node >= 0 {
			maxScale = computeMaxRowLength(&nodes[part.Node])
		} else {
			for _, joint := range part.Joints {
				maxScale = max(maxScale, computeMaxRowLength(&palette[joint]))
			}
		}
		margin = max(margin, displacement*maxScale)
	}
	return margin
}

func computeMaxRowLength(m *mgl32.Mat4) float32 {
	var squared float32
	for r := range 3 {
		squared = max(squared, m[r]*m[r]+m[4+r]*m[4+r]+m[8+r]*m[8+r])
	}
	return float32(math.Sqrt(float64(squared)))
}
