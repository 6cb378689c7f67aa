package loaders

import (
	"fmt"
	"slices"
)

var supportedExtensions = []string{
	dracoExtension,
	"EXT_mesh_gpu_instancing", "EXT_meshopt_compression", "EXT_texture_webp", "KHR_texture_basisu", "KHR_lights_punctual",
	"KHR_materials_anisotropy", "KHR_materials_clearcoat", "KHR_materials_diffuse_transmission", "KHR_materials_iridescence", "KHR_materials_sheen",
	"KHR_materials_retroreflection",
	"KHR_materials_dispersion", "KHR_materials_emissive_strength", "KHR_materials_ior",
	"KHR_materials_pbrSpecularGlossiness", "KHR_materials_specular", "KHR_materials_transmission", "KHR_materials_unlit",
	"KHR_materials_volume", "KHR_mesh_quantization", "KHR_meshopt_compression", "KHR_texture_transform",
	"KHR_animation_pointer", "KHR_materials_variants", "KHR_node_visibility",
}

// shadingExtensions only refine shading, so a model is usable without them.
var shadingExtensions = []string{
	"EXT_lights_image_based", "EXT_materials_bump", "KHR_materials_scatter",
	"KHR_materials_subsurface", "KHR_materials_volume_scatter",
}

// optionalRatifiedExtensions are the ratified ones that are not read. Each leaves a model that is drawable without it.
var optionalRatifiedExtensions = []string{
	"KHR_gaussian_splatting", "KHR_interactivity", "KHR_node_hoverability", "KHR_node_selectability",
	"KHR_xmp_json_ld",
}

func (r *gltfReader) checkExtensions() error {
	required := slices.Sorted(slices.Values(r.doc.ExtensionsRequired))
	r.source.Extensions = slices.Concat(r.doc.ExtensionsUsed, required)
	slices.Sort(r.source.Extensions)
	r.source.Extensions = slices.Compact(r.source.Extensions)
	for _, name := range r.source.Extensions {
		_, isRequired := slices.BinarySearch(required, name)
		switch {
		case slices.Contains(supportedExtensions, name):
		case isRequired && !slices.Contains(shadingExtensions, name) && !slices.Contains(optionalRatifiedExtensions, name):
			return fmt.Errorf("extensionsRequired: %w %q", ErrUnsupported, name)
		default:
			r.warnings.add("extensionsUsed", "%q is ignored", name)
		}
	}
	return nil
}
