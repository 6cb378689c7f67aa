package render_test

import (
	"math"

	"github.com/go-gl/mathgl/mgl64"

	"github.com/sinew/sinew/asset"
)

// This file evaluates the formulas of glTF's material extensions in float64, in tangent space.

type vec64 = mgl64.Vec3

func toVec64(v vec) vec64 { return vec64{float64(v[0]), float64(v[1]), float64(v[2])} }

func toVec32(v vec64) vec { return vec{float32(v[0]), float32(v[1]), float32(v[2])} }

func computeSquare(x float64) float64 { return x * x }

func mixFloats(a, b, t float64) float64 { return a + (b-a)*t }

func evaluateSchlick(f0, cosine float64) float64 { return f0 + (1-f0)*math.Pow(1-cosine, 5) }

func convertIORToF0(a, b float64) float64 { return computeSquare((a - b) / (a + b)) }

// evaluateGGX returns D × V of KHR_materials_anisotropy around +Z, with alphaX along +X.
func evaluateGGX(view, light vec64, alphaX, alphaY float64) float64 {
	if light[2] <= 0 {
		return 0
	}
	h := view.Add(light).Normalize()
	d := 1 / (math.Pi * alphaX * alphaY * computeSquare(h[0]*h[0]/(alphaX*alphaX)+h[1]*h[1]/(alphaY*alphaY)+h[2]*h[2]))
	stretch := func(v vec64) float64 { return vec64{alphaX * v[0], alphaY * v[1], v[2]}.Len() }
	return d * 0.5 / (light[2]*stretch(view) + view[2]*stretch(light))
}

// evaluateCharlie returns the BRDF of KHR_materials_sheen for a white colour.
func evaluateCharlie(view, light vec64, roughness float64) float64 {
	alpha := roughness * roughness
	fit := func(x float64) float64 {
		t := (1 - alpha) * (1 - alpha)
		return mixFloats(21.5473, 25.3245, t)/(1+mixFloats(3.82987, 3.32435, t)*math.Pow(x, mixFloats(0.19823, 0.16801, t))) +
			mixFloats(-1.9776, -1.27393, t)*x + mixFloats(-4.32054, -4.85967, t)
	}
	lambda := func(cosine float64) float64 {
		if cosine < 0.5 {
			return math.Exp(fit(cosine))
		}
		return math.Exp(2*fit(0.5) - fit(1-cosine))
	}
	h := view.Add(light).Normalize()
	d := (2 + 1/alpha) * math.Pow(max(1-h[2]*h[2], 0), 0.5/alpha) / (2 * math.Pi)
	return d / ((1 + lambda(view[2]) + lambda(light[2])) * 4 * view[2] * light[2])
}

// integrateAlbedo returns the integral of brdf times the cosine over the hemisphere around +Z.
func integrateAlbedo(brdf func(light vec64) float64) (sum float64) {
	const steps = 100
	for i := range steps * steps {
		sin, cos := math.Sincos((float64(i/steps) + 0.5) / steps * math.Pi / 2)
		y, x := math.Sincos((float64(i%steps) + 0.5) / steps * 2 * math.Pi)
		sum += brdf(vec64{x * sin, y * sin, cos}) * cos * sin * math.Pi * math.Pi / (steps * steps)
	}
	return sum
}

// evaluateFilmFresnel returns iridescent_fresnel of KHR_materials_iridescence in one channel.
func evaluateFilmFresnel(ior, thickness, baseF0, cosine float64, channel int) float64 {
	sensitivity := func(pathDifference, shift float64) float64 {
		phase := 2 * math.Pi * pathDifference * 1e-9
		lobe := func(value, position, variance float64) float64 {
			return value * math.Sqrt(2*math.Pi*variance) * math.Cos(position*phase+shift) * math.Exp(-phase*phase*variance) / 1.0685e-7
		}
		xyz := vec64{lobe(5.4856e-13, 1.6810e6, 4.3278e9) + lobe(9.7470e-14, 2.2399e6, 4.5282e9), lobe(4.4201e-13, 1.7953e6, 9.3046e9), lobe(5.2481e-13, 2.2084e6, 6.6121e9)}
		return xyz.Dot([]vec64{{3.2404542, -1.5371385, -0.4985314}, {-0.9692660, 1.8760108, 0.0415560}, {0.0556434, -0.2040259, 1.0572252}}[channel])
	}
	cosInside, baseIOR := math.Sqrt(1-(1-cosine*cosine)/(ior*ior)), (1+math.Sqrt(baseF0))/(1-math.Sqrt(baseF0))
	r12, r23, shift := evaluateSchlick(convertIORToF0(ior, 1), cosine), evaluateSchlick(convertIORToF0(baseIOR, ior), cosInside), math.Pi
	if baseIOR < ior {
		shift += math.Pi
	}
	rs := (1 - r12) * (1 - r12) * r23 / (1 - r12*r23)
	sum := r12 + rs
	for _, order := range []float64{1, 2} {
		sum += (rs - (1 - r12)) * math.Pow(r12*r23, order/2) * 2 * sensitivity(order*2*ior*thickness*cosInside, order*shift)
	}
	return max(sum, 0)
}

// A referenceSurface is a material whose maps have been multiplied into its factors.
type referenceSurface struct {
	asset.Material
	clearcoatNormal vec64
}

// computeReflectance returns the Fresnel terms of its dielectric and its metal at the cosine of the half angle. The film's
// is taken at the view angle, as in Khronos's sample viewer.
func (s *referenceSurface) computeReflectance(cosHalf, cosView float64) (dielectric, metal vec64) {
	for i := range 3 {
		f0, base, specular := min(convertIORToF0(float64(s.IOR), 1)*float64(s.SpecularColor[i]), 1), float64(s.BaseColor[i]), float64(s.Specular)
		dielectric[i], metal[i] = specular*evaluateSchlick(f0, cosHalf), evaluateSchlick(base, cosHalf)
		if strength, ior, thickness := float64(s.Iridescence), float64(s.IridescenceIOR), float64(s.IridescenceThicknessMax); strength > 0 {
			dielectric[i] = mixFloats(dielectric[i], evaluateFilmFresnel(ior, thickness, specular*f0, cosView, i), strength)
			metal[i] = mixFloats(metal[i], evaluateFilmFresnel(ior, thickness, base, cosView, i), strength)
		}
	}
	return dielectric, metal
}

func (s *referenceSurface) computeSheenAlbedo(view vec64) float64 {
	return integrateAlbedo(func(light vec64) float64 { return evaluateCharlie(view, light, max(float64(s.SheenRoughness), 0.07)) })
}

func (s *referenceSurface) computeClearcoatWeight(view vec64) float64 {
	return float64(s.Clearcoat) * evaluateSchlick(0.04, view.Dot(s.clearcoatNormal))
}

// evaluate returns the radiance toward view under a light of intensity 1, with Filament's multiple-scattering compensation.
func (s *referenceSurface) evaluate(view, light vec64) (radiance vec64) {
	if weight := float64(s.Retroreflection); weight > 0 && light[2] > 0 {
		// The base is a blend with itself seen from the mirrored view. The radiance is affine in the base.
		forward := *s
		forward.Retroreflection = 0
		base := forward
		base.Clearcoat, base.SheenColor = 0, vec{}
		change := base.evaluate(vec64{-view[0], -view[1], view[2]}, light).Sub(base.evaluate(view, light))
		coverage := float64(max(s.SheenColor[0], s.SheenColor[1], s.SheenColor[2])) * s.computeSheenAlbedo(view)
		return forward.evaluate(view, light).Add(change.Mul(weight * (1 - coverage) * (1 - s.computeClearcoatWeight(view))))
	}
	alpha, metallic, scattered := computeSquare(float64(s.Roughness)), float64(s.Metallic), float64(s.DiffuseTransmission)
	toAnisotropy := mgl64.Rotate3DZ(-float64(s.AnisotropyRotation))
	lobe := evaluateGGX(toAnisotropy.Mul3x1(view), toAnisotropy.Mul3x1(light), mixFloats(alpha, 1, computeSquare(float64(s.Anisotropy))), alpha)
	albedo := integrateAlbedo(func(light vec64) float64 { return evaluateGGX(view, light, alpha, alpha) })
	// A light behind the surface has the half vector of its mirror image.
	half := view.Add(vec64{light[0], light[1], math.Abs(light[2])}).Normalize()
	dielectric, metal := s.computeReflectance(view.Dot(half), view[2])
	dielectricF0, metalF0 := s.computeReflectance(1, view[2])
	baseWeight := (1 - max(dielectric[0], dielectric[1], dielectric[2])) * (1 - metallic) * (1 - float64(s.Transmission)) / math.Pi
	sheenScale := 1 - float64(max(s.SheenColor[0], s.SheenColor[1], s.SheenColor[2]))*s.computeSheenAlbedo(view)
	toCoat, coatAlpha := mgl64.QuatBetweenVectors(s.clearcoatNormal, vec64{0, 0, 1}), max(computeSquare(float64(s.ClearcoatRoughness)), 1e-3)
	coat := evaluateGGX(toCoat.Rotate(view), toCoat.Rotate(light), coatAlpha, coatAlpha) * light.Dot(s.clearcoatNormal)
	for i := range 3 {
		value := sheenScale * baseWeight * scattered * float64(s.DiffuseTransmissionColor[i])
		if light[2] > 0 {
			compensation := 1 + mixFloats(dielectricF0[i], metalF0[i], metallic)*(1/albedo-1)
			value = baseWeight*(1-scattered)*float64(s.BaseColor[i]) + mixFloats(dielectric[i], metal[i], metallic)*lobe*compensation
			value = sheenScale*value + float64(s.SheenColor[i])*evaluateCharlie(view, light, max(float64(s.SheenRoughness), 0.07))
		}
		radiance[i] = mixFloats(value*math.Abs(light[2]), coat, s.computeClearcoatWeight(view))
	}
	return radiance
}
