package components

import "fmt"

// An AlphaMode specifies how a surface is combined with what is behind it.
type AlphaMode uint8

// The alpha modes. In the comments, color is the shaded surface and behind is the image so far.
const (
	AlphaAuto          AlphaMode = iota // the mode of the model's material; opaque for a shape
	AlphaOpaque                         // alpha is ignored
	AlphaMask                           // opaque where alpha reaches the cutoff: that of a masked material, else 0.5
	AlphaBlend                          // color × alpha + behind × (1 − alpha)
	AlphaPremultiplied                  // color + behind × (1 − alpha)
	AlphaAdditive                       // color × alpha + behind; it casts no shadow
	AlphaMultiply                       // behind × (color × alpha + 1 − alpha); it casts no shadow
)

var alphaModeNames = []string{"auto", "opaque", "mask", "blend", "premultiplied", "additive", "multiply"}

// String returns the mode's name in lower case, such as "additive".
func (m AlphaMode) String() string {
	if int(m) >= len(alphaModeNames) {
		return fmt.Sprintf("AlphaMode(%d)", m)
	}
	return alphaModeNames[m]
}

// MarshalText returns the mode's name.
func (m AlphaMode) MarshalText() ([]byte, error) { return []byte(m.String()), nil }

// UnmarshalText finds a mode by name, so that flags and settings files can contain one.
func (m *AlphaMode) UnmarshalText(text []byte) error {
	return parseEnum(m, "alpha mode", alphaModeNames, text)
}
