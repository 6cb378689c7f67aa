// Command opsdoc writes the reference of procgen's ops, from their registry, to the file that it is given.
//
//   - Change the text around the ops: ops.md.tmpl.
//   - Regenerate docs/ops.md: go generate ./systems/procgen.
package main
