// Command benchtable converts the output of go test -bench to the Markdown tables of docs/performance.md.
// Any other line goes to stderr, and a failed run is its failure too.
//
//   - Run the benchmarks and print their tables: make bench.
//   - Print the tables of a saved run: go run ./internal/tools/benchtable < FILE.
package main
