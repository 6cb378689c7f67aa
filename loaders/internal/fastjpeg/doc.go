// Package fastjpeg decodes the common kinds of JPEG (ITU-T T.81) straight to RGBA, several times as fast as image/jpeg.
// It leaves the other kinds, and the diagnosis of corrupt files, to that package.
//
//   - Decode an image: [Decode].
package fastjpeg
