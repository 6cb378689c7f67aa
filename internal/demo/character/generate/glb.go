package main

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/internal/testutil/gltftest"
)

// object is a JSON object. Its keys are written in sorted order.
type object = gltftest.Object

// glTF's component types and buffer targets.
const (
	unsignedByte, unsignedShort, float = 5121, 5123, 5126
	noTarget, vertexData, indexData    = 0, 34962, 34963
)

// keysPerClip divides every clip equally. It is enough to keep a running foot within a millimetre or two of its contact point.
const keysPerClip = 60

// writer adds the character's data to a glTF file.
type writer struct{ gltftest.File }

// encode returns a GLB file of the surface with the skeleton and every clip.
func encode(m *mesh) []byte {
	w := writer{gltftest.File{Doc: object{"asset": object{"version": "2.0", "generator": "Sinew"}, "scene": 0}}}
	nodes, skin := w.skeleton()
	roots := []int{root}
	for i, material := range materials {
		// A node for each material lets a game restyle or hide it by name.
		roots, nodes = append(roots, len(nodes)), append(nodes, object{"name": material.name, "mesh": i, "skin": 0})
		w.Add("meshes", object{"name": material.name, "primitives": []object{w.primitive(m, i)}})
		w.Add("materials", object{"name": material.name, "pbrMetallicRoughness": object{
			"baseColorFactor": material.colour.Vec4(1), "metallicFactor": 0, "roughnessFactor": material.roughness,
		}})
	}
	for _, c := range clips {
		w.Add("animations", w.animation(c))
	}
	w.Doc["nodes"] = nodes
	w.Add("skins", skin)
	w.Add("scenes", object{"nodes": roots})
	return w.GLB()
}

// add stores a slice in a view of its own, completes the accessor, and returns the accessor's index.
func add[T any](w *writer, values []T, target int, accessor object) int {
	view := w.View(values)
	if target != noTarget {
		w.At("bufferViews", view)["target"] = target
	}
	accessor["bufferView"], accessor["count"] = view, len(values)
	return w.Add("accessors", accessor)
}

func floats(kind string) object { return object{"type": kind, "componentType": float} }

func fractions(componentType int) object {
	return object{"type": "VEC4", "componentType": componentType, "normalized": true}
}

func toFloat32(v vec) [3]float32 { return [3]float32{float32(v[0]), float32(v[1]), float32(v[2])} }

func quatToFloat32(q quat) [4]float32 {
	return [4]float32{float32(q.V[0]), float32(q.V[1]), float32(q.V[2]), float32(q.W)}
}

type vertices struct {
	positions, normals [][3]float32
	colours            [][4]uint16
	joints, weights    [][4]uint8
}

func (v *vertices) add(p vec, c style) {
	p[1] = max(p[1], 0) // simplification leaves the soles slightly below the ground
	normal := parts[c.part].shape.normal(p, 0.006)
	colour := c.colour(p, normal).Mul(math.MaxUint16)
	joints, weights := weightsAt(p).quantizeTopFour()
	v.positions, v.normals = append(v.positions, toFloat32(p)), append(v.normals, toFloat32(normal))
	v.colours = append(v.colours, [4]uint16{uint16(colour[0]), uint16(colour[1]), uint16(colour[2]), math.MaxUint16})
	v.joints, v.weights = append(v.joints, joints), append(v.weights, weights)
}

// primitive writes the triangles of one material. A point has a vertex for each region style that meets there.
func (w *writer) primitive(m *mesh, material int) object {
	type use struct {
		point int
		style style
	}
	var v vertices
	var indices []uint16
	vertexOf := map[use]uint16{}
	for _, t := range m.triangles {
		if t.style.material != material {
			continue
		}
		for _, point := range t.corners {
			u := use{point, t.style}
			if _, ok := vertexOf[u]; !ok {
				vertexOf[u] = uint16(len(v.positions))
				v.add(m.points[point], t.style)
			}
			indices = append(indices, vertexOf[u])
		}
	}
	return object{
		"material": material,
		"indices":  add(w, indices, indexData, object{"type": "SCALAR", "componentType": unsignedShort}),
		"attributes": object{
			"POSITION":  add(w, v.positions, vertexData, bounded(v.positions)),
			"NORMAL":    add(w, v.normals, vertexData, floats("VEC3")),
			"COLOR_0":   add(w, v.colours, vertexData, fractions(unsignedShort)),
			"JOINTS_0":  add(w, v.joints, vertexData, object{"type": "VEC4", "componentType": unsignedByte}),
			"WEIGHTS_0": add(w, v.weights, vertexData, fractions(unsignedByte)),
		},
	}
}

func bounded(positions [][3]float32) object {
	low, high := positions[0], positions[0]
	for _, p := range positions {
		for i := range p {
			low[i], high[i] = min(low[i], p[i]), max(high[i], p[i])
		}
	}
	return object{"type": "VEC3", "componentType": float, "min": low, "max": high}
}

// skeleton returns a node for each joint, with the joint's index, and the skin.
func (w *writer) skeleton() (nodes []object, skin object) {
	rest := restPose()
	var joints []int
	inverses := make([][16]float32, jointCount)
	for i, j := range skeleton {
		joints = append(joints, i)
		nodes = append(nodes, object{"name": j.name, "translation": toFloat32(j.offset), "rotation": quatToFloat32(rest[i].rotation)})
		if i != root {
			children, _ := nodes[j.parent]["children"].([]int)
			nodes[j.parent]["children"] = append(children, i)
		}
		t := rest.world(i).inverse()
		for k, value := range mgl64.Translate3D(t.position.Elem()).Mul4(t.rotation.Mat4()) {
			inverses[i][k] = float32(value)
		}
	}
	return nodes, object{"joints": joints, "skeleton": root, "inverseBindMatrices": add(w, inverses, noTarget, floats("MAT4"))}
}

// animation samples a clip. Every joint below the root has a rotation track, and those that move a translation track.
func (w *writer) animation(c clip) object {
	var times []float32
	var poses []*pose
	for k := range keysPerClip + 1 {
		times = append(times, float32(c.seconds*float64(k)/keysPerClip))
		poses = append(poses, c.pose(float64(k%keysPerClip)/keysPerClip))
	}
	input := add(w, times, noTarget, object{"type": "SCALAR", "componentType": float, "min": times[:1], "max": times[keysPerClip:]})
	var samplers, channels []object
	track := func(joint int, path string, output int) {
		channels = append(channels, object{"sampler": len(samplers), "target": object{"node": joint, "path": path}})
		samplers = append(samplers, object{"input": input, "output": output})
	}
	for joint := hips; joint < jointCount; joint++ {
		var positions [][3]float32
		var rotations [][4]float32
		moves := false
		for _, p := range poses {
			positions, rotations = append(positions, toFloat32(p[joint].position)), append(rotations, quatToFloat32(p[joint].rotation))
			moves = moves || p[joint].position != skeleton[joint].offset
		}
		track(joint, "rotation", add(w, rotations, noTarget, floats("VEC4")))
		if moves {
			track(joint, "translation", add(w, positions, noTarget, floats("VEC3")))
		}
	}
	return object{"name": c.name, "samplers": samplers, "channels": channels}
}
