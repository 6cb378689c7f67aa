// Package ktx2test contains KTX2 files of generated images, which Basis Universal's encoder wrote.
//
// Most show, from the top, a flat color, a gradient, and stripes beside noise. The name's suffix says how one differs:
//
//	alpha       a disc with a soft edge in alpha
//	odd         the same at 37×22
//	one-level   no mips
//	gray        128 above a gradient, at 320×192
//	normal      a normal map
//	xy          its X and Y, in color and alpha
//	every-mode  random blocks in each of UASTC's modes and patterns
//	large       shaded tiles, for benchmarks
package ktx2test

import (
	"embed"
	"io/fs"
)

//go:embed testdata
var embedded embed.FS

// Files contains the files, under names such as "etc1s-alpha.ktx2".
var Files, _ = fs.Sub(embedded, "testdata")

// ReadFile returns a copy of one of Files, by its name without the extension. It panics if there is none.
func ReadFile(name string) []byte {
	data, err := fs.ReadFile(Files, name+".ktx2")
	if err != nil {
		panic(err)
	}
	return data
}
