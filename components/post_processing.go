package components

import (
	"fmt"
	"slices"
	"strings"

	"github.com/go-gl/mathgl/mgl32"
)

// A ToneMap is a curve from the scene's radiance to the range of the display.
type ToneMap uint8

// The tone maps.
const (
	ToneMapNeutral ToneMap = iota // Khronos's PBR Neutral, which preserves colours up to 0.8
	ToneMapAgX                    // low contrast; bright saturated light goes to white without a hue shift
	ToneMapACES                   // high contrast, with dark shadows
)

var toneMapNames = []string{"neutral", "agx", "aces"}

// String returns the tone map's name in lower case, such as "agx".
func (t ToneMap) String() string {
	if int(t) >= len(toneMapNames) {
		return fmt.Sprintf("ToneMap(%d)", t)
	}
	return toneMapNames[t]
}

// MarshalText returns the tone map's name.
func (t ToneMap) MarshalText() ([]byte, error) { return []byte(t.String()), nil }

// UnmarshalText finds a tone map by name, so that flags and settings files can contain one.
func (t *ToneMap) UnmarshalText(text []byte) error {
	return parseEnum(t, "tone map", toneMapNames, text)
}

// parseEnum sets value to the index of text in names. label names the enumeration in the error.
func parseEnum[T ~uint8](value *T, label string, names []string, text []byte) error {
	i := slices.Index(names, strings.ToLower(strings.TrimSpace(string(text))))
	if i < 0 {
		return fmt.Errorf("the %s is %q, expected one of %s", label, text, strings.Join(names, ", "))
	}
	*value = T(i)
	return nil
}

// Bloom adds a blurred copy of the brightest light to the image. It is off until it has an Intensity.
type Bloom struct {
	// Intensity is the fraction of the light above Threshold that is added. 0.2 to 1 is typical.
	Intensity float32
	// Threshold is the radiance, after exposure, above which light blooms. The default is 1, a fully lit white surface.
	Threshold Optional[float32]
}

// Fog blends surfaces and the background toward a colour with distance. It is off until it has a Density.
type Fog struct {
	// Density is the extinction per metre: a surface behind d metres of fog keeps exp(-Density × d) of its colour.
	Density float32
	// Color is linear. The default is the horizon of the environment's Sky.
	Color Optional[mgl32.Vec3]
	// Start and End are the distances from the camera, in metres, between which there is fog. The background is at End,
	// whose default is 10,000.
	Start float32
	End   Optional[float32]
	// HeightFalloff, if positive, scales the density at a world-space y by exp(-HeightFalloff × (y - Height)).
	HeightFalloff, Height float32
}

// AmbientOcclusion darkens opaque surfaces in creases and at contacts, from the depth buffer (SSAO). It is off until it
// has an Intensity.
type AmbientOcclusion struct {
	// Intensity is the exponent of the visibility. At 1, a surface keeps the unoccluded fraction of its light.
	Intensity float32
	// Radius is the distance, in metres, within which surfaces occlude each other. The default is 0.5.
	Radius Optional[float32]
}

// MaxOutlineWidth is the largest Width of an [Outline], in pixels.
const MaxOutlineWidth = 16

// An Outline is a line around the silhouette of an entity or a [Part]. It is off until it has a Width.
// Outlined surfaces that overlap on screen have one silhouette.
type Outline struct {
	// Width is in pixels, up to [MaxOutlineWidth].
	Width float32
	// Color is linear, with straight alpha. Exposure, fog and the tone map do not change it. The default is white.
	Color Optional[mgl32.Vec4]
	// ThroughWalls outlines the whole silhouette, instead of its visible part.
	ThroughWalls bool
}
