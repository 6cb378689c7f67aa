// Package posetable bakes a model's clips, so that the GPU can pose each instance of a domain at its own clip and time.
// [Get] samples them once, and [Table.Encode] lays them out as the texture that shaders/render/baked_pose.wgsl reads.
package posetable
