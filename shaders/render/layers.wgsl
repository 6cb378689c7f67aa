// The layers that glTF's material extensions add to a mesh's PBR material, and their values at a surface point. A pipeline
// without any has no_layers.wgsl instead.
#include "layer_lighting.wgsl"
#include "layer_maps.wgsl"
#include "layer_transmission.wgsl"

const HAS_LAYERS = true;

override HAS_SPECULAR_MAPS = false;
override HAS_TRANSMISSION = false;
override HAS_CLEARCOAT = false;
override HAS_SHEEN = false;
override HAS_IRIDESCENCE = false;
override HAS_ANISOTROPY = false;
override HAS_DIFFUSE_TRANSMISSION = false;
override HAS_RETROREFLECTION = false;
// glTF defines the tangent space of anisotropy by the normal map's coordinates, if there is one.
override HAS_NORMAL_MAP_TANGENTS = false;

struct LayerData {
    specular_color: vec3f,
    thickness: f32, // in the mesh's units
    sheen_color: vec3f,
    sheen_roughness: f32,
    diffuse_transmission_color: vec3f,
    diffuse_transmission: f32,
    film_thickness: vec2f, // the minimum and maximum, in nanometres
    film_ior: f32,
    iridescence: f32,
    clearcoat: f32,
    clearcoat_roughness: f32,
    clearcoat_normal_scale: f32,
    anisotropy: f32,
    anisotropy_rotation: vec2f, // cosine and sine
    retroreflection: f32,
}

// layer_row is 0 while a clip has set the factors of all layers to 0.
fn load_layer_data(layer_row: u32) -> LayerData {
    if (layer_row == 0u) { return LayerData(); }
    let words = &materials[layer_row - 1u].shader_values;
    let a = bitcast<vec4f>((*words)[0]);
    let b = bitcast<vec4f>((*words)[1]);
    let c = bitcast<vec4f>((*words)[2]);
    let d = bitcast<vec4f>((*words)[3]);
    let e = bitcast<vec4f>((*words)[4]);
    let f = bitcast<vec4f>((*words)[5]);
    return LayerData(a.xyz, a.w, b.xyz, b.w, c.xyz, c.w, d.xy, d.z, d.w, e.x, e.y, e.z, e.w, f.xy, f.z);
}

// The factors of LayerData times their maps. Those of an absent layer are 0, so that its terms are compiled out.
struct Layers {
    reflectance: vec4f, // dielectric F0 in rgb, and F90 in a
    transmission: f32,
    thickness: f32,          // in metres
    clearcoat_weight: f32,   // its factor times its Fresnel reflectance
    clearcoat_roughness: f32,
    clearcoat_normal: vec3f, // on the viewer's side
    sheen_color: vec3f,
    sheen_roughness: f32,
    iridescence: f32,
    film_thickness: f32, // in nanometres
    film_ior: f32,
    anisotropy: f32,
    anisotropy_direction: vec3f,
    diffuse_transmission: f32,
    diffuse_transmission_color: vec3f,
    retroreflection: f32,
}

var<private> layers: Layers;

// Returns the mean scale from the space of a part's mesh, in which glTF gives thickness, to world space.
fn compute_thickness_scale(instance: u32) -> f32 {
    let axes = transpose(instances[instance].transform);
    return (length(transform_direction(axes[0])) + length(transform_direction(axes[1])) + length(transform_direction(axes[2]))) / 3.0;
}

// Sets layers, and attenuates the emission of inputs by the clearcoat.
fn sample_layers(s: Surface, inputs: ptr<function, ShadingInputs>, in: MapCoordinates) {
    let m = &materials[s.material];
    let factors = load_layer_data((*m).layer_row);
    let uvs = in.uvs;
    layers.reflectance = vec4((*m).reflectance, (*m).specular);
    if (HAS_SPECULAR_MAPS) {
        let f0 = min((*m).ior_reflectance * factors.specular_color * sample_layer_map(SPECULAR_COLOR_MAP, uvs).rgb, vec3(1.0));
        layers.reflectance = vec4(f0, 1.0) * ((*m).specular * sample_layer_map(SPECULAR_MAP, uvs).a);
    }
    if (HAS_TRANSMISSION) { layers.transmission = (*m).transmission * sample_layer_map(TRANSMISSION_MAP, uvs).r; }
    if (HAS_TRANSMISSION || HAS_DIFFUSE_TRANSMISSION) {
        layers.thickness = factors.thickness * sample_layer_map(THICKNESS_MAP, uvs).g * compute_thickness_scale(in.instance);
    }
    if (HAS_CLEARCOAT) {
        var normal = s.normal;
        if (get_map_slot(CLEARCOAT_NORMAL_MAP) != 0u) {
            let tangent_frame = compute_tangent_frame(in, s.normal, CLEARCOAT_NORMAL_MAP);
            normal = decode_normal(sample_layer_map(CLEARCOAT_NORMAL_MAP, uvs).rgb, factors.clearcoat_normal_scale, tangent_frame);
        }
        layers.clearcoat_normal = normal * select(-1.0, 1.0, s.front);
        layers.clearcoat_roughness = factors.clearcoat_roughness * sample_layer_map(CLEARCOAT_ROUGHNESS_MAP, uvs).g;
        let fresnel = mix(0.04, 1.0, compute_schlick_weight(abs(dot(normal, s.view))));
        layers.clearcoat_weight = factors.clearcoat * sample_layer_map(CLEARCOAT_MAP, uvs).r * fresnel;
        (*inputs).emissive *= 1.0 - layers.clearcoat_weight;
    }
    if (HAS_SHEEN) {
        layers.sheen_color = factors.sheen_color * sample_layer_map(SHEEN_COLOR_MAP, uvs).rgb;
        layers.sheen_roughness = max(factors.sheen_roughness * sample_layer_map(SHEEN_ROUGHNESS_MAP, uvs).a, MIN_SHEEN_ROUGHNESS);
    }
    if (HAS_IRIDESCENCE) {
        layers.film_ior = max(factors.film_ior, 1.0);
        layers.film_thickness = mix(factors.film_thickness.x, factors.film_thickness.y, sample_layer_map(IRIDESCENCE_THICKNESS_MAP, uvs).g);
        // A film that thins to nothing has no effect, which the Airy sum's two terms alone would not give.
        layers.iridescence = factors.iridescence * sample_layer_map(IRIDESCENCE_MAP, uvs).r * saturate(layers.film_thickness);
    }
    if (HAS_ANISOTROPY) {
        var texel = vec3(1.0, 0.5, 1.0);
        if (get_map_slot(ANISOTROPY_MAP) != 0u) { texel = sample_layer_map(ANISOTROPY_MAP, uvs).rgb; }
        let rotation = factors.anisotropy_rotation;
        let direction = mat2x2f(rotation, vec2(-rotation.y, rotation.x)) * (2.0 * texel.rg - 1.0);
        let tangent_frame = compute_tangent_frame(in, s.normal, select(ANISOTROPY_MAP, NORMAL_MAP, HAS_NORMAL_MAP_TANGENTS));
        layers.anisotropy_direction = tangent_frame * vec3(direction, 0.0);
        layers.anisotropy = factors.anisotropy * texel.b;
    }
    if (HAS_RETROREFLECTION) { layers.retroreflection = factors.retroreflection * sample_layer_map(RETROREFLECTION_MAP, uvs).r; }
    if (HAS_DIFFUSE_TRANSMISSION) {
        layers.diffuse_transmission = factors.diffuse_transmission * sample_layer_map(DIFFUSE_TRANSMISSION_MAP, uvs).a;
        layers.diffuse_transmission_color = factors.diffuse_transmission_color * sample_layer_map(DIFFUSE_TRANSMISSION_COLOR_MAP, uvs).rgb
            * compute_transmittance(*m, layers.thickness);
    }
}
