// Package lua reads procgen graphs from Lua scripts: [Load].
//
// A script sees g, asset, procgen and args, and Lua's math, string and table libraries. It has no access to the
// process, or to any file outside its assets. docs/procgen.md describes the language.
package lua
