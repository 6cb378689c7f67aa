package reference

import (
	"fmt"
	"math/rand/v2"
	"testing"

	"github.com/go-gl/mathgl/mgl32"
	"pgregory.net/rapid"

	"github.com/sinew/sinew/asset"
	"github.com/sinew/sinew/internal/kernel"
)

// Check runs a property under each kernel that this processor has.
func Check(t *testing.T, property func(*rapid.T, Random)) {
	t.Helper()
	for _, set := range kernel.Sets {
		t.Run(set.Name, func(t *testing.T) {
			t.Setenv("SINEW_KERNEL", set.Name)
			rapid.Check(t, func(t *rapid.T) {
				property(t, Random{rand.New(rand.NewPCG(rapid.Uint64().Draw(t, "seed"), 0))})
			})
		})
	}
}

// Random generates test data.
type Random struct{ *rand.Rand }

// Between returns a number in a range.
func (r Random) Between(low, high float32) float32 { return low + (high-low)*r.Float32() }

// Vec returns a vector with each element in a range.
func (r Random) Vec(low, high float32) mgl32.Vec3 {
	return mgl32.Vec3{r.Between(low, high), r.Between(low, high), r.Between(low, high)}
}

// Rotation returns a unit quaternion of either sign.
func (r Random) Rotation() mgl32.Quat {
	return mgl32.Quat{V: r.Vec(-1, 1), W: r.Between(-1, 1)}.Normalize()
}

func (r Random) vecs(n int, size float32) []mgl32.Vec3 {
	vecs := make([]mgl32.Vec3, n)
	for i := range vecs {
		vecs[i] = r.Vec(-size, size)
	}
	return vecs
}

// Source returns a model with nodes named n0, n1… in random order; rigid, skinned and morphed parts; and
// three clips, c0 to c2, that use every kind of track.
func (r Random) Source() *asset.Source {
	source := &asset.Source{Name: "random", Nodes: make([]asset.SourceNode, 1+r.IntN(30))}
	order := r.Perm(len(source.Nodes))
	skin := &asset.Skin{}
	for i, node := range order {
		parent := r.IntN(i+1) - 1
		if parent >= 0 {
			parent = order[parent]
		}
		source.Nodes[node].Node = asset.Node{
			Name: fmt.Sprint("n", node), Parent: parent, Translation: r.Vec(-1, 1), Rotation: r.Rotation(), Scale: r.Vec(0.8, 1.2),
		}
		skin.Joints = append(skin.Joints, node)
		skin.InverseBinds = append(skin.InverseBinds, mgl32.Translate3D(r.Vec(-1, 1).Elem()).Mul4(r.Rotation().Mat4()))
	}
	for _, node := range order[:min(len(order), 3)] {
		n := &source.Nodes[node]
		if r.IntN(3) > 0 {
			n.Skin = skin
		}
		n.MorphWeights = make([]float32, r.IntN(2)*r.IntN(4))
		for i := range n.MorphWeights {
			n.MorphWeights[i] = float32(r.IntN(2)) * r.Between(-1, 2)
		}
		for range 1 + r.IntN(2) {
			n.Mesh = append(n.Mesh, r.Geometry(3+r.IntN(60), len(skin.Joints), len(n.MorphWeights)))
		}
	}
	for i := range 3 {
		source.Clips = append(source.Clips, r.clip(fmt.Sprint("c", i), source.Nodes))
	}
	return source
}

// Geometry returns scattered triangles with up to eight influences a vertex, whose weights do not sum to 1.
func (r Random) Geometry(vertices, joints, targets int) *asset.Geometry {
	g := &asset.Geometry{Positions: r.vecs(vertices, 1), Normals: r.vecs(vertices, 1)}
	for range vertices {
		for _, corner := range [3]int{0, 1, 2} {
			g.Indices = append(g.Indices, uint32((len(g.Indices)/3+corner)%vertices))
		}
	}
	stride := 1 + r.IntN(8)
	for i := range vertices * stride {
		g.Joints, g.Weights = append(g.Joints, uint16(r.IntN(joints))), append(g.Weights, r.Between(0.1, 1))
		if i%stride > 0 && r.IntN(3) == 0 {
			g.Weights[i] = 0
		}
	}
	for range targets {
		target := asset.MorphTarget{Positions: r.vecs(vertices, 0.5), Normals: r.vecs(vertices, 0.2)}
		zeroDeltaCount := r.IntN(vertices)
		clear(target.Positions[:zeroDeltaCount])
		clear(target.Normals[:zeroDeltaCount])
		g.Targets = append(g.Targets, target)
	}
	return g
}

func (r Random) clip(name string, nodes []asset.SourceNode) *asset.Clip {
	clip, kinds := &asset.Clip{Name: name, Duration: 2}, 1+r.IntN(3)
	for node := range nodes {
		for path, width := range [...]int{3, 4, 3, len(nodes[node].MorphWeights)} {
			if width == 0 || r.IntN(3) == 0 {
				continue
			}
			track := asset.Track{Node: node, Path: asset.Path(path), Interpolation: asset.Interpolation(r.IntN(kinds))}
			for time := r.Between(0, 0.5); time < 2 && (len(track.Times) == 0 || r.IntN(6) > 0); time += float32(r.IntN(8)) / 10 {
				track.Times = append(track.Times, time)
				track.Values = append(track.Values, r.key(track.Path, track.Interpolation, width)...)
			}
			clip.Tracks = append(clip.Tracks, track)
		}
	}
	return clip
}

func (r Random) key(path asset.Path, interpolation asset.Interpolation, width int) []float32 {
	numbers := func(low, high float32) (values []float32) {
		for range width {
			values = append(values, r.Between(low, high))
		}
		return values
	}
	value := numbers(0.8, 1.2)
	switch {
	case path == asset.Rotation:
		q := r.Rotation()
		if interpolation == asset.CubicSpline {
			// A spline between opposite quaternions passes through zero, where it has no meaning.
			q.W = 1
			q = q.Normalize()
		}
		value = append(q.V[:], q.W)
	case path != asset.Scale:
		value = numbers(-1, 1)
	}
	if interpolation == asset.CubicSpline {
		return append(append(numbers(-0.5, 0.5), value...), numbers(-0.5, 0.5)...)
	}
	return value
}
