// Package cli contains the flag types and helpers that the tool and the sample share.
//
//   - Parse an image's size or name from a flag: [Size], [PNGName].
//   - Save an image: [SavePNG].
//   - Move a camera with the mouse: [ControlOrbit].
package cli
