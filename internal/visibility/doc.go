// Package visibility computes the visible set of each view: the camera's by frustum culling, and then those of the
// shadow cascades, which are fitted to what the camera sees, and the casters of point and spot lights.
package visibility
