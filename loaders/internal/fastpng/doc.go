// Package fastpng decodes the common kinds of PNG straight to RGBA, faster than image/png. It leaves the other kinds,
// and the diagnosis of corrupt files, to that package.
//
//   - Decode an image: [Decode].
package fastpng
