package reference

import (
	"math"
	"slices"

	"github.com/go-gl/mathgl/mgl32"
	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
)

// A Node is one node's state.
type Node struct {
	Translation, Scale mgl64.Vec3
	Rotation           mgl64.Quat
	Weights            []float64
}

// A Pose has a node for each of a source's.
type Pose []Node

// Vec widens a vector.
func Vec(v mgl32.Vec3) mgl64.Vec3 { return mgl64.Vec3(widen(v[:])) }

// Matrix widens a matrix.
func Matrix(m mgl32.Mat4) mgl64.Mat4 { return mgl64.Mat4(widen(m[:])) }

func widen(values []float32) []float64 {
	wide := make([]float64, len(values))
	for i, x := range values {
		wide[i] = float64(x)
	}
	return wide
}

func quat(v []float64) mgl64.Quat { return mgl64.Quat{V: mgl64.Vec3(v), W: v[3]}.Normalize() }

// Rest returns the pose without a clip.
func Rest(source *asset.Source) Pose {
	pose := make(Pose, len(source.Nodes))
	for i, n := range source.Nodes {
		pose[i] = Node{Vec(n.Translation), Vec(n.Scale), mgl64.Quat{V: Vec(n.Rotation.V), W: float64(n.Rotation.W)}.Normalize(), widen(n.MorphWeights)}
	}
	return pose
}

// Sample returns the pose at a time in a clip.
func Sample(source *asset.Source, clip int, time float64) Pose {
	pose := Rest(source)
	for _, track := range source.Clips[clip].Tracks {
		switch value, node := evaluate(track, time), &pose[track.Node]; track.Path {
		case asset.Translation:
			node.Translation = mgl64.Vec3(value)
		case asset.Rotation:
			node.Rotation = quat(value)
		case asset.Scale:
			node.Scale = mgl64.Vec3(value)
		case asset.Weights:
			node.Weights = value
		}
	}
	return pose
}

func evaluate(track asset.Track, time float64) []float64 {
	times, parts := widen(track.Times), 1
	if track.Interpolation == asset.CubicSpline {
		parts = 3
	}
	values := slices.Collect(slices.Chunk(widen(track.Values), len(track.Values)/len(times)/parts))
	value := func(key int) []float64 { return values[key*parts+parts/2] }
	next := slices.IndexFunc(times, func(t float64) bool { return t > time })
	switch {
	case next < 0:
		return value(len(times) - 1)
	case next == 0 || track.Interpolation == asset.Step:
		return value(max(next-1, 0))
	}
	length := times[next] - times[next-1]
	u, a, b := (time-times[next-1])/length, value(next-1), value(next)
	if track.Path == asset.Rotation && track.Interpolation == asset.Linear {
		q := Slerp(quat(a), quat(b), u)
		return append(q.V[:], q.W)
	}
	out := make([]float64, len(a))
	for i := range out {
		if out[i] = (1-u)*a[i] + u*b[i]; parts == 3 {
			out[i] = (2*u*u*u-3*u*u+1)*a[i] + length*(u*u*u-2*u*u+u)*values[3*next-1][i] + (3*u*u-2*u*u*u)*b[i] + length*(u*u*u-u*u)*values[3*next][i]
		}
	}
	return out
}

func alignHemisphere(q, other mgl64.Quat) mgl64.Quat { return q.Scale(math.Copysign(1, q.Dot(other))) }

// Slerp interpolates along the shortest arc.
func Slerp(a, b mgl64.Quat, u float64) mgl64.Quat {
	b = alignHemisphere(b, a)
	angle := math.Acos(min(a.Dot(b), 1))
	if angle < 1e-9 {
		return a
	}
	return a.Scale(math.Sin((1 - u) * angle)).Add(b.Scale(math.Sin(u * angle))).Normalize()
}

// Mean returns the weighted mean of nodes, with each rotation in the first one's hemisphere.
func Mean(nodes []Node, weights []float64) Node {
	mean := Node{Weights: make([]float64, len(nodes[0].Weights))}
	for i, n := range nodes {
		w := weights[i]
		mean.Translation, mean.Scale = mean.Translation.Add(n.Translation.Mul(w)), mean.Scale.Add(n.Scale.Mul(w))
		mean.Rotation = mean.Rotation.Add(alignHemisphere(n.Rotation, nodes[0].Rotation).Scale(w))
		for k := range mean.Weights {
			mean.Weights[k] += w * n.Weights[k]
		}
	}
	mean.Rotation = mean.Rotation.Normalize()
	return mean
}

// Blend returns the weighted mean of poses.
func Blend(poses []Pose, weights []float64) Pose {
	blend := make(Pose, len(poses[0]))
	for i := range blend {
		var nodes []Node
		for _, pose := range poses {
			nodes = append(nodes, pose[i])
		}
		blend[i] = Mean(nodes, weights)
	}
	return blend
}

// World returns a node's matrix in model space.
func (p Pose) World(source *asset.Source, node int) mgl64.Mat4 {
	if node < 0 {
		return mgl64.Ident4()
	}
	n := p[node]
	return p.World(source, source.Nodes[node].Parent).
		Mul4(mgl64.Translate3D(n.Translation.Elem())).Mul4(n.Rotation.Mat4()).Mul4(mgl64.Scale3D(n.Scale.Elem()))
}

// A Corner is a posed vertex in model space. Its normal is not normalized.
type Corner struct {
	Position, Normal mgl64.Vec3
	// Weights contains the weight of each node in a skinned vertex.
	Weights map[int]float64
}

// Triangles returns each part's corners, three for each triangle, in the order that the source lists them.
// The geometry must have normals and indices, and its morph targets both positions and normals.
func (p Pose) Triangles(source *asset.Source) (parts [][]Corner) {
	world := make([]mgl64.Mat4, len(p))
	for node := range world {
		world[node] = p.World(source, node)
	}
	for node, n := range source.Nodes {
		for _, g := range n.Mesh {
			var corners []Corner
			for _, v := range g.Indices {
				position, normal := Vec(g.Positions[v]), Vec(g.Normals[v])
				for k, target := range g.Targets {
					position = position.Add(Vec(target.Positions[v]).Mul(p[node].Weights[k]))
					normal = normal.Add(Vec(target.Normals[v]).Mul(p[node].Weights[k]))
				}
				matrix, normalMatrix, jointWeights := world[node], world[node].Mat3().Inv().Transpose(), map[int]float64{}
				if stride := len(g.Weights) / len(g.Positions); n.Skin != nil && stride > 0 {
					var sum float64
					for _, w := range g.Weights[int(v)*stride:][:stride] {
						sum += float64(w)
					}
					matrix, normalMatrix = mgl64.Mat4{}, mgl64.Mat3{}
					for i := int(v) * stride; i < int(v+1)*stride; i++ {
						joint, weight := n.Skin.Joints[g.Joints[i]], float64(g.Weights[i])/sum
						entry := world[joint].Mul4(Matrix(n.Skin.InverseBinds[g.Joints[i]]))
						matrix, normalMatrix = matrix.Add(entry.Mul(weight)), normalMatrix.Add(computeJointNormalMatrix(entry.Mat3()).Mul(weight))
						jointWeights[joint] += weight
					}
				}
				corners = append(corners, Corner{matrix.Mul4x1(position.Vec4(1)).Vec3(), normalMatrix.Mul3x1(normal), jointWeights})
			}
			parts = append(parts, corners)
		}
	}
	return parts
}

// computeJointNormalMatrix returns the inverse transpose of m, scaled so that it equals m if m is a similarity.
func computeJointNormalMatrix(m mgl64.Mat3) mgl64.Mat3 {
	inverseTranspose := m.Inv().Transpose()
	rootMeanSquare := math.Sqrt(inverseTranspose.Transpose().Mul3(inverseTranspose).Trace() / 3)
	if rootMeanSquare == 0 {
		return mgl64.Mat3{}
	}
	return inverseTranspose.Mul(math.Sqrt(math.Abs(m.Det()) / rootMeanSquare))
}
