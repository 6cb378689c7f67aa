package loaders

import (
	"math"
	"slices"
	"strings"

	"github.com/sinew/sinew/asset"
)

const (
	// lumensPerWatt is the factor between the "Standard" and "Unitless" lighting modes of Blender's exporter.
	// The engine's units are those of "Unitless", in which a directional light of π makes a white surface white.
	lumensPerWatt = 683
	// maxUnitlessIlluminance is 32 times what makes a surface white. A scene lit more brightly is photometric.
	maxUnitlessIlluminance = 100
)

// convertLightUnits scales all of model's lights by one factor, into the engine's units. glTF specifies lux and candela
// but no exposure, many files are unitless in spite of that, and none records which it is.
func (r *gltfReader) convertLightUnits(model *asset.Model) {
	isFromBlender := strings.Contains(r.doc.Asset.Generator, "Blender")
	photometricCount, unitlessCount := countBlenderModes(model.Lights)
	illuminance, divisor := estimateIlluminance(model), float64(lumensPerWatt)
	// A lamp may have any wattage, but a sun of this strength makes every surface white at any distance.
	hasDaylight := slices.ContainsFunc(model.Lights, func(light asset.Light) bool {
		return light.Kind == asset.DirectionalLight && light.Intensity > maxUnitlessIlluminance
	})
	switch {
	case photometricCount > unitlessCount: // with any generator, since optimizers replace Blender's name
	case isFromBlender && unitlessCount > photometricCount && !hasDaylight, !(illuminance > maxUnitlessIlluminance):
		return
	case !isFromBlender || unitlessCount > photometricCount:
		// Real daylight would still be white, so expose for the brightest light.
		divisor = max(divisor, illuminance/math.Pi)
		r.warnings.add("lights", "they give the model about %.0f lux, so their intensities are divided by %.0f", illuminance, divisor)
	}
	for i := range model.Lights {
		model.Lights[i].Intensity = float32(float64(model.Lights[i].Intensity) / divisor)
	}
	for _, property := range model.Properties {
		if property.Field == "Intensity" {
			property.Rest[1] = float32(1 / divisor)
		}
	}
}

// countBlenderModes counts the lights whose intensity is a round strength or power as Blender's exporter writes it in
// photometric units, and those for which it is a round one as written in "Unitless" or "Raw" mode.
func countBlenderModes(lights []asset.Light) (photometricCount, unitlessCount int) {
	for _, light := range lights {
		intensity := float64(light.Intensity)
		power := intensity
		if light.Kind != asset.DirectionalLight {
			power *= 4 * math.Pi // The exporter spreads a spot light's watts over the whole sphere too.
		}
		if isRoundNumber(power / lumensPerWatt) {
			photometricCount++
		} else if isRoundNumber(power) || isRoundNumber(intensity) {
			unitlessCount++
		}
	}
	return photometricCount, unitlessCount
}

// isRoundNumber reports whether value is positive and has at most three significant digits, to float32's precision.
func isRoundNumber(value float64) bool {
	digits := value / math.Pow(10, math.Floor(math.Log10(value))-2)
	return value > 0 && math.Abs(digits-math.Round(digits)) < 3e-7*digits
}

// estimateIlluminance returns what the brightest of model's lights gives it at rest.
func estimateIlluminance(model *asset.Model) (illuminance float64) {
	for _, light := range model.Lights {
		distance := float32(1) // at least, since a small model's lamp is meant for the scene around it
		if light.Kind != asset.DirectionalLight && !model.Bounds.Empty() {
			position := model.Rest.Nodes[light.Node].Col(3).Vec3()
			distance = max(distance, position.Sub(model.Bounds.Center()).Len(), model.Bounds.Size().Len()/2)
		}
		illuminance = max(illuminance, float64(light.Intensity/(distance*distance)))
	}
	return illuminance
}
