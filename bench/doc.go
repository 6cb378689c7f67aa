// Package bench contains the benchmarks behind docs/performance.md, one for each table. Most need SINEW_SHARED.
//
//   - Print every table: make bench.
//   - Print one, by the name in its corner: make bench BENCH=Skin.
//   - Time whole frames, and save their images: see BenchmarkWholeFrame. The sample's BenchmarkFirstFrame is in cmd/sample.
//   - Time another machine: build with go test -c, run that there with -test.bench, and pass its output to
//     internal/tools/benchtable. Only the skinning baseline and the rows that time sinew cook need Go there.
package bench
