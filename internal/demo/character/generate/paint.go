package main

import "math"

// material is a glTF material: a colour that a game can change on its own.
type material struct {
	name      string
	colour    vec // linear
	roughness float64
}

const (
	skinMaterial = iota
	hairMaterial
	shirtMaterial
	trousersMaterial
	shoesMaterial
	trimMaterial
)

var (
	white, cream, ink = vec{1, 1, 1}, vec{0.86, 0.83, 0.76}, vec{0.018, 0.012, 0.014}

	materials = []material{
		skinMaterial:     {"Skin", vec{0.84, 0.5, 0.33}, 0.6},
		hairMaterial:     {"Hair", vec{0.13, 0.05, 0.022}, 0.5},
		shirtMaterial:    {"Shirt", vec{0.86, 0.2, 0.06}, 0.9},
		trousersMaterial: {"Trousers", vec{0.04, 0.085, 0.19}, 0.9},
		shoesMaterial:    {"Shoes", vec{0.03, 0.3, 0.32}, 0.6},
		trimMaterial:     {"Trim", white, 0.5},
	}
)

// part is a piece of the figure with its own shading normals, so that the creases between parts stay crisp.
type part struct {
	shape    field
	material int
	decals   []decal
}

// decal colours the area of its part where a field is negative.
type decal struct {
	area     field
	material int
	tint     vec
}

var parts = []part{
	{skin, skinMaterial, []decal{
		{onFace(eye), trimMaterial, ink},
		{onFace(glint), trimMaterial, white},
		{onFace(brow), hairMaterial, white},
		{onFace(smile), trimMaterial, vec{0.2, 0.025, 0.025}},
	}},
	{hair, hairMaterial, nil},
	{shirt, shirtMaterial, []decal{{stripe, trimMaterial, cream}, {ribbing, shirtMaterial, white.Mul(0.55)}}},
	{trousers, trousersMaterial, nil},
	{shoes, shoesMaterial, []decal{{sole, trimMaterial, cream}}},
}

// onFace projects a drawing onto the front of the head.
func onFace(drawing field) field {
	return func(p vec) float64 { return max(drawing(vec{p[0], p[1], 0}), 0.06-p[2]) }
}

func eye(p vec) float64 { return ellipsoid(mirrored(p), vec{0.054, 1.502, 0}, vec{0.0155, 0.0235, 1}) }

// glint is on the same side of both eyes, as one light would put it.
func glint(p vec) float64 {
	return length(math.Abs(p[0]-0.004)-0.054, p[1]-1.511) - 0.0058
}

func brow(p vec) float64 {
	p = mirrored(p)
	p[1] += 9 * (p[0] - 0.056) * (p[0] - 0.056)
	return taper(p, vec{0.036, 1.548, 0}, vec{0.076, 1.547, 0}, 0.005, 0.0036)
}

func smile(p vec) float64 {
	return smoothIntersect(0.004, length(p[0], p[1]-1.452)-0.041, 0.074-length(p[0], p[1]-1.498))
}

func stripe(p vec) float64 { return max(math.Abs(p[1]-1.1)-0.03, torso(p)-sleeve(inArm(p))) }

// ribbing is the hem and the cuffs.
func ribbing(p vec) float64 {
	if math.Abs(p[0]) < 0.25 {
		return p[1] - 0.922
	}
	return inArm(p)[1] + 0.418
}

// sole rises over the toes as a cap.
func sole(p vec) float64 { return min(p[1]-0.028, 0.142-p[2]) }

type style struct {
	part, material int
	tint           vec
}

// paint cuts the surface along the edge of each part and decal, and assigns every triangle its style.
func paint(m *mesh) {
	for range 2 {
		m.refine(func(p vec) bool { return faceMask(p) > 0.9 })
	}
	for i, p := range parts {
		m.applyStyle(func(at vec) float64 {
			nearest := math.Inf(1)
			for _, earlier := range parts[:i] {
				nearest = min(nearest, earlier.shape(at))
			}
			return p.shape(at) - nearest
		}, style{i, p.material, white}, func(style) bool { return true })
	}
	for i, p := range parts {
		for _, d := range p.decals {
			m.applyStyle(d.area, style{i, d.material, d.tint}, func(under style) bool { return under.part == i })
		}
	}
}

// faceMask is 1 where the face is drawn, and falls to 0 around it.
func faceMask(p vec) float64 {
	return smoothstep(0.13, 0.09, length(p[0], p[1]-1.495)) * smoothstep(0.04, 0.08, p[2])
}

// colour is a vertex's colour: its style's tint, with a blush on the cheeks and baked ambient occlusion.
func (c style) colour(p, normal vec) vec {
	tint := c.tint
	if c.material == skinMaterial {
		cheek := mirrored(p).Sub(vec{0.082, 1.458, 0.108}).Len()
		tint = mixVec(tint, vec{1, 0.68, 0.68}, smoothstep(0.042, 0.004, cheek))
	}
	const samples = 4
	visibility := 0.0
	for i := 1.0; i <= samples; i++ {
		distance := 0.016 * i
		visibility += min(1, max(0, figure(p.Add(normal.Mul(distance)))/distance)) / samples
	}
	return tint.Mul(mix(0.5, 1, smoothstep(0, 0.9, visibility)))
}
