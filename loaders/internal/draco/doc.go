// Package draco decodes Draco's bitstream, which KHR_draco_mesh_compression embeds: version 2.2 for meshes and 2.3 for
// point clouds. Points are numbered as by Google's decoder, since uncompressed attributes and morph targets rely on that.
//
//   - Decode a mesh or a point cloud: [Decoder.Decode].
package draco
