// Transmission as a layer of a mesh's PBR material. The surface is lit like an opaque one, and what its base passes is
// refracted as by the glass shader.
#include "transmission.wgsl"

override IS_BLENDED = false;

// Returns the samples that the surface covers. Back faces are rejected here, which halves the number of these pipelines.
fn compute_glass_mask(in: Varyings, s: Surface) -> u32 {
    var mask = select(0u, 15u, s.color.a > 0.002);
    // An opaque material has a negative cutoff.
    if (!IS_BLENDED) { mask = compute_alpha_mask(in, s); }
    return select(mask, 0u, !s.front && materials[s.material].is_single_sided != 0u);
}

@fragment
fn fs_layered_glass_depth(in: Varyings, @builtin(front_facing) front: bool) -> MaskedOutput {
    return MaskedOutput(vec4(0.0), compute_glass_mask(in, compute_mesh_surface(in, front)));
}

// Returns the camera ray through the point that ray reaches at thickness. It starts at the view depth of ray's origin, so
// that it hits opaque geometry inside the volume too.
fn compute_baked_exit_ray(ray: Ray, thickness: f32) -> Ray {
    let camera_ray = compute_camera_ray(project_to_screen(evaluate_ray(ray, thickness)).xy);
    return Ray(evaluate_ray(camera_ray, dot(ray.origin, frame.forward)), normalize(camera_ray.direction));
}

// Approximates a volume as glTF's rasterizers do, for which models are authored: the cone is refracted at entry only,
// and samples what the camera sees at the end of the material's thickness.
fn apply_baked_thickness(entry_cone: RayCone, thickness: f32) -> RayCone {
    var cone = entry_cone;
    cone.ray = compute_baked_exit_ray(cone.ray, thickness);
    cone.red_ray = compute_baked_exit_ray(cone.red_ray, thickness);
    cone.differentials = mat2x3f();
    cone.path_length = thickness;
    return cone;
}

// has_exit is true if the mesh has a traced volume behind s. The roughness of sampled_inputs is the map's alone, since
// reflection and transmission each have a factor.
fn shade_layered_glass(s: Surface, sampled_inputs: ShadingInputs, has_exit: bool, blur_direction: vec3f) -> vec4f {
    var m = materials[s.material];
    var inputs = sampled_inputs;
    m.blur_angle *= inputs.roughness * inputs.roughness;
    m.transmission = layers.transmission * (1.0 - inputs.metallic);
    inputs.roughness *= m.reflection.y;
    let side = select(-1.0, 1.0, s.front);
    let noise = select(m.bump, m.normal_noise, m.normal_noise.x > 0.0);
    let normal = perturb_normal(inputs.normal, s.bind_pose, noise) * side;
    let color = compute_layered_lighting(s, inputs, normal, compute_normal_variance(s, noise)) + inputs.emissive;

    var throughput = surface_transmittance;
    var is_volume = has_exit && m.transmission > 0.0;
    // The material's thickness replaces the traced one where it has a map, or where no volume is traced.
    if (m.is_volume != 0.0 && (get_map_slot(THICKNESS_MAP) != 0u || !has_exit) && load_layer_data(m.layer_row).thickness > 0.0) {
        throughput *= compute_transmittance(m, layers.thickness);
        m.attenuation = vec4(0.0, 0.0, 0.0, 1.0);
        is_volume &= layers.thickness > 0.0;
    }
    let is_baked = m.is_volume == BAKED_VOLUME && s.front && layers.thickness > 0.0;
    // The two sides of a thin wall are parallel, so its normal map does not refract.
    let refracting_normal = select(s.normal * side, normal, is_volume || is_baked || m.normal_noise.x > 0.0);
    var cone = create_entry_cone(s, m, face_forward(refracting_normal, s.view), is_volume || is_baked, blur_direction);
    if (is_baked) { cone = apply_baked_thickness(cone, layers.thickness); }
    return add_refraction(s, m, cone, is_volume, color, throughput);
}

@fragment
fn fs_layered_glass(in: Varyings, @builtin(front_facing) front: bool, @builtin(sample_mask) covered: u32) -> MaskedOutput {
    let triangle_point = compute_sample_centroid(in, covered);
    var s = compute_glass_surface(in, front, triangle_point);
    let inputs = sample_shading_inputs(in, &s);
    let mask = compute_glass_mask(in, s);
    if (mask == 0u) { return MaskedOutput(); }
    let has_exit = begin_glass_volume(in, s, triangle_point);
    if (is_spurious_sample(s)) { return MaskedOutput(); }
    return MaskedOutput(shade_layered_glass(s, inputs, has_exit, get_blur_direction(in, s)) * select(1.0, saturate(s.color.a), IS_BLENDED), mask);
}
