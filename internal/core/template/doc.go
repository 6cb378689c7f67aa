// Package template executes the subset of text/template that the engine's WGSL uses, on the standard parser.
//
// text/template looks methods up by name, so the linker keeps every exported method of a program that uses it. That is a
// large part of a WebAssembly download. This package reads fields and calls functions, but no methods.
//
//   - Read templates: [Parse].
//   - Produce text: [Set.Execute].
//
// It has text, variables, if, with, range over a slice or an integer, define and template, and the functions eq, ge, not, or,
// index, slice, print and printf. Templates are part of the program, so an error in one panics.
package template
