// Package lighting collects a frame's lights, assigns the point and spot lights to [Clusters], and fits the cascaded
// shadow map of a directional one to what the camera sees. An [AtlasAllocator] lays out the shadow maps of the others.
//
// For each frame's shadows, call [Fitter.Begin], summarise the visible boxes with [Fitter.AddReceiver], choose the cascades with
// [Fitter.SplitCascades], cull casters against [Fitter.Volume], and shrink the cascades to them with [Fitter.Finish].
package lighting
