package asset

import "golang.org/x/image/font/opentype"

// A Font is a TrueType or OpenType font for the overlay. Read one with loaders.Font, or with [opentype.Parse].
type Font = opentype.Font
