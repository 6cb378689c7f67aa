// Command sinew views, inspects, exports and times models and graphs, and installs wgpu-native.
//
//   - See a model or a graph, or save an image of it: sinew view.
//   - List what a model contains: sinew inspect.
//   - Save a pose as OBJ, or a graph's columns as CSV or PLY: sinew export, sinew cook.
//   - Look up an op: sinew nodes.
//   - Time a model or a graph: sinew bench.
//   - Build a game for the browser: sinew web.
//   - Install wgpu-native: sinew setup.
package main
